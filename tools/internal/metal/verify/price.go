package verify

import (
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// price records the costs of the usual call.
func (c check) price(dialect compile.Dialect) {
	usual := c.cost(c.caller.runs[0].Scalars)
	if c.CodeBytes = usual.CodeBytes; len(usual.SoftFloat) > 0 {
		c.fail(SoftFloat, "the scalar code calls %s, and the core has no floating-point unit", strings.Join(usual.SoftFloat, ", "))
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
			cost := c.cost(scalars)
			branch.CyclesPerRow, branch.ScalarsPerRow = max(branch.CyclesPerRow, cost.CyclesPerRow), max(branch.ScalarsPerRow, cost.ScalarsPerRow)
		}
		c.Branches = append(c.Branches, branch)
	}
	// The budgets bind where the schedule is our own, and no caller's code is counted with it.
	if dialect == compile.TTI && c.function == nil {
		c.enforceBudgets()
	}
}

// cost is zero for a call that cannot run, which its trial has reported.
func (c check) cost(scalars []uint32) bench.Cost {
	cost, _ := c.compiled.Cost(bench.ArgsFor(scalars...))
	return cost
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
			if cycles := c.cost(scalars).CyclesPerRow; cycles > limit.Cycles {
				c.fail(Cycles, "%s: %g vector cycles per row, over the budget of %g", c.context(bench.Layout{}, scalars), cycles, limit.Cycles)
			}
		}
	}
}
