package dsl

import "github.com/sfpugen/sfpugen/ir"

// IAdd returns a + b, wrapping. A constant from -2048 to 2047 is free.
func IAdd[A, B IntOperand](a A, b B) Int { return Int{apply(ir.IAdd, ir.Int, a, b)} }

// ISub returns a - b, wrapping.
func ISub[A, B IntOperand](a A, b B) Int {
	build := builderOf(a, b)
	y := build.operand(b, ir.Int)
	if bits, isConst := y.constant(); isConst {
		negated := "-%s"
		if y.value.Type == ir.Float {
			negated = "-bits(%s)"
		}
		return IAdd(a, Int{build.constant(-bits, ir.Int).writtenAs(negated, y)})
	}
	return Int{build.emit(ir.ISub, build.operand(a, ir.Int), y)}
}

// IAbs returns the two's complement absolute value; -2^31 stays as it is.
func IAbs(i Int) Int { return Int{apply(ir.IAbs, ir.Int, i)} }

// And returns a & b.
func And[A, B IntOperand](a A, b B) Int { return Int{apply(ir.And, ir.Int, a, b)} }

// Or returns a | b.
func Or[A, B IntOperand](a A, b B) Int { return Int{apply(ir.Or, ir.Int, a, b)} }

// Xor returns a ^ b.
func Xor[A, B IntOperand](a A, b B) Int { return Int{apply(ir.Xor, ir.Int, a, b)} }

// Invert flips every bit.
func Invert(i Int) Int { return Int{apply(ir.Not, ir.Int, i)} }

// Shift shifts each lane left by its amount, or right, with zeros, by a
// negative one. The distance is taken modulo 32.
func Shift[A IntOperand](i A, amount Int) Int { return Int{apply(ir.Shift, ir.Int, i, amount)} }

// ShiftLeft returns i << n, for n from 0 to 31.
func ShiftLeft(i Int, n int) Int {
	inRange("the shift", n, 0, 31)
	return Shift(i, i.Const(n))
}

// ShiftRight returns i >> n with zeros shifted in, for n from 0 to 31.
func ShiftRight(i Int, n int) Int {
	inRange("the shift", n, 0, 31)
	return Shift(i, i.Const(-n))
}

// ShiftRightSigned returns i >> n with copies of the sign shifted in, for n from
// 0 to 31. It is one instruction on Blackhole, and three and two constants on Wormhole.
func ShiftRightSigned(i Int, n int) Int {
	inRange("the shift", n, 0, 31)
	if i.Target().has(ir.ShiftSigned) {
		return Int{apply(ir.ShiftSigned, ir.Int, i, -n)}
	}
	return ISub(ShiftRight(Xor(i, signBit), n), signBit>>n)
}

// LeadingZeros counts the zero bits above the highest one, 32 for zero.
func LeadingZeros(i Int) Int { return Int{apply(ir.LeadingZeros, ir.Int, i)} }

// MagnitudeLeadingZeros is LeadingZeros with the sign bit cleared first.
func MagnitudeLeadingZeros(i Int) Int { return Int{apply(ir.MagnitudeLeadingZeros, ir.Int, i)} }

// FlipSignMagnitude converts sign-magnitude to two's complement, or back. It is
// one instruction on Blackhole and two on Wormhole. 0x80000000 stays as it is.
func FlipSignMagnitude(i Int) Int {
	if i.Target().has(ir.FlipSignMagnitude) {
		return Int{apply(ir.FlipSignMagnitude, ir.Int, i)}
	}
	return CopySign(IAbs(i).AsFloat(), i.AsFloat()).Bits()
}

// Mul23Low returns the low 23 bits of a*b. Only Blackhole has it.
func Mul23Low[A, B IntOperand](a A, b B) Int { return Int{apply(ir.Mul23Low, ir.Int, a, b)} }

// Mul23High multiplies the low 23 bits of a and of b, and returns the product's
// high 23 bits. Only Blackhole has it.
func Mul23High[A, B IntOperand](a A, b B) Int { return Int{apply(ir.Mul23High, ir.Int, a, b)} }

// GreaterMask returns -1 where a > b in the order that Min uses, and 0
// elsewhere. It is one instruction on Blackhole.
func GreaterMask[A, B FloatOperand](a A, b B) Int {
	if build := builderOf(a, b); !build.target.has(ir.GreaterMask) {
		return Select(Greater(a, b), -1, Int{build.constant(0, ir.Int)})
	}
	return Int{apply(ir.GreaterMask, ir.Float, a, b)}
}
