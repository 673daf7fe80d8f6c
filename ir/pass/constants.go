package pass

import (
	"cmp"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

func newSelector(chip *arch.Chip, dialect asm.Dialect, programmable []uint32) *selector {
	s := &selector{chip: chip, sfpi: dialect == asm.SFPI, held: map[uint32]arch.Reg{}}
	for reg, bits := range arch.FixedConstants {
		// SFPI 7 has dropped its name for L8.
		if !s.sfpi || reg != arch.RegFraction {
			s.held[bits] = reg
		}
	}
	for i, bits := range programmable {
		s.held[bits] = arch.FirstProgrammable + arch.Reg(i)
	}
	return s
}

// loadScalar returns the one or two instructions that put a scalar in every lane.
func loadScalar(v *ir.Value) []arch.Instr {
	high, low := arch.Instr{Op: arch.SFPLOADI, Mod: asm.LoadBF16}, arch.Instr{Op: arch.SFPLOADI, Mod: asm.LoadLowHalf}
	switch possible := possibleBits(v, 8); {
	case possible&0xffff == 0:
		return []arch.Instr{high}
	case possible>>16 == 0:
		return []arch.Instr{{Op: arch.SFPLOADI, Mod: asm.LoadUnsigned}}
	}
	return []arch.Instr{high, low}
}

// possibleBits returns the bits that a scalar can have set, looking back at most depth operations.
func possibleBits(v *ir.Value, depth int) uint32 {
	arg := func(i int) uint32 { return possibleBits(v.Args[i], depth-1) }
	switch {
	case v.Op == ir.ScalarConst:
		return v.Aux
	case depth == 0:
	case v.Op == ir.ScalarAnd:
		return arg(0) & arg(1)
	case v.Op == ir.ScalarOr || v.Op == ir.ScalarXor:
		return arg(0) | arg(1)
	case v.Op == ir.ScalarSelect:
		return arg(1) | arg(2)
	case (v.Op == ir.ScalarShl || v.Op == ir.ScalarShr) && v.Args[1].Op == ir.ScalarConst:
		return v.Op.Info().Eval(arg(0), v.Args[1].Aux)
	}
	return ^uint32(0)
}

// ChooseProgrammable picks the constants for L12 to L14 that save the most
// loads over all the programs that one init serves.
func ChooseProgrammable(dialect asm.Dialect, programs ...*ir.Program) ([]uint32, error) {
	var constants []uint32
	saving := map[uint32]int{}
	for _, program := range programs {
		program, err := Optimize(forStore(program))
		if err != nil {
			return nil, err
		}
		for _, body := range program.Bodies {
			l := lower(newPlan(newSelector(program.Chip, dialect, nil), body, style{rows: 1, setup: true}), nil)
			for _, bits := range l.addSavings(saving) {
				if !slices.Contains(constants, bits) {
					constants = append(constants, bits)
				}
			}
		}
	}
	slices.SortStableFunc(constants, func(a, b uint32) int { return cmp.Compare(saving[b], saving[a]) })
	return constants[:min(len(constants), arch.Programmable)], nil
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
