package dsl

import "github.com/sfpugen/sfpugen/ir"

const signBit = 1 << 31

// Mad returns a*b + c, rounded once. It is not an IEEE fused multiply-add: the
// product keeps only three bits beyond fp32, and subnormals count as zero.
// Wormhole never returns -0, and its NaN may have either sign and a small payload.
func Mad[A, B, C FloatOperand](a A, b B, c C) Float {
	return Float{apply(ir.Mad, ir.Float, a, b, c)}
}

// Mul returns a*b + 0, so a product of zero is +0.
func Mul[A, B FloatOperand](a A, b B) Float { return Mad(a, b, 0) }

// Add returns a + b.
func Add[A, B FloatOperand](a A, b B) Float {
	build := builderOf(a, b)
	x, y := Float{build.operand(a, ir.Float)}, Float{build.operand(b, ir.Float)}
	// A constant or a negation is cheapest as the product.
	_, xConst := x.constant()
	_, yConst := y.constant()
	if xConst || x.value.Op == ir.Neg && !yConst {
		return Mad(x, 1, y)
	}
	return Mad(y, 1, x)
}

// Sub returns a - b.
func Sub[A, B FloatOperand](a A, b B) Float {
	y := Float{builderOf(a, b).operand(b, ir.Float)}
	if _, isConst := y.constant(); isConst {
		return Add(a, Neg(y))
	}
	return Mad(y, -1, a)
}

// Neg flips the sign bit. It is free as an operand of Mad on Blackhole, and on
// both chips as a factor beside a constant.
func Neg(x Float) Float {
	b := x.owner()
	if bits, isConst := x.constant(); isConst {
		return Float{b.constant(bits^signBit, ir.Float).writtenAs("-%s", x.handle)}
	}
	return Float{b.emit(ir.Neg, x.handle)}
}

// Abs clears the sign bit.
func Abs(x Float) Float { return Float{apply(ir.Abs, ir.Float, x)} }

// AbsKeepNaN clears the sign bit, except of a NaN.
func AbsKeepNaN(x Float) Float { return Float{apply(ir.AbsKeepNaN, ir.Float, x)} }

// CopySign returns magnitude with the sign bit of sign.
func CopySign[M, S FloatOperand](magnitude M, sign S) Float {
	return Float{apply(ir.CopySign, ir.Float, magnitude, sign)}
}

// Min returns the smaller operand in the order -NaN < -Inf < -0 < +0 < +Inf < +NaN. It takes two cycles.
func Min[A, B FloatOperand](a A, b B) Float { return Float{apply(ir.Min, ir.Float, a, b)} }

// Max returns the larger operand, in the order that Min uses. It takes two cycles.
func Max[A, B FloatOperand](a A, b B) Float { return Float{apply(ir.Max, ir.Float, a, b)} }

// ApproxRecip returns 1/x to about 7 bits, for 2^-125 <= |x| < 2^115. It is one
// instruction on Blackhole. Wormhole has none, and takes a guess and a Newton step.
func ApproxRecip(x Float) Float {
	if x.Target().has(ir.ApproxRecip) {
		return Float{apply(ir.ApproxRecip, ir.Float, x)}
	}
	// Subtracting the bits negates the exponent; this constant leaves -1/x within 5.1%.
	guess := ISub(0xfef311c7, x.Bits()).AsFloat()
	shortfall := Mad(x, guess, 1)
	return Neg(Mad(guess, shortfall, guess))
}

// Exponent returns the exponent field less 127: -127 for zero, 128 for infinity and NaN.
func Exponent(x Float) Int { return Int{apply(ir.Exponent, ir.Float, x)} }

// BiasedExponent returns the exponent field, 0 to 255.
func BiasedExponent(x Float) Int { return Int{apply(ir.BiasedExponent, ir.Float, x)} }

// Mantissa returns the low 23 bits.
func Mantissa(x Float) Int { return Int{apply(ir.Mantissa, ir.Float, x)} }

// Significand returns the low 23 bits with bit 23 set.
func Significand(x Float) Int { return Int{apply(ir.Significand, ir.Float, x)} }

// WithExponent replaces the exponent field with the low 8 bits of biased.
func WithExponent[X FloatOperand, E IntOperand](x X, biased E) Float {
	b := builderOf(x, biased)
	field := b.operand(biased, ir.Int)
	if bits, isConst := field.constant(); isConst {
		inRange("the exponent field", int(int32(bits)), 0, 255)
	}
	return Float{b.emit(ir.WithExponent, b.operand(x, ir.Float), field)}
}

// CopyExponent returns x with the exponent field of from.
func CopyExponent[X, F FloatOperand](x X, from F) Float {
	b := builderOf(x, from)
	source := Float{b.operand(from, ir.Float)}
	if bits, isConst := source.constant(); isConst {
		return WithExponent(Float{b.operand(x, ir.Float)}, bits>>23&0xff)
	}
	return Float{apply(ir.CopyExponent, ir.Float, x, source)}
}

// WithMantissa replaces the low 23 bits with those of mantissa.
func WithMantissa[X FloatOperand, M IntOperand](x X, mantissa M) Float {
	b := builderOf(x, mantissa)
	return Float{b.emit(ir.WithMantissa, b.operand(x, ir.Float), b.operand(mantissa, ir.Int))}
}

// AddExponent adds n, from -128 to 127, to the exponent field, which wraps.
// Infinity and NaN stay as they are; zero does not.
func AddExponent(x Float, n int) Float {
	inRange("the exponent step", n, -128, 127)
	return Float{x.owner().emitAux(ir.AddExponent, uint32(n), x.handle)}
}

// ToFloat converts a sign-magnitude integer to the nearest fp32.
func ToFloat(signMagnitude Int) Float { return Float{apply(ir.ToFloat, ir.Int, signMagnitude)} }

// RoundBF16 is the hardware's one-instruction rounding to bf16. Ties go away
// from zero, NaN becomes infinity, and -0 and subnormals become +0.
func RoundBF16(x Float) Float { return Float{apply(ir.RoundBF16, ir.Float, x)} }

// RoundUint8 rounds |x| to an integer, ties away from zero, and saturates at 255, as NaN does.
func RoundUint8(x Float) Int { return Int{apply(ir.RoundUint8, ir.Float, x)} }

// RoundUint16 is RoundUint8 with a limit of 65535.
func RoundUint16(x Float) Int { return Int{apply(ir.RoundUint16, ir.Float, x)} }

// RoundInt8 rounds x to a sign-magnitude integer, ties away from zero, and
// saturates at 127, as NaN does. A result of zero has no sign.
func RoundInt8(x Float) Int { return Int{apply(ir.RoundInt8, ir.Float, x)} }

// RoundInt16 is RoundInt8 with a limit of 32767.
func RoundInt16(x Float) Int { return Int{apply(ir.RoundInt16, ir.Float, x)} }
