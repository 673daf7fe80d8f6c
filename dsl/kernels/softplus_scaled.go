package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// scaledSoftplus takes any normal beta, whose sign is that of sign.
//
// With t = beta*x and e = e^-|t|, the result is max(t, 0)/beta + tail * log(1 + e)/e, where tail = e/beta. A small beta
// can make the tail normal where e is not. So beta's exponent goes into the exponential's, and e is found from the tail.
// From a beta of 2^100 up, the tail can flush to zero while it still counts beside a tiny x.
func scaledSoftplus(x Float, beta, threshold Scalar, sign float64) Float {
	t := Mul(x, beta.Float())
	curved := notAbove(t, plainThreshold(threshold))
	if x.Target().Dst == BF16 {
		return scaledSoftplusBF16(x, Abs(t), beta, sign, curved)
	}
	if sign < 0 {
		return Neg(scaledSoftplusFP32(Neg(x), Abs(x), Abs(t), beta.And(signBit-1), curved))
	}
	return scaledSoftplusFP32(x, Abs(x), Abs(t), beta.And(signBit-1), curved)
}

// splitBeta writes |beta| as 2^(field - 127) * mantissa. A field of 1 would make the coarse exponential's scale overflow.
func splitBeta(beta Scalar) (field Scalar, mantissa Float) {
	size := beta.And(signBit - 1)
	field = size.ShiftRight(23)
	field = Choose(field.Less(2), 2, field)
	return field, size.Sub(field.Sub(exponentBias).ShiftLeft(23)).Float()
}

// scaledSoftplusFP32 is for a positive beta, with size = |x| and a = |t|. What rounding t loses, up to 128 ULP of the result, is put back.
//
// Error, in ULPs at most: that of a beta of 1, and 1 each from the reciprocal, its product and the ratio.
func scaledSoftplusFP32(x, size, a Float, beta Scalar, curved Cond) Float {
	field, mantissa := splitBeta(beta)
	r, biased := reduceByLn2(a, beta.Const(bitsOf(-(wholeOrigin + 2*exponentBias))).Sub(field).Float())
	r = Sub(r, productExcess(size, beta, a))
	p := Mad(r, softplusDecay.At(r), 1)
	tail := Select(Not(Negative(Add(biased, wholeOrigin))), 0, Mul(Mul(p, RecipInRange(mantissa, 23)), powerOfField(biased)))
	e := Mul(tail, beta.Float())
	ratio := Mad(e, log1pRest.At(e), 1)
	y := x
	If(curved, func() {
		Assign(&y, Max(x, 0))
		Assign(&y, Mad(tail, ratio, y))
	})
	return y
}

// scaledSoftplusBF16 takes a = |t|, and finds the tail to 13 bits.
//
// Error, in ULPs: 0.5 from rounding, 0.14 from the ratio, and 0.05 from the exponential and the reciprocal.
func scaledSoftplusBF16(x, a Float, beta Scalar, sign float64, curved Cond) Float {
	field, mantissa := splitBeta(beta)
	origin := beta.Const(bitsOf(float32(softplusExp2.fixed(exponentBias)))).Sub(field.ShiftLeft(14))
	p, scale := softplusExp2.parts(Max(Mad(a, -math.Log2E*fieldStep, origin.Float()), 1), sign)
	tail := Mul(Mul(p, RecipInRange(mantissa, 14)), scale)
	ratio := log1pRoughRatio.At(Mul(tail, beta.Float()))
	y := x
	If(curved, func() {
		if sign > 0 {
			Assign(&y, Max(x, 0))
			Assign(&y, RoundBF16(Mad(tail, ratio, y)))
			return
		}
		Assign(&y, Min(x, 0))
		Assign(&y, CopySign(RoundBF16(Mad(tail, ratio, y)), -1)) // rounding drops the sign of a zero
	})
	return y
}

// notAbove tests t <= limit, which fails for NaN. t is a result of arithmetic, and limit one of plainThreshold.
func notAbove(t Float, limit Scalar) Cond {
	if t.Target().HasGreater() && t.Target().IEEESpecials() {
		return Not(Greater(t, limit.Float()))
	}
	// Both are scaled, so that their difference neither underflows nor is that of two infinities.
	shift := Choose(limit.And(signBit-1).Less(bitsOf(0x1p-64)), 64<<23, -1<<23)
	room := Mad(t, shift.Add(bitsOf(-1)).And(0xffff0000).Float(), Choose(limit.Eq(0), 0, limit.Add(shift)).Float())
	return All(Not(Negative(room)), Not(ILess(infinityBits, room.Bits())))
}

// plainThreshold returns one that Greater orders as IEEE 754 would: +0 for any zero, and infinity for NaN.
func plainThreshold(threshold Scalar) Scalar {
	size := threshold.And(signBit - 1)
	return Choose(size.Less(1<<23), 0, Choose(size.Less(infinityBits+1), threshold, infinityBits))
}

// degenerateSoftplus follows the definition for a beta of zero, infinity or NaN. Then beta*x is one of those too.
func degenerateSoftplus(x Float, beta, threshold Scalar) Float {
	t := Mul(x, beta.Float())
	quotient := beta.And(signBit).Or(Choose(beta.And(infinityBits).Eq(0), infinityBits, 0))
	y := Select(Equal(t, math.Inf(1)), math.NaN(), quotient.Float())
	y = Select(Greater(t, plainThreshold(threshold).Float()), x, y)
	return Select(IsNaN(t), math.NaN(), y)
}
