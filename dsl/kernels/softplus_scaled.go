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
		return Neg(scaledSoftplusFP32(Neg(x), Abs(x), Abs(t), beta.And(SignBit-1), curved))
	}
	return scaledSoftplusFP32(x, Abs(x), Abs(t), beta.And(SignBit-1), curved)
}

// splitBeta writes |beta| as 2^(field - 127) * mantissa, with a mantissa from 1 to 2. For the smallest betas
// the field is 2 and the mantissa below 1, since a field of 1 would make the coarse exponential's scale overflow.
func splitBeta(beta Scalar) (field Scalar, mantissa Float) {
	size := beta.And(SignBit - 1)
	field = size.ShiftRight(23)
	field = Choose(field.Less(2), 2, field)
	return field, size.Sub(field.Sub(ExponentBias).ShiftLeft(23)).Float()
}

// scaledSoftplusFP32 is for a positive beta, with size = |x| and a = |t|. What rounding t loses, up to 128 ULP of the result, is put back.
//
// Error, in ULPs at most: that of a beta of 1, and 1 each from the reciprocal, its product and the ratio.
func scaledSoftplusFP32(x, size, a Float, beta Scalar, curved Cond) Float {
	field, mantissa := splitBeta(beta)
	r, biased := ReduceByLn2(a, beta.Const(BitsOf(-(WholeOrigin + 2*ExponentBias))).Sub(field).Float())
	r = Sub(r, ProductExcess(size, beta, a))
	p := Mad(r, softplusDecay.At(r), 1)
	tail := Select(Not(Negative(Add(biased, WholeOrigin))), 0, Mul(Mul(p, RecipInRange(mantissa, 23)), PowerOfField(biased)))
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
	origin := beta.Const(BitsOf(float32(softplusExp2.Fixed(ExponentBias)))).Sub(field.ShiftLeft(14))
	p, scale := softplusExp2.Parts(Max(Mad(a, -math.Log2E*FieldStep, origin.Float()), 1), sign)
	tail := Mul(Mul(p, RecipInRange(mantissa, 14)), scale)
	ratio := log1pRatio.At(Mul(tail, beta.Float()))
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
	shift := Choose(limit.And(SignBit-1).Less(BitsOf(0x1p-64)), 64<<23, -1<<23)
	room := Mad(t, shift.Add(BitsOf(-1)).And(0xffff0000).Float(), Choose(limit.Eq(0), 0, limit.Add(shift)).Float())
	return All(Not(Negative(room)), Not(ILess(InfinityBits, room.Bits())))
}

// plainThreshold returns one that Greater orders as IEEE 754 would: +0 for any zero, and infinity for NaN.
func plainThreshold(threshold Scalar) Scalar {
	size := threshold.And(SignBit - 1)
	return Choose(size.Less(1<<23), 0, Choose(size.Less(InfinityBits+1), threshold, InfinityBits))
}

// degenerateSoftplus follows the definition for a beta of zero, infinity or NaN. Then beta*x is one of those too.
func degenerateSoftplus(x Float, beta, threshold Scalar) Float {
	t := Mul(x, beta.Float())
	quotient := beta.And(SignBit).Or(Choose(beta.And(InfinityBits).Eq(0), InfinityBits, 0))
	y := Select(Equal(t, math.Inf(1)), math.NaN(), quotient.Float())
	y = Select(Greater(t, plainThreshold(threshold).Float()), x, y)
	return Select(IsNaN(t), math.NaN(), y)
}
