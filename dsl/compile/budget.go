package compile

import (
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A Limit is what one of the contract's cycle budgets asks of one body of a routine.
type Limit struct {
	Body int
	// Scalars are those of the call to price. Without them the body is priced alone, with any loop as one trip.
	Scalars []uint32
	Cycles  float64
}

// Limits applies the contract's cycle budgets to the routine.
func (r *Routine) Limits() (limits []Limit) {
	for _, budget := range r.Kernel.Contract.Cycles {
		cycles := budget.On(r.Program.Chip)
		if cycles == 0 || !budget.Concerns(r.ID()) {
			continue
		}
		for body := range r.Program.Bodies {
			if len(budget.At) == 0 {
				limits = append(limits, Limit{body, nil, cycles})
			}
		}
		for _, at := range budget.At {
			if scalars := r.scalarsAt(budget, at); scalars != nil {
				body, _ := r.Program.Choose(scalars...)
				limits = append(limits, Limit{body, scalars, cycles})
			}
		}
	}
	return limits
}

// scalarsAt returns nil for a budget that does not suit the kernel, which dsl/contract reports.
func (r *Routine) scalarsAt(budget dsl.CycleBudget, at float64) (words []uint32) {
	values := append([]float64{at}, budget.With...)
	if len(values) != len(r.Program.Scalars) {
		return nil
	}
	for i, number := range r.Program.Scalars {
		words = append(words, ulp.Word(number, values[i]))
	}
	return words
}

// CyclesAt returns the modelled cycles per row of a call with some scalars.
func (r *Routine) CyclesAt(scalars []uint32) (float64, error) {
	cost, err := r.CostAt(scalars...)
	return cost.Cycles, err
}

// Slowest returns the cycles per row of the slowest body, or zero if a loop leaves that open.
func (r *Routine) Slowest() (cycles float64) {
	if slices.ContainsFunc(r.Program.Bodies, (*ir.Body).HasLoop) {
		return 0
	}
	for _, body := range r.Bodies {
		cycles = max(cycles, r.Cost(body).Cycles)
	}
	return cycles
}
