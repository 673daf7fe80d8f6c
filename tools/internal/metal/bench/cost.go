package bench

import (
	"cmp"
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal/rv32"
)

// A Cost is what one call takes. Cycles are modelled, as arch does it.
type Cost struct {
	// TileCycles is per row too, and counts the slower of the vector unit and the scalar core.
	TileCycles    float64  `json:"tile_cycles"`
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
	machine := NewMachine(k.Chip, k.Call.Dst, arch.Lanes)
	if err := cmp.Or(machine.Run(stream.Init), machine.Run(stream.Call)); err != nil {
		return Cost{}, err
	}
	footprint, rows := k.Footprint(), float64(k.Call.Rows)
	return Cost{
		TileCycles:    float64(stream.Call.Cycles()) / rows,
		CyclesPerRow:  float64(stream.Call.VectorCycles()) / rows,
		ScalarsPerRow: float64(stream.Call.Scalars) / rows,
		CodeBytes:     footprint.Bytes,
		SoftFloat:     footprint.SoftFloat,
		Hazards:       append(stream.Init.Hazards(), stream.Call.Hazards()...),
	}, nil
}

// Footprint is the code that the call needs.
func (k *Kernel) Footprint() rv32.Footprint { return k.Program.Footprint(k.symbol("call")) }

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

// Hazards describes each distinct read of a result that is not ready.
func (s Step) Hazards() []string {
	chip, words := s.chip, s.Words
	var hazards []string
	seen := map[[2]uint32]bool{}
	for _, at := range chip.Time(Decode(chip, words)).Hazards {
		if pair := [2]uint32(words[at-1:]); !seen[pair] {
			seen[pair] = true
			hazards = append(hazards, fmt.Sprintf("instruction %d of the %s, %s, reads the result of %s a cycle too early",
				at, s.Part, Spell(chip, pair[1]), Spell(chip, pair[0])))
		}
	}
	for _, last := range Decode(chip, words[max(0, len(words)-1):]) {
		if spec := chip.Spec(last.Op, last.Mod); spec != nil && spec.Slow {
			hazards = append(hazards, fmt.Sprintf("the %s ends with %s, whose result is not ready for what follows", s.Part, chip.Macro(last, "")))
		}
	}
	return hazards
}
