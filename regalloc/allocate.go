// Package regalloc gives each value one of the eight vector registers, or
// explains why that cannot be done. Nothing can spill.
//
// The scheduler has already made every hidden value explicit: loads of
// constants, and copies ahead of two-address and predicated writes. What is left
// is straight-line code, so live ranges are intervals, and handing out the lowest
// free register in order needs no more registers than are ever live at once:
//
//	x = load      L0          x
//	c = 0.5       L1          x c
//	p = x*c + 1   L1          x p      c has ended, so p takes its place
//	x &= p        L0 (tied)   x
//
// A loop adds one rule: a carried value must end each trip in the register where
// it began. It is steered there, and moved if that fails.
package regalloc

import (
	"math/bits"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// Allocate fills in the registers of a body, or returns a *BudgetError.
func Allocate(r *asm.Routine, body *asm.Body) error {
	if !Fits(body) {
		return budgetError(r, body)
	}
	last, goals := lastUses(body), carriedInto(body)
	var busy arch.RegSet
	for _, arg := range body.Args {
		busy |= arg.Reg.Set()
	}
	var lines []asm.Line
	for i := range body.Lines {
		line := body.Lines[i]
		for _, t := range line.In {
			if t != nil && !t.Fixed && last[t] == i {
				busy &^= t.Reg.Set()
			}
		}
		if line.Def != nil {
			line.Def.Reg = pick(&line, busy, goals[line.Def])
			if _, used := last[line.Def]; used {
				busy |= line.Def.Reg.Set()
			}
		}
		if len(line.Carries) > 0 {
			lines = append(lines, closeLoop(&line, body.Lines[i+1:], last, &busy)...)
		}
		lines = append(lines, line)
	}
	for i := range lines {
		encode(&lines[i])
	}
	body.Lines = lines
	return nil
}

func pick(line *asm.Line, busy arch.RegSet, goal *asm.Temp) arch.Reg {
	if tied := line.In[asm.D]; tied != nil {
		return tied.Reg
	}
	if goal != nil && !busy.Has(goal.Reg) {
		return goal.Reg
	}
	return arch.Reg(bits.TrailingZeros16(uint16(^busy)))
}

func encode(line *asm.Line) {
	for index, t := range line.In {
		if t != nil {
			line.Instr.Set(arch.RegisterFields[index], uint32(t.Reg))
		}
	}
	if line.Def != nil {
		line.Instr.D = line.Def.Reg
	}
}

// carriedInto maps each temp whose register goes round a loop to the value that it becomes.
func carriedInto(body *asm.Body) map[*asm.Temp]*asm.Temp {
	goals := map[*asm.Temp]*asm.Temp{}
	for _, line := range slices.Backward(body.Lines) {
		for _, carry := range line.Carries {
			goals[carry.Next] = carry.Phi
		}
		if goal := goals[line.Def]; goal != nil && goal != line.Def && line.In[asm.D] != nil {
			goals[line.In[asm.D]] = goal
		}
	}
	return goals
}

// closeLoop returns the moves that bring each carried value back to the register that it started in.
func closeLoop(end *asm.Line, after []asm.Line, last map[*asm.Temp]int, busy *arch.RegSet) (moves []asm.Line) {
	carries := slices.Clone(end.Carries)
	for _, carry := range carries {
		*busy &^= carry.Next.Reg.Set()
	}
	for i := range carries {
		carry := &carries[i]
		*busy |= carry.Phi.Reg.Set()
		if carry.Next.Reg == carry.Phi.Reg {
			continue
		}
		move := asm.CopyOf(carry.Next)
		move.Def.Reg = carry.Phi.Reg
		// If another carried value is in the way, the two change places.
		if other := slices.IndexFunc(carries, func(c asm.Carry) bool { return c.Next.Reg == carry.Phi.Reg }); other >= 0 {
			displaced := carries[other].Next
			move.Instr, move.In[asm.D] = arch.Instr{Op: arch.SFPSWAP}, displaced
			move.Displaced = &asm.Temp{Value: displaced.Value, Reg: carry.Next.Reg}
			carries[other].Next = move.Displaced
		}
		moves, carry.Next = append(moves, move), move.Def
	}
	for i, carry := range carries {
		after[i].In[asm.D], last[carry.Next] = carry.Next, last[end.Carries[i].Next]
	}
	end.Carries = carries
	return moves
}
