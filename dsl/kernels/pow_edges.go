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

// powProbe is finite just where x is normal. Lowering the exponent field wraps
// it from 0 to 255, and leaves it at 255.
func powProbe(x Float) Float { return AddExponent(x, -1) }

// powFinite tests a value by its Exponent.
func powFinite(exponent Int) Cond { return ILess(exponent, 128) }

// powSide has the sign of log |x| for any x. It is 0 only where |x| = 1, and NaN only where x is.
func powSide(x Float) Float { return Mad(x, x, -1) }

// powReach measures how far PowExp2's second result lies from the middle of its range.
func powReach(whole Float) Int {
	centred := Add(whole, -(powOrigin + 1))
	return Exponent(centred)
}

// powInRange tests by its powReach that PowExp2's power is right.
func powInRange(reach Int) Cond { return ILess(reach, 7) }

// powSetLimit assigns 2^(side*steep), which is 0, infinity or NaN, as steep is not finite.
func powSetLimit(limit *Float, side, steep Float) {
	Assign(limit, Mul(side, steep))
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

// powRealOnly returns the power of |x|, or NaN where x is negative and normal, as a
// fractional exponent asks. It takes powProbe(x), and the same test as a Cond.
func powRealOnly(power, x, probe Float, normal Cond) Float {
	if !x.Target().Chip.IEEESpecials {
		return Select(All(Negative(x), normal), powNaN(x), power)
	}
	signed := Mad(probe, 0, x) // x, or a positive NaN
	return Or(power.Bits(), ShiftRightSigned(signed.Bits(), 31)).AsFloat()
}

// powNegativeBase applies C99's rules in the lanes where the base is negative.
// It sets victim to NaN if y is NaN, or if y is a fraction and the base is normal.
// The result's sign bit is set if y is odd. field is BiasedExponent(y).
func powNegativeBase(y Float, field Int, negative, normal Cond, victim *Float) (sign Float) {
	lowered := IAdd(y.Bits(), -1).AsFloat() // finite where y is infinite
	// This puts y's units bit on top of its fraction. The ones that -1.0 has
	// above its mantissa stand in for the fraction where |y| < 1.
	digits := Shift(WithMantissa(-1.0, y.Bits()).Bits(), IAdd(field, 8-127))
	parity := field
	If(negative, func() {
		Assign(victim, Mad(lowered, 0, *victim))
		If(ILess(field, 127+24), func() { // from 2^24 up, y is even
			Assign(&parity, IAbs(digits)) // negative if odd, zero if even, positive if a fraction
			If(All(powPositive(parity), normal), func() { Assign(victim, powNaN(y)) })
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
