package verify

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// mismatch describes input i of a run, whose result was got, and names the first value that differs.
//
// The compiler may have chosen other registers and another order, so values are matched by their
// bits: the culprit is the first one in the IR that our own schedule of the kernel computes, and
// that no register ever holds in the compiled code.
func (c check) mismatch(r run, stream probe.Stream, i int, got uint32) string {
	alone := &batch{scalar: r.batch.scalar, x: r.batch.x[i : i+1]}
	input, y := "x = "+number(r.batch.x[i]), r.batch.scalar
	if c.kernel.Shape() == ulp.Binary {
		alone.y, y = r.batch.y[i:i+1], r.batch.y[i]
		input += ", y = " + number(y)
	}
	text := fmt.Sprintf("%s gives %s, but the IR gives %s", input, number(got), number(r.batch.want[i]))

	trace, err := evaluatorFor(c.program, c.trial.dst).Trace(r.batch.x[i], y)
	if err != nil {
		return text
	}
	compiled, scheduled := c.held(run{r.layout, alone}, stream), c.heldBySchedule(alone)
	for _, v := range trace.Body.Values {
		if bits := trace.Bits[v.ID]; v.Name != "" && v.Type.Vector() && scheduled[bits] && !compiled[bits] {
			return fmt.Sprintf("%s\n\tthe first value that differs is %s (%s), which should be %s", text, v.Name, v.Pos(), valueText(v, bits))
		}
	}
	return text + "\n\tevery named value is computed, so the fault lies in the last step, or in the row, tile or register that it goes to"
}

func valueText(v *ir.Value, bits uint32) string {
	if v.Type == ir.Int {
		return fmt.Sprintf("%d (%#08x)", int32(bits), bits)
	}
	return number(bits)
}

// held returns every value that a register takes during a call whose lanes all have the same input.
func (c check) held(r run, stream probe.Stream) map[uint32]bool {
	b, seen := newBench(c.program.Chip, c.trial, r), map[uint32]bool{}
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

// heldBySchedule is held for the routine as we scheduled it, before any C++.
func (c check) heldBySchedule(alone *batch) map[uint32]bool {
	l := layout{y: noTile}
	if alone.y != nil {
		l.y = 1
	}
	init, _ := c.schedule.Init([]uint32{alone.scalar})
	words, _ := c.schedule.Call([]uint32{alone.scalar}) // without them, no value is named
	return c.held(run{l, alone}, probe.Stream{Init: probe.Step{Words: init}, Call: probe.Step{Words: words}})
}
