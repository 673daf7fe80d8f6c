package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// scaledSoftplus is the size of softplus for any normal beta. mirrored is x times beta's sign.
//
// With t = beta*x and e = e^-|t|, that is max(mirrored, 0) + tail * log(1 + e)/e, where tail = e/|beta|. A small beta
// can make the tail normal where e is not. So beta's exponent goes into the exponential's, and e is found from the tail.
//
// Error: in fp32, that of a beta of 1, and a unit each from the reciprocal, its product and the ratio.
// What rounding t loses, up to 128 ULP of the result, is put back. In bf16 the fit cannot steer past near-ties.
// From a beta of 2^100 up, the tail can flush to zero while it still counts beside a tiny x.
func scaledSoftplus(x, mirrored Float, signedBeta, threshold Scalar) Float {
	beta := signedBeta.And(signBit - 1)
	// beta = 2^(field - 127) * mantissa. A field of 1 would make the coarse exponential's scale overflow.
	field := beta.ShiftRight(23)
	field = Choose(field.Less(2), 2, field)
	mantissa := beta.Sub(field.Sub(127).ShiftLeft(23)).Float()
	t := Mul(x, signedBeta.Float())
	a := Abs(t)

	var tail, ratio Float
	if x.Target().Dst == BF16 {
		origin := beta.Const(bitsOf(float32(softplusExp2.fixed(127)))).Sub(field.ShiftLeft(14))
		p, scale := softplusExp2.parts(Max(Mad(a, -math.Log2E*fieldStep, origin.Float()), 1), 1)
		tail = Mul(Mul(p, RecipInRange(mantissa, 14)), scale)
		ratio = log1pRatio.At(Mul(tail, beta.Float()))
	} else {
		r, biased := reduceByLn2(a, beta.Const(bitsOf(-(wholeOrigin + 254))).Sub(field).Float())
		r = Sub(r, productExcess(Abs(x), beta, a))
		p := Mad(r, softplusDecay.At(r), 1)
		tail = Select(Not(Negative(Add(biased, wholeOrigin))), 0, Mul(Mul(p, RecipInRange(mantissa, 23)), powerOfField(biased)))
		e := Mul(tail, beta.Float())
		ratio = Mad(e, log1pRest.At(e), 1)
	}
	y := mirrored
	If(notAbove(t, plainThreshold(threshold)), func() {
		Assign(&y, Max(mirrored, 0))
		Assign(&y, roundNumber(Mad(tail, ratio, y)))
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
