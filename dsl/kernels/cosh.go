package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Cosh is tt-metal's cosh_tile, in bf16.
var Cosh = Define(Kernel{
	Name:     "cosh",
	Doc:      "The hyperbolic cosine, by the addition formula for |x| = n*ln(2) + r.",
	Body:     coshBF16,
	Dst:      BF16,
	Replaces: Op{Function: "calculate_cosh", NotFP16: true, TTNN: "ttnn.cosh(x)"},
	Contract: Contract{
		Reference: ulp.Function("cosh"),
		Accuracy:  []Bound{{Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{Dst: BF16, WormholeB0: 27.5, Blackhole: 23.5}},
	},
})

var coshCoarse = hyperbolicTables("cosh", LoadFP32)

// coshBF16 writes |x| as n*ln(2) + r, and returns cosh(n*ln 2)*cosh(r) + sinh(n*ln 2)*sinh(r), to about 17 bits.
// The fit keeps each result on the right side of the nearest tie.
func coshBF16(x Float) Float {
	return coshCoarse.of(x, func(sinh, cosh Float) (Float, Float) { return cosh, sinh })
}
