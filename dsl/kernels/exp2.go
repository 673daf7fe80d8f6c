package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Exp2 is tt-metal's exp2_tile.
var Exp2 = Define(Kernel{
	Name:  "exp2",
	Doc:   "2^x, as a power of two times a polynomial in x's fraction. It is exact at integers. Results below 2^-126 are zero.",
	Body:  ByFormat(Exp2FP32, Exp2BF16),
	Entry: Symbol{Name: "calculate_exp2", Template: []TemplateParam{Approximation, FP32Dst.Or("false"), Iterations.Or("8")}},
	Init:  Symbol{Name: "exp2_init", Template: []TemplateParam{Approximation, FP32Dst.Or("false")}},
	Functions: []Function{
		{Name: "_sfpu_exp2_fp32_accurate_", Dst: FP32, NoInit: true, Room: 3},
		{Name: "_sfpu_exp2_bf16_", Dst: BF16, NoInit: true, Room: 3, IgnoredArgs: 3},
	},
	Replaces: Op{TTNN: "ttnn.exp2(x)"},
	// The header can be copied over tt-metal's, so it sets only the constants that tt-metal's init does.
	MayUse: []Allowance{{Dst: FP32, WormholeB0: Programmable, Blackhole: Programmable}},
	Contract: Contract{
		Reference: ulp.Exp2,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 0.84, Exact: true},
			{Dst: BF16, MaxULP: 0.53, Exact: true, Monotonic: ulp.Rising},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 19, Blackhole: 18},
			{Dst: BF16, WormholeB0: 17.5, Blackhole: 15},
			{Function: "_sfpu_exp2_fp32_accurate_", WormholeB0: 28, Blackhole: 27},
			{Function: "_sfpu_exp2_bf16_", WormholeB0: 24, Blackhole: 18},
		},
	},
})

// exp2Table declares (2^r - 1)/r, within 0.03 ULP of 2^r. Its highest terms are powers of
// one straight line in r, which takes fewer constants than Horner's rule.
func exp2Table(name string, odd bool, start ...float64) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(r float64) float64 { return math.Expm1(r*math.Ln2) / r }, On: Range{Lo: -0.5, Hi: 1},
		Weight: func(r, _ float64) float64 { return r * ULPError(r, math.Exp2(r)) },
		Steps: func(r Float, c []float64) Float {
			line := Mad(r, c[5], c[4])
			square := Mul(line, line)
			factor := r
			if odd {
				factor = square
			}
			tail := Mad(Mad(square, factor, c[3]), square, c[2])
			return Mad(Mad(tail, r, c[1]), r, c[0])
		},
		Start: start, Terms: ShortTerms(6, 4, 5),
	})
}

// These give 2^r in degree 9 and in degree 8.
var (
	exp2Odd  = exp2Table("exp2_odd", true, 0.69, 0.24, 0.027, 0.184, 0.375, 0.0527)
	exp2Even = exp2Table("exp2_even", false, 0.69, 0.24, 0.029, 0.85, 0.176, 0.029)
)

// Exp2FP32 returns 2^x for any x, as 2^n * 2^r with n = round(x) and r = x - n exact.
//
// The conversion saturates n at 127 either way, which does all the clamping. It
// leaves r in [-1/2, 1) wherever the result is finite, and the polynomial covers
// that. Beyond it the polynomial keeps growing, so the product overflows.
// Below -126.5 the scale is zero, and the polynomial falls as far as -Inf.
//
// Error, in ULPs: 0.5 from the last step of the polynomial, 0.25 from the one
// before, up to 0.15 from the others, and the fit's own. Scaling is exact.
func Exp2FP32(x Float) Float {
	n := ToFloat(RoundInt8(x))
	r := Sub(x, n)
	p := Mad(exp2Slope(r), r, 1) // 2^r
	finite := tameNegative(p)
	scale := PowerOfTwo(n)
	return Mul(finite, scale)
}

// tameNegative is for a p that is about to be multiplied by zero, where -Inf would give NaN. It takes the absolute
// value of p's bits as an integer, which leaves a positive p as it is, and makes a finite number of -Inf.
// It would do the same to a negative NaN, so every NaN has to be positive by then.
func tameNegative(p Float) Float { return IAbs(p.Bits()).AsFloat() }

// exp2Slope returns (2^r - 1)/r, so that its product with r is -Inf for r = -Inf, and a positive NaN for any NaN.
func exp2Slope(r Float) Float {
	if r.Target().IEEESpecials() {
		return exp2Odd.At(r) // every NaN is positive on this chip
	}
	// On Wormhole a NaN takes the sign of its product, so a polynomial of even degree makes it positive.
	// That would make +Inf of r = -Inf too. AbsKeepNaN turns the slope round there, and leaves NaN alone.
	slope := exp2Even.At(r)
	return AbsKeepNaN(slope)
}

// exp2QuarticTable declares 2^(r + 1/2) + lift, within 2^-13. This quartic takes as many steps as a cubic, and one constant fewer.
func exp2QuarticTable(name string, lift float64) *Table {
	return Fit(Polynomial{
		Name: name, Of: func(r float64) float64 { return math.Exp2(r+0.5) + lift }, On: Range{Lo: -0.5, Hi: 0.5},
		Weight: func(_, _ float64) float64 { return 0x1p7 },
		Steps: func(r Float, c []float64) Float {
			_, p := exp2Quartic(r, c)
			return p
		},
		Start: []float64{0.34668, 0.46924, 0.75391}, Terms: ShortTerms(3, 0, 1, 2),
	})
}

// exp2Mantissa is lifted by half a bf16 ULP.
var exp2Mantissa = exp2QuarticTable("exp2_bf16", 0x1p-8)

// exp2Quartic returns p, which is positive for any r and for NaN, and the straight line in r that it is made of.
func exp2Quartic(r Float, c []float64) (line, p Float) {
	line = Mad(r, c[0], c[1])
	square := Mad(line, line, c[2])
	return line, Mad(square, square, line)
}

// Exp2BF16 returns 2^x rounded to bf16, for any fp32 x, as 2^n * 2^(x-n) with n = floor(x).
//
// The second factor lies in [1, 2), where half an ULP is a constant. The polynomial that
// gives the factor includes that half, so cutting the product to bf16 rounds it to nearest.
// The conversion that finds n saturates at the exponent of infinity, so overflow needs no test.
//
// Error, in ULPs: 0.5 from rounding, and 0.02 from the polynomial.
func Exp2BF16(x Float) Float { return CutToBF16(exp2BeforeCut(Add(x, exp2Bias))) }

// exp2Bias is the exponent bias less 1/2, so that x + exp2Bias rounds to the exponent field of 2^x.
const exp2Bias = 126.5

// exp2BeforeCut returns 2^(t - exp2Bias) plus half a bf16 ULP, as Exp2BF16 needs it. A caller folds the bias
// into a multiply-add of its own, and t must be the result of one. A NaN comes out positive.
func exp2BeforeCut(t Float) Float {
	positiveNaN := t.Target().IEEESpecials()
	if positiveNaN {
		t = Max(t, 0) // NaN is positive by now, and stays
	}
	field := RoundUint8(t) // n + 127
	r := Sub(t, ToFloat(field))
	line, p := exp2Quartic(r, exp2Mantissa.Coefficients(r)) // p = 2^(x-n)
	scale := ShiftLeft(field, 23).AsFloat()
	if positiveNaN {
		return Mul(p, scale)
	}
	// A negative t should give zero, but the conversion dropped its sign. That
	// left r at about 2t, so the line is negative, unless the scale is zero anyway.
	zero := zeroWithSignOf(line)
	y := Select(Not(Negative(zero)), Mul(p, scale), zero)
	return Mul(y, AlmostOne) // keeps a NaN from being cut to infinity, and turns -0 into +0
}

// zeroWithSignOf returns -0 where p is negative, and +0 where it is positive or a NaN of either sign.
func zeroWithSignOf(p Float) Float { return ISub(p.Bits(), AbsKeepNaN(p).Bits()).AsFloat() }
