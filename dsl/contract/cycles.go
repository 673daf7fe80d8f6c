package contract

import (
	"math"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

const sfpiAllowance = 1.15

func cycleFailures(r *compile.Routine) (failures []Failure) {
	for _, budget := range r.Kernel.Contract.Cycles {
		limit := budget.On(r.Program.Chip)
		if limit == 0 || !caps(budget, r) || budgetProblem(r.Kernel, budget) != "" {
			continue
		}
		// Budgets are for the TTI dialect. SFPI cannot spell some of its cheapest instructions.
		if r.Dialect == compile.SFPI {
			limit = math.Ceil(limit * sfpiAllowance)
		}
		hold := func(where string, cycles float64) {
			if cycles > limit {
				failures = append(failures, failure(Cycles, r, "%.5g cycles per row%s, over its budget of %v", cycles, where, limit))
			}
		}
		for _, y := range budget.At {
			cost, err := r.CostAt(r.Kernel.Shape().Word(y))
			if err != nil {
				failures = append(failures, failure(Cycles, r, "at y = %v: %v", y, err))
				continue
			}
			hold(" at y = "+ulp.BitsOf(y).String(), cost.Cycles)
		}
		if len(budget.At) > 0 {
			continue
		}
		for _, body := range r.Bodies {
			where := ""
			if body.IR.Label != "" {
				where = ` in branch "` + body.IR.Label + `"`
			}
			hold(where, r.Cost(body).Cycles)
		}
	}
	return failures
}

func caps(budget dsl.CycleBudget, r *compile.Routine) bool {
	function := ""
	if r.Symbol != nil {
		function = r.Symbol.Name
	}
	return budget.Function == function && (budget.Dst == 0 || budget.Dst == r.Program.Dst)
}
