package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Sigmoid is tt-metal's sigmoid_tile, in accurate mode.
var Sigmoid = Define(Kernel{
	Name:     "sigmoid",
	Doc:      "1/(1 + e^-x), from an exponential and a reciprocal. Far from zero it is 0 or 1. Results below 2^-126 are zero.",
	Body:     ByFormat(sigmoidFP32, sigmoidBF16),
	Replaces: Op{Function: "calculate_sigmoid", When: accurateMode, TTNN: "ttnn.sigmoid(x)"},
	Contract: Contract{
		Reference: ulp.Sigmoid,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 2.5, Exact: true},
			{Dst: BF16, MaxULP: 0.55, Exact: true, Monotonic: ulp.Rising},
		},
		Cycles: []CycleBudget{{Dst: FP32, WormholeB0: 37.5, Blackhole: 32.75}, {Dst: BF16, WormholeB0: 24.75, Blackhole: 20.75}},
	},
})

// sigmoidLimit is the last bf16 size at which a negative x has a normal result. That flushes at -87.34.
const sigmoidLimit = 87

var sigmoidDecay = DecayTable("sigmoid_decay", LoadFP16)

// sigmoidFP32 writes x as n*ln(2) + r, so that the result is 2^n / (2^n + e^-r). Only the denominator d is inexact.
// Its 1 is added last, which keeps the rounding before it small.
//
// Error, in ULPs at most: 1.5 in d, from its two roundings or, where 2^n is small, from one
// and those of r and the polynomial for e^-r; 0.25 from the reciprocal; and 0.5 from rounding that.
func sigmoidFP32(x Float) Float {
	// The formula holds from -87.5 to 23.5, where the result has long been 1. Further up, d would be too large.
	const middle, reach = -32, 55.5
	if x.Target().IEEESpecials() {
		// Max keeps a positive NaN, and this chip's products give no other. So each side is clamped after a negation.
		minusX := Max(Mul(x, -1), -(middle + reach))
		return sigmoidFine(Max(Mul(minusX, -1), middle-reach))
	}
	y := sigmoidFine(x)
	number, inside := Classify(Abs(Sub(x, middle)), reach)
	return Select(All(number, Not(inside)), UnitStep(x), y)
}

// sigmoidFine is sigmoidFP32's formula alone.
func sigmoidFine(x Float) Float {
	r, field := ReduceByLn2(x, WholeOrigin+ExponentBias)
	scale := PowerOfField(field)
	minusD := Mad(Mad(r, sigmoidDecay.At(r), scale), -1, -1)
	guess, miss := FineRecip(minusD)
	return Mul(Mad(guess, miss, guess), scale)
}

var sigmoidExp2 = CoarseExp2{Cubic: Exp2Cubic("sigmoid_cubic"), Shrink: 1}

// sigmoidBF16 is 1/(1 + e^-x) as written, with an exponential of 13 bits and a reciprocal of 14.
// Beyond |x| = 87 the result is 0 or 1 instead, and a NaN is passed on.
//
// Error, in ULPs: 0.5 from rounding, 0.035 from the exponential and 0.01 from the reciprocal.
func sigmoidBF16(x Float) Float {
	if t := x.Target(); t.HasApproxRecip() && t.IEEESpecials() {
		return RoundArithmetic(sigmoidSaturating(x))
	}
	return sigmoidEdges(x, sigmoidCoarse(x), RoundBF16)
}

var sigmoidMantissa = exp2QuarticTable("sigmoid_mantissa", 0)

// sigmoidSaturating needs no test, on a chip whose NaN is positive. Its e^-x runs into zero and infinity as that of Exp2BF16 does.
func sigmoidSaturating(x Float) Float {
	t := Max(Mad(x, -math.Log2E, exp2Bias), 0)
	field := RoundUint8(t)
	p := sigmoidMantissa.At(Sub(t, ToFloat(field)))
	d := Mad(p, ShiftLeft(field, 23).AsFloat(), 1)
	finite := IAdd(d.Bits(), -1).AsFloat() // the largest number for infinity. Its reciprocal is zero too, but their product is no NaN
	return Mul(CoarseRecip(Neg(finite), 0))
}

// sigmoidCoarse is sigmoidBF16's formula alone.
func sigmoidCoarse(x Float) Float {
	p, scale := sigmoidExp2.Parts(Mad(x, -math.Log2E*FieldStep, sigmoidExp2.Fixed(0)), -1)
	return Mul(CoarseRecip(Mad(p, scale, -1), 0))
}

// sigmoidEdges returns finish(near) up to sigmoidLimit, 0 or 1 beyond it, and x for a NaN.
func sigmoidEdges(x, near Float, finish func(Float) Float) Float {
	number, inside := Classify(Abs(x), sigmoidLimit)
	y := x
	If(number, func() {
		Assign(&y, UnitStep(x))
		If(inside, func() { Assign(&y, finish(near)) })
	})
	return y
}
