package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

func text(number ir.Number, word uint32) string {
	return fmt.Sprintf("%s (%#08x)", ulp.Text(number, word), word)
}

// mismatch describes a trial's wrong result, and names the first value that differs.
//
// The compiler may have chosen other registers and another order, so values are matched by their
// bits: the culprit is the first one in the IR that our own schedule of the kernel computes, and
// that no register ever holds in the compiled code.
func (c check) mismatch(t bench.Trial, o bench.Outcome) string {
	var alone []uint32
	var parts []string
	for operand, words := range t.Operands {
		alone = append(alone, words[o.Wrong.Input])
		parts = append(parts, ir.InputName(operand)+" = "+text(c.program.Operands[operand], words[o.Wrong.Input]))
	}
	message := fmt.Sprintf("%s gives %s, but the IR gives %s", strings.Join(parts, ", "), text(c.program.Result, o.Wrong.Got), text(c.program.Result, o.Wrong.Want))

	trace, err := evaluatorFor(c.program, t.Dst).Trace(slices.Concat(alone, t.Scalars)...)
	if err != nil {
		return message
	}
	job := c.routine.Job()
	var schedule bench.Stream // if it cannot be had, no value is named
	schedule.Init.Words, _ = job.Init(t.Scalars)
	schedule.Call.Words, _ = job.Call(t.Scalars)
	t.Operands = slices.Collect(slices.Chunk(alone, 1))
	compiled := c.held(t, o.Stream)
	t.Layout = bench.Usual(len(alone))
	scheduled := c.held(t, schedule)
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
func (c check) held(t bench.Trial, stream bench.Stream) map[uint32]bool {
	seen := map[uint32]bool{}
	m, err := c.compiled.Ready(t, stream.Init)
	for _, word := range stream.Call.Words {
		if err != nil || m.ExecWord(word) != nil {
			break
		}
		for reg := range arch.Reg(arch.Registers) {
			for _, bits := range m.Reg(reg) {
				seen[bits] = true
			}
		}
	}
	return seen
}
