package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Atan is tt-metal's atan_tile, in bf16.
var Atan = Define(Kernel{
	Name:     "atan",
	Doc:      "The arctangent, from the angle's sine and a polynomial in its cosine.",
	Body:     atanBF16,
	Dst:      BF16,
	Replaces: Op{Function: "calculate_atan", NotFP16: true, TTNN: "ttnn.atan(x)"},
	Contract: Contract{
		Reference: ulp.Function("atan"),
		Accuracy:  append([]Bound{{Dst: BF16, MaxULP: 0.526}}, nearestAt(Bound{Dst: BF16}, 28)...),
		Cycles:    []CycleBudget{{Dst: BF16, WormholeB0: 28, Blackhole: 27.5}},
	},
})

// The angle over its sine, less 1, in terms of its cosine.
var atanExcess = Fit(Polynomial{
	Name: "atan_bf16", Of: func(cosine float64) float64 { return angleOverSine(cosine) - 1 }, On: Range{Hi: 0.99999},
	Weight: func(_, y float64) float64 { return 1 / (1 + y) },
	Steps:  func(cosine Float, c []float64) Float { return evenSextic(Mad(cosine, c[0], c[1]), c[2:]) },
	Start:  []float64{0.3735, -0.7974, -0.1839, 1, 0.0044}, Terms: map[int]Term{0: LoadFP16, 1: LoadFP16, 2: LoadFP16, 3: Pinned(1), 4: LoadFP16},
})

// atanBF16 finds the angle's cosine, 1/sqrt(1 + x^2), and its sine, which is x times that.
// The angle is the sine times a smooth function of the cosine, so no range needs a method of its own.
//
// Error, in ULPs: 0.5 from rounding, and the rest from the root and the polynomial.
func atanBF16(x Float) Float {
	const halfPi = 0x1.92p0 // rounded to bf16
	w := Mad(x, x, 1)
	guess := rootSeed(w, quadraticOrigin)
	correction, finite := rootCorrection(Mul(w, guess), guess, sharedRoot)
	cosine := Mul(guess, correction)
	sine := Mul(x, cosine)
	y := x
	If(AtMost(w, infinity), func() {
		Assign(&y, halfPi)
		If(finite, func() { Assign(&y, RoundBF16(Mad(sine, atanExcess.At(cosine), sine))) })
	})
	return CopySign(y, x)
}
