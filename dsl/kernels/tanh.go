package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Tanh is tt-metal's tanh_tile, in accurate mode and with an fp32 Dst. In bf16 tt-metal's is the quicker.
var Tanh = Define(Kernel{
	Name:     "tanh",
	Doc:      "The hyperbolic tangent, as t/(t + 1) with t = (e^2|x| - 1)/2, and with x's sign.",
	Dst:      FP32,
	Body:     tanhFP32,
	Replaces: Op{Function: "calculate_tanh", When: accurateMode, TTNN: "ttnn.tanh(x)"},
	Contract: Contract{
		Reference: ulp.Function("tanh"),
		Accuracy:  []Bound{{MaxULP: 1.8}},
		Cycles:    []CycleBudget{{WormholeB0: 37.75, Blackhole: 33.75}},
	},
})

// limitedSize returns min(|x|, limit), or a NaN for a NaN. Min keeps only a negative one, so each is first made so.
func limitedSize(x Float, limit float64) Float { return Min(AbsKeepNaN(CopySign(x, -1)), limit) }

// (e^2r - 1)/2 = r + r^2 * table(r).
var tanhRest = Fit(Polynomial{
	Name: "tanh_rest", Of: func(r float64) float64 { return (math.Expm1(2*r)/2 - r) / (r * r) }, On: Range{Lo: -0.175, Hi: 0.175},
	Weight: func(r, _ float64) float64 { return 0x1p24 * r },
	Degree: 4, Terms: map[int]Term{0: Pinned(1), 1: LoadFP32, 2: LoadFP32, 3: LoadFP16, 4: LoadFP16},
})

// tanhFP32 writes |x| as n*ln(2)/2 + r, so that t = 2^n * (e^2r - 1)/2 + (2^n - 1)/2. A quotient of 14 bits is then mended
// by its residual, which is found from t itself and not from the rounded t + 1. Both are scaled up, lest they underflow.
//
// Error, in ULPs at most: 1.1 from t, which fades as x grows; 1 from the residual, which grows; and 0.5 from the last sum.
func tanhFP32(x Float) Float {
	const headroom = 24
	a := limitedSize(x, 10) // from here on the result rounds to 1
	n, field := SplitExponent(a, 2*ShortLog2E, WholeOrigin+256+ExponentBias)
	r := Mad(n, -math.Ln2/2, a)
	minusScale := PowerOfField(field) // the 256 becomes the sign
	minusT := Mad(minusScale, Mad(Mul(r, r), tanhRest.At(r), r), Mad(minusScale, 0.5, 0.5))

	guess := CloseRecip(Sub(minusT, 1))
	top := AddExponent(minusT, headroom) // a zero becomes 2^-103, and flushes at the end
	rough := Mul(top, guess)
	residual := Mad(rough, minusT, Sub(top, rough))
	return CopySign(Mul(Mad(residual, guess, rough), 1.0/(1<<headroom)), x)
}
