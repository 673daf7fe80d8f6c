package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// The gate 1/(1 + e^-u), by which gelu's tanh form and the GLUs multiply a number. That product is still normal
// where the gate is not, so the denominator is scaled down by a small constant h. Neither form handles a special case.
//
// These ops share their inits with others, and so get no constant register. Their constants are chosen to be short.

// gateH is the coarse gate's h. Its mantissa is the one that makes gateOrigin short.
const gateH = 0x1.28p-23

// The fixed-point form of h * e^-u is gateOrigin - u*gateUnit. It runs from gateOpen at u = 71 to gateShut at u = -94.5.
const (
	gateUnit                       = math.Log2E * FieldStep
	gateOpen, gateOrigin, gateShut = 1, 1 + 103.5*FieldStep, 1 + 240*FieldStep
)

// This is Exp2Cubic's cubic, with its offset moved a little to suit gateH.
var gateCubic = Fit(Polynomial{
	Name: "gate_cubic", Of: func(m float64) float64 { return gateH * math.Exp2(m+25.5) }, On: Range{Lo: 1, Hi: 2},
	Weight: RelativeError,
	Steps:  func(m Float, c []float64) Float { return shrunkCubic(m, c, 0) },
	Start:  []float64{6.1, 6}, Terms: ShortTerms(2, 0, 1),
})

// coarseGated returns n/(1 + e^-u) within 0.09 ULP of bf16, from the fixed-point form above or its negative.
func coarseGated(n, fixed Float) Float { return gateQuotient(n, coarseMinusD(fixed)) }

// coarseMinusD is coarseGated's denominator, -gateH * (1 + e^-u).
func coarseMinusD(fixed Float) Float {
	p, scale := CoarseExp2{Cubic: gateCubic, Shrink: 1}.Parts(fixed, -1)
	return Mad(p, scale, -gateH)
}

// gateQuotient returns n * gateH/d within 2^-12.2, by one Newton step.
func gateQuotient(n, minusD Float) Float {
	if n.Target().HasApproxRecip() {
		guess := Neg(ApproxRecip(minusD))
		rough := Mul(n, guess)
		return Mul(Mad(rough, Mad(minusD, guess, 1), rough), gateH)
	}
	// A guess from d's bits strays least if it may be about half too large. Here d*guess is within 2% of
	// the root of gateH, where CoarseRecip's is within 5% of 1, and the step squares that factor.
	guess := ISub(uint32(0xf93f0000), minusD.Bits()).AsFloat()
	return Mul(Mul(n, guess), Mad(minusD, guess, 2.0002*math.Sqrt(gateH)))
}

const (
	// The fine gate's h is 2^-fineHeadroom. That also keeps the small terms of a quotient from underflowing.
	fineHeadroom = 36
	fineH        = 1.0 / (1 << fineHeadroom)
	// PowerOfField makes -h/2^k of k + fineOrigin, as it shifts the 256 into the sign bit.
	fineOrigin = -(WholeOrigin + 256 + ExponentBias - fineHeadroom)
)

var gateDecay = DecayTable("gate_decay", LoadFP32)

// fineGated returns n/(1 + e^-u) within 2.4 ULP, for u = k*ln(2) + r from -105 to 60, and field = k + fineOrigin.
// The denominator's small terms are summed first, and the quotient is rounded only once.
func fineGated(n, r, field Float) Float {
	minusScale := PowerOfField(field)
	minusD := Add(Mad(Mul(r, minusScale), gateDecay.At(r), -fineH), minusScale)
	return Mul(Quotient(n, minusD, Fine), fineH)
}

// gateRange returns the tests of siluEdges, for an fp32 formula that holds from -zeroFrom to linearFrom.
// A NaN passes both or fails the first, so the formula must keep it.
func gateRange(x Float, zeroFrom, linearFrom float32) (belowTop, aboveBottom Cond) {
	aboveBottom = ILess(AbsKeepNaN(x).Bits(), BitsOf(zeroFrom))
	if x.Target().HasGreater() {
		return Less(x, linearFrom), aboveBottom
	}
	return Negative(Sub(x, linearFrom)), aboveBottom
}
