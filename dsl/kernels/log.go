package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Log is tt-metal's log_tile.
var Log = Define(Kernel{
	Name:     "log",
	Doc:      "The natural logarithm. Zero and subnormals give -Inf, and negative numbers NaN.",
	Body:     byFormat(LogFP32, func(x Float) Float { return scaledLog2BF16(x, math.Ln2, logGap) }),
	Replaces: Op{Function: "calculate_log", When: map[string]any{"FAST_APPROX": false, "HAS_BASE_SCALING": false}},
	MayUse:   logState,
	Contract: Contract{
		Reference: ulp.Log,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 0.95, Exact: true, Monotonic: ulp.Rising},
			{Dst: BF16, MaxULP: 0.55, Exact: true, Monotonic: ulp.Rising},
		},
		Cycles: []CycleBudget{{Dst: FP32, WormholeB0: 30, Blackhole: 29.25}, {Dst: BF16, WormholeB0: 21.5, Blackhole: 20.5}},
	},
})

// Log10 is tt-metal's log_with_base_tile, as ttnn.log10 calls it.
var Log10 = Define(Kernel{
	Name:     "log10",
	Doc:      "log10(x), exact at powers of ten. Zero and subnormals give -Inf, and negative numbers NaN.",
	Body:     byFormat(log10FP32, func(x Float) Float { return scaledLog2BF16(x, log10Of2, log10Gap) }),
	Replaces: logWithBase(1/math.Ln10, false),
	MayUse:   logState,
	Contract: Contract{
		Reference: ulp.Log10,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 1.5, Exact: true, Monotonic: ulp.Rising},
			{Dst: BF16, MaxULP: 0.55, Exact: true, Monotonic: ulp.Rising},
		},
		Cycles: []CycleBudget{{Dst: FP32, WormholeB0: 32, Blackhole: 31.5}, {Dst: BF16, WormholeB0: 21.5, Blackhole: 20.5}},
	},
})

var logState = []Allowance{{WormholeB0: Programmable | Replay, Blackhole: Programmable | Replay}}

// logWithBase picks the calls of log_with_base_tile that multiply the natural logarithm by scale.
func logWithBase(scale float32, baseTwo bool) Op {
	// Log2BF16 is fitted to bf16's mantissas alone.
	return Op{Function: "calculate_log", NotFP16: baseTwo, When: map[string]any{
		"FAST_APPROX": false, "HAS_BASE_SCALING": true, "IS_BASE_TWO": baseTwo, "log_base_scale_factor": int(bitsOf(scale)),
	}}
}

// logInterval holds the f of Log2Reduce.
var logInterval = Range{Lo: math.Sqrt2/2 - 1, Hi: math.Sqrt2 - 1}

// log(1 + f) = f + f^2 * rest(f).
var logRest = Fit(Polynomial{
	Name: "log_fp32", Of: func(f float64) float64 { return (math.Log1p(f) - f) / (f * f) }, On: logInterval,
	Weight: func(f, _ float64) float64 { return 0x1p24 * f * f / math.Log1p(f) },
	Degree: 8, Terms: shortTerms(9, 0, 4, 5, 6, 7, 8),
})

// LogFP32 returns the natural logarithm of any x, as e*ln(2) + log(1 + f) with e and f from Log2Reduce.
//
// Error, in ULPs: 0.5 from the last step. Where e is 0, up to 0.3 from rounding f^2 and the polynomial, and 0.1 from the fit.
// Elsewhere those count half at most, and there are 0.25 from rounding log(1 + f) and 0.06 from the constant ln 2.
func LogFP32(x Float) Float {
	e, f := Log2Reduce(x)
	return Mad(e, math.Ln2, Mad(Mul(f, f), logRest.At(f), f))
}

const (
	log10Of2   = math.Ln2 / math.Ln10
	log10Slope = 0x1.cp-2 // near log10(e), and one load
)

// log10(1 + f) = f * (log10Slope + rest(f)).
var log10Rest = Fit(Polynomial{
	Name: "log10_fp32", Of: func(f float64) float64 { return math.Log1p(f)/math.Ln10/f - log10Slope }, On: logInterval,
	Weight: func(_, y float64) float64 { return 0x1p24 / (y + log10Slope) },
	Degree: 8, Terms: shortTerms(9, 3, 4, 5, 6, 7, 8),
})

// log10FP32 returns e*log10(2) + log10(1 + f). Both constants are split into
// a short part and a small one, and the small terms are summed first.
//
// Error, in ULPs: up to 1 from the two last steps, 0.2 from the small terms, and 0.3 from the fit.
func log10FP32(x Float) Float {
	const high = 0x1.34p-2 // of log10(2)
	e, f := Log2Reduce(x)
	small := Mad(f, log10Rest.At(f), Mul(e, log10Of2-high))
	return Mad(e, high, Mad(f, log10Slope, small))
}

// logGapTable declares the gap between log2(m) and its chord m - 1, divided by g^2 + g with g = 1 - m.
// Each logarithm has its own, so that the fit can steer it past that one's near-ties.
func logGapTable(name string) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(g float64) float64 { return (math.Log1p(-g)*math.Log2E + g) / (g*g + g) }, On: Range{Lo: -1 + 0x1p-12, Hi: 0},
		Weight: func(g, _ float64) float64 { return 0x1p8 * (g*g + g) / min(math.Log2(1-g), 1-math.Log2(1-g)) },
		Degree: 3, Terms: shortTerms(4, 0, 1, 2, 3),
	})
}

var (
	logGap   = logGapTable("log_bf16")
	log10Gap = logGapTable("log10_bf16")
)

// scaledLog2BF16 returns log2(x) * factor rounded to bf16, for a factor below 1.
//
// With x = 2^e * m, its bits give e + m - 1 exactly. The gap from that chord to the logarithm is zero at both ends,
// so the sum keeps its relative accuracy on both sides of 1. That holds for the operands of an fp16 Dst too.
//
// Error, in ULPs: 0.5 from rounding, and up to 0.13 from the fit, which steers past the near-ties of bf16 operands.
func scaledLog2BF16(x Float, factor float64, gap *Table) Float {
	chord := Mad(chordFromTop(x), -chordStep, 385)
	g := Sub(1, WithExponent(x, 127))
	return roundArithmetic(Mul(Mad(Mad(g, g, g), gap.At(g), chord), factor))
}
