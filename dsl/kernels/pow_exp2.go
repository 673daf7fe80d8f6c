package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// powShifter rounds t to fixed point. For t in [-127, 129) their sum lies in [256, 512),
// and its mantissa is the exponent field of 2^t followed by 15 bits of t's fraction.
var powShifter = FieldOrigin(15)

// (2^r - 1 - r)/(r^2 - r), as a polynomial in -r. The weighted error is in ULPs of 2^r.
var powExp2Table = Fit(Polynomial{
	Name:   "pow_exp2",
	Of:     func(x float64) float64 { return (math.Expm1(-x*math.Ln2) + x) / (x*x + x) },
	On:     Range{Lo: -1, Hi: 0},
	Weight: func(x, _ float64) float64 { return (x*x + x) * 0x1p23 },
	Degree: 4,
	Terms:  map[int]Term{0: LoadFP32, 1: LoadFP32, 2: LoadFP16, 3: LoadBF16, 4: LoadBF16},
})

// A PowParts is 2^t, but for the last steps.
//
// Its Value is right, overflow and underflow included, wherever Offset lies
// between -129 and 127. Elsewhere it is junk: Pow shows how to cover those lanes.
type PowParts struct {
	Offset Float // about -t

	// With t = n + r: -2^n * (1 + r), -(1 + r), and 2^r - (1 + r).
	scaledLinear, linear, correction Float
}

// Value returns 2^t.
func (p PowParts) Value() Float {
	significand := Sub(p.linear, p.correction)
	scale := WithMantissa(p.scaledLinear, 0) // -2^n
	power := Mul(significand, scale)
	return power
}

// inFewerRegisters computes the interpolant a second time, so that it need not wait in a register.
func (p PowParts) inFewerRegisters() PowParts {
	p.linear = WithMantissa(-1.0, p.scaledLinear.Bits())
	return p
}

// exponent returns the Exponent of 1 - t. It is 128 where t is infinite or NaN.
func (p PowParts) exponent() Int {
	centred := Add(p.Offset, 1)
	return Exponent(centred)
}

// powInRange tests by a PowParts' exponent that its Value is right.
func powInRange(tExponent Int) Cond {
	inRange := ILess(tExponent, 7)
	return inRange
}

// PowExp2 returns 2^t for t = y*(hi + lo), where hi and lo are as PowLog2 gives them.
// For y = 0 the parts may be NaN.
func PowExp2(y, hi, lo Float) PowParts { return powExp2Split(y, hi, lo, 12, powShrink) }

// powExp2Fine is PowExp2 with one more bit in y's leading part, which halves the roundings in the
// tail. The multiply-add has room for that bit, but its mask is one more constant to load.
func powExp2Fine(y, hi, lo Float) PowParts { return powExp2Split(y, hi, lo, powFineBits, powShrink) }

const powFineBits = 13

// powExp2Split splits y as Dekker's product does, after some leading bits.
func powExp2Split(y, hi, lo Float, bits int, shrink func(Float) Float) PowParts {
	yHi := Head(y, bits)
	yLo := Sub(y, yHi)
	fixed := powFixedPoint(y, shrink(y), hi, lo)
	offset, tail := powProductTail(fixed, y, yHi, hi, lo)
	return powExp2OfSum(fixed, offset, Mad(yLo, hi, tail))
}

// powExp2Short is PowExp2 for a y of at most 12 bits.
func powExp2Short(y, hi, lo Float) PowParts {
	fixed := powFixedPoint(y, powShrink(y), hi, lo)
	offset, tail := powProductTail(fixed, y, y, hi, lo)
	return powExp2OfSum(fixed, offset, tail)
}

// powShrink takes a few ULPs off a factor of t. Rounding t then errs towards 0, which
// keeps n from -126 to 127 for every power that is finite and normal.
func powShrink(factor Float) Float {
	shrunk := IAdd(factor.Bits(), -8).AsFloat()
	return shrunk
}

// powShrinkAny is powShrink at the cost of a constant. It keeps a zero, of which that makes a NaN.
func powShrinkAny(factor Float) Float {
	shrunk := Mad(factor, -0x1.4p-21, factor)
	return shrunk
}

// powFixedPoint returns powShifter + t, within 2^-12.
func powFixedPoint(y, shrunk, hi, lo Float) Float {
	fixed := Mad(shrunk, hi, Mad(y, lo, powShifter))
	return fixed
}

// powProductTail returns minus the fixed-point t, and what yHi*hi + y*lo has beyond that t.
func powProductTail(fixed, y, yHi, hi, lo Float) (offset, tail Float) {
	offset = Sub(powShifter, fixed)
	tail = Mad(yHi, hi, offset) // exact
	tail = Mad(y, lo, tail)
	return offset, tail
}

// powExp2OfSum takes t as the fixed-point number plus a tail.
//
// With t = n + r, 2^r is the linear interpolant 1 + r plus a correction of at most 0.09. The interpolant is
// taken at the fixed-point r, so it is exact, and only the last addition rounds at the size of the result.
// The shift leaves the sign bit set, so r, 2^r and 2^n all come out negated.
func powExp2OfSum(fixed, offset, tail Float) PowParts {
	scaledLinear := ShiftLeft(fixed.Bits(), 8).AsFloat()
	linear := WithExponent(scaledLinear, 127)
	rHi := Add(linear, 1)
	r := Sub(rHi, tail)
	// rHi will do for the top term. This is its last use, so both constants are immediates.
	c := powExp2Table.Coefficients(r)
	p := Add(Mul(rHi, c[4]), c[3])
	p = Mad(Mad(Mad(p, r, c[2]), r, c[1]), r, c[0])
	correction := Mad(Mad(r, r, r), p, tail)
	return PowParts{offset, scaledLinear, linear, correction}
}
