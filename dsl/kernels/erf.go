package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Erf is tt-metal's erf_tile.
var Erf = Define(Kernel{
	Name: "erf",
	Doc:  "The error function. It keeps its relative accuracy near zero, and is never above 1 in size.",
	Body: ByFormat(erfFP32, erfBF16),
	Replaces: Op{
		Function: "calculate_erf", TTNN: "ttnn.erf(x)",
		Unless: []map[string]any{{"APPROXIMATION_MODE": true, "DST_ACCUM_MODE": true, "ARCH_BLACKHOLE": true}}, // it is quicker
	},
	Contract: Contract{
		Reference: ulp.Function("erf"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 3.5}, {Dst: BF16, MaxULP: 0.56, Monotonic: ulp.Rising}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 39, Blackhole: 38}, {Dst: BF16, WormholeB0: 18, Blackhole: 15.5}},
	},
})

// erfCosine returns sqrt(1 - erf(a)^2).
func erfCosine(a float64) float64 { return math.Sqrt(math.Erfc(a) * (1 + math.Erf(a))) }

// t/x as a polynomial in x^2, where t is the tangent of the angle whose sine is erf(x). Beyond the interval erf rounds to 1.
var erfTangent = Fit(Polynomial{
	Name: "erf_tangent", On: Range{Hi: 15.4},
	Of: func(square float64) float64 { a := math.Sqrt(square); return math.Erf(a) / erfCosine(a) / a },
	Weight: func(square, _ float64) float64 {
		a := math.Sqrt(square)
		return 0x1p24 * a * math.Pow(erfCosine(a), 3) / math.Erf(a)
	},
	Degree: 8, Terms: ShortTerms(9, 4, 5),
})

// This one is exact at 1. For a tiny x that leaves the last step nothing to add, which is as well, since it would underflow.
var erfRoot = rootTable("erf_root", quadraticRange, map[int]Term{0: Pinned(-0x1.208p0), 1: Pinned(0x1.034d14p0)})

// erfFP32 is t/sqrt(1 + t^2), with t a polynomial. The nearer the result is to 1, the less an error in t counts,
// so one polynomial serves everywhere and x needs no limit. Where t^2 overflows the result is 1.
//
// Error, in ULPs at most: 2 from the fit, whose short coefficients spend what there is to spare,
// and near zero 1.5 from rounding the polynomial, t, the estimate and the result.
func erfFP32(x Float) Float {
	t := Mul(x, erfTangent.At(Mul(x, x)))
	sum := Mad(t, t, 1)
	seed := rootSeed(sum, quadraticOrigin)
	correction, finite := rootCorrection(Mul(sum, seed), seed, erfRoot)
	cosine := Mul(seed, correction) // to 14 bits
	sine := Mul(t, cosine)
	excess := Mad(cosine, cosine, Mad(sine, sine, -1))
	oneOrNaN := Mad(IAdd(x.Bits(), -1).AsFloat(), 0, 1) // the bits before infinity's are finite
	return CopySign(Select(finite, Mad(sine, Mul(excess, -0.5), sine), oneOrNaN), x)
}

// erf(a)/a, in five steps that are four times nearer than Horner's. Beyond the interval it keeps rising.
var erfSlope = Fit(Polynomial{
	Name: "erf_bf16", Of: func(a float64) float64 { return math.Erf(a) / a }, On: Range{Hi: 2.25}, Weight: RelativeError,
	Steps: func(a Float, c []float64) Float {
		u := Mad(a, c[0], c[1])
		v := Mad(u, u, c[2])
		return Mad(Mad(Mad(v, u, c[3]), v, c[4]), u, c[5])
	},
	Start: []float64{0.4721169, -0.5840143, -0.6098216, 0.7017439, -0.4285661, 0.7435152},
	Terms: ShortTerms(6, 0, 1, 2, 3, 4, 5),
})

// erfBF16 is |x| times a polynomial, but at most 1.
//
// Error, in ULPs: 0.5 from rounding, and 0.05 from the fit.
func erfBF16(x Float) Float {
	a := Abs(x)
	slope := erfSlope.At(a)
	if x.Target().IEEESpecials() {
		return CopySign(RoundArithmetic(Max(Mul(Neg(a), slope), -1)), x) // this chip's NaN is positive, so Max keeps it
	}
	return TruncateToDst(Select(AtMost(a, infinity), CopySign(RoundBF16(Min(Mul(a, slope), 1)), x), x))
}
