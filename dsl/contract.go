package dsl

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A Contract is what sfpugen check holds a kernel to.
type Contract struct {
	// Reference gives the exact results: ulp.Pow, say, or ulp.Func1(math.Cbrt).
	Reference ulp.Reference
	Accuracy  []Bound
	// Registers is how many of the eight general registers the entry point may use; zero means all.
	Registers int
	Cycles    []CycleBudget
}

// A Bound promises accuracy on a domain.
type Bound = ulp.Bound

// A Range is a closed interval of operands. The zero Range holds every input.
type Range = ulp.Range

// A CycleBudget caps the modelled cycles per row, averaged over a call of eight rows.
// It is also a target: the scheduler searches longer for a body that narrowly misses it.
type CycleBudget struct {
	Dst arch.Format // zero for every format
	// When keeps the budget to some values of boolean template parameters, as in "APPROXIMATION_MODE=true".
	When ir.Variant
	// At lists values of the first run-time scalar, and With gives one value for each further scalar.
	// Without them the cap holds for every branch, with any loop counted as one trip.
	At, With []float64
	// Function names a vFloat function to cap instead of the entry point.
	Function              string
	WormholeB0, Blackhole float64
}

// On returns the cap for a chip, or zero if there is none.
func (b CycleBudget) On(chip *arch.Chip) float64 {
	return map[*arch.Chip]float64{arch.WormholeB0: b.WormholeB0, arch.Blackhole: b.Blackhole}[chip]
}

// Concerns reports whether the budget is about a routine, whether or not it has a cap for that routine's chip.
func (b CycleBudget) Concerns(id ir.ID) bool {
	return b.Function == id.Function && b.Dst.Admits(id.Dst) && b.When.Agrees(id.Variant)
}
