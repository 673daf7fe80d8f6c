package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Log2 is tt-metal's log_with_base_tile, as ttnn.log2 calls it.
var Log2 = Define(Kernel{
	Name: "log2",
	Doc: "log2(x), as x's exponent plus a polynomial in its mantissa. " +
		"It is exact at powers of two. Zero and subnormals give -Inf, and negative numbers NaN.",
	Body:     ByFormat(Log2FP32, scaledLog2BF16(1, log2Chain)),
	Entry:    logEntry,
	Init:     logInit,
	Replaces: logWithBase(math.Log2E, true, "ttnn.log2(x)"),
	Contract: Contract{
		Reference: ulp.Log2,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 0.95, Exact: true, Monotonic: ulp.Rising},
			{Dst: BF16, MaxULP: 0.53, Exact: true, Monotonic: ulp.Rising},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 31.25, Blackhole: 29},
			{Dst: BF16, When: knownBF16, WormholeB0: 17, Blackhole: 14.75},
			{Dst: BF16, WormholeB0: 23, Blackhole: 19.25},
		},
	},
})

// u(f) = log2(1 + f)/f - 1. The weight makes the error of f*u(f) absolute, which
// keeps it low at the ends, where the rounding errors peak.
var log2Excess = Fit(Polynomial{
	Name: "log2_fp32", Of: func(f float64) float64 { return math.Log1p(f)*math.Log2E/f - 1 }, On: logInterval,
	Weight: func(f, _ float64) float64 { return 0x1p25 * f },
	Degree: 9, Terms: ShortTerms(10, 4, 5, 6, 7, 8, 9),
})

// Log2FP32 returns log2(x) for any x, as e + log2(1 + f) with x = 2^e * (1 + f)
// and 1 + f between sqrt(1/2) and sqrt(2).
//
// The second term is f + f*u(f), so that most of it is exact.
//
// Error, in ULPs: where e is 0, 0.5 from the last step, 0.33 from rounding u, and
// about 0.1 from the other steps and the fit. Elsewhere, half of that at most, and
// 0.5 from adding e.
func Log2FP32(x Float) Float {
	e, f := Log2Reduce(x)
	u := log2Excess.At(f)
	fraction := Mad(f, u, f) // log2(1 + f)
	return Add(e, fraction)
}
