package pass

import (
	"cmp"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

func newSelector(p *ir.Program, dialect asm.Dialect, programmable []asm.Held) *selector {
	s := &selector{chip: p.Chip, signature: p.Signature, Abilities: dialect.Abilities(), held: map[uint32]arch.Reg{}}
	for reg, bits := range arch.FixedConstants {
		s.held[bits] = reg
	}
	for _, held := range programmable {
		if held.IsArgument {
			s.arguments[held.Scalar] = held.Reg
		} else {
			s.held[held.Bits] = held.Reg
		}
	}
	return s
}

// loadScalar returns the one or two instructions that put a scalar in every lane.
func loadScalar(v *ir.Value) []arch.Instr {
	high, low := arch.Instr{Op: arch.SFPLOADI, Mod: arch.LoadBF16}, arch.Instr{Op: arch.SFPLOADI, Mod: arch.LoadLowHalf}
	switch possible := v.PossibleBits(); {
	case possible&0xffff == 0:
		return []arch.Instr{high}
	case possible>>16 == 0:
		return []arch.Instr{{Op: arch.SFPLOADI, Mod: arch.LoadUnsigned}}
	}
	return []arch.Instr{high, low}
}

// ChooseProgrammable picks the constants for some of L12 to L14 that save the most
// loads over all the programs that one init serves.
func ChooseProgrammable(dialect asm.Dialect, registers arch.RegSet, programs ...*ir.Program) (held []asm.Held, err error) {
	var constants []uint32
	saving := map[uint32]int{}
	for _, program := range programs {
		program, err := Optimize(program)
		if err != nil {
			return nil, err
		}
		for _, body := range program.Bodies {
			l := lower(newPlan(newSelector(program, dialect, nil), body, style{rows: 1, setup: true}), nil)
			for _, bits := range l.addSavings(saving) {
				if !slices.Contains(constants, bits) {
					constants = append(constants, bits)
				}
			}
		}
	}
	slices.SortStableFunc(constants, func(a, b uint32) int { return cmp.Compare(saving[b], saving[a]) })
	for reg := range registers.All() {
		if len(held) < len(constants) {
			held = append(held, asm.Held{Reg: reg, Bits: constants[len(held)]})
		}
	}
	return held, nil
}

// A use this many instructions after another can share its load at little cost in registers.
const nearbyUse = 12

// addSavings adds what a constant register would save each constant of the row
// loop, in quarters of a load, and returns those constants.
func (l *lowering) addSavings(saving map[uint32]int) (constants []uint32) {
	lastUse := map[*asm.Temp]int{}
	for at, u := range l.units {
		for _, line := range u.Lines {
			for field, t := range line.In {
				if t == nil || t.Value.Op != ir.Const || l.isHeld(t.Value) {
					continue
				}
				quarters := 4
				if last, used := lastUse[t]; used && at-last <= nearbyUse {
					quarters = 1
				} else if used {
					quarters = 3
				}
				lastUse[t] = at
				quarters *= len(asm.LoadConstant(t.Value.Aux))
				if field == asm.D && line.Def != nil {
					quarters -= 4 // it would have to be copied
				}
				if quarters > 0 {
					// A long body has no register to spare, while a short one keeps its constants anyway.
					saving[t.Value.Aux] += quarters * len(l.units)
					constants = append(constants, t.Value.Aux)
				}
			}
		}
	}
	return constants
}
