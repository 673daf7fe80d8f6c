package kernels

import . "github.com/sfpugen/sfpugen/dsl"

// These pieces recognise pow's special cases. The vector unit has no test for a
// class of number, so most of them turn the question into a test of sign or of zero.

// powLogSign has the sign of log |x| for any x. It is 0 only where |x| = 1, and NaN only where x is.
func powLogSign(x Float) Float {
	logSign := Mad(x, x, -1)
	return logSign
}

// powSaturate assigns 2^t for a t that is infinite or NaN: 0, infinity or NaN.
func powSaturate(power *Float, t Float) {
	if t.Target().IEEESpecials() {
		// Read as an integer, -Inf has the magnitude of 2^-126, and half of that flushes. A NaN is positive, and stays.
		Assign(power, IAbs(t.Bits()).AsFloat())
		Assign(power, Mul(*power, 0.5))
		return
	}
	// A NaN may be negative, but only -Inf is changed by AbsKeepNaN.
	Assign(power, AbsKeepNaN(t))
	wasMinusInfinity := Negative(ISub(power.Bits(), t.Bits()))
	If(wasMinusInfinity, func() { Assign(power, 0) })
}

// powKeepNaN returns value, or NaN if y is NaN, as (-1)^NaN asks. It may do so for a zero y too.
func powKeepNaN(y, value Float) Float {
	finiteUnlessNaN := IAdd(y.Bits(), -1).AsFloat()
	return Mad(finiteUnlessNaN, 0, value)
}

// powMayBeOdd tests y by its BiasedExponent. From 2^24 up, every fp32 is an even integer.
func powMayBeOdd(field Int) Cond {
	small := ILess(field, 127+24)
	return small
}

// powUnitsAndFraction shifts y's units digit into the sign bit, with its fraction below, where powMayBeOdd holds.
func powUnitsAndFraction(y Float, field Int) Int {
	// -1.0 supplies the leading one. Where |y| < 1 the shift wraps, and its other ones make the fraction nonzero.
	digits := WithMantissa(-1.0, y.Bits())
	distance := IAdd(field, 8-127)
	return Shift(digits.Bits(), distance)
}

func powPositive(i Int) Cond {
	if i.Target().HasGreater() {
		return Greater(i.AsFloat(), 0)
	}
	return All(Not(Zero(i)), Not(Negative(i)))
}
