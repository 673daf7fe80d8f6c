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
	NoInit: true,
	Contract: Contract{
		Reference: ulp.SoftplusOfScalars,
		Accuracy: []Bound{
			{Dst: FP32, Y: ulp.At(1), Z: ulp.At(1), U: ulp.At(20), MaxULP: 2},
			{Dst: BF16, Y: ulp.At(1), Z: ulp.At(1), U: ulp.At(20), MaxULP: 0.6, Monotonic: ulp.Rising},
			{Dst: FP32, Y: Range{Lo: -0x1p100, Hi: 0x1p100}, MaxULP: 6},
			{Dst: BF16, Y: Range{Lo: -0x1p100, Hi: 0x1p100}, MaxULP: 0.7},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, At: []float64{1}, With: []float64{1, 20}, WormholeB0: 44.25, Blackhole: 44.25},
			{Dst: BF16, At: []float64{1}, With: []float64{1, 20}, WormholeB0: 28, Blackhole: 28},
		},
	},
})

// Beyond a beta*x of softplusLinear, the formula rounds to x anyway.
const softplusLinear = 17

// softplus(x) = max(x, 0) + log(1 + e) with e = e^-|x|, in which nothing cancels or overflows.
func softplus(x Float, beta, _, threshold Scalar) Float {
	switch {
	case Branch("beta = 1", All(beta.Eq(bitsOf(1)), bitsWithin(threshold, softplusLinear, float32(math.Inf(1))))):
		return byFormat(softplusFP32, softplusBF16)(x)
	case Branch("beta > 0", bitsWithin(beta, 0x1p-126, math.MaxFloat32)):
		return scaledSoftplus(x, x, beta, threshold)
	case Branch("beta < 0", bitsWithin(beta, -0x1p-126, -math.MaxFloat32)):
		return Neg(scaledSoftplus(x, Neg(x), beta, threshold))
	}
	return degenerateSoftplus(x, beta, threshold)
}

// bitsWithin tests that a scalar float is from near to far, which have one sign.
func bitsWithin(s Scalar, near, far float32) Cond {
	return s.Sub(bitsOf(near)).Less(bitsOf(far) - bitsOf(near) + 1)
}

// log(1 + e) = e + e^2 * rest(e).
var log1pRest = Fit(Polynomial{
	Name: "log1p_fp32", Of: func(e float64) float64 { return (math.Log1p(e) - e) / (e * e) }, On: Range{Lo: 0x1p-12, Hi: 1},
	Weight: func(e, _ float64) float64 { return 0x1p24 * e * e / math.Log1p(e) },
	Degree: 8, Terms: shortTerms(9, 3, 4, 5, 6, 7, 8),
})

var softplusDecay = decayTable("softplus_decay", LoadFP32)

// softplusFP32 is for a beta of 1. At the limit on |x|, e has flushed to zero.
//
// Error: 1.3 units in e, which count fully for a small e and 0.72 times for one near 1. Near 1 there
// is also up to 1 unit from the polynomial. Then 0.5 ULP from each of the last two steps, but not from both in full.
func softplusFP32(x Float) Float {
	a := Min(AbsKeepNaN(x), 88) // keeps a negative NaN, as Max below keeps a positive one
	r, field := reduceByLn2(a, -(wholeOrigin + 127))
	e := Mul(Mad(r, softplusDecay.At(r), 1), powerOfField(field))
	return Add(Max(x, 0), Mad(Mul(e, e), log1pRest.At(e), e))
}

// log(1 + e) = e * ratio(e).
var log1pRatio = Fit(Polynomial{
	Name: "log1p_bf16", Of: func(e float64) float64 { return math.Log1p(e) / e }, On: Range{Lo: 0x1p-20, Hi: 1},
	Weight: RelativeError,
	Degree: 3, Terms: map[int]Term{0: Pinned(1), 1: LoadFP16, 2: LoadFP16, 3: LoadFP16},
})

var softplusExp2 = coarseExp2{cubic: exp2Cubic("softplus_cubic"), shrink: 2}

// softplusBF16 is for a beta of 1.
//
// Error, in ULPs: 0.5 from rounding, 0.03 from the exponential, and up to 0.14 from the fit, which steers past the near-ties.
func softplusBF16(x Float) Float {
	a := Abs(x)
	e := Mul(softplusExp2.parts(Mad(a, -math.Log2E*fieldStep, softplusExp2.fixed(0)), 1))
	ratio := log1pRatio.At(e)
	number, inside := classify(a, 87.5)
	return rectifier(x, number, inside, func(ramp Float) Float { return Mad(e, ratio, ramp) })
}
