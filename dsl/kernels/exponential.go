package kernels

import (
	"cmp"
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// The cores of the exponentials. An activation replaces its result where |x| is large anyway,
// so these handle no special case, which makes them about half the cost of ExpFP32 and ExpBF16.
//
// A kernel that declares a table of its own gets it tuned on its own errors by sfpugen fit.
//
// The fits here count relative errors in units of 2^-24. One rounding to fp32 costs
// half a unit at the top of a binade and one at the bottom. A unit costs the result at most one ULP.

// DecayTable declares (e^-r - 1)/r for the r of ReduceByLn2, so that e^-r = 1 + r*table(r) within 0.12 units,
// or 0.4 if third, the format of the term in r^3, is a short one. It takes five operations.
func DecayTable(name string, third Term) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(r float64) float64 { return math.Expm1(-r) / r }, On: Range{Lo: -0.37, Hi: 0.37},
		Weight: func(r, _ float64) float64 { return 0x1p24 * r * math.Exp(r) },
		Degree: 5, Terms: map[int]Term{0: Pinned(-1), 1: Pinned(0.5), 2: LoadFP32, 4: LoadFP16, 5: LoadFP16, 3: third},
	})
}

// cubicOffset is chosen so that the best cubic for 2^(m + cubicOffset) on [1, 2] starts with m^3, and has short coefficients.
const cubicOffset = 44419.0 / (1 << 14)

// Exp2Cubic declares that cubic, for a CoarseExp2. It has almost no term in m^2,
// so m^3 + c0*m + c1, in two operations, is within 2^-13.
func Exp2Cubic(name string) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(m float64) float64 { return math.Exp2(m + cubicOffset) }, On: Range{Lo: 1, Hi: 2},
		Weight: RelativeError,
		Steps:  func(m Float, c []float64) Float { return shrunkCubic(m, c, 0) },
		Start:  []float64{6.1, 6}, Terms: ShortTerms(2, 0, 1),
	})
}

// shrunkCubic returns the cubic divided by 8^shrink, from an argument divided by 2^shrink.
func shrunkCubic(m Float, c []float64, shrink int) Float {
	return Mad(Mad(m, m, math.Ldexp(c[0], -2*shrink)), m, math.Ldexp(c[1], -3*shrink))
}

var sharedCubic = Exp2Cubic("exp2_cubic")

// A CoarseExp2 computes 2^t to about 13 bits in five operations, as p * scale with scale a power of two.
// It takes t in fixed point, which the caller gets from a multiply-add that it needs anyway. For e^x:
//
//	p, scale := e.Parts(Mad(x, math.Log2E*FieldStep, e.Fixed(0)), 1)
type CoarseExp2 struct {
	// Cubic is from Exp2Cubic, or nil for a shared one. With its own, the fit can steer a kernel's results away from ties.
	Cubic *Table
	// Shrink trades the largest results for the smallest: p runs from 13/8^Shrink to twice that,
	// and t may run from -122.2 - 3*Shrink to 131.7 - 3*Shrink.
	Shrink int
}

// FieldStep is what 1 in t adds to its fixed-point form. That is a float from 1 to 1.5,
// whose mantissa holds an exponent field and 14 bits of fraction.
const FieldStep = 0x1p-9

// Fixed returns the fixed-point form of t.
func (e CoarseExp2) Fixed(t float64) float64 {
	return 1 + (t+ExponentBias+3*float64(e.Shrink)-cubicOffset-1)*FieldStep
}

// Parts returns 2^t as p times a power of two that has the sign of sign. The sign of fixed is ignored.
// Up to 1 below t's range the scale is zero, and up to 1 above it infinite. Further out, and for NaN, both are junk.
//
// A shift makes t's whole part the exponent of a float, and its fraction the mantissa (Schraudolph).
// The cubic in that mantissa gives p.
func (e CoarseExp2) Parts(fixed Float, sign float64) (p, scale Float) {
	line := ShiftLeft(fixed.Bits(), 9).AsFloat() // a power of two at whole numbers, and straight between them
	m := WithExponent(line, ExponentBias-e.Shrink)
	c := cmp.Or(e.Cubic, sharedCubic).Coefficients(WithExponent(line, ExponentBias))
	p = shrunkCubic(m, c, e.Shrink)
	return p, CopyExponent(sign, line)
}
