package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// The activations all need an exponential, and all replace their result where |x| is large.
// So the exponentials here handle no special case, which makes them about half the cost of Exp.
//
// The fits here count relative errors in units of 2^-24. One rounding to fp32 costs
// half a unit at the top of a binade and one at the bottom. A unit costs the result at most one ULP.

// ln2High and ln2Low add up to ln 2. The first is short, so that its product with an exponent is exact (Cody and Waite).
const (
	ln2High = 0x1.63p-1
	ln2Low  = math.Ln2 - ln2High
)

// shortLog2E is log2 e in one load. It serves where it only chooses the exponent, and the remainder takes up its error.
const shortLog2E = 0x1.714p0

// wholeOrigin has a spacing of 1. Adding a number to it rounds that to an integer, which is left in the low bits.
const wholeOrigin = 0x1.8p23

// splitExponent rounds a*b to an integer n. It returns n, and n + origin, whose low bits are an exponent
// field if origin is wholeOrigin plus a bias.
func splitExponent[O FloatOperand](a Float, b float64, origin O) (n, field Float) {
	field = Mad(a, b, origin)
	return Mad(origin, -1, field), field // Sub would load the origin's negative as well
}

// powerOfField returns the power of two whose exponent field is in the low bits of field. The bit above them gives the sign.
func powerOfField(field Float) Float { return ShiftLeft(field.Bits(), 23).AsFloat() }

// reduceByLn2 writes x as n*ln(2) + r, where |r| is at most ln(2)/2 + |x|/4500. field is n + origin.
// Its low bits count up with n from a positive origin, and down from a negative one.
func reduceByLn2[O FloatOperand](x Float, origin O) (r, field Float) {
	n, field := splitExponent(x, shortLog2E, origin)
	return Mad(n, -ln2Low, Mad(n, -ln2High, x)), field
}

// decayTable declares (e^-r - 1)/r for the r of reduceByLn2, so that e^-r = 1 + r*table(r) within 0.12 units,
// or 0.4 if third, the format of the term in r^3, is a short one. Each kernel has its own, tuned on its errors.
func decayTable(name string, third Term) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(r float64) float64 { return math.Expm1(-r) / r }, On: Range{Lo: -0.37, Hi: 0.37},
		Weight: func(r, _ float64) float64 { return 0x1p24 * r * math.Exp(r) },
		Degree: 5, Terms: map[int]Term{0: Pinned(-1), 1: Pinned(0.5), 2: LoadFP32, 4: LoadFP16, 5: LoadFP16, 3: third},
	})
}

// cubicOffset is chosen so that the best cubic for 2^(m + cubicOffset) on [1, 2] starts with m^3, and has short coefficients.
const cubicOffset = 44419.0 / (1 << 14)

// exp2Cubic declares that cubic. It also has almost no term in m^2, so m^3 + c0*m + c1, in two operations, is within 2^-13.
func exp2Cubic(name string) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(m float64) float64 { return math.Exp2(m + cubicOffset) }, On: Range{Lo: 1, Hi: 2},
		Weight: RelativeError,
		Form:   func(m float64, c []float64) float64 { return (m*m+c[0])*m + c[1] },
		Start:  []float64{6.1, 6}, Terms: shortTerms(2, 0, 1),
	})
}

// A coarseExp2 computes 2^t to 13 bits, as p * scale with scale a power of two.
type coarseExp2 struct {
	// cubic is one of exp2Cubic. Each kernel has its own, so that the fit can steer it past that kernel's near-ties.
	cubic *Table
	// p runs from 13/8^shrink to twice that. A smaller p leaves room for results below 2^-126, and a larger one for those near overflow.
	shrink int
}

// A float from 1 to 1.5 serves as the fixed-point number: 1 + field*fieldStep has 14 bits below the exponent field.
const fieldStep = 0x1p-9

// fixed returns the fixed-point form of t. A kernel folds it into a multiply-add of its own.
func (e coarseExp2) fixed(t float64) float64 {
	return 1 + (t+exponentBias+3*float64(e.shrink)-cubicOffset-1)*fieldStep
}

// parts returns 2^t to 13 bits, as p times a power of two with the sign of sign. It takes t as a fixed-point number of
// either sign, and shifts that so that its whole part is an exponent and its fraction a mantissa (Schraudolph).
// A cubic in that mantissa gives p.
func (e coarseExp2) parts(fixed Float, sign float64) (p, scale Float) {
	line := ShiftLeft(fixed.Bits(), 9).AsFloat() // a power of two at whole numbers, and straight between them
	m := WithExponent(line, 127-e.shrink)
	c := e.cubic.Coefficients(WithExponent(line, 127))
	p = Mad(Mad(m, m, math.Ldexp(c[0], -2*e.shrink)), m, math.Ldexp(c[1], -3*e.shrink))
	return p, CopyExponent(sign, line)
}
