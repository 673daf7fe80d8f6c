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
	MayUse:    []Allowance{{WormholeB0: L12 | L13, Blackhole: L12 | L13}, {Dst: FP32, WormholeB0: Replay}},
	Contract: Contract{
		Reference: ulp.Pow,
		Accuracy:  powAccuracy,
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 99.25, Blackhole: 98},
			{Dst: BF16, WormholeB0: 69.5, Blackhole: 65.5},
			{Dst: FP32, Function: powFunction, WormholeB0: 103, Blackhole: 102},
			{Dst: BF16, Function: powFunction, WormholeB0: 71, Blackhole: 66},
		},
	},
})

const powFunction = "_sfpu_binary_power_"

// The bounds follow from the pieces' budgets, which do not all peak together.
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
	hi, lo := PowLog2(powReduceNormal(x))
	parts := PowExp2(y, hi, lo)
	reach := powReach(parts)

	side := powSide(x)
	extreme := Mul(Mul(side, y), math.Inf(1))
	field := BiasedExponent(y)
	nonzero := Not(Zero(field))
	magnitude := parts.Value()
	If(Not(powInRange(reach)), func() {
		Assign(&magnitude, 1) // stands where y = 0 or |x| = 1
		If(All(nonzero, Not(Zero(side))), func() { powSetLimit(&magnitude, extreme) })
	})

	mark := field.Const(0) // what a negative base adds: nothing, the sign bit, or NaN
	If(All(Negative(x), nonzero), func() {
		Assign(&mark, powKeepNaN(y, x.Const(0)).Bits())
		If(powMayBeOdd(field), func() {
			Assign(&mark, powDigits(y, field))
			fraction := Abs(mark.AsFloat())
			// A negative integer is a NaN. reach is 128 just where x is not normal.
			If(Not(Zero(fraction)), func() { Assign(&mark, IAdd(reach, -128)) })
		})
	})
	return Or(magnitude.Bits(), mark).AsFloat()
}

// powBF16 settles the edges in t, as exp2BiasedBF16 takes any argument.
func powBF16(x, y Float) Float {
	log := PowLog2BF16(x)
	field := BiasedExponent(y)
	parity := field
	If(Negative(x), func() {
		Assign(&log, powKeepNaN(y, log))
		If(powMayBeOdd(field), func() {
			Assign(&parity, IAbs(powDigits(y, field))) // negative if odd, zero if even, positive if a fraction
			If(powPositive(parity), func() { Assign(&log, powNaN(y)) })
		})
	})
	// Where y is zero or x is not normal, this passes over such a NaN.
	extreme := Mul(powSide(x), math.Inf(1))
	t := x.Const(exp2Bias)
	If(All(Not(Zero(BiasedExponent(y))), Not(Zero(log))), func() { // zero times anything is zero here
		Assign(&t, Mad(y, log, t))
		If(Not(powFinite(Exponent(powProbe(x)))), func() { Assign(&t, Mul(y, extreme)) })
	})
	return CopySign(exp2BiasedBF16(t), parity.AsFloat())
}
