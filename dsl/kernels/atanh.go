package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Atanh is tt-metal's atanh_tile.
var Atanh = Define(Kernel{
	Name:     "atanh",
	Doc:      "The inverse hyperbolic tangent, log((1 + x)/(1 - x))/2. It is infinite at -1 and 1, and NaN beyond.",
	Body:     ByFormat(atanhFP32, atanhBF16),
	Replaces: Op{Function: "calculate_atanh", NotFP16: true, TTNN: "ttnn.atanh(x)"},
	Contract: Contract{
		Reference: ulp.Function("atanh"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1.6}, {Dst: BF16, MaxULP: 0.55}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 50.5, Blackhole: 45}, {Dst: BF16, WormholeB0: 22.5, Blackhole: 21.5}},
	},
})

// atanh(t) = t + t*s*series(s), with s = t^2.
var atanhSeries = Fit(Polynomial{
	Name: "atanh_fp32", Of: func(s float64) float64 { t := math.Sqrt(s); return (math.Atanh(t)/t - 1) / s },
	On: Range{Lo: 1e-5, Hi: 0.078}, Weight: func(s, _ float64) float64 { return 0x1p24 * s },
	Degree: 3, Terms: ShortTerms(4, 1, 2, 3),
})

// atanhFP32 takes a power of two p = 2^k out of the quotient (1 + a)/(1 - a), where a = |x|. The result is then
// k*ln(2)/2 + atanh(t), with t = ((1 + a) - p*(1 - a))/((1 + a) + p*(1 - a)). So one division serves, and t is a where p is 1.
//
// Error, in ULPs: 0.5 from each of the two last sums, and the rest from the quotient t. The most is where k has just become 1.
func atanhFP32(x Float) Float {
	const roundUp = 0x210000 // of a binade, so that t runs from -0.14 to 0.28, and cancels little of the first term
	a := Abs(x)
	gap := Sub(1, a)
	k := WithMantissa(IAdd(ISub(Add(a, 1).Bits(), gap.Bits()), roundUp).AsFloat(), 0).Bits() // in the exponent field
	p := IAdd(k, BitsOf(1)).AsFloat()
	// excess = 1 - p*(1 - a) is exact, though 1 - a is not. For the very last a, 1 - p is inexact, and weight makes up for it.
	rest := Sub(1, p)
	excess, weight := Mad(p, a, rest), Sub(Sub(2, p), rest)
	guess, miss := FineRecip(Sub(Sub(excess, a), 2))
	t := Mul(Mad(a, weight, excess), Mad(guess, miss, guess))
	s := Mul(t, t)
	y := Mad(ToFloat(k), math.Ln2*0x1p-24, Mad(Mul(t, s), atanhSeries.At(s), t))
	y = CopySign(y, x)
	If(Negative(IAdd(gap.Bits(), -1)), func() {
		Assign(&y, CopySign(math.Inf(1), y))
		If(Negative(gap), func() { Assign(&y, NaN(x)) })
	})
	return y
}

// atanh(x)/x - 1 is smooth in log2(1 - x^2). It is nearly v^3 + c0*v + c1, with v this multiple of that logarithm, plus this shift.
const atanhSlope, atanhShift = 0x1.7cp-4, 0.62

var atanhExcess = Fit(Polynomial{
	Name: "atanh_bf16", On: Range{Lo: atanhShift - 7.01*atanhSlope, Hi: atanhShift},
	Weight: func(_, y float64) float64 { return 1 / (1 + y) },
	Of: func(v float64) float64 {
		a := math.Sqrt(-math.Expm1((v - atanhShift) / atanhSlope * math.Ln2))
		return math.Atanh(a)/a - 1
	},
	Steps: func(v Float, c []float64) Float { return Mad(Mad(v, v, c[0]), v, c[1]) },
	Start: []float64{-3.6, 2}, Terms: ShortTerms(2, 0, 1),
})

// What v has beyond the part that is linear in the bits of x^2 - 1, in terms of that number's mantissa, which is negative.
var atanhGap = Fit(Polynomial{
	Name: "atanh_gap", Of: func(m float64) float64 { return atanhShift + atanhSlope*(math.Log2(-m)+m+386) }, On: Range{Lo: -2, Hi: -1},
	Degree: 3, Terms: ShortTerms(4, 1, 2, 3),
})

// atanhBF16 is x + x*excess. The logarithm is the chord that the bits give, and a cubic for the gap above it.
// As in chordFromTop, the bits are counted down from those of infinity, which makes the poles infinite with no test.
//
// Error, in ULPs: 0.5 from rounding, and the rest from the two cubics.
func atanhBF16(x Float) Float {
	minusW := Mad(x, x, -1)
	top := ISub(InfinityBits, ShiftRight(minusW.Bits(), 8)).AsFloat() // 2^118 * (385 - chord)
	v := Mad(top, -atanhSlope*0x1p-118, atanhGap.At(WithExponent(minusW, ExponentBias)))
	y := CopySign(RoundBF16(Mad(x, atanhExcess.At(v), x)), x)
	return Select(Not(Negative(IAdd(minusW.Bits(), -1))), NaN(x), y) // minusW is above +0, or NaN
}
