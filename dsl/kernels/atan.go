package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Atan is tt-metal's atan_tile, in bf16.
var Atan = Define(Kernel{
	Name:     "atan",
	Doc:      "The arctangent, as a quotient of two cubics in |x|.",
	Body:     atanBF16,
	Dst:      BF16,
	Replaces: Op{Function: "calculate_atan", NotFP16: true, TTNN: "ttnn.atan(x)"},
	Contract: Contract{
		Reference: ulp.Function("atan"),
		Accuracy:  []Bound{{Dst: BF16, MaxULP: 0.6}},
	},
})

// From atanFlatFrom on, the result has long rounded to pi/2.
const atanFlatFrom = 1024

// atan(a)/a, as a quadratic over a cubic.
var atanRatio = Fit(Polynomial{
	Name: "atan_bf16", Of: func(a float64) float64 { return math.Atan(a) / a }, On: Range{Hi: atanFlatFrom}, Weight: RelativeError,
	Steps: func(a Float, c []float64) Float {
		numerator, minusD := atanCubics(a, c)
		return Mul(numerator, Neg(ApproxRecip(minusD)))
	},
	Start: []float64{1, 0.64, -0.64, -1.044, -1.044, -0.6366}, Terms: map[int]Term{0: LoadBF16, 1: LoadFP16, 2: LoadFP16, 3: LoadFP16, 4: LoadFP16, 5: LoadFP16},
})

func atanCubics(a Float, c []float64) (numerator, minusD Float) {
	return Mad(Add(a, c[0]), a, c[1]), Horner(a, c[2:]...)
}

// atanBF16 is |x| times that ratio, which tends to pi/2 by itself, so large operands need no reciprocal of their own.
//
// Error, in ULPs: 0.5 from rounding, and 0.07 from the fit and the reciprocal.
func atanBF16(x Float) Float {
	a := Abs(x)
	numerator, minusD := atanCubics(a, atanRatio.Coefficients(a))
	number, curved := Classify(a, atanFlatFrom)
	y := x
	If(number, func() {
		Assign(&y, 0x1.92p0)
		If(curved, func() { Assign(&y, RoundBF16(Mul(Quotient(numerator, minusD, Coarse), a))) })
	})
	return CopySign(y, x)
}
