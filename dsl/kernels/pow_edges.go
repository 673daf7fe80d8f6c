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

// powReach measures how far the parts lie from the middle of their range. It is 128 where they are NaN.
func powReach(parts PowParts) Int {
	centred := Add(parts.Offset, 1)
	return Exponent(centred)
}

// powInRange tests by its powReach that a PowParts is right.
func powInRange(reach Int) Cond {
	inRange := ILess(reach, 7)
	return inRange
}

// powSetLimit assigns 2^extreme, which is 0, infinity or NaN, as extreme is not finite.
func powSetLimit(limit *Float, extreme Float) {
	if extreme.Target().Chip.IEEESpecials {
		Assign(limit, IAbs(extreme.Bits()).AsFloat()) // -Inf becomes 2^-126; NaN is positive, and stays
		Assign(limit, Mul(*limit, 0.5))
		return
	}
	Assign(limit, AbsKeepNaN(extreme))
	If(Negative(ISub(limit.Bits(), extreme.Bits())), func() { Assign(limit, 0) })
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

// powKeepNaN returns value, or NaN if y is NaN, as (-1)^NaN asks. It may do so for a zero y too.
func powKeepNaN(y, value Float) Float {
	lowered := IAdd(y.Bits(), -1).AsFloat() // finite where y is infinite
	return Mad(lowered, 0, value)
}

// powMayBeOdd tests y by its BiasedExponent. From 2^24 up, y is even.
func powMayBeOdd(field Int) Cond {
	small := ILess(field, 127+24)
	return small
}

// powDigits returns y's units bit on top of its fraction, where powMayBeOdd holds.
func powDigits(y Float, field Int) Int {
	// The ones that -1.0 has above its mantissa stand in for the fraction where |y| < 1.
	padded := WithMantissa(-1.0, y.Bits())
	place := IAdd(field, 8-127)
	return Shift(padded.Bits(), place)
}

func powPositive(i Int) Cond {
	if i.Target().Chip.Has(arch.SFPGT, 1) {
		return Greater(i.AsFloat(), 0)
	}
	return All(Not(Zero(i)), Not(Negative(i)))
}
