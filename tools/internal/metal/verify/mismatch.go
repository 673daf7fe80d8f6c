package verify

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// compare checks what one call has stored, and reports whether all of it is right. tiles is what they held before.
func (c check) compare(b *rig, stream bench.Stream, call int, tiles map[int][]uint32) bool {
	got, want := b.stored(b.layout.out), make([]uint32, b.rows*b.width)
	interp.FromRow(c.program.Result, got)
	for at := 0; at < len(want); {
		at += copy(want[at:], b.batch.want[b.input(call, 0, at):])
	}
	for at := 0; at < len(got) && b.layout.masks != nil; at++ {
		if b.selected(tiles, at) {
			continue
		}
		if want[at] = flushed(tiles[b.layout.in[0]][at]); got[at] != want[at] {
			c.fail(State, "%s: a lane that the caller had disabled holds %s, not %s", c.context(b.run), text(ir.Real, got[at]), text(ir.Real, want[at]))
			return false
		}
	}
	telling := -1
	for wrong := range ulp.Mismatches(c.program.Result, nil, got, want) {
		if telling < 0 || !ordinary(want[telling]) && ordinary(wrong.Second) {
			telling = wrong.Lane
		}
	}
	if telling >= 0 {
		if !c.failed(Bits) {
			c.fail(Bits, "%s, row %d of call %d: %s", c.context(b.run), telling/b.width, call+1, c.mismatch(b.run, stream, b.input(call, 0, telling), got[telling]))
		}
		return false
	}
	c.Compared += len(got)
	for _, tile := range b.layout.kept {
		if !slices.EqualFunc(b.stored(tile), tiles[tile], func(now, was uint32) bool { return now == flushed(was) }) {
			what := "a value that its caller keeps live"
			if operand := slices.Index(b.layout.in, tile); operand >= 0 {
				what = fmt.Sprint("its argument number ", operand+1)
			}
			c.fail(State, "%s: the function changes %s", c.context(b.run), what)
			return false
		}
	}
	return true
}

// ordinary picks the results that come from a kernel's main path, where a mismatch is easiest to follow.
func ordinary(bits uint32) bool {
	size := math.Abs(ulp.Bits(bits).Float())
	return size > 0x1p-8 && size < 0x1p8 && size != 1
}

func text(number ir.Number, word uint32) string {
	return fmt.Sprintf("%s (%#08x)", ulp.Text(number, word), word)
}

// mismatch describes input i of a run, whose result was got, and names the first value that differs.
//
// The compiler may have chosen other registers and another order, so values are matched by their
// bits: the culprit is the first one in the IR that our own schedule of the kernel computes, and
// that no register ever holds in the compiled code.
func (c check) mismatch(r run, stream bench.Stream, i int, got uint32) string {
	alone := &batch{scalars: r.batch.scalars}
	var parts []string
	for operand, words := range r.batch.operands {
		alone.operands = append(alone.operands, words[i:i+1])
		parts = append(parts, ir.InputName(operand)+" = "+text(c.program.Operands[operand], words[i]))
	}
	message := fmt.Sprintf("%s gives %s, but the IR gives %s", strings.Join(parts, ", "), text(c.program.Result, got), text(c.program.Result, r.batch.want[i]))

	trace, err := evaluatorFor(c.program, c.trial.dst).Trace(slices.Concat(alone.inputs()...)...)
	if err != nil {
		return message
	}
	job := c.routine.Job()
	var schedule bench.Stream // if it cannot be had, no value is named
	schedule.Init.Words, _ = job.Init(alone.scalars)
	schedule.Call.Words, _ = job.Call(alone.scalars)
	compiled, scheduled := c.held(run{r.layout, alone}, stream), c.held(run{layout{in: []int{0, 1, 2}[:len(alone.operands)]}, alone}, schedule)
	for _, v := range trace.Body.Values {
		if bits := trace.Bits[v.ID]; v.Name != "" && v.Type.Vector() && scheduled[bits] && !compiled[bits] {
			number := ir.Real
			if v.Type == ir.Int {
				number = ir.Int32
			}
			return fmt.Sprintf("%s\n\tthe first value that differs is %s (%s), which should be %s", message, v.Name, v.Pos(), text(number, bits))
		}
	}
	return message + "\n\tevery named value is computed, so the fault lies in the last step, or in the row, tile or register that it goes to"
}

// held returns every value that a register takes during a call whose lanes all have the same input.
func (c check) held(r run, stream bench.Stream) map[uint32]bool {
	b, seen := c.newBench(r), map[uint32]bool{}
	if b.Run(stream.Init) != nil {
		return seen
	}
	b.prepare(0)
	for _, word := range stream.Call.Words {
		if b.ExecWord(word) != nil {
			break
		}
		for reg := range arch.Reg(arch.Registers) {
			for _, bits := range b.Reg(reg) {
				seen[bits] = true
			}
		}
	}
	return seen
}
