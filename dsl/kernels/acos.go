package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Acos is tt-metal's acos_tile, in bf16.
var Acos = Define(Kernel{
	Name:     "acos",
	Doc:      "The arccosine, as pi/2 less x times a polynomial in sqrt(1 - x^2). Beyond -1 and 1 it is NaN.",
	Body:     acosBF16,
	Dst:      BF16,
	Replaces: Op{Function: "calculate_acos", NotFP16: true, TTNN: "ttnn.acos(x)"},
	Contract: Contract{
		Reference: ulp.Function("acos"),
		Accuracy:  []Bound{{Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{Dst: BF16, WormholeB0: 26, Blackhole: 25}},
	},
})

// Results near 1 are small differences, so the ratio takes one step more than asin's.
var acosRatio = arcRatio{
	scale: 0x1.c4p-3, sign: -1,
	chain: func(u Float, c []float64) Float { return Mad(evenSextic(u, c), u, c[3]) },
}.fitted("acos_bf16", ShortTerms(5, 0, 1, 2, 3), -0.656, -0.111, 0.941, 0.72, -0.879)

// acosBF16 is pi/2 - asin(x). The fit keeps each result on the right side of the nearest tie, and makes that at 1 zero.
func acosBF16(x Float) Float {
	minusRatio, defined := acosRatio.at(x)
	return OrNaN(defined, RoundBF16(Mad(x, minusRatio, math.Pi/2)))
}
