package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Sqrt is tt-metal's sqrt_tile.
var Sqrt = Define(Kernel{
	Name: "sqrt",
	Doc: "The square root, from a guess at its reciprocal that x's bits give, and a correction. " +
		"Zeros and subnormals give a zero of their sign, and negative numbers NaN.",
	Body: ByFormat(sqrtFP32, sqrtBF16),
	Replaces: Op{
		Function: "calculate_sqrt", When: accurateMode, TTNN: "ttnn.sqrt(x)",
		// tt-metal's fast mode skips the special values, which makes it the quicker in fp32.
		Unless:  []map[string]any{{"FAST_APPROX": true, "DST_ACCUM_MODE": true}},
		NotFP16: true, // only the roots of bf16 numbers are sure to be rounded correctly
	},
	Contract: Contract{
		Reference: ulp.Function("sqrt"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 0.9, Exact: true}, {Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 22, Blackhole: 21.25}, {Dst: BF16, WormholeB0: 18, Blackhole: 16.5}},
	},
})

// sqrtFP32 refines a guess of 9 bits by a series in its residual.
//
// Error, in ULPs: 0.5 from the last step, 0.25 from rounding x*guess, 0.125 from the residual, and 0.05 from the series.
func sqrtFP32(x Float) Float { return SqrtUnrounded(x, Fine) }

var sqrtCorrection = RootTable("sqrt_bf16")

// sqrtBF16 finds the root to about 14 bits. Only 256 roots differ by more than a power of two,
// and the fit keeps each of them on the right side of the nearest tie.
func sqrtBF16(x Float) Float {
	flushed := Flush(x)
	_, scaled, correction := RootFactors(flushed, sqrtCorrection)
	return OrNaN(HasRoot(flushed), CopySign(RoundBF16(Mul(scaled, correction)), x))
}
