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
// Two rules ask for a particular register. A value that goes round a loop must end each trip in
// the one where it began, and a table lookup reads its operands from registers that it does not name.
// Values are steered there (steer.go), and moved if that fails, which takes no further register.
package regalloc

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// An allocator knows a value by the temp that the scheduler gave it, though each move makes another.
type allocator struct {
	steering
	last    map[*asm.Temp]int
	holder  [arch.Registers]*asm.Temp
	movedTo map[*asm.Temp]*asm.Temp
	// blocks has, for each open block, what was live at its start.
	blocks [][]resident
	lines  []asm.Line
}

// A resident is a value, and the temp that held it when a block began.
type resident struct{ value, at *asm.Temp }

// Allocate fills in the registers of a body, or returns a *BudgetError.
func Allocate(r *asm.Routine, body *asm.Body) error {
	if !Fits(body) {
		return budgetError(r, body)
	}
	a := allocator{steering: steer(body), last: lastUses(body), movedTo: map[*asm.Temp]*asm.Temp{}}
	for _, arg := range body.Args {
		a.holder[arg.Reg] = arg
	}
	for i, line := range body.Lines {
		switch {
		case line.Kind.Opens():
			a.openBlock()
		case line.Kind == asm.End:
			a.closeBlock(&line, i)
		case line.Pin != 0 && (i == 0 || body.Lines[i-1].Pin == 0 || body.Lines[i-1].Kind != asm.Keep):
			a.pin(body.Lines[i:])
		}
		a.place(line, i)
	}
	for i := range a.lines {
		encode(&a.lines[i])
	}
	body.Lines = a.lines
	return nil
}

// now returns the temp that holds a value at this point.
func (a *allocator) now(t *asm.Temp) *asm.Temp {
	if moved := a.movedTo[t]; moved != nil {
		return moved
	}
	return t
}

func (a *allocator) place(line asm.Line, at int) {
	for field, t := range line.In {
		line.In[field] = a.now(t)
		a.release(t, at)
	}
	if def := line.Def; def != nil {
		if tied := line.In[asm.D]; tied != nil {
			def.Reg = tied.Reg
		} else {
			def.Reg = a.pick(def, a.free())
		}
		if _, used := a.last[def]; used {
			a.holder[def.Reg] = def
		}
	}
	a.lines = append(a.lines, line)
}

// release frees a value's register, unless a later line reads it.
func (a *allocator) release(t *asm.Temp, at int) {
	if t != nil && !t.Fixed && a.last[t] <= at {
		a.holder[a.now(t).Reg] = nil
	}
}

func (a *allocator) free() (free arch.RegSet) {
	for reg, holder := range a.holder {
		if holder == nil {
			free |= arch.Reg(reg).Set()
		}
	}
	return free
}

// bring moves a value to a register. If another is in the way, the two change places.
func (a *allocator) bring(t *asm.Temp, to arch.Reg) {
	from, other := a.now(t), a.holder[to]
	if from.Reg == to {
		return
	}
	move := asm.CopyOf(from)
	move.Def.Reg = to
	if other != nil {
		move.Instr, move.In[asm.D] = arch.Instr{Op: arch.SFPSWAP}, a.now(other)
		move.Displaced = &asm.Temp{Value: other.Value, Row: other.Row, Reg: from.Reg}
		a.movedTo[other] = move.Displaced
	}
	a.holder[from.Reg], a.holder[to], a.movedTo[t] = other, t, move.Def
	a.lines = append(a.lines, move)
}

// pin brings all the operands of the next instruction to their registers.
func (a *allocator) pin(lines []asm.Line) {
	for _, line := range lines {
		if a.bring(line.In[asm.C], lowest(line.Pin)); line.Kind == asm.Instruction {
			return
		}
	}
}

func (a *allocator) openBlock() {
	var live []resident
	for _, t := range a.holder {
		if t != nil {
			live = append(live, resident{t, a.now(t)})
		}
	}
	a.blocks = append(a.blocks, live)
}

// closeBlock brings back to where they began the values that a loop carries, and any that it only reads but has moved.
func (a *allocator) closeBlock(end *asm.Line, at int) {
	var returning []resident
	for _, r := range a.blocks[len(a.blocks)-1] {
		if i := slices.IndexFunc(end.Carries, func(c asm.Carry) bool { return c.Phi == r.value }); i >= 0 {
			returning = append(returning, resident{end.Carries[i].Next, r.at})
		} else if a.now(r.value) != r.at {
			returning = append(returning, r)
		}
	}
	for _, r := range returning {
		a.holder[a.now(r.value).Reg] = r.value
	}
	for _, r := range returning {
		a.bring(r.value, r.at.Reg)
	}
	a.blocks, end.Carries = a.blocks[:len(a.blocks)-1], nil
	for _, r := range returning {
		end.Carries = append(end.Carries, asm.Carry{Phi: r.at, Next: a.now(r.value)})
		a.release(r.value, at)
	}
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
