package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Celu is tt-metal's celu_tile.
var Celu = Define(Kernel{
	Name: "celu",
	Doc: "x where that is positive, and alpha*(e^(x/alpha) - 1) elsewhere. " +
		"The scalars are alpha and its reciprocal, which is not read.",
	Body:     celu,
	NoInit:   true,
	Replaces: Op{Function: "calculate_celu", NotFP16: true, TTNN: "ttnn.celu(x, alpha=1.0)"},
	Contract: Contract{
		Reference: ulp.FuncN(3, celuOfScalars),
		Accuracy: []Bound{
			{Dst: FP32, Y: ulp.At(1), Z: ulp.At(1), MaxULP: 0.9},
			{Dst: BF16, Y: ulp.At(1), Z: ulp.At(1), MaxULP: 0.5, CorrectlyRounded: true},
			// A result next to 2^-126 may flush to zero.
			{Dst: FP32, Y: Range{Lo: 0x1p-64, Hi: 0x1p64}, MaxULP: 4, MaxAbs: 0x1.00001p-126},
			{Dst: BF16, Y: Range{Lo: 0x1p-64, Hi: 0x1p64}, MaxULP: 0.52, MaxAbs: 0x1.00001p-126},
			{Dst: FP32, MaxULP: 5, MaxAbs: 0x1.00001p-126},
			{Dst: BF16, MaxULP: 0.6, MaxAbs: 0x1.00001p-126},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, At: []float64{1}, With: []float64{1}, WormholeB0: 30, Blackhole: 30},
			{Dst: BF16, At: []float64{1}, With: []float64{1}, WormholeB0: 22.5, Blackhole: 22.5},
			{Dst: FP32, At: []float64{2}, With: []float64{0.5}, WormholeB0: 35, Blackhole: 36},
			{Dst: BF16, At: []float64{2}, With: []float64{0.5}, WormholeB0: 25.5, Blackhole: 26.5},
		},
	},
})

func celuOfScalars(in []float64) float64 {
	x, alpha := in[0], in[1]
	if x > 0 {
		return x
	}
	return alpha * math.Expm1(x/alpha)
}

// celu has the scalar core choose a body by alpha. It finds the reciprocal itself, which is exact and free for a power of two.
func celu(x Float, alpha, _ Scalar) Float {
	moderate := BitsWithin(alpha, 0x1p-64, 0x1p64)
	switch {
	case Branch("alpha = 1", alpha.Eq(BitsOf(1))):
		return plainElu(x)
	case Branch("alpha = 2^k", All(moderate, alpha.ShiftLeft(9).Eq(0))):
		return decayingCelu(x, alpha.And(InfinityBits).Float(), alpha.Const(2*BitsOf(1)).Sub(alpha).And(InfinityBits).Float())
	case Branch("alpha > 0", moderate):
		return decayingCelu(x, alpha.Float(), RecipInRange(alpha.Float(), Fine))
	case Branch("alpha is normal", BitsWithin(alpha.And(SignBit-1), 0x1p-126, math.MaxFloat32)):
		return anyCelu(x, alpha)
	}
	// Of zero, infinity and NaN, only +0 gives a number for a negative x.
	atNegative := Choose(alpha.Less(BitsOf(0x1p-126)), SignBit, NaNBits).And(0xffff0000)
	flushed := Flush(x)
	y := Select(Negative(flushed), atNegative.Float(), x)
	return OrNaN(All(Not(Zero(flushed)), Not(IsNaN(x))), y)
}

// decayingCelu is for a positive alpha. Where x/alpha underflows to +0, the result is x.
func decayingCelu(x, alpha, inverse Float) Float {
	t := Mul(x, inverse)
	if x.Target().IEEESpecials() {
		t = Flush(t) // this chip's underflow may be -0
	}
	decay, negative := cappedDecay(t)
	return Select(negative, RoundNumber(Mul(decay, alpha)), x)
}

// anyCelu takes any normal alpha. With a negative one the result grows, and may be finite up to t = x/alpha = 176.
// So it is alpha*u*(u + 2) with u = e^(t/2) - 1. In fp32, what rounding t lost is put back.
func anyCelu(x Float, alpha Scalar) Float {
	const lowest, highest, linearBelow = -10, 88.25, -27 // two limits of t/2, and an exponent
	// x and 2*alpha are scaled by one power of two, which leaves a divisor from 4 to 8 in size.
	shrunk := Mul(x, alpha.And(InfinityBits).Xor(InfinityBits).Float())
	divisor := alpha.And(^uint32(InfinityBits)).Or(BitsOf(4))
	exact := Branch("a power of two", alpha.ShiftLeft(9).Eq(0))
	inverse := alpha.And(SignBit).Or(BitsOf(0.25)).Float()
	if !exact {
		inverse = RecipInRange(divisor.Float(), Fine)
	}
	half := Min(Max(Mul(shrunk, inverse), lowest), highest)
	var u, uPlus2 Float
	if x.Target().Dst == BF16 || exact {
		u = Expm1InRange(half, BitsFor(x))
		uPlus2 = Add(u, 2)
	} else {
		r, field := ReduceByLn2(half, WholeOrigin+ExponentBias)
		excess := Mul(ProductExcess(half, divisor, shrunk), inverse)
		r = Select(belowOne(excess), Add(r, excess), r) // it may be huge where t was capped
		scale, minusRise := PowerOfField(field), decayNearZero(Neg(r))
		// Where a large scale swallows the 1, the two factors err in opposite directions.
		u, uPlus2 = Mad(minusRise, Neg(scale), Sub(scale, 1)), Mad(minusRise, Neg(scale), Add(scale, 1))
	}
	// A small alpha borrows a factor 4 from u + 2, so that the first product underflows no sooner than the result.
	loan := Choose(alpha.And(SignBit-1).Less(BitsOf(1)), BitsOf(4)-BitsOf(1), 0)
	y := Mul(Mul(u, alpha.Add(loan).Float()), Mul(uPlus2, alpha.Const(BitsOf(1)).Sub(loan).Float()))
	return Select(All(negativeNumber(Flush(x)), Not(ILess(Exponent(half), linearBelow))), RoundNumber(y), x)
}
