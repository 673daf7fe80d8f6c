package kernels_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// The bases beside 1 and beside sqrt(2) have the logarithms with the largest relative errors.
func TestRPowTakesAnyBase(t *testing.T) {
	compiled, err := compile.All([]*dsl.Kernel{kernels.RPow}, arch.Chips, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, routine := range compile.Routines(compiled) {
		rpow := routine.Subject()
		sweepPow(t, rpow, ulp.Edges(ulp.Domain{}))
		for _, base := range []float64{10, 2, -3, 0x1.000002p0, 0x1.fffffep-1, 0x1.62fp0, 0x1.6b2p-1, 0x1p-126, 0x1.fffffep127} {
			largest := 130 / math.Abs(math.Log2(math.Abs(base)))
			sweepPow(t, rpow, ulp.Sampled(ulp.Domain{X: between(-largest, largest), Y: ulp.Only(base)}, 1<<15, 1))
		}
	}
}
