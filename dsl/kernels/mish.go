package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Mish is tt-metal's mish_tile, in both modes.
var Mish = Define(Kernel{
	Name: "mish",
	Doc: "x * tanh(log(1 + e^x)), computed as x * n/(n + 1) with n = e^x + e^2x/2. " +
		"Results below 2^-126 are zero with x's sign, also at minus infinity.",
	Body:     ByFormat(mishFP32, mishBF16),
	Replaces: Op{Function: "calculate_mish", TTNN: "ttnn.mish(x)"},
	Contract: Contract{
		Reference: ulp.Function("mish"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 4.6}, {Dst: BF16, MaxULP: 0.58}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 43.5, Blackhole: 37.25}, {Dst: BF16, WormholeB0: 32, Blackhole: 29.75}},
	},
})

// The result is x from mishLinear up, and -0 from -mishZero down. Just above that, e^x is not a normal
// number. So both bodies keep it too large by mishBig, and n with it.
const (
	mishLinear, mishZero = 10, 92
	mishHeadroom         = 12
	mishBig              = 1 << mishHeadroom
)

var mishDecay = DecayTable("mish_decay", LoadFP16)

// mishFP32 writes x as k*ln(2) + r for the exponential, and multiplies x*n by a reciprocal of 24 bits.
//
// Error, in ULPs at most: 2.4 in n, and 1 each from x*n and the denominator; 1.25 from the reciprocal;
// and 0.5 from the last product. They do not all peak together.
func mishFP32(x Float) Float {
	k, field := SplitExponent(x, ShortLog2E, WholeOrigin+ExponentBias+mishHeadroom)
	minusR := Mad(k, Ln2Low, Mad(k, Ln2High, Neg(x)))
	e := Mul(Mad(mishDecay.At(minusR), minusR, 1), PowerOfField(field))
	n := Mad(Mul(e, e), 0.5/mishBig, e)
	guess, miss := FineRecip(Mad(n, -1, -mishBig))
	belowTop, aboveBottom := gateRange(x, mishZero, mishLinear)
	return siluEdges(x, belowTop, aboveBottom, Mul(Mul(x, n), Mad(guess, miss, guess)))
}

var mishExp2 = CoarseExp2{Shrink: 1}

// mishBF16 has 2n as e^x * (e^x + 2), with an exponential of 13 bits.
//
// Error, in ULPs: 0.5 from rounding, 0.035 from the exponential, and on Wormhole 0.05 from the reciprocal.
func mishBF16(x Float) Float {
	fixed := Mad(x, math.Log2E*FieldStep, mishExp2.Fixed(mishHeadroom))
	p, scale := mishExp2.Parts(fixed, 1)
	n := Mul(Mul(p, scale), Mad(p, scale, 2*mishBig))
	near := RoundBF16(gateQuotient(Mul(x, n), Mad(n, -gateH, -2*mishBig*mishBig*gateH)))
	if x.Target().HasGreater() {
		// These short limits are at x = 9.5 and -93.
		return siluEdges(x, Less(fixed, 1+152*FieldStep), Greater(fixed, 1+4*FieldStep), near)
	}
	belowTop, aboveBottom := CompareBoth(Sub(x, mishLinear+1), -mishZero-mishLinear-1, -1)
	return siluEdges(x, belowTop, aboveBottom, near)
}
