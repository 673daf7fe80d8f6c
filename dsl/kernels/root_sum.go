package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// Pieces for the logarithm of x + sqrt(x^2 + 1) or x + sqrt(x^2 - 1), which are asinh and acosh.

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
