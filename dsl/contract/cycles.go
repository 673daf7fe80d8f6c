package contract

import (
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Budgets are for the TTI dialect. SFPI cannot spell some of its cheapest instructions, so it gets this much more.
const sfpiAllowance = 1.15

func cycleFailures(r *compile.Routine) (failures []Failure) {
	budgeted := slices.ContainsFunc(r.Kernel.Contract.Cycles, func(b dsl.CycleBudget) bool { return b.Concerns(r.ID()) })
	if budgeted && (dsl.CycleBudget{WormholeB0: 1, Blackhole: 1}).On(r.Program.Chip) == 0 {
		return []Failure{failure(Cycles, r, "it has cycle budgets, but a CycleBudget has no field for %s", r.Program.Chip)}
	}
	for _, limit := range r.Limits() {
		body, where := r.Bodies[limit.Body], ""
		cycles, err := r.Cost(body).Cycles, error(nil)
		if limit.Scalars != nil {
			where = " at " + describeScalars(r, limit.Scalars)
			cycles, err = r.CyclesAt(limit.Scalars)
		} else if body.IR.Label != "" {
			where = ` in branch "` + body.IR.Label + `"`
		}
		if r.Dialect == compile.SFPI {
			limit.Cycles = math.Ceil(limit.Cycles * sfpiAllowance)
		}
		if err != nil {
			failures = append(failures, failure(Cycles, r, "%s: %v", strings.TrimSpace(where), err))
		} else if cycles > limit.Cycles {
			failures = append(failures, failure(Cycles, r, "%.5g cycles per row%s, over its budget of %v", cycles, where, limit.Cycles))
		}
	}
	return failures
}

func describeScalars(r *compile.Routine, scalars []uint32) string {
	parts := make([]string, len(scalars))
	for i, number := range r.Program.Scalars {
		parts[i] = ir.InputName(len(r.Program.Operands)+i) + " = " + ulp.Text(number, scalars[i])
	}
	return strings.Join(parts, ", ")
}
