package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Exp is tt-metal's exp_tile, in accurate mode.
var Exp = Define(Kernel{
	Name:     "exp",
	Doc:      "e^x, as a power of two times a polynomial in what is left of x. Results below 2^-126 are zero.",
	Body:     ByFormat(ExpFP32, ExpBF16),
	Replaces: Op{Function: "calculate_exponential", When: map[string]any{"APPROXIMATION_MODE": false, "SCALE_EN": false}, TTNN: "ttnn.exp(x)"},
	Contract: Contract{
		Reference: ulp.Exp,
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 0.87, Exact: true}, {Dst: BF16, MaxULP: 0.55, Exact: true, Monotonic: ulp.Rising}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 28, Blackhole: 25.5}, {Dst: BF16, WormholeB0: 17, Blackhole: 14}},
	},
})

// ScaledExp is exp_tile with a scale, in accurate mode.
var ScaledExp = Define(Kernel{
	Name: "exp_scaled",
	Doc:  "e^(x * scale), by exp's method. The bound holds against the exact product. Results below 2^-126 are zero.",
	Body: func(x Float, scale Scalar) Float {
		if x.Target().Dst == BF16 {
			return scaledExpBF16(x, scale)
		}
		return scaledExpFP32(x, scale)
	},
	Replaces: Op{
		Function: "calculate_exponential", When: map[string]any{"APPROXIMATION_MODE": false, "SCALE_EN": true},
		Scalars: []Argument{{Name: "exp_base_scale_factor", BF16: true}},
		// There tt-metal's is quicker, as it rounds the product.
		Unless: []map[string]any{{"DST_ACCUM_MODE": true, "ARCH_WORMHOLE": true}},
	},
	Contract: Contract{
		Reference: ulp.ScaledExp,
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1}, {Dst: BF16, MaxULP: 0.55}},
		Cycles: []CycleBudget{
			{Dst: FP32, At: []float64{0.125}, WormholeB0: 40.25, Blackhole: 37.75},
			{Dst: BF16, At: []float64{0.125}, WormholeB0: 19.5, Blackhole: 16},
		},
	},
})

// e^r = 1 + r*slope(r), within 0.003 ULP at the ends. Rounding errors peak there, and leave no room for a lower degree.
var expSlope = Fit(Polynomial{
	Name: "exp_fp32", Of: func(r float64) float64 { return math.Expm1(r) / r }, On: Range{Lo: -0.3466, Hi: 0.3466},
	Weight: func(r, _ float64) float64 { return r * ULPError(r, math.Exp(r)) * ((r / 0.3466) * (r / 0.3466)) },
	Degree: 6, Terms: map[int]Term{0: Pinned(1), 1: Pinned(0.5), 2: LoadFP32, 3: LoadFP32, 4: LoadFP16, 5: LoadFP16, 6: LoadFP16},
})

// ExpFP32 returns e^x for any x, as 2^n * e^r with n = round(x / ln 2) and r = x - n*ln(2).
//
// Error, in ULPs: 0.5 from the last step of the polynomial, 0.17 from the one before, 0.03 from
// the others, and 0.18 from rounding r. No input has all of them in full.
func ExpFP32(x Float) Float {
	n := expExponent(x)
	return expOfParts(n, Mad(n, -Ln2Low, Mad(n, -Ln2High, x)))
}

// expExponent returns x / ln 2, rounded to a whole number that saturates at 32767 either way. From there on the remainder grows, as far as infinity.
func expExponent(x Float) Float { return ToFloat(RoundInt16(Mul(x, math.Log2E))) }

// expOfParts returns 2^n * e^r.
//
// The largest finite results have n = 128, but 2^128 is no float. So the scale is 2^min(n, 127), and the
// polynomial is multiplied by 1 + (n - 127) where n is larger: by 2 for n = 128, and beyond that by enough
// to overflow. From n = -127 down the scale is zero.
func expOfParts(n, r Float) Float {
	p := Mad(expSlope.At(r), r, 1)
	limited := ToFloat(RoundInt8(n))
	rest, scale := Sub(n, limited), PowerOfTwo(limited)
	if r.Target().IEEESpecials() {
		p = tameNegative(p)
		return Mul(Mad(p, rest, p), scale)
	}
	// tameNegative needs a NaN to be positive. On this chip p and rest both have the sign of a NaN x, so their
	// product is positive. For x = -Inf both terms are -Inf.
	return Mul(tameNegative(Mad(AbsKeepNaN(p), rest, p)), scale)
}

// scaledExpFP32 writes x*scale as n*ln(2) + r, and returns 2^n times a polynomial for e^r.
// Rounding x*scale would cost up to 64 ULP, so what that loses is added to r.
//
// Error, in ULPs: 0.87 from the exponential, and 0.03 from one more small rounding in r.
func scaledExpFP32(x Float, scale Scalar) Float {
	t := Mul(x, scale.Float())
	var excess Float // t - x*scale
	if Branch("bf16 scale", All(scale.And(0xffff).Eq(0), scale.And(SignBit-1).Less(BitsOf(0x1p100)))) {
		excess = shortProductExcess(x, scale.And(0xffff0000), t)
	} else {
		excess = ProductExcess(x, scale, t)
	}
	excess = Select(Not(ILess(Exponent(t), 7)), 0, excess) // it may be NaN where t is out of range
	n := expExponent(t)
	return expOfParts(n, Sub(Mad(n, -Ln2High, t), Mad(n, Ln2Low, excess)))
}

// ExpBF16 returns e^x rounded to bf16, for any fp32 x. It is 2^t with t = x * log2(e), and that is
// 2^floor(t) times a quartic in t's fraction. The quartic includes half a ULP, so cutting the product to bf16 rounds it.
//
// Error, in ULPs: 0.5 from rounding, 0.02 from the quartic, and 0.002 from rounding the product.
func ExpBF16(x Float) Float { return CutToBF16(exp2BeforeCut(Mad(x, math.Log2E, exp2Bias))) }

// scaledExpBF16 is 2^t with t = x * scale * log2(e), and that is 2^floor(t) times a quartic in t's fraction.
//
// Error, in ULPs: 0.5 from rounding, 0.02 from the quartic, and 0.004 from rounding the two products.
func scaledExpBF16(x Float, scale Scalar) Float {
	t := Mad(Mul(x, scale.Float()), math.Log2E, exp2Bias)
	return CutToBF16(exp2BeforeCut(t))
}
