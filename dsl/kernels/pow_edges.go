package kernels

import (
	"math"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
)

const (
	powInfinityBits = 0x7f800000
	powNaNBits      = 0x7fc00000
)

func powNaN(x Float) Float { return x.Bits().Const(powNaNBits).AsFloat() }

// powProbe lowers x's exponent field, which wraps it from 0 to 255, and leaves it at 255.
func powProbe(x Float) Float {
	probe := AddExponent(x, -1) // finite just where x is normal
	return probe
}

// powFinite tests a value by its Exponent.
func powFinite(exponent Int) Cond {
	finite := ILess(exponent, 128)
	return finite
}

// powSide tells which side of 1 any |x| is on. It is 0 only where |x| = 1, and NaN only where x is.
func powSide(x Float) Float {
	side := Mad(x, x, -1) // has the sign of log |x|
	return side
}

// powReach measures how far PowParts.Whole lies from the middle of its range.
func powReach(whole Float) Int {
	centred := Add(whole, -(powOrigin + 1))
	return Exponent(centred)
}

// powInRange tests by its powReach that a PowParts is right.
func powInRange(reach Int) Cond {
	inRange := ILess(reach, 7)
	return inRange
}

// powSetLimit assigns 2^(side*steep), which is 0, infinity or NaN, as steep is not finite.
// A spoiler that is NaN, and not 0, makes it NaN.
func powSetLimit(limit *Float, side, steep, spoiler Float) {
	Assign(limit, Mad(side, steep, spoiler))
	If(Negative(*limit), func() {
		if side.Target().Chip.IEEESpecials {
			Assign(limit, 0) // NaN is positive, and stays
			return
		}
		Assign(limit, IAdd(limit.Bits(), -1).AsFloat()) // finite, unless it was NaN
		Assign(limit, Mul(*limit, 0))
	})
}

// powLog2AnyBF16 extends PowLog2BF16 to zero, infinity and NaN, given where x is normal.
func powLog2AnyBF16(x Float, normal Cond) Float {
	extreme := Mul(powSide(x), math.Inf(1))
	return Select(normal, PowLog2BF16(x), extreme)
}

// powRealOnly returns a power of |x|, or NaN where x is negative and normal, as a fractional
// exponent asks. It takes powProbe(x), and the same test as a Cond. Where that is
// cheaper, the NaN comes as a spoiler, which power must add to its result.
func powRealOnly(x, probe Float, normal Cond, power func(spoiler Float) Float) Float {
	if !x.Target().Chip.IEEESpecials {
		magnitude := power(x.Const(0))
		return Select(All(Negative(x), normal), powNaN(x), magnitude)
	}
	signed := Mad(probe, 0, x) // x, or a positive NaN
	spoiler := ShiftRightSigned(signed.Bits(), 31).AsFloat()
	return power(spoiler)
}

// powNegativeBase applies C99's rules in the lanes where the base is negative.
// It sets value to NaN if y is NaN, or if y is a fraction and the base is normal.
// The result's sign bit is set if y is odd. field is BiasedExponent(y).
func powNegativeBase(y Float, field Int, negative, normal Cond, value *Float) (sign Float) {
	lowered := IAdd(y.Bits(), -1).AsFloat() // finite where y is infinite
	// This puts y's units bit on top of its fraction. The ones that -1.0 has
	// above its mantissa stand in for the fraction where |y| < 1.
	digits := Shift(WithMantissa(-1.0, y.Bits()).Bits(), IAdd(field, 8-127))
	parity := field
	If(negative, func() {
		Assign(value, Mad(lowered, 0, *value)) // (-1)^NaN is NaN
		If(ILess(field, 127+24), func() {      // from 2^24 up, y is even
			Assign(&parity, IAbs(digits)) // negative if odd, zero if even, positive if a fraction
			If(All(powPositive(parity), normal), func() { Assign(value, powNaN(y)) })
		})
	})
	return parity.AsFloat()
}

func powPositive(i Int) Cond {
	if i.Target().Chip.Has(arch.SFPGT, 1) {
		return Greater(i.AsFloat(), 0)
	}
	return All(Not(Zero(i)), Not(Negative(i)))
}
