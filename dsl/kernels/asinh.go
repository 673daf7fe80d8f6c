package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Asinh is tt-metal's asinh_tile.
var Asinh = Define(Kernel{
	Name:     "asinh",
	Doc:      "The inverse hyperbolic sine, log(|x| + sqrt(x^2 + 1)) with the sign of x.",
	Body:     ByFormat(asinhFP32, asinhBF16),
	Replaces: Op{Function: "calculate_asinh", NotFP16: true, TTNN: "ttnn.asinh(x)"},
	Contract: Contract{
		Reference: ulp.Function("asinh"),
		Accuracy:  append([]Bound{{Dst: FP32, MaxULP: 1.4}, {Dst: BF16, MaxULP: 0.56}}, nearestAt(Bound{Dst: BF16}, 0.208984375, 0.640625, 0.6875, 0.75, 0.8046875, 3.65625)...),
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 68.5, Blackhole: 68.5}, {Dst: BF16, WormholeB0: 34, Blackhole: 32.5}},
	},
})

var asinhSeries = log1pSeries("asinh_fp32", ShortTerms(9, 0, 3, 4, 5, 6, 7, 8))

// asinhFP32 is log(1 + a + q), with a = |x| and q = sqrt(1 + a^2) - 1. A Newton step on q
// itself keeps its relative accuracy near zero, where a^2/2 is the better guess.
//
// Error, in ULPs: up to 1 from the two last sums, and the rest from q and the polynomial.
func asinhFP32(x Float) Float {
	size := Abs(x)
	a, doublings := belowSquareOverflow(size)
	w, halfSquare := Mad(a, a, 1), Mul(Mul(a, 0.5), a)
	inverse := RsqrtInRange(w, Coarse)
	guess := Min(Mad(w, inverse, -1), halfSquare)
	residual := Mad(Mul(guess, -0.5), guess, Sub(halfSquare, guess))
	q := Mad(residual, inverse, guess)

	// The rounded sum only chooses k. Then 1 + a + q = 2^k * (1 + head + tail).
	k, shrink := logExponent(Mad(w, inverse, a))
	offset := Mad(shrink, 0.5, -0.5) // with half of it each, the head is exact where the result is small
	head, tail := Mad(a, shrink, offset), Mad(q, shrink, offset)
	f := Add(head, tail)
	y := plusDoublings(Add(head, Mad(Mul(f, f), asinhSeries.At(f), tail)), IAdd(k, doublings))
	return CopySign(Select(ILess(size.Bits(), InfinityBits), y, size), x)
}

var asinhGap = chordGap("asinh_bf16")

// asinhBF16 is the definition, but for x itself where that is the nearest result, or is infinite or NaN.
//
// Error, in ULPs: 0.5 from rounding, and up to 0.06 from the logarithm.
func asinhBF16(x Float) Float {
	const linearBelow = 0.109375
	a := Abs(x)
	y := logOfRootSum(a, 1, asinhGap)
	fromInfinity := ISub(a.Bits(), InfinityBits)
	curved := All(Negative(fromInfinity), Not(Negative(IAdd(fromInfinity, InfinityBits-BitsOf(linearBelow)))))
	return Select(curved, CopySign(RoundBF16(y), x), x)
}
