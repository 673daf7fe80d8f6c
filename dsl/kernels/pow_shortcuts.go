package kernels

import . "github.com/sfpugen/sfpugen/dsl"

// These are the fp32 powers that need no logarithm.

// powRoot returns x^0.5 for any x. Unlike a square root, that is +0 for -0, and +Inf for -Inf.
//
// Error, in ULPs: 0.5 from the last step, 0.25 from rounding x*guess, 0.125 from the
// product in residual, and 0.05 from the series.
func powRoot(x Float) Float {
	guess := rootGuess(x)
	estimate := Mul(x, guess)
	residual := Mad(estimate, guess, -1)
	// The last step gives -Inf for an infinite x, so both chips take its magnitude.
	if !x.Target().IEEESpecials() {
		magnitude := Abs(rootStep(estimate, residual, x.Const(0)))
		return Select(All(Negative(x), IsNormal(x)), NaN(x), magnitude)
	}
	// This chip's NaN is positive, so the sign bit survives only in a normal x. Spread over the word, it is a NaN.
	signed := Mad(finiteIfNormal(x), 0, x)
	zeroOrNaN := ShiftRightSigned(signed.Bits(), 31).AsFloat()
	return Abs(rootStep(estimate, residual, zeroOrNaN))
}

// powReciprocalRoot returns x^-0.5 for any x.
//
// Error, in ULPs: 0.5 from the last step, 0.25 from the two products in residual, and 0.05 from the series.
func powReciprocalRoot(x Float) Float {
	usual := RsqrtInRange(x, Fine)
	// For an x that is not normal, 0 and infinity change places, and NaN stays NaN.
	mirrored := ISub(InfinityBits, Mul(x, x).Bits()).AsFloat()
	normal := IsNormal(x)
	power := Select(normal, usual, mirrored)
	return Select(All(normal, Negative(x)), NaN(x), power)
}
