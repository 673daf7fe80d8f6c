package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Silu is tt-metal's silu_tile.
var Silu = Define(Kernel{
	Name: "silu",
	Doc: "x/(1 + e^-x), from an exponential and a reciprocal. " +
		"Results below 2^-126 are zero with x's sign, also at minus infinity.",
	Body:     ByFormat(siluFP32, siluBF16),
	Replaces: Op{Function: "calculate_silu", TTNN: "ttnn.silu(x)"},
	Contract: Contract{
		Reference: ulp.Silu,
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 2.5}, {Dst: BF16, MaxULP: 0.55}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 40.25, Blackhole: 35.75}, {Dst: BF16, WormholeB0: 28.5, Blackhole: 23.5}},
	},
})

var siluDecay = DecayTable("silu_decay", LoadFP32)

// siluFP32 computes h * x/d with d = h*(1 + e^-x). The small constant h keeps d finite down to
// x = -91.9, where the result is still a normal number, but e^-x is 2^132.5.
//
//  1. Write x as n*ln(2) + r, and let scale = h/2^n, so that d = h + scale*e^-r.
//  2. A polynomial gives e^-r - 1, and d is summed as scale + (h + scale*(e^-r - 1)), the small terms first.
//  3. The reciprocal of d stays in two parts, so that the quotient is rounded only once.
//
// Error, in ULPs at most: 1.6 in d, from its roundings and those of r and the polynomial;
// 0.25 from the reciprocal; and 0.5 from rounding the quotient.
func siluFP32(x Float) Float {
	const headroom = 32
	const h = 1.0 / (1 << headroom)
	const origin = -(WholeOrigin + 256 + ExponentBias - headroom) // PowerOfField shifts the 256 into the sign bit
	r, field := ReduceByLn2(x, origin)
	minusScale := PowerOfField(field)
	minusD := Add(Mad(Mul(r, minusScale), siluDecay.At(r), -h), minusScale)
	guess, miss := FineRecip(minusD)
	near := Mul(Mad(x, guess, Mul(Mul(x, guess), miss)), h)
	const linearFrom, zeroFrom = 32, 92 // sizes of x at which the result has become x, and -0
	// A NaN passes both tests or fails the first, and either way gives NaN.
	return siluEdges(x, Negative(Sub(x, linearFrom)), ILess(AbsKeepNaN(x).Bits(), BitsOf(zeroFrom)), near)
}

var siluExp2 = CoarseExp2{Cubic: Exp2Cubic("silu_cubic"), Shrink: 1}

// siluBF16 is x/(1 + e^-x) as written, with an exponential of 13 bits and a reciprocal of 14. The denominator
// is scaled down by h, since the result is a normal number as far as x = -91.9, where e^-x would overflow.
//
// Error, in ULPs: 0.5 from rounding, 0.035 from the exponential and 0.01 from the reciprocal.
func siluBF16(x Float) Float {
	const shrink = 6
	const h = 1.0 / (1 << (3 * shrink))
	// This is minus the fixed-point form of log2(h * e^-x). Parts ignores the sign, and so it rises with x, as the tests below need.
	fixed := Mad(x, math.Log2E*FieldStep, -siluExp2.Fixed(-3*shrink))
	p, scale := siluExp2.Parts(fixed, -1)
	guess, correction := CoarseRecip(Mad(p, scale, -h), shrink)
	// The formula holds while the exponent field is from 0 to 244, which is for x from 75 down to -94.
	belowTop, aboveBottom := CompareBoth(fixed, -(1 + 244*FieldStep), -1)
	return siluEdges(x, belowTop, aboveBottom, RoundBF16(Mul(Mul(x, guess), correction)))
}

// siluEdges returns x where it is above the formula's range, -0 where it is below, and near with x's sign between.
func siluEdges(x Float, belowTop, aboveBottom Cond, near Float) Float {
	y := x
	If(belowTop, func() {
		Assign(&y, CopySign(0, x))
		If(aboveBottom, func() { Assign(&y, CopySign(near, y)) })
	})
	return y
}
