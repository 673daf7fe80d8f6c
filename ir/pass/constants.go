package pass

import (
	"cmp"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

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

// ChooseProgrammable picks the constants for some of L12 to L14 that save the most loads
// over all the bodies that one init serves. They must be lowered with none of those registers set.
func ChooseProgrammable(registers arch.RegSet, bodies []*Attempt) (held []asm.Held) {
	var constants []uint32
	saving := map[uint32]int{}
	for _, a := range bodies {
		for _, bits := range a.lowered.addSavings(saving) {
			if !slices.Contains(constants, bits) {
				constants = append(constants, bits)
			}
		}
	}
	slices.SortStableFunc(constants, func(a, b uint32) int { return cmp.Compare(saving[b], saving[a]) })
	for reg := range registers.All() {
		if len(held) < len(constants) {
			held = append(held, asm.Held{Reg: reg, Bits: constants[len(held)]})
		}
	}
	return held
}

// A use this many instructions after another can share its load at little cost in registers.
const nearbyUse = 12

// addSavings adds what a constant register would save each constant of the row
// loop, in quarters of a load, and returns those constants.
func (l *lowering) addSavings(saving map[uint32]int) (constants []uint32) {
	lastUse := map[*asm.Temp]int{}
	units := l.units[:len(l.units)-1] // but for the store
	for at, u := range units {
		for _, line := range u.Lines {
			for field, t := range line.In {
				if t == nil || t.Value.Op != ir.Const || l.isHeld(t.Value) || line.Pin != 0 {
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
					saving[t.Value.Aux] += quarters * len(units)
					constants = append(constants, t.Value.Aux)
				}
			}
		}
	}
	return constants
}
