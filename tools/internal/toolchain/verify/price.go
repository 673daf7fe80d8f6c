package verify

import (
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// price records the costs of the usual call.
func (c check) price() {
	footprint := c.compiled.Footprint()
	if c.CodeBytes = footprint.Bytes; len(footprint.SoftFloat) > 0 {
		c.fail(SoftFloat, "the scalar code calls %s, and the core has no floating-point unit", strings.Join(footprint.SoftFloat, ", "))
	}
	for i, body := range c.program.Bodies {
		scalars, branch := c.scalars[i], Branch{Label: body.Label}
		if len(scalars) == 0 {
			c.note("no scalar was found that reaches the branch %q; if there is one, list it in a cycle budget's At", body.Label)
			continue
		}
		if hasLoop(body) {
			scalars = scalars[:1]
			branch.Scalar = scalarText(c.kernel.Shape(), scalars[0])
		}
		for _, scalar := range scalars {
			cycles, instructions := c.perRow(scalar)
			branch.CyclesPerRow, branch.ScalarsPerRow = max(branch.CyclesPerRow, cycles), max(branch.ScalarsPerRow, instructions)
		}
		c.Branches = append(c.Branches, branch)
	}
	if c.dialect == compile.TTI && c.function == nil {
		c.enforceBudgets()
	}
}

// perRow is zero for a call that cannot run, which its trial has reported.
func (c check) perRow(scalar uint32) (cycles, instructions float64) {
	stream, err := c.compiled.Stream(probe.ArgsFor(scalar))
	if err != nil {
		return 0, 0
	}
	return float64(stream.Call.VectorCycles()) / arch.RowsPerCall, float64(stream.Call.Scalars) / arch.RowsPerCall
}

func (c check) enforceBudgets() {
	for _, budget := range c.kernel.Contract.Cycles {
		limit := budget.On(c.program.Chip)
		if limit == 0 || budget.Function != "" || budget.Dst != 0 && budget.Dst != c.program.Dst {
			continue
		}
		var scalars []uint32
		for _, value := range budget.At {
			scalars = append(scalars, scalarBits(c.kernel.Shape(), value))
		}
		for i, body := range c.program.Bodies {
			// A budget without At counts one trip of a loop, which no scalar need give.
			if len(budget.At) == 0 && !hasLoop(body) {
				scalars = append(scalars, c.scalars[i]...)
			}
		}
		for _, scalar := range scalars {
			if cycles, _ := c.perRow(scalar); cycles > limit {
				c.fail(Cycles, "%s: %g cycles per row, over the budget of %g", c.context(run{binaryLayouts[0], &batch{scalar: scalar}}), cycles, limit)
			}
		}
	}
}

func hasLoop(body *ir.Body) bool {
	return slices.ContainsFunc(body.Values, func(v *ir.Value) bool { return v.Op == ir.Loop })
}
