package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// GeluTanh is tt-metal's gelu_tanh_tile.
var GeluTanh = Define(Kernel{
	Name: "gelu_tanh",
	Doc: "gelu's tanh form, x * (1 + tanh(u/2))/2 with u = sqrt(8/pi) * (x + 0.044715*x^3). It is computed as x/(1 + e^-u), " +
		"which does not cancel for a negative x. Results below 2^-126 are zero with x's sign, also at minus infinity.",
	Body:     ByFormat(geluTanhFP32, geluTanhBF16),
	Replaces: Op{Function: "calculate_gelu_tanh", TTNN: "ttnn.gelu(x, variant=ttnn.GeluVariant.Tanh)"},
	Contract: Contract{
		Reference: ulp.Function("gelu_tanh"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 4.2}, {Dst: BF16, MaxULP: 0.58}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 59, Blackhole: 49}, {Dst: BF16, WormholeB0: 31.5, Blackhole: 26.25}},
	},
})

// GeluTanhFast is gelu_tanh_tile's fast mode. tt-metal's rounds correctly in bf16, so this does too. In fp32 tt-metal's is the quicker.
var GeluTanhFast = Define(Kernel{
	Name: "gelu_tanh_fast",
	Doc:  GeluTanh.Doc,
	Dst:  BF16,
	Body: geluTanhRounded,
	Replaces: Op{
		Function: "calculate_gelu_tanh_fast",
		TTNN:     "ttnn.unary_chain(x, [ttnn.UnaryWithParam(ttnn.UnaryOpType.GELU_TANH, 1.0)])",
	},
	Contract: Contract{
		Reference: ulp.Function("gelu_tanh"),
		Accuracy:  []Bound{{MaxULP: 0.53, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{WormholeB0: 39.5, Blackhole: 34}},
	},
})

// u = geluLinear*x + geluCubic*x^3.
const (
	geluLinear = 2 * math.Sqrt2 / math.SqrtPi
	geluCubic  = 0.044715 * geluLinear
)

// With this function of r^2, e^(geluCubic*r) = (even + r)/(even - r).
var geluTanhEven = Fit(Polynomial{
	Name: "gelu_tanh_even", Of: func(s float64) float64 { return math.Sqrt(s) / math.Tanh(geluCubic/2*math.Sqrt(s)) }, On: Range{Hi: 27},
	Weight: func(s, y float64) float64 { return 0x1p25 * math.Sqrt(s) / (y * y) },
	Degree: 2, Terms: map[int]Term{0: LoadFP32, 1: LoadFP32, 2: LoadBF16},
})

// geluTanhFP32 writes u/geluCubic, which is x^3 + c*x, as k*step + r, so that e^u = 2^k * (even + r)/(even - r).
// Rounding u would cost up to 64 ULP. So most of it is a product of short numbers, which the multiply-add
// holds exactly while it takes k steps away. Only then is the rest added.
//
// Error, in ULPs at most: 1.5 from the roundings in r, 1.4 from those of even + r and even - r, 1 from
// the denominator, 1.25 from the quotient and 0.5 from the product. They do not all peak together.
func geluTanhFP32(x Float) Float {
	const (
		c, cHigh       = geluLinear / geluCubic, 0x1.65cp4
		step, stepHigh = math.Ln2 / geluCubic, 0x1.36p3
		perStep        = 0x1.a5cp-4
	)
	high := RoundBF16(x)
	factor := Mad(high, high, cHigh)
	rest := Mul(Sub(x, high), Mad(x, Add(x, high), factor)) // x^3 + cHigh*x - high*factor
	k, field := SplitExponent(Mad(high, factor, rest), perStep, fineOrigin)
	minusSteps := Mul(k, -stepHigh)
	left := Add(Mad(high, factor, minusSteps), rest)
	r := Mad(minusSteps, step/stepHigh-1, Mad(x, c-cHigh, left))

	even := geluTanhEven.At(Mul(r, r))
	minusTop := Mul(Add(even, r), -fineH)
	minusD := Mad(Sub(even, r), PowerOfField(field), minusTop)
	belowTop, aboveBottom := gateRange(x, 10.25, 6)
	return siluEdges(x, belowTop, aboveBottom, Mul(Quotient(x, minusD, Fine), minusTop)) // which mends the sign
}

// geluTanhBF16 is x/(1 + e^-u) as written.
//
// Error, in ULPs: 0.5 from rounding, 0.04 from the exponential, and on Wormhole 0.045 from the quotient.
func geluTanhBF16(x Float) Float {
	minusFixed := Mad(Mad(Mul(x, x), geluCubic*gateUnit, geluLinear*gateUnit), x, -gateOrigin)
	belowTop, aboveBottom := CompareBoth(minusFixed, -gateShut, -gateOpen)
	quotient := lowGateQuotient
	if x.Target().HasApproxRecip() {
		quotient = gateQuotient
	}
	return siluEdges(x, belowTop, aboveBottom, RoundBF16(quotient(x, coarseMinusD(minusFixed))))
}

// lowGateQuotient is gateQuotient with one more term, and 2^-12.6 too small. That outweighs the exponential's error,
// so a result is never larger than the nearest. tt-llk's sweep of block floats, which rounds results up again, has no room for one that is.
func lowGateQuotient(n, minusD Float) Float {
	guess := ISub(uint32(0xfb280000), minusD.Bits()).AsFloat() // d*guess is near the cube root of gateH
	return Mul(Mul(n, guess), squarePlus(minusD, guess, 0x1.fcp-8, 0x1.4f6adep-16))
}

var geluTanhDecay = Fit(Polynomial{
	Name: "gelu_tanh_decay", Of: func(r float64) float64 { return math.Exp2(-r) }, On: Range{Lo: -0.5, Hi: 0.5},
	Weight: RelativeError,
	Degree: 4, Terms: map[int]Term{0: Pinned(1)},
})

// geluTanhRounded is x/(1 + e^-u) to about 18 bits. The fit keeps each result on the right side of the nearest tie.
func geluTanhRounded(x Float) Float {
	slope := Mad(Mul(x, x), geluCubic*math.Log2E, geluLinear*math.Log2E)
	field := Mad(slope, x, fineOrigin)
	r := Mad(slope, x, Mad(field, -1, fineOrigin))
	minusD := Mad(geluTanhDecay.At(r), PowerOfField(field), -fineH)
	belowTop, aboveBottom := CompareBoth(Sub(x, 7), -17.125, -1)
	return siluEdges(x, belowTop, aboveBottom, RoundBF16(Mul(Mul(x, RecipInRange(minusD, 21)), fineH)))
}
