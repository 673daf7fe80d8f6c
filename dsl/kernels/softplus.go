package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Softplus is tt-metal's softplus_tile.
var Softplus = Define(Kernel{
	Name: "softplus",
	Doc: "log(1 + e^(beta*x))/beta, or x where beta*x exceeds the threshold. The scalars are beta, " +
		"its reciprocal, which is not read, and the threshold. Results below 2^-126 are zero.",
	Body:   softplus,
	Entry:  Symbol{Template: []TemplateParam{Approximation, FP32Dst, Iterations.Or("8"), KnownBF16}},
	NoInit: true,
	// Without INP_FLOAT32, tt-metal gives an fp32 Dst only bf16's accuracy, which is quicker.
	Replaces: Op{
		Unless: []map[string]any{{"DST_ACCUM_MODE": true, "INP_FLOAT32": false}},
		TTNN:   "ttnn.softplus(x, beta=1, threshold=20)",
	},
	Contract: Contract{
		Reference: ulp.SoftplusOfScalars,
		Accuracy: []Bound{
			{Dst: FP32, Y: ulp.At(1), Z: ulp.At(1), U: ulp.At(20), MaxULP: 2},
			{Dst: BF16, Y: ulp.At(1), Z: ulp.At(1), U: ulp.At(20), MaxULP: 0.6, Monotonic: ulp.Rising},
			{Dst: FP32, Y: Range{Lo: -0x1p100, Hi: 0x1p100}, MaxULP: 6},
			{Dst: BF16, Y: Range{Lo: -0x1p100, Hi: 0x1p100}, MaxULP: 0.7},
			// With a larger beta, a term below 2^-126 can flush to zero while it still counts.
			{Dst: FP32, MaxULP: 6, MaxAbs: 0x1p-124},
			{Dst: BF16, MaxULP: 0.7, MaxAbs: 0x1p-118},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, At: []float64{1}, With: []float64{1, 20}, WormholeB0: 42.25, Blackhole: 42.25},
			{Dst: BF16, At: []float64{1}, With: []float64{1, 20}, WormholeB0: 28.75, Blackhole: 25.75},
			{Dst: BF16, WormholeB0: 43, Blackhole: 38.75},
		},
	},
})

// Beyond a beta*x of softplusLinear, the formula rounds to x anyway.
const softplusLinear = 17

// softplus uses log(1 + e^t) = max(t, 0) + log(1 + e) with e = e^-|t|, in which nothing cancels or overflows.
// The scalar core chooses a body by beta. For PyTorch's defaults, that body needs neither beta nor the threshold.
func softplus(x Float, beta, _, threshold Scalar) Float {
	switch {
	case Branch("beta = 1", All(beta.Eq(BitsOf(1)), BitsWithin(threshold, softplusLinear, infinity))):
		return ByFormat(softplusFP32, softplusBF16)(x)
	case Branch("beta > 0", BitsWithin(beta, 0x1p-126, math.MaxFloat32)):
		return scaledSoftplus(x, beta, threshold, 1)
	case Branch("beta < 0", BitsWithin(beta, -0x1p-126, -math.MaxFloat32)):
		return scaledSoftplus(x, beta, threshold, -1)
	}
	return degenerateSoftplus(x, beta, threshold)
}

// log(1 + e) = e + e^2 * rest(e).
var log1pRest = Fit(Polynomial{
	Name: "log1p_fp32", Of: func(e float64) float64 { return (math.Log1p(e) - e) / (e * e) }, On: Range{Lo: 0x1p-12, Hi: 1},
	Weight: func(e, _ float64) float64 { return 0x1p24 * e * e / math.Log1p(e) },
	Steps: func(e Float, c []float64) Float {
		u := Horner(e, c[3], c[2], c[1], c[0])
		return Mad(Mad(Mad(Mad(u, u, c[4]), u, c[5]), u, c[6]), e, -0.5)
	},
	Start: []float64{0.0267487, -0.1202954, 0.3896484, -0.262207, 0.3740234, -0.37195, 0.2053223}, Terms: ShortTerms(7, 0, 2, 3, 4, 6),
})

var softplusDecay = DecayTable("softplus_decay", LoadFP32)

// softplusFP32 is for a beta of 1. It writes |x| as n*ln(2) + r, so that e = e^-r / 2^n.
// One polynomial gives e^-r, and another log(1 + e).
//
// Error, in ULPs at most: 1.3 in e, which count fully for a small e and 0.72 times for one near 1. Near 1 there
// is also 1 from the polynomial. Then 0.5 from each of the last two steps, but not from both in full.
func softplusFP32(x Float) Float {
	const flushed = 88               // from this |x| on, e is zero
	a := Min(AbsKeepNaN(x), flushed) // keeps a negative NaN, as Max below keeps a positive one
	r, field := ReduceByLn2(a, -(WholeOrigin + ExponentBias))
	e := Mul(Mad(r, softplusDecay.At(r), 1), PowerOfField(field))
	return Add(Max(x, 0), Mad(Mul(e, e), log1pRest.At(e), e))
}

// log1pRatioTable declares log(1 + e)/e.
func log1pRatioTable(name string, degree int) *Table {
	terms := ShortTerms(degree+1, []int{1, 2, 3, 4}[:degree]...)
	terms[0] = Pinned(1)
	return Fit(Polynomial{
		Name: name, Of: func(e float64) float64 { return math.Log1p(e) / e }, On: Range{Lo: 0x1p-20, Hi: 1},
		Weight: RelativeError, Degree: degree, Terms: terms,
	})
}

// The cubic keeps the bound at bf16's numbers, but not between them.
var log1pRatio, log1pRatioOfFP16 = log1pRatioTable("log1p_bf16", 3), log1pRatioTable("log1p_fp16", 4)

var softplusExp2 = CoarseExp2{Cubic: Exp2Cubic("softplus_cubic"), Shrink: 2}

// softplusBF16 is for a beta of 1. It finds e to 13 bits, and log(1 + e) as e times a polynomial.
//
// Error, in ULPs: 0.5 from rounding, 0.03 from the exponential, and 0.07 from the polynomial.
func softplusBF16(x Float) Float {
	a := Abs(x)
	fixed, table := Mad(a, -math.Log2E*FieldStep, softplusExp2.Fixed(0)), log1pRatioOfFP16
	if x.Template(KnownBF16) {
		table = log1pRatio
	}
	if x.Target().IEEESpecials() { // Flush makes a NaN positive, so Max keeps it, and nothing needs a test
		e := Mul(softplusExp2.Parts(Max(fixed, 1), 1))
		return RoundArithmetic(Mad(e, table.At(e), Max(Flush(x), 0)))
	}
	e := Mul(softplusExp2.Parts(fixed, 1))
	ratio := table.At(e)
	const flushed = 87.5 // beyond this |x|, e is below 2^-126
	number, inside := Classify(a, flushed)
	return Rectifier(x, number, inside, func(ramp Float) Float { return Mad(e, ratio, ramp) })
}
