package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Rsqrt is tt-metal's rsqrt_tile.
var Rsqrt = Define(Kernel{
	Name: "rsqrt",
	Doc: "1/sqrt(x), from a guess that x's bits give, and a correction. " +
		"Zeros and subnormals give the infinity of their sign, +Inf gives zero, and negative numbers NaN.",
	Body:   ByFormat(rsqrtFP32, rsqrtBF16),
	NoInit: true, // other ops borrow the constants of tt-metal's init
	Replaces: Op{
		Function: "calculate_rsqrt", TTNN: "ttnn.rsqrt(x)",
		Unless:  []map[string]any{{"APPROXIMATION_MODE": true, "DST_ACCUM_MODE": true}}, // its 10 bits are quicker than our 24
		NotFP16: true,                                                                   // only the results for bf16 numbers are sure to be rounded correctly
	},
	Contract: Contract{
		Reference: ulp.Function("rsqrt"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1.112, Exact: true}, {Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 23.25, Blackhole: 20.75}, {Dst: BF16, WormholeB0: 18.75, Blackhole: 16}},
	},
})

// With the usual origin, no first coefficient of one load rounds every result correctly.
const rsqrtOrigin = 0x5f100000

var rsqrtCorrection = rootTable("rsqrt", Range{Lo: 0.625, Hi: 0.7095}, ShortTerms(2, 0))

// rsqrtFP32 follows a result of 14 bits with a Newton step.
//
// Error, in ULPs: 0.5 from the last step, 0.5 from rounding x*y, and 0.125 from the residual.
func rsqrtFP32(x Float) Float {
	return rsqrtFrom(x, func(y Float) Float { return Mad(y, Mul(Mad(Mul(x, y), y, -1), -0.5), y) })
}

// rsqrtBF16 rounds a result of 14 bits. The fit keeps each of its 256 mantissas on the right side of the nearest tie.
func rsqrtBF16(x Float) Float { return TruncateToDst(rsqrtFrom(x, RoundBF16)) }

// rsqrtFrom returns finish(y) for a positive normal x, where y is the result to 14 bits, and the special values elsewhere.
func rsqrtFrom(x Float, finish func(y Float) Float) Float {
	seed := rootSeed(x, rsqrtOrigin)
	if x.Target().IEEESpecials() {
		minusScaled := Mad(Neg(x), seed, nanIfNegative(x))
		correction, usual := rootCorrection(Neg(minusScaled), seed, rsqrtCorrection)
		return Select(usual, finish(Mul(seed, correction)), mirrorOfNegated(minusScaled))
	}
	correction, usual := rootCorrection(Mul(x, seed), seed, rsqrtCorrection)
	result := finish(Mul(seed, correction))
	mirrored := mirror(Flush(x)) // negative just where x has no root
	y := x
	If(Negative(mirrored), func() { Assign(&y, NaN(x)) }).Else(func() {
		Assign(&y, CopySign(mirrored, y))
		If(usual, func() { Assign(&y, result) })
	})
	return y
}
