package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// These are the fp32 powers that need no logarithm.

// powRootGuess returns x^-0.5 for a positive normal x, at most 0.21% too small and never too large.
func powRootGuess(x Float) Float {
	// Halving the bits halves the exponent. This origin leaves about -2^(-1/3)/sqrt(x),
	// from which a Newton step needs no factor of 1/2. The two constants are the
	// best pair of one load each whose step stays below the root.
	const origin uint32 = 0xdf0b0000
	estimate := ISub(origin, ShiftRight(x.Bits(), 1)).AsFloat()
	return Mul(estimate, Mad(Mul(x, estimate), estimate, -0x1.e3cp0))
}

// (1/sqrt(1 + residual) - 1)/residual.
var powRootTable = Fit(Polynomial{
	Name:   "pow_root",
	Of:     func(residual float64) float64 { return math.Expm1(-math.Log1p(residual)/2) / residual },
	On:     Range{Lo: -0.0041, Hi: 0},
	Weight: func(residual, _ float64) float64 { return residual },
	Degree: 1,
	Terms:  map[int]Term{0: Pinned(-0.5), 1: LoadFP16},
})

// powRootStep returns value/sqrt(1 + residual), for a residual in [-0.0041, 0], or NaN if zeroOrNaN is.
func powRootStep(value, residual, zeroOrNaN Float) Float {
	step := Mad(value, residual, zeroOrNaN)
	slope := powRootTable.At(residual)
	return Mad(step, slope, value)
}

// PowRoot returns x^0.5 for any x. Unlike a square root, that is +0 for -0, and +Inf for -Inf.
//
// Error, in ULPs: 0.5 from the last step, 0.25 from rounding x*guess, 0.125 from the
// product in residual, and 0.05 from the series.
func PowRoot(x Float) Float {
	guess := powRootGuess(x)
	estimate := Mul(x, guess)
	residual := Mad(estimate, guess, -1)
	// The last step gives -Inf for an infinite x, so both chips take its magnitude.
	if !x.Target().IEEESpecials() {
		magnitude := Abs(powRootStep(estimate, residual, x.Const(0)))
		return Select(All(Negative(x), powNormal(x)), powNaN(x), magnitude)
	}
	// This chip's NaN is positive, so the sign bit survives only in a normal x. Spread over the word, it is a NaN.
	signed := Mad(powFiniteIfNormal(x), 0, x)
	zeroOrNaN := ShiftRightSigned(signed.Bits(), 31).AsFloat()
	return Abs(powRootStep(estimate, residual, zeroOrNaN))
}

// PowReciprocalRoot returns x^-0.5 for any x.
//
// Error, in ULPs: 0.5 from the last step, 0.25 from the two products in residual, and 0.05 from the series.
func PowReciprocalRoot(x Float) Float {
	guess := powRootGuess(x)
	root := Mul(x, guess)
	rootError := Mad(x, guess, Neg(root))
	residual := Mad(rootError, guess, Mad(root, guess, -1))
	usual := powRootStep(guess, residual, x.Const(0))
	// For an x that is not normal, 0 and infinity change places, and NaN stays NaN.
	mirrored := ISub(powInfinityBits, Mul(x, x).Bits()).AsFloat()
	normal := powNormal(x)
	power := Select(normal, usual, mirrored)
	return Select(All(normal, Negative(x)), powNaN(x), power)
}
