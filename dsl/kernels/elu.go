package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Elu is tt-metal's elu_tile.
var Elu = Define(Kernel{
	Name:     "elu",
	Doc:      "x where that is positive, and alpha*(e^x - 1) elsewhere. The scalar is alpha.",
	Body:     elu,
	NoInit:   true,
	Replaces: Op{Function: "calculate_elu", NotFP16: true, TTNN: "ttnn.elu(x, alpha=1.0)"},
	Contract: Contract{
		Reference: ulp.Function("elu"),
		Accuracy: []Bound{
			{Dst: FP32, Y: ulp.At(1), MaxULP: 0.9},
			{Dst: BF16, Y: ulp.At(1), MaxULP: 0.5, CorrectlyRounded: true},
			{Dst: FP32, MaxULP: 2.5},
			{Dst: BF16, MaxULP: 0.52, MaxAbs: 0x1p-126}, // a result of just that size may flush to zero
		},
		Cycles: []CycleBudget{
			{Dst: FP32, At: []float64{1}, WormholeB0: 30, Blackhole: 30},
			{Dst: BF16, At: []float64{1}, WormholeB0: 22.5, Blackhole: 22.5},
			{Dst: FP32, At: []float64{0.5}, WormholeB0: 33.5, Blackhole: 33.5},
			{Dst: BF16, At: []float64{0.5}, WormholeB0: 24.5, Blackhole: 24.5},
		},
	},
})

// elu has the scalar core choose a body by alpha.
func elu(x Float, alpha Scalar) Float {
	switch {
	case Branch("alpha = 1", alpha.Eq(BitsOf(1))):
		return plainElu(x)
	case Branch("alpha > 0", BitsWithin(alpha, 0x1p-126, math.MaxFloat32)):
		decay, negative := cappedDecay(x)
		return Select(negative, CopySign(RoundNumber(Mul(decay, alpha.Float())), x), x)
	}
	return anySelu(x, alpha.Const(BitsOf(1)), alpha)
}

// plainElu is for an alpha of 1.
func plainElu(x Float) Float {
	decay, negative := cappedDecay(x)
	return Select(negative, CopySign(RoundNumber(decay), x), x)
}

// 1 - e^-r = r + r^2 * series(r).
var decaySeries = Fit(Polynomial{
	Name: "elu_fp32", Of: func(r float64) float64 { return -expm1Rest(-r) }, On: Range{Lo: -0.35, Hi: 0.35},
	Weight: func(r, _ float64) float64 { return 0x1p24 * r },
	Degree: 4, Terms: ShortTerms(5, 0, 3, 4),
})

// decayNearZero returns 1 - e^-r for |r| up to ln(2)/2.
func decayNearZero(r Float) Float { return Mad(Mul(r, r), decaySeries.At(r), r) }

// (e^-a - 1)/a. With q = e^(-a/8), that is (q - 1)/a times (1 + q)(1 + q^2)(1 + q^4), and a cubic gives the first factor.
// The others take no constant, nothing in them cancels, and they hide the cubic's error as a grows.
var decayRatio = Fit(Polynomial{
	Name: "elu_bf16", Of: func(a float64) float64 { return math.Expm1(-a) / a }, On: Range{Hi: 10}, Weight: RelativeError,
	Steps: func(a Float, c []float64) Float {
		ratio := Horner(a, c...)
		q := Mad(a, ratio, 1)
		square := Mul(q, q)
		ratio = Mad(ratio, q, ratio)
		ratio = Mad(ratio, square, ratio)
		return Mad(ratio, Mul(square, square), ratio)
	},
	Start: []float64{-0.125, 0.0078, -0.00032, 0.000008}, Terms: map[int]Term{0: Pinned(-0.125), 1: LoadFP16, 2: LoadFP16, 3: LoadBF16},
})

// cappedDecay returns e^-|x| - 1, unrounded, and tests that x has a sign and is no NaN. A negative NaN gives NaN.
//
// fp32: with |x| = n*ln(2) + r, it is (2^-n - 1) - 2^-n * u, where u = 1 - e^-r. One step finds r, since its error shrinks with 2^-n.
// bf16: |x| times the ratio above, to about 18 bits.
func cappedDecay(x Float) (decay Float, negative Cond) {
	flatFrom := 18.0 // where the result has become -1
	if x.Target().Dst == BF16 {
		flatFrom = 10
	}
	a := Min(AbsKeepNaN(x), flatFrom)
	negative = Negative(ISub(x.Bits(), a.Bits()))
	if x.Target().Dst == BF16 {
		return Mul(a, decayRatio.At(a)), negative
	}
	n, field := SplitExponent(a, ShortLog2E, -(WholeOrigin + 256 + ExponentBias)) // PowerOfField shifts the 256 into the sign bit
	r, minusScale := Mad(n, -math.Ln2, a), PowerOfField(field)
	return Mad(decayNearZero(r), minusScale, Mad(minusScale, -1, -1)), negative
}
