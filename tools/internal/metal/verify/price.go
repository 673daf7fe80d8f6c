package verify

import (
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// price records the costs of the usual call.
func (c check) price() {
	footprint := c.compiled.Footprint()
	if c.CodeBytes = footprint.Bytes; len(footprint.SoftFloat) > 0 {
		c.fail(SoftFloat, "the scalar code calls %s, and the core has no floating-point unit", strings.Join(footprint.SoftFloat, ", "))
	}
	for i, body := range c.program.Bodies {
		tried, branch := c.inputs.scalars[i], Branch{Label: body.Label}
		if len(tried) == 0 {
			continue
		}
		if body.HasLoop() {
			tried, branch.Scalar = tried[:1], c.describe(tried[0])
		}
		for _, scalars := range tried {
			cycles, instructions := c.perRow(scalars)
			branch.CyclesPerRow, branch.ScalarsPerRow = max(branch.CyclesPerRow, cycles), max(branch.ScalarsPerRow, instructions)
		}
		c.Branches = append(c.Branches, branch)
	}
	// The budgets bind where the schedule is our own, and no caller's code is counted with it.
	if c.dialect == compile.TTI && c.function == nil {
		c.enforceBudgets()
	}
}

// perRow is zero for a call that cannot run, which its trial has reported.
func (c check) perRow(scalars []uint32) (cycles, instructions float64) {
	stream, err := c.compiled.Stream(bench.ArgsFor(scalars...))
	if err != nil {
		return 0, 0
	}
	return float64(stream.Call.VectorCycles()) / arch.RowsPerCall, float64(stream.Call.Scalars) / arch.RowsPerCall
}

func (c check) enforceBudgets() {
	for _, limit := range c.routine.Limits() {
		tried := c.inputs.scalars[limit.Body]
		if limit.Scalars != nil {
			tried = [][]uint32{limit.Scalars}
		} else if c.program.Bodies[limit.Body].HasLoop() {
			continue // the budget counts one trip, which no scalar need give
		}
		for _, scalars := range tried {
			if cycles, _ := c.perRow(scalars); cycles > limit.Cycles {
				c.fail(Cycles, "%s: %g cycles per row, over the budget of %g", c.context(run{batch: &batch{scalars: scalars}}), cycles, limit.Cycles)
			}
		}
	}
}
