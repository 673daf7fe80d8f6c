package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Log is tt-metal's log_tile.
var Log = Define(Kernel{
	Name:     "log",
	Doc:      "The natural logarithm, as x's exponent times ln 2 plus a polynomial in its mantissa. Zero and subnormals give -Inf, and negative numbers NaN.",
	Body:     ByFormat(LogFP32, scaledLog2BF16(math.Ln2, logChain)),
	Entry:    logEntry,
	Init:     logInit,
	Replaces: Op{Function: "calculate_log", When: map[string]any{"HAS_BASE_SCALING": false}, TTNN: "ttnn.log(x)"},
	Contract: Contract{
		Reference: ulp.Log,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 0.95, Exact: true, Monotonic: ulp.Rising},
			{Dst: BF16, MaxULP: 0.55, Exact: true, Monotonic: ulp.Rising},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 30, Blackhole: 29},
			{Dst: BF16, When: knownBF16, WormholeB0: 17.5, Blackhole: 14.75},
			{Dst: BF16, WormholeB0: 22.5, Blackhole: 20.5},
		},
	},
})

// Log10 is tt-metal's log_with_base_tile, as ttnn.log10 calls it.
var Log10 = Define(Kernel{
	Name: "log10",
	Doc: "log10(x), as x's exponent times log10(2) plus a polynomial in its mantissa. " +
		"It is exact at powers of ten. Zero and subnormals give -Inf, and negative numbers NaN.",
	Body:     ByFormat(log10FP32, scaledLog2BF16(log10Of2, log10Chain)),
	Entry:    logEntry,
	Init:     logInit,
	Replaces: logWithBase(1/math.Ln10, false, "ttnn.log10(x)"),
	Contract: Contract{
		Reference: ulp.Log10,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 1.5, Exact: true, Monotonic: ulp.Rising},
			{Dst: BF16, MaxULP: 0.55, Exact: true, Monotonic: ulp.Rising},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 33.5, Blackhole: 31.5},
			{Dst: BF16, When: knownBF16, WormholeB0: 17.5, Blackhole: 14.75},
			{Dst: BF16, WormholeB0: 22.5, Blackhole: 20.5},
		},
	},
})

// logWithBase picks the calls of log_with_base_tile that multiply the natural logarithm by scale.
func logWithBase(scale float32, baseTwo bool, ttnn string) Op {
	return Op{Function: "calculate_log", TTNN: ttnn, When: map[string]any{
		"HAS_BASE_SCALING": true, "IS_BASE_TWO": baseTwo, "log_base_scale_factor": int(BitsOf(scale)),
	}}
}

// logInterval holds the f of Log2Reduce.
var logInterval = Range{Lo: math.Sqrt2/2 - 1, Hi: math.Sqrt2 - 1}

// shortLogInterval holds the f of log2ReduceAt, for shortSqrt2.
var shortLogInterval = Range{Lo: shortSqrt2/2 - 1, Hi: shortSqrt2 - 1}

// log(1 + f) = f + f^2 * rest(f). Nesting takes a step fewer than logRest, for twice its error.
var logNestedRest = Fit(Polynomial{
	Name: "log_nested", Of: func(f float64) float64 { return (math.Log1p(f) - f) / (f * f) }, On: shortLogInterval,
	Weight: func(f, _ float64) float64 { return 0x1p24 * f * f / math.Log1p(f) },
	Steps: func(f Float, c []float64) Float {
		line := Mad(f, c[0], c[1])
		cubic := Mad(Mad(line, line, c[2]), f, c[3])
		return Mad(Mad(Mad(Mad(cubic, cubic, c[4]), cubic, c[5]), f, c[6]), f, -0.5)
	},
	Start: []float64{0.285645, -0.421631, 0.197021, -0.0894775, 0.509277, -0.203725, 0.333336}, Terms: ShortTerms(7, 0, 1, 2, 3, 4),
})

// log(1 + f) = f + f^2 * rest(f).
var logRest = Fit(Polynomial{
	Name: "log_fp32", Of: func(f float64) float64 { return (math.Log1p(f) - f) / (f * f) }, On: logInterval,
	Weight: func(f, _ float64) float64 { return 0x1p24 * f * f / math.Log1p(f) },
	Degree: 8, Terms: ShortTerms(9, 0, 4, 5, 6, 7, 8),
})

// LogFP32 returns the natural logarithm of any x, as e*ln(2) + log(1 + f) with x = 2^e * (1 + f)
// and 1 + f between sqrt(1/2) and sqrt(2). The second term is f + f^2 times a polynomial, so that most of it is exact.
//
// Error, in ULPs: 0.5 from the last step. Where e is 0, up to 0.3 from rounding f^2 and the polynomial, and 0.1 from the fit.
// Elsewhere those count half at most, and there are 0.25 from rounding log(1 + f) and 0.06 from the constant ln 2.
func LogFP32(x Float) Float {
	e, f := log2ReduceAt(x, shortSqrt2)
	return Mad(e, math.Ln2, Mad(Mul(f, f), logNestedRest.At(f), f))
}

// logOfParts returns log(2^e * (1 + f)).
func logOfParts(e, f Float) Float { return Mad(e, math.Ln2, Mad(Mul(f, f), logRest.At(f), f)) }

const (
	log10Of2   = math.Ln2 / math.Ln10
	log10Slope = 0x1.cp-2 // near log10(e), and one load
)

// log10(1 + f) = f * (log10Slope + rest(f)).
var log10Rest = Fit(Polynomial{
	Name: "log10_fp32", Of: func(f float64) float64 { return math.Log1p(f)/math.Ln10/f - log10Slope }, On: shortLogInterval,
	Weight: func(_, y float64) float64 { return 0x1p24 / (y + log10Slope) },
	Degree: 8, Terms: ShortTerms(9, 3, 4, 5, 6, 7, 8),
})

// log10FP32 returns e*log10(2) + log10(1 + f), with x = 2^e * (1 + f) and a polynomial for the second term.
// log10(2) and that polynomial are each split into a short constant and a small rest, and the small terms are summed first.
//
// Error, in ULPs: up to 1 from the two last steps, 0.2 from the small terms, and 0.3 from the fit.
func log10FP32(x Float) Float {
	const log10Of2High = 0x1.34p-2
	e, f := log2ReduceAt(x, shortSqrt2)
	small := Mad(f, log10Rest.At(f), Mul(e, log10Of2-log10Of2High))
	return Mad(e, log10Of2High, Mad(f, log10Slope, small))
}
