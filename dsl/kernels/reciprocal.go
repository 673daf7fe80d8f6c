package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// The reciprocals here take the negated denominator, -d, because Wormhole's
// multiply-add cannot subtract. d must be from 2^-125 to 2^125.

// Subtracting a float's bits from recipOrigin negates its exponent and its sign. That is a reciprocal within 5.1%.
const recipOrigin = 0xfef30000

// 1/u for the u = d*guess which that leaves. The best quadratic starts with u^2, so it is a square and a constant.
var recipCorrection = Fit(Polynomial{
	Name: "recip_correction", Of: func(u float64) float64 { return 1 / u }, On: Range{Lo: 0.949, Hi: 1.051},
	Weight: RelativeError,
	Form:   func(u float64, c []float64) float64 { return (c[0]-u)*(c[0]-u) + c[1] },
	Start:  []float64{1.5, 0.75}, Terms: map[int]Term{0: LoadFP16, 1: LoadFP32},
})

// coarseRecip returns two factors whose product is 1/(8^shrink * d), to 14 bits.
// The first is near 1/d on Blackhole, and 2^shrink times smaller on Wormhole.
func coarseRecip(minusD Float, shrink int) (guess, correction Float) {
	if minusD.Target().HasApproxRecip() {
		guess = Neg(ApproxRecip(minusD))
		correction = Mad(minusD, guess, 2) // Newton's step
		if shrink != 0 {
			correction = Mul(correction, math.Ldexp(1, -3*shrink))
		}
		return guess, correction
	}
	guess = ISub(uint32(recipOrigin-shrink<<23), minusD.Bits()).AsFloat()
	c := recipCorrection.Coefficients(Mul(Mul(minusD, guess), -math.Ldexp(1, shrink)))
	off := Mad(minusD, guess, math.Ldexp(c[0], -shrink))
	return guess, Mad(off, off, math.Ldexp(c[1], -2*shrink))
}

// closeRecip returns 1/d to 14 bits, from which one more step gives all 24.
func closeRecip(minusD Float) Float {
	if !minusD.Target().HasApproxRecip() {
		return Mul(coarseRecip(minusD, 0))
	}
	guess := Neg(ApproxRecip(minusD))
	return Mad(Mad(minusD, guess, 1), guess, guess) // Newton's step again, in the form that needs no 2
}

// fineRecip returns 1/d as guess * (1 + miss), with a relative error below 2^-26.
func fineRecip(minusD Float) (guess, miss Float) {
	guess = closeRecip(minusD)
	return guess, Mad(minusD, guess, 1)
}
