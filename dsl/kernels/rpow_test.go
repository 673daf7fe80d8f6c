package kernels_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// The bases beside 1 and beside sqrt(2) have the logarithms with the largest relative errors.
func TestRPowTakesAnyBase(t *testing.T) {
	for _, routine := range powRoutines(t, kernels.RPow) {
		rpow := routine.Subject()
		sweepPow(t, rpow, sweep.Edges(ulp.Domain{}))
		for _, base := range []float64{10, 2, -3, 0x1.000002p0, 0x1.fffffep-1, 0x1.62fp0, 0x1.6b2p-1, 0x1p-126, 0x1.fffffep127} {
			largest := 130 / math.Abs(math.Log2(math.Abs(base)))
			sweepPow(t, rpow, sweep.Sampled(ulp.Domain{X: between(-largest, largest), Y: ulp.Only(base)}, 1<<13, 1))
		}
	}
}
