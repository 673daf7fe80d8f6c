package kernels

import (
	"cmp"
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// Square roots and their reciprocals. All start from one guess: halving a float's bits halves its
// exponent, so a constant less half the bits of x is a multiple of 1/sqrt(x), within a few percent.

// halfBits is the bits of x, halved as an unsigned integer.
func halfBits(x Float) Int { return ShiftRight(x.Bits(), 1) }

// rootSeed returns that guess. An origin with the sign bit set makes it negative.
func rootSeed(x Float, origin uint32) Float { return ISub(origin, halfBits(x)).AsFloat() }

// quadraticOrigin suits a RootTable. It leaves x*guess^2 in quadraticRange.
const quadraticOrigin = 0x5f120000

var quadraticRange = Range{Lo: 0.6406, Hi: 0.7267}

// RootTable declares 1/sqrt(u) for the u = x*guess^2 of RootFactors. The guess is scaled
// so that the best quadratic starts with u^2, which makes it a square and a constant.
func RootTable(name string) *Table { return rootTable(name, quadraticRange, ShortTerms(2, 0)) }

func rootTable(name string, on Range, terms map[int]Term) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(u float64) float64 { return 1 / math.Sqrt(u) }, On: on,
		Weight: RelativeError,
		Steps:  func(u Float, c []float64) Float { return squarePlus(u, u.Const(1), c[0], c[1]) },
		Start:  []float64{-1.127, 1.013}, Terms: terms,
	})
}

var sharedRoot = RootTable("root_correction")

// RootFactors takes a positive normal x. To 14.5 bits, guess*correction is 1/sqrt(x), and scaled*correction
// is sqrt(x). The latter also holds for +0 and +Inf. It takes five operations.
// table is from RootTable, or nil for a shared one.
func RootFactors(x Float, table *Table) (guess, scaled, correction Float) {
	guess = rootSeed(x, quadraticOrigin)
	scaled = Mul(x, guess)
	correction, _ = rootCorrection(scaled, guess, cmp.Or(table, sharedRoot))
	return guess, scaled, correction
}

// rootCorrection evaluates a RootTable at scaled*guess. On the way it learns, in one
// operation, whether x is a positive normal number: for any other, off is above 1 in size, or NaN.
func rootCorrection(scaled, guess Float, table *Table) (correction Float, usual Cond) {
	c := table.Coefficients(Mul(scaled, guess))
	off := Mad(scaled, guess, c[0])
	return Mad(off, off, c[1]), belowOne(off)
}

// nanIfNegative returns NaN for a negative x, and otherwise -0, which changes no sum. It is for Blackhole.
func nanIfNegative(x Float) Float { return Neg(ShiftRightSigned(Flush(x).Bits(), 31).AsFloat()) }

// rootGuess returns 1/sqrt(x) for a positive normal x, at most 0.25% too small and never too large.
func rootGuess(x Float) Float {
	// This origin leaves about -2^(-1/3)/sqrt(x), from which a Newton step needs no factor of 1/2.
	// The two constants take one load each, keep the step below the root, and let sqrt round the roots of 3-bit numbers correctly.
	estimate := rootSeed(x, 0xdf0c0000)
	return Mul(estimate, Mad(Mul(x, estimate), estimate, -0x1.e3cp0))
}

// (1/sqrt(1 + residual) - 1)/residual.
var rootSeries = Fit(Polynomial{
	Name:   "pow_root",
	Of:     func(residual float64) float64 { return math.Expm1(-math.Log1p(residual)/2) / residual },
	On:     Range{Lo: -0.005, Hi: 0},
	Weight: func(residual, _ float64) float64 { return residual },
	Degree: 1,
	Terms:  map[int]Term{0: Pinned(-0.5), 1: LoadFP16},
})

// rootStep returns value/sqrt(1 + residual), for a residual in [-0.005, 0], or NaN if zeroOrNaN is.
func rootStep(value, residual, zeroOrNaN Float) Float {
	step := Mad(value, residual, zeroOrNaN)
	slope := rootSeries.At(residual)
	return Mad(step, slope, value)
}

// SqrtInRange returns the square root of +0 or a positive normal x. +Inf gives an infinity
// of either sign, NaN gives NaN, and a negative x junk.
// Coarse: within 2^-14.5, in 6 operations. Fine: within 0.9 ULP, in 10.
func SqrtInRange(x Float, bits int) Float {
	if bits <= Coarse {
		_, scaled, correction := RootFactors(x, nil)
		return Mul(scaled, correction)
	}
	guess := rootGuess(x)
	estimate := Mul(x, guess)
	residual := Mad(estimate, guess, -1)
	return rootStep(estimate, residual, x.Const(0))
}

// RsqrtInRange returns 1/sqrt(x) for a positive normal x. NaN gives NaN, and any other x junk.
// Coarse: within 2^-14.5, in 6 operations. Fine: within 0.85 ULP, in 13.
func RsqrtInRange(x Float, bits int) Float {
	if bits <= Coarse {
		guess, _, correction := RootFactors(x, nil)
		return Mul(guess, correction)
	}
	guess := rootGuess(x)
	root := Mul(x, guess)
	rootError := Mad(x, guess, Neg(root))
	residual := Mad(rootError, guess, Mad(root, guess, -1))
	return rootStep(guess, residual, x.Const(0))
}

// HasRoot tests that a result of Flush is neither negative nor NaN, in one or two operations.
func HasRoot(flushed Float) Cond {
	if flushed.Target().IEEESpecials() {
		return Not(Negative(ISub(InfinityBits/2, halfBits(flushed)))) // as unsigned integers, both are above infinity
	}
	// Wormhole's NaN differs from infinity only in the bit that halving drops.
	return All(Not(Negative(flushed)), Not(ILess(InfinityBits, flushed.Bits())))
}

// SqrtUnrounded is SqrtInRange for any x, in about five operations more. A zero keeps its sign, and a negative x gives NaN.
func SqrtUnrounded(x Float, bits int) Float {
	flushed := Flush(x)
	return OrNaN(HasRoot(flushed), CopySign(SqrtInRange(flushed, bits), x))
}

// RsqrtUnrounded is RsqrtInRange for any x, in about ten operations more. A zero gives
// the infinity of its sign, +Inf gives +0, and a negative x NaN.
func RsqrtUnrounded(x Float, bits int) Float {
	flushed := Flush(x)
	mirrored := mirror(flushed)
	y := Select(IsNormal(flushed), RsqrtInRange(flushed, bits), mirrored)
	return OrNaN(HasRoot(flushed), CopySign(y, x))
}
