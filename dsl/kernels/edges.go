package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// Pieces for the edges. A formula holds only for moderate x, and these put the right result everywhere else.
// They compare bits as integers, which orders floats of one sign and costs one cycle on either chip.

// The fields of an fp32.
const (
	InfinityBits = 0x7f800000
	NaNBits      = 0x7fc00000
	SignBit      = 0x80000000
	ExponentBias = 127
)

var infinity = float32(math.Inf(1))

// BitsOf returns the bits of a constant, to compare with those of a Float or a Scalar.
func BitsOf(v float32) uint32 { return math.Float32bits(v) }

// BitsWithin tests that a scalar float is from near to far, which have one sign. It costs a row nothing.
func BitsWithin(s Scalar, near, far float32) Cond {
	return s.Sub(BitsOf(near)).Less(BitsOf(far) - BitsOf(near) + 1)
}

// Flush makes +0 of -0 and the subnormals, in one operation.
func Flush(x Float) Float { return Mul(x, 1) }

// NaN returns a positive NaN that survives any rounding but RoundBF16. x only says which kernel it is for.
func NaN(x Float) Float { return x.Bits().Const(NaNBits).AsFloat() }

// OrNaN returns y where defined holds, and a positive NaN elsewhere.
func OrNaN(defined Cond, y Float) Float { return Select(defined, y, NaN(y)) }

// finiteIfNormal is finite just where x is normal: lowering the exponent field wraps 0 round to 255, and leaves 255 alone.
func finiteIfNormal(x Float) Float { return AddExponent(x, -1) }

// finiteExponent tests by its Exponent that a value is finite.
func finiteExponent(exponent Int) Cond {
	finite := ILess(exponent, 128)
	return finite
}

// IsNormal tests that x is not zero, subnormal, infinite or NaN, in three operations.
func IsNormal(x Float) Cond { return finiteExponent(Exponent(finiteIfNormal(x))) }

// AtMost tests size <= limit in one operation, for a size from Abs. It fails for NaN.
func AtMost(size Float, limit float32) Cond { return Not(Negative(ISub(BitsOf(limit), size.Bits()))) }

// Classify tests that a size from Abs is not NaN, and that it is at most limit, in one operation each.
// The second goes on from the difference that the first leaves, so neither needs a copy.
func Classify(size Float, limit float32) (number, inside Cond) {
	toInfinity := ISub(InfinityBits, size.Bits())
	return Not(Negative(toInfinity)), Not(Negative(ISub(toInfinity, InfinityBits-BitsOf(limit))))
}

// CompareBoth tests that a result of arithmetic lies between two negative limits, in two or three operations.
// belowHi fails for NaN, and aboveLo counts only where belowHi holds.
func CompareBoth(v Float, lo, hi float32) (belowHi, aboveLo Cond) {
	if t := v.Target(); t.HasGreater() && t.IEEESpecials() {
		return Less(v, hi), Greater(v, lo)
	}
	// Negative floats rise in bits as they fall in value. So v is below hi, and no NaN, if its bits
	// are above those of hi and at most those of minus infinity. Each test is the sign of a difference.
	const minusInfinity = SignBit | InfinityBits
	fromHi := ISub(BitsOf(hi), v.Bits())
	toInfinity := IAdd(fromHi, minusInfinity-BitsOf(hi))
	return All(Negative(fromHi), Not(Negative(toInfinity))), Not(Negative(ISub(toInfinity, minusInfinity-BitsOf(lo))))
}

// UnitStep returns 1 for x >= 2 and 0 for a negative x, in two operations, and junk between.
// That happens to be the number of zeros that x's bits start with.
func UnitStep(x Float) Float { return ToFloat(LeadingZeros(x.Bits())) }

// Rectifier completes a function that tends to ramp = max(x, 0) far from zero. It returns x where curved
// does not hold, near(ramp) rounded to the Dst format where inside holds too, and ramp between.
// The conditions are usually those of Classify. It adds about five cycles.
func Rectifier(x Float, curved, inside Cond, near func(ramp Float) Float) Float {
	y := x
	If(curved, func() {
		Assign(&y, Max(x, 0))
		If(inside, func() { Assign(&y, RoundNumber(near(y))) })
	})
	return y
}
