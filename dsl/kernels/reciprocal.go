package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// Reciprocals for a kernel that computes its own denominator d, from 2^-125 to 2^125. Outside that, and for NaN,
// they give junk. They take -d, which is as cheap to compute, because Wormhole's multiply-add cannot subtract.
// For a denominator of either sign there is dsl.RecipInRange, and for any at all dsl.Recip.

// Subtracting a float's bits from recipOrigin negates its exponent and its sign. That is a reciprocal within 5.1%.
const recipOrigin = 0xfef30000

// 1/u for the u = d*guess which that leaves. The best quadratic starts with u^2, so it is a square and a constant.
var recipCorrection = Fit(Polynomial{
	Name: "recip_correction", Of: func(u float64) float64 { return 1 / u }, On: Range{Lo: 0.949, Hi: 1.051},
	Weight: RelativeError,
	Steps:  func(u Float, c []float64) Float { return squarePlus(u, u.Const(-1), c[0], c[1]) },
	Start:  []float64{1.5, 0.75}, Terms: map[int]Term{0: LoadFP16, 1: LoadFP32},
})

// squarePlus returns (a*b + inner)^2 + outer.
func squarePlus(a, b Float, inner, outer float64) Float {
	off := Mad(a, b, inner)
	return Mad(off, off, outer)
}

// CoarseRecip returns two factors whose product is 1/(8^shrink * d), to 14 bits, in two or three operations.
// The first is near 1/d on Blackhole, and 2^shrink times smaller on Wormhole.
func CoarseRecip(minusD Float, shrink int) (guess, correction Float) {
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
	return guess, squarePlus(minusD, guess, math.Ldexp(c[0], -shrink), math.Ldexp(c[1], -2*shrink))
}

// CloseRecip returns 1/d to 14 bits, in three or four operations. One more step gives all 24.
func CloseRecip(minusD Float) Float {
	if !minusD.Target().HasApproxRecip() {
		return Mul(CoarseRecip(minusD, 0))
	}
	guess := Neg(ApproxRecip(minusD))
	return Mad(Mad(minusD, guess, 1), guess, guess) // Newton's step again, in the form that needs no 2
}

// FineRecip returns 1/d as guess * (1 + miss), with a relative error below 2^-26, in one operation more than CloseRecip.
func FineRecip(minusD Float) (guess, miss Float) {
	guess = CloseRecip(minusD)
	return guess, Mad(minusD, guess, 1)
}

// Quotient returns n/d, where that is from 2^-100 to 2^127 in size. A zero n gives +0.
// Coarse: within 2^-13.9, in five operations at most. Fine: within 0.9 ULP, in eight.
func Quotient(n, minusD Float, bits int) Float {
	if bits <= Coarse {
		guess, correction := CoarseRecip(minusD, 0)
		return Mul(Mul(n, guess), correction)
	}
	guess, miss := FineRecip(minusD)
	return Mad(n, guess, Mul(Mul(n, guess), miss)) // rounds only once at the size of the result
}

// mirror returns 2/v for a power of two, and up to an eighth more for other numbers, in one operation.
// It takes a result of arithmetic. Zero and infinity change places, and NaN stays NaN.
func mirror(v Float) Float { return ISub(InfinityBits, v.Bits()).AsFloat() }

// mirrorOfNegated is mirror(-v). It leaves Blackhole's NaN positive, where mirror makes it negative.
func mirrorOfNegated(v Float) Float { return ISub(uint32(SignBit|InfinityBits), v.Bits()).AsFloat() }

// belowOne tests |v| < 1 in one operation, with no constant.
func belowOne(v Float) Cond { return Negative(Exponent(v)) }

// signedProduct is Mul, but on Blackhole a product of zero keeps its sign.
func signedProduct(a, b Float) Float { return Mad(a, b, math.Copysign(0, -1)) }
