package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// BinaryPow is tt-metal's power_binary_tile, and the function behind rpow.
var BinaryPow = Define(Kernel{
	Name:      "binary_pow",
	Doc:       "x^y with every special case of C99. Subnormal operands and results count as zero.",
	Body:      Pow,
	Entry:     Symbol{Name: "calculate_sfpu_binary_pow", Template: []TemplateParam{Approximation, Iterations.Or("8"), FP32Dst.Or("false")}},
	Init:      Symbol{Name: "sfpu_binary_pow_init", Template: []TemplateParam{Approximation}},
	Functions: []Function{{Name: powFunction}},
	Contract: Contract{
		Reference: ulp.Pow,
		Accuracy:  powAccuracy,
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 106, Blackhole: 102},
			{Dst: BF16, WormholeB0: 72, Blackhole: 66},
			{Dst: FP32, Function: powFunction, WormholeB0: 111, Blackhole: 107},
			{Dst: BF16, Function: powFunction, WormholeB0: 74, Blackhole: 67},
		},
	},
})

const powFunction = "_sfpu_binary_power_"

// Each bound is a little above the sum of its pieces' budgets.
var powAccuracy = []Bound{
	{Dst: FP32, Y: Range{Lo: -16, Hi: 16}, MaxULP: 0.99, Exact: true},
	{Dst: FP32, MaxULP: 3.7},
	{Dst: BF16, MaxULP: 0.55, Exact: true},
}

// Pow returns x^y in the Dst format, for any fp32 x and y, as 2^(y * log2 |x|).
//
// Subnormal operands count as zero, and results below 2^-126 are zero. The special
// cases are those of C99. The first line that fits decides:
//
//	y = 0, or x = 1                     1, even if the other is NaN
//	x or y NaN                          NaN
//	x < 0 and finite, y a fraction      NaN
//	|x| = 1                             1
//	x zero or infinite, or y infinite   infinity if (|x| > 1) == (y > 0), else 0
//
// The result has x's sign if y is an odd integer, and is positive otherwise.
func Pow(x, y Float) Float {
	if x.Target().Dst == BF16 {
		return powBF16(x, y)
	}
	return powFP32(x, y)
}

func powFP32(x, y Float) Float {
	hi, lo := PowLog2(x)
	parts := PowExp2(y, hi, lo)
	checked := Mad(powProbe(x), 0, parts.Whole) // NaN, so out of range, unless x is normal
	reach := powReach(checked)

	side, steep := powSide(x), Mul(y, math.Inf(1))
	field := BiasedExponent(y)
	nonzero := Not(Zero(field))
	magnitude := parts.Value()
	If(Not(powInRange(reach)), func() {
		Assign(&magnitude, 1) // stands where y = 0 or |x| = 1
		If(All(nonzero, Not(Zero(side))), func() { powSetLimit(&magnitude, side, steep, x.Const(0)) })
	})
	sign := powNegativeBase(y, field, All(Negative(x), nonzero), powFinite(reach), &magnitude)
	return CopySign(magnitude, sign)
}

// powBF16 settles the edges in the logarithm, as Exp2BF16Biased takes any argument.
func powBF16(x, y Float) Float {
	exponent := Exponent(powProbe(x))
	log := powLog2AnyBF16(x, powFinite(exponent))
	sign := powNegativeBase(y, BiasedExponent(y), Negative(x), powFinite(exponent), &log)
	t := x.Const(Exp2BF16Bias)
	neitherZero := All(Not(Zero(BiasedExponent(y))), Not(Zero(log))) // zero times anything is zero here
	t = Select(neitherZero, Mad(y, log, t), t)
	return CopySign(Exp2BF16Biased(t), sign)
}
