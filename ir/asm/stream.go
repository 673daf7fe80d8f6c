package asm

import (
	"math/bits"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// A Call holds the arguments of one call of a routine.
type Call struct {
	Rows    int
	Scalars ir.Arguments
	// Tiles holds the Dst tiles of the inputs and, at OutputTile, of the result. A kernel with one input works in place.
	Tiles [OutputTile + 1]int
}

// An Issued is one instruction of a call, with its run-time fields filled in.
type Issued struct {
	Instr arch.Instr
	Line  *Line
	Row   int // the row of the call that it works on
}

// Stream returns the instructions that one call issues. A function issues its body once.
func (r *Routine) Stream(call Call) ([]Issued, error) {
	index, scalars := r.Program.Choose(call.Scalars...)
	u := unroller{body: r.Bodies[index], call: call, scalars: scalars, stream: make([]Issued, 0, len(r.Bodies[index].Lines))}
	err := u.run(u.body.Lines)
	return u.stream, err
}

// An unroller plays the scalar core. Without scalars it takes every If, and each Loop once.
type unroller struct {
	body    *Body
	call    Call
	scalars ir.Scalars
	row     int // the first of this trip
	counter int // the row that the Dst counter is at
	stream  []Issued
}

func (u *unroller) run(lines []Line) error {
	for i := 0; i < len(lines); i++ {
		line := &lines[i]
		if line.Kind == Instruction {
			u.issue(line)
		} else if line.Kind.Opens() {
			end := Match(lines, i)
			if err := u.block(line, lines[i+1:end]); err != nil {
				return err
			}
			i = end
		}
	}
	return nil
}

func (u *unroller) block(open *Line, inside []Line) error {
	switch {
	case open.Kind == Rows:
		for u.row = 0; u.row < u.call.Rows; u.row += u.body.Interleave {
			if err := u.run(inside); err != nil {
				return err
			}
		}
		return nil
	case open.Kind == SecondRow && u.row+1 >= u.call.Rows:
		return nil
	case u.scalars != nil && open.Kind == If && u.scalars[open.Scalar.ID] == 0:
		return nil
	case u.scalars != nil && open.Kind == Loop:
		return u.scalars.Repeat(u.body.IR, open.Scalar, func() error { return u.run(inside) })
	}
	return u.run(inside)
}

func (u *unroller) issue(line *Line) {
	in := line.Instr
	switch {
	case in.Op == arch.SFPLOAD || in.Op == arch.SFPSTORE:
		in.Imm += uint16(u.call.Tiles[line.Tile]*arch.TileStride + (u.row-u.counter)*arch.RowStride)
	case in.Op == arch.INCRWC:
		if step := u.body.Step; step > u.body.Interleave && u.call.Rows%step == 0 && (u.row+u.body.Interleave)%step != 0 {
			return
		}
		for done := min(u.row+u.body.Interleave, u.call.Rows); u.counter < done; {
			rows := min(done-u.counter, arch.MostRowsInStep)
			in.Imm, u.counter = uint16(rows*arch.RowStride), u.counter+rows
			u.stream = append(u.stream, Issued{Instr: in, Line: line, Row: u.counter - 1})
		}
		return
	case line.Scalar != nil && u.scalars != nil:
		in.Imm = uint16(u.scalars[line.Scalar.ID] >> line.ScalarShift())
	}
	u.stream = append(u.stream, Issued{Instr: in, Line: line, Row: u.row + line.Row})
}

// A Cost is the modelled price of one row: of an entry point, averaged over a
// call of eight rows; of a function, without its caller's loads and stores.
type Cost struct {
	Cycles float64
	// ByRole splits the cycles. Stalls count as Wait.
	ByRole [Wait + 1]float64
}

// CostAt prices the call with given run-time scalars.
func (r *Routine) CostAt(scalars ...uint32) (Cost, error) {
	stream, err := r.Stream(Call{Rows: arch.RowsPerCall, Scalars: scalars})
	return r.price(stream), err
}

// Cost prices one body, with every scalar If taken and one trip of every Loop.
func (r *Routine) Cost(body *Body) Cost {
	u := unroller{body: body, call: Call{Rows: arch.RowsPerCall}}
	_ = u.run(body.Lines) // only a run with scalars can fail
	return r.price(u.stream)
}

func (r *Routine) price(stream []Issued) Cost {
	share := 1.0 / arch.RowsPerCall
	if r.Function {
		share = 1
	}
	var cost Cost
	for i, issued := range stream {
		cost.ByRole[issued.Line.Role] += share
		if i > 0 && r.Program.Chip.Gap(stream[i-1].Instr, issued.Instr) == arch.Stall {
			cost.ByRole[Wait] += share
		}
	}
	for _, cycles := range cost.ByRole {
		cost.Cycles += cycles
	}
	return cost
}

// Registers returns how many general registers the body needs, its arguments included.
func (r *Routine) Registers(body *Body) int {
	_, used := body.Touches(r.Program.Chip)
	for _, arg := range body.Args {
		used |= arg.Reg.Set()
	}
	return bits.OnesCount16(uint16(used))
}

// Instructions counts the body's vector instructions as written; each is four bytes of code.
func (b *Body) Instructions() int {
	return b.Count(func(line *Line) bool { return line.Kind == Instruction })
}

// Replayed counts the instructions that go through the replay buffer.
func (b *Body) Replayed() int { return b.Count(func(line *Line) bool { return line.Replayed }) }

// Count counts the lines that match.
func (b *Body) Count(matches func(*Line) bool) (count int) {
	for i := range b.Lines {
		if matches(&b.Lines[i]) {
			count++
		}
	}
	return count
}
