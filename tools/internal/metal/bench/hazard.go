package bench

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
)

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

// Hazards lists those of the init and of the call.
func (s Stream) Hazards() []string { return append(s.Init.Hazards(), s.Call.Hazards()...) }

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
