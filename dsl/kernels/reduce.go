package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// Pieces that reduce an argument to a small range, and scale a result back. None tests for a special value.

// Ln2High and Ln2Low add up to ln 2. The first is short, so that its product with an exponent is exact (Cody and Waite).
const (
	Ln2High = 0x1.63p-1
	Ln2Low  = math.Ln2 - Ln2High
)

// ShortLog2E is log2 e in one load. It serves where it only chooses the exponent, and the remainder takes up its error.
const ShortLog2E = 0x1.714p0

// WholeOrigin is a float whose neighbours are 1 apart. Adding a number below 2^22 to it
// rounds that to an integer, which is left in the low bits of the sum.
const WholeOrigin = 0x1.8p23

// FieldOrigin is like WholeOrigin, but keeps up to 15 bits of fraction. For t from -127 to 128,
// the mantissa of t + FieldOrigin ends in the exponent field of 2^floor(t), and then those bits.
func FieldOrigin(fractionBits int) float64 { return math.Ldexp(1, 23-fractionBits) + ExponentBias }

// SplitExponent rounds a*b, which must be below 2^22, to an integer n. It returns n, and n + origin, whose
// low bits are an exponent field if origin is WholeOrigin plus a bias. It takes two operations.
func SplitExponent[O FloatOperand](a Float, b float64, origin O) (n, field Float) {
	field = Mad(a, b, origin)
	return Mad(origin, -1, field), field // Sub would load the origin's negative as well
}

// PowerOfField returns the power of two whose exponent field is in the low 8 bits of field, in one
// operation. A field of 0 gives zero, and 255 infinity. The bit above them gives the sign.
func PowerOfField(field Float) Float { return ShiftLeft(field.Bits(), 23).AsFloat() }

// PowerOfTwo returns 2^n for a whole number n from -127, which gives zero, to 128, which gives infinity. It takes two operations.
func PowerOfTwo(n Float) Float {
	biased := Add(n, FieldOrigin(14))
	return ShiftLeft(biased.Bits(), 9).AsFloat()
}

// ReduceByLn2 writes x as n*ln(2) + r in four operations, for |x| below 2^14. |r| is at most ln(2)/2 + |x|/4500,
// and NaN for an infinite x or NaN. field is n + origin, as from SplitExponent. PowerOfField makes 2^n
// of it if origin is WholeOrigin + ExponentBias, and 2^-n if origin is the negative of that.
func ReduceByLn2[O FloatOperand](x Float, origin O) (r, field Float) {
	n, field := SplitExponent(x, ShortLog2E, origin)
	return Mad(n, -Ln2Low, Mad(n, -Ln2High, x)), field
}

// Log2Reduce writes x as 2^e * (1 + f) exactly, with 1 + f between sqrt(1/2) and sqrt(2).
// Where log2(x) is infinite or NaN, e is that result, and |f| is below 3. It takes about ten operations.
//
// It needs no comparison. The bit patterns just below that of infinity are evenly spaced finite
// numbers, and those just above it are NaNs. So infinity's bits, less x's signed exponent field,
// are a finite number for a positive x, infinity for zero, and a NaN for a negative x.
// One multiply-add maps the finite ones to e, and keeps the others.
func Log2Reduce(x Float) (e, f Float) { return log2ReduceAt(x, math.Sqrt2) }

// shortSqrt2 spares log2ReduceAt a load.
const shortSqrt2 = 181.0 / 128

// log2ReduceAt is Log2Reduce with 1 + f between limit/2 and limit.
func log2ReduceAt(x Float, limit float32) (e, f Float) {
	const step = 0x1p-104 // 1 / the spacing of the largest floats
	const exponentOrigin = 0x1p128*step - 127
	origin := BitsOf(limit) - BitsOf(1) // zero, with the mantissa of the limit
	signed := x.Target().HasSignedShift()
	if !signed {
		origin |= SignBit // makes a plain shift give 256 more than a signed one
	}
	flushed := Flush(x)
	down := ISub(origin, flushed.Bits())
	m := ISub(origin, WithExponent(down.AsFloat(), 129).Bits()).AsFloat()
	f = Sub(m, 1)
	var top Float // 2^128 - (e + 127)/step
	if signed {
		top = IAdd(ShiftRightSigned(down, 23), InfinityBits).AsFloat()
	} else {
		top = IAdd(ShiftRight(down, 23), InfinityBits-256).AsFloat()
	}
	if !x.Target().IEEESpecials() {
		top = CopySign(top, flushed) // the NaN must be negative here, to be positive in e
	}
	top = Mad(x, -step, top) // changes nothing unless x is infinite or NaN
	e = Mad(top, -step, exponentOrigin)
	return e, f
}

// shortProductExcess returns product - x*s exactly (Dekker), where product is near x*s and s has at most 12 bits.
func shortProductExcess(x Float, s Scalar, product Float) Float {
	high, low := Split(x)
	minusS := s.Xor(SignBit).Float()
	return Mad(low, minusS, Mad(high, minusS, product))
}

// ProductExcess returns product - x*s to 10 bits, where product is x*s rounded and normal. Subtracting it from the
// r of ReduceByLn2 undoes that rounding, which an exponential would magnify. It takes about seven operations.
func ProductExcess(x Float, s Scalar, product Float) Float {
	// x takes over the exponent of s, so that a lower half underflows only where the product is negligible.
	x = Mul(x, s.And(InfinityBits).Float())
	mantissa := s.And(^uint32(InfinityBits)).Or(BitsOf(1))
	head := mantissa.And(0xfffff000)
	return Mad(x, Sub(head.Float(), mantissa.Float()), shortProductExcess(x, head, product))
}
