package kernels

import (
	"math"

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
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1.49}, {Dst: BF16, MaxULP: 0.6}},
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

// belowSquareOverflow halves a positive number until it is below 2^31, and counts how often, in the exponent field.
// Beside such a square a 1 does not count, so each doubling adds ln(2) to asinh and acosh.
func belowSquareOverflow(size Float) (reduced Float, doublings Int) {
	reduced = Min(size, WithExponent(size, ExponentBias+30))
	return reduced, ISub(size.Bits(), reduced.Bits())
}

// logExponent returns the k, in the exponent field, that puts z/2^k between 3/4 and 3/2, and also 1/2^k. z is at least 1.
func logExponent(z Float) (k Int, shrink Float) {
	k = WithMantissa(ISub(z.Bits(), BitsOf(0.75)).AsFloat(), 0).Bits()
	return k, ISub(BitsOf(1), k).AsFloat()
}

// plusDoublings adds k*ln(2) to a logarithm, for a k in the exponent field.
func plusDoublings(log Float, k Int) Float { return Mad(ToFloat(k), math.Ln2*0x1p-23, log) }

// log1pSeries declares (log(1 + f) - f)/f^2, for the 1 + f that logExponent leaves.
func log1pSeries(name string, terms map[int]Term) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(f float64) float64 { return (math.Log1p(f) - f) / (f * f) }, On: Range{Lo: -0.2501, Hi: 0.5001},
		Weight: func(f, _ float64) float64 { return 0x1p24 * f * f / math.Log1p(f) },
		Degree: len(terms) - 1, Terms: terms,
	})
}

var asinhGap = chordGap("asinh_bf16")

// asinhBF16 is the definition, but for x itself where that is the nearest result, or is infinite or NaN.
//
// Error, in ULPs: 0.5 from rounding, and up to 0.08 from the logarithm.
func asinhBF16(x Float) Float {
	const linearBelow = 0.109375
	a := Abs(x)
	y := logOfRootSum(a, 1, asinhGap)
	fromInfinity := ISub(a.Bits(), InfinityBits)
	curved := All(Negative(fromInfinity), Not(Negative(IAdd(fromInfinity, InfinityBits-BitsOf(linearBelow)))))
	return Select(curved, CopySign(RoundBF16(y), x), x)
}

// shortLn2 has few enough bits that its product with the bits of 1 is exact.
const shortLn2 = 0x1.62e4p-1

// chordGap declares what log(z) has beyond ln(2) times the bits of z, in terms of z's mantissa.
func chordGap(name string) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(m float64) float64 { return math.Log(m) - shortLn2*(ExponentBias+m-1) }, On: Range{Lo: 1, Hi: 2},
		Degree: 4, Terms: ShortTerms(5, 1, 2, 3, 4),
	})
}

// logOfRootSum returns log(a + sqrt(a^2 + offset)) for a finite a, to 2^-13 absolute.
func logOfRootSum(a Float, offset float64, gap *Table) Float {
	w := Mad(a, a, offset)
	_, scaled, correction := RootFactors(w, nil)
	// Where the square overflows, the sum is 2a. Only its bits are read, so it may itself pass the largest number.
	z := Select(ILess(w.Bits(), InfinityBits), Mad(scaled, correction, a), AddExponent(a, 1))
	return Mad(ToFloat(z.Bits()), shortLn2*0x1p-23, gap.At(WithExponent(z, ExponentBias)))
}
