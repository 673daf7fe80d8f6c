package probe

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/rv32"
)

// A Cost is what one call takes. Cycles are modelled, as arch does it.
type Cost struct {
	CyclesPerRow  float64  `json:"cycles_per_row"`
	ScalarsPerRow float64  `json:"scalars_per_row"`
	CodeBytes     int      `json:"code_bytes"`
	SoftFloat     []string `json:"soft_float,omitempty"` // floating-point routines that the call links
	Hazards       []string `json:"hazards,omitempty"`
}

// Cost measures a call. It refuses one with an instruction that the interpreter does not model.
func (k *Kernel) Cost(args Args) (Cost, error) {
	stream, err := k.Stream(args)
	if err != nil {
		return Cost{}, err
	}
	if _, err := k.run(stream); err != nil {
		return Cost{}, err
	}
	footprint, rows := k.Footprint(), float64(k.Call.Rows)
	return Cost{
		CyclesPerRow:  stream.Cycles(k.Chip) / rows,
		ScalarsPerRow: float64(stream.Scalars) / rows,
		CodeBytes:     footprint.Bytes,
		SoftFloat:     footprint.SoftFloat,
		Hazards:       append(Hazards(k.Chip, "init", stream.Init), Hazards(k.Chip, "call", stream.Call)...),
	}, nil
}

// Footprint is the code that the call needs.
func (k *Kernel) Footprint() rv32.Footprint { return k.Program.Footprint(k.callSymbol) }

// CheckStores refuses a call that does not put a result in each of its rows of the output tile.
func (k *Kernel) CheckStores(args Args) error {
	stream, err := k.Stream(args)
	if err != nil {
		return err
	}
	machine, err := k.run(stream)
	if err != nil {
		return err
	}
	written, first := machine.Written(), int(args.Out)*arch.TileStride
	for row := range k.Call.Rows {
		if !slices.Contains(written, first+row*arch.RowStride) {
			return fmt.Errorf("the call stores nothing in row %d of tile %d: it must compute N = %d rows, and store them to tile out", row, args.Out, k.Call.Rows)
		}
	}
	return nil
}

func (k *Kernel) run(stream Stream) (*interp.Machine, error) {
	machine := interp.New(k.Chip, k.Call.Dst, arch.Lanes)
	if err := Exec(machine, stream.Init); err != nil {
		return nil, fmt.Errorf("the init: %w", err)
	}
	if err := Exec(machine, stream.Call); err != nil {
		return nil, fmt.Errorf("the call: %w", err)
	}
	return machine, nil
}

// Cycles is the modelled time of the whole call.
func (s Stream) Cycles(chip *arch.Chip) float64 {
	return float64(chip.Time(Decode(chip, s.Call)).Cycles())
}

// Exec runs words on a machine, and says which one it refused.
func Exec(machine *interp.Machine, words []uint32) error {
	for i, word := range words {
		if err := machine.ExecWord(word); err != nil {
			return fmt.Errorf("instruction %d: %w", i, err)
		}
	}
	return nil
}

// Decode turns words into instructions. One that is not in arch's table keeps only its opcode and mode.
func Decode(chip *arch.Chip, words []uint32) []arch.Instr {
	instrs := make([]arch.Instr, len(words))
	for i, word := range words {
		instrs[i], _ = chip.Decode(word) // the interpreter decides what to refuse
	}
	return instrs
}

// Spell writes a word as its macro, or in hexadecimal if it is not in arch's table.
func Spell(chip *arch.Chip, word uint32) string {
	in, err := chip.Decode(word)
	if err != nil {
		return fmt.Sprintf("word %#08x", word)
	}
	return chip.Macro(in, "")
}

// Hazards describes each distinct read of a result that is not ready. part names the words.
func Hazards(chip *arch.Chip, part string, words []uint32) []string {
	var hazards []string
	seen := map[[2]uint32]bool{}
	for _, at := range chip.Time(Decode(chip, words)).Hazards {
		if pair := [2]uint32(words[at-1:]); !seen[pair] {
			seen[pair] = true
			hazards = append(hazards, fmt.Sprintf("instruction %d of the %s, %s, reads the result of %s a cycle too early",
				at, part, Spell(chip, pair[1]), Spell(chip, pair[0])))
		}
	}
	return hazards
}
