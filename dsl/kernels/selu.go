package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// PyTorch's constants, rounded to fp32.
const seluScale, seluAlpha = float64(float32(1.0507009873554805)), float64(float32(1.6732632423543772))

// Selu is tt-metal's selu_tile.
var Selu = Define(Kernel{
	Name:     "selu",
	Doc:      "scale*x where x is positive, and scale*alpha*(e^x - 1) elsewhere. The scalars are scale and alpha.",
	Body:     selu,
	NoInit:   true,
	Replaces: Op{Function: "calculate_selu", NotFP16: true, TTNN: "ttnn.selu(x)"},
	Contract: Contract{
		Reference: ulp.MustFormula("y * elu(x, z)"),
		Accuracy: []Bound{
			{Dst: FP32, Y: ulp.At(seluScale), Z: ulp.At(seluAlpha), MaxULP: 2.05},
			{Dst: BF16, Y: ulp.At(seluScale), Z: ulp.At(seluAlpha), MaxULP: 0.5, CorrectlyRounded: true},
			{Dst: BF16, Y: ulp.At(float64(float32(1.0507))), Z: ulp.At(float64(float32(1.67326))), MaxULP: 0.5, CorrectlyRounded: true}, // ttnn's defaults
			{Dst: FP32, MaxULP: 3.5},
			{Dst: BF16, MaxULP: 0.52, MaxAbs: 0x1p-126}, // a result of just that size may flush to zero
		},
		Cycles: []CycleBudget{
			{Dst: FP32, At: []float64{seluScale}, With: []float64{seluAlpha}, WormholeB0: 37, Blackhole: 36},
			{Dst: BF16, At: []float64{seluScale}, With: []float64{seluAlpha}, WormholeB0: 31, Blackhole: 28.5},
		},
	},
})

// selu multiplies its scalars once for all rows, where both are positive and their product is sure to be normal.
func selu(x Float, scale, alpha Scalar) Float {
	const least, most = 0x1p-60, 0x1p60
	if !Branch("positive scalars", All(BitsWithin(scale, least, most), BitsWithin(alpha, least, most))) {
		return anySelu(x, scale, alpha)
	}
	decay, negative := cappedDecay(x)
	y := Select(negative, Mul(decay, Mul(scale.Float(), alpha.Float())), Mul(x, scale.Float()))
	if x.Target().Dst == FP32 {
		return CopySign(y, x)
	}
	return CopySign(roundBySize(x, Abs(x), y), x)
}

// anySelu takes scalars of any sign and size. e^x - 1 is at most 1 in size, so
// multiplying by the larger scalar first neither overflows nor underflows before the result does.
func anySelu(x Float, scale, alpha Scalar) Float {
	scaleIsSmaller := scale.And(SignBit - 1).Less(alpha.And(SignBit - 1))
	larger, smaller := Choose(scaleIsSmaller, alpha, scale), Choose(scaleIsSmaller, scale, alpha)
	flushed := Flush(x)
	decay, _ := cappedDecay(flushed)
	y, sign := Mul(flushed, scale.Float()), Xor(x.Bits(), scale.Int())
	If(Negative(IAdd(flushed.Bits(), -1)), func() { // zero, negative, or a negative NaN
		Assign(&y, Mul(Mul(decay, larger.Float()), smaller.Float()))
		Assign(&sign, Xor(sign, alpha.Int()))
	})
	if x.Target().Dst == FP32 {
		return CopySign(y, sign.AsFloat())
	}
	return OrNaN(Not(IsNaN(y)), CopySign(RoundNumber(y), sign.AsFloat()))
}
