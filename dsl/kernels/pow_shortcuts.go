package kernels

import . "github.com/sfpugen/sfpugen/dsl"

// These are the fp32 powers that need no logarithm.

// PowReciprocal returns x^-1 for any x, as 1/m * 2^-e with m in [2, 4).
//
// With miss = 1 - m*guess below 2^-7, 1/m = guess * (1 + miss + miss^2 + miss^3).
// Error, in ULPs: 0.5 from the last step, 0.25 from the product in miss, and 0.03 from the rest.
func PowReciprocal(x Float) Float {
	m := WithExponent(x, 128)
	guess := Neg(ApproxRecip(m))
	miss := Mad(m, guess, 1)
	series := Mad(miss, Mad(miss, miss, miss), miss)
	reciprocal := Mad(guess, series, guess)
	scale := WithMantissa(Invert(x.Bits()).AsFloat(), 0) // infinite for x = 0, and 0 for an infinite x
	lowered := IAdd(Mad(x, x, 1).Bits(), -1).AsFloat()   // finite unless x is NaN
	return CopySign(Mad(reciprocal, scale, Mul(lowered, 0)), x)
}

// powRootGuess returns x^-0.5 for a positive normal x, at most 0.21% too small and never too large.
func powRootGuess(x Float) Float {
	// Halving the bits halves the exponent. This origin leaves about -2^(-1/3)/sqrt(x),
	// from which a Newton step needs no factor of 1/2. The two constants are the
	// best pair of one load each whose step stays below the root.
	const origin uint32 = 0xdf0b0000
	rough := ISub(origin, ShiftRight(x.Bits(), 1)).AsFloat()
	return Mul(rough, Mad(Mul(x, rough), rough, -0x1.e3cp0))
}

// powRootStep returns value/sqrt(1 + miss), for a miss in [-0.0041, 0], or NaN if spoiler is.
//
// The second coefficient is the series' 3/8, raised to cover the third order:
//
//	go run ./tools/fit -f '1/sqrt(1+x)' -on -0.0041,0 -terms 1,-0.5,fp16
func powRootStep(value, miss, spoiler Float) Float {
	step := Mad(value, miss, spoiler)
	slope := Mad(miss, 0x1.814p-2, -0.5)
	return Mad(step, slope, value)
}

// PowRoot returns x^0.5 for any x. Unlike a square root, that is +0 for -0, and +Inf for -Inf.
//
// Error, in ULPs: 0.5 from the last step, 0.25 from rounding x*guess, 0.125 from the
// product in miss, and 0.05 from the series.
func PowRoot(x Float) Float {
	guess := powRootGuess(x)
	rough := Mul(x, guess)
	miss := Mad(rough, guess, -1)
	probe := powProbe(x)
	return powRealOnly(x, probe, powFinite(Exponent(probe)), func(spoiler Float) Float {
		return Abs(powRootStep(rough, miss, spoiler)) // an infinite x gives -Inf
	})
}

// PowReciprocalRoot returns x^-0.5 for any x.
//
// Error, in ULPs: 0.5 from the last step, 0.25 from the two products in miss, and 0.05 from the series.
func PowReciprocalRoot(x Float) Float {
	guess := powRootGuess(x)
	root := Mul(x, guess)
	rootError := Mad(x, guess, Neg(root))
	miss := Mad(rootError, guess, Mad(root, guess, -1))
	usual := powRootStep(guess, miss, x.Const(0))
	// For an x that is not normal, 0 and infinity change places, and NaN stays NaN.
	mirrored := ISub(powInfinityBits, Mul(x, x).Bits()).AsFloat()
	normal := powFinite(Exponent(powProbe(x)))
	power := Select(normal, usual, mirrored)
	return Select(All(normal, Negative(x)), powNaN(x), power)
}
