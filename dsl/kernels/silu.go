package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Silu is tt-metal's silu_tile.
var Silu = Define(Kernel{
	Name:     "silu",
	Doc:      "x/(1 + e^-x). Results below 2^-126 are zero with x's sign, also at minus infinity.",
	Body:     byFormat(siluFP32, siluBF16),
	Replaces: Op{Function: "calculate_silu"},
	MayUse:   logisticState,
	Contract: Contract{
		Reference: ulp.Silu,
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 2.5}, {Dst: BF16, MaxULP: 0.55}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 40.5, Blackhole: 38}, {Dst: BF16, WormholeB0: 28.75, Blackhole: 25.75}},
	},
})

var siluDecay = decayTable("silu_decay", LoadFP32)

// The result is a normal number down to x = -91.9, where e^-x is 2^132.5. So both
// formats scale the denominator, d = h*(1 + e^-x), and take h out again in the last step.

// siluFP32 writes x as n*ln(2) + r, so that d = scale + (h + scale*(e^-r - 1)) with scale = h/2^n.
// The reciprocal stays in two parts, so that the quotient is rounded only once.
//
// Error: 1.6 units in d, from its roundings and those of r and the polynomial;
// 0.25 from the reciprocal; and 0.5 ULP from rounding the quotient.
func siluFP32(x Float) Float {
	const headroom = 32
	const h = 1.0 / (1 << headroom)
	const origin = -(wholeOrigin + 256 + 127 - headroom) // the 256 becomes the sign
	r, field := reduceByLn2(x, origin)
	minusScale := powerOfField(field)
	minusD := Add(Mad(Mul(r, minusScale), siluDecay.At(r), -h), minusScale)
	guess, miss := fineRecip(minusD)
	near := Mul(Mad(x, guess, Mul(Mul(x, guess), miss)), h)
	// A NaN passes both tests or fails the first, and either way gives NaN.
	return siluEdges(x, Negative(Add(x, -32)), ILess(AbsKeepNaN(x).Bits(), bitsOf(92)), near)
}

var siluExp2 = coarseExp2{cubic: exp2Cubic("silu_cubic"), shrink: 1}

// siluBF16 is the definition, with a coarse exponential and a coarse reciprocal.
//
// Error, in ULPs: 0.5 from rounding, 0.035 from the exponential and 0.01 from the reciprocal.
func siluBF16(x Float) Float {
	const shrink = 6 // h is 1/8^shrink
	// The exponential ignores the sign, so this is negated to rise with x.
	fixed := Mad(x, math.Log2E*fieldStep, -siluExp2.fixed(-3*shrink))
	p, scale := siluExp2.parts(fixed, -1)
	guess, correction := coarseRecip(Mad(p, scale, -1.0/(1<<(3*shrink))), shrink)
	// The formula holds while the exponent field is from 0 to 244, which is for x from 75 down to -94.
	belowTop, aboveBottom := compareBoth(fixed, -(1 + 244*fieldStep), -1)
	return siluEdges(x, belowTop, aboveBottom, RoundBF16(Mul(Mul(x, guess), correction)))
}

// compareBoth compares a result of arithmetic with two negative limits.
// belowHi fails for NaN, and aboveLo counts only where belowHi holds.
func compareBoth(v Float, lo, hi float32) (belowHi, aboveLo Cond) {
	if t := v.Target(); t.HasGreater() && t.IEEESpecials() {
		return Less(v, hi), Greater(v, lo)
	}
	// The sign of a difference of bits picks half of all patterns. Two such halves overlap just from hi to minus infinity.
	const minusInfinity = signBit | infinityBits
	fromHi := ISub(bitsOf(hi), v.Bits())
	toInfinity := IAdd(fromHi, minusInfinity-bitsOf(hi))
	return All(Negative(fromHi), Not(Negative(toInfinity))), Not(Negative(ISub(toInfinity, minusInfinity-bitsOf(lo))))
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
