package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Exp2 is tt-metal's exp2_tile.
var Exp2 = Define(Kernel{
	Name: "exp2",
	Doc:  "2^x, exact at integers. Results below 2^-126 are zero.",
	Body: func(x Float) Float {
		if x.Target().Dst == BF16 {
			return Exp2BF16(x)
		}
		return Exp2FP32(x)
	},
	Entry: Symbol{Name: "calculate_exp2", Template: []TemplateParam{Approximation, FP32Dst.Or("false"), Iterations.Or("8")}},
	Init:  Symbol{Name: "exp2_init", Template: []TemplateParam{Approximation, FP32Dst.Or("false")}},
	Functions: []Function{
		{Name: "_sfpu_exp2_fp32_accurate_", Dst: FP32, NoInit: true, Room: 3},
		{Name: "_sfpu_exp2_bf16_", Dst: BF16, NoInit: true, Room: 3, IgnoredArgs: 3},
	},
	MayUse: []Allowance{{Dst: FP32, WormholeB0: Programmable, Blackhole: Programmable}, {Dst: BF16, WormholeB0: Replay}},
	Contract: Contract{
		Reference: ulp.Exp2,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 0.84, Exact: true},
			{Dst: BF16, MaxULP: 0.53, Exact: true},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 19.25, Blackhole: 18.25},
			{Dst: BF16, WormholeB0: 19, Blackhole: 16.75},
			{Function: "_sfpu_exp2_fp32_accurate_", WormholeB0: 28, Blackhole: 27},
			{Function: "_sfpu_exp2_bf16_", WormholeB0: 24, Blackhole: 18},
		},
	},
})

// 2^r on [-1/2, 1] in degree 9, within 0.03 ULP. Squaring a line saves a constant:
//
//	go run ./tools/fit -f 'exp2(x)' -on -0.5,1 -weight '0x1p23/binade(exp2(x))' -form '1+x*(c0+x*(c1+x*(c2+sq(c4+x*c5)*(c3+sq(sq(c4+x*c5))))))' -terms fp32,fp32,fp32,fp32,fp16,fp16 -start 0.69,0.24,0.027,0.184,0.375,0.0527
var exp2OddCoefficients = []float64{0x1.62e43p-1, 0x1.ebfbdep-3, 0x1.b6e416p-6, 0x1.79102cp-3, 0x1.804p-2, 0x1.afp-5}

// The same in degree 8:
//
//	go run ./tools/fit -f 'exp2(x)' -on -0.5,1 -weight '0x1p23/binade(exp2(x))' -form '1+x*(c0+x*(c1+x*(c2+sq(c4+x*c5)*(c3+sq(c4+x*c5)*x))))' -terms fp32,fp32,fp32,fp32,fp16,fp16 -start 0.69,0.24,0.029,0.85,0.176,0.029
var exp2EvenCoefficients = []float64{0x1.62e43p-1, 0x1.ebfbdep-3, 0x1.d874e2p-6, 0x1.b5044ep-1, 0x1.6ap-3, 0x1.d54p-6}

// Exp2FP32 returns 2^x for any x, as 2^n * 2^r with n = round(x) and r = x - n exact.
//
// The conversion saturates n at 127 either way, which does all the clamping. It
// leaves r in [-1/2, 1) wherever the result is finite, and the polynomial covers
// that. Beyond it the polynomial keeps growing, so the product overflows.
//
// Below -126.5 the scale is zero, and the polynomial falls as far as -Inf. The
// integer absolute value makes that finite, lest the product be NaN. It would
// do the same to a negative NaN, so every NaN has to be positive by then.
//
// Error, in ULPs: 0.5 from the last step of the polynomial, 0.25 from the one
// before, up to 0.15 from the others, and the fit's own. Scaling is exact.
func Exp2FP32(x Float) Float {
	n := ToFloat(RoundInt8(x))
	r := Sub(x, n)
	p := Mad(exp2Slope(r), r, 1) // 2^r
	finite := IAbs(p.Bits()).AsFloat()
	scale := PowerOfTwo(n)
	return Mul(finite, scale)
}

// exp2Slope returns (2^r - 1)/r. Its product with r is -Inf for r = -Inf, and a positive NaN for any NaN.
func exp2Slope(r Float) Float {
	positiveNaN := r.Target().IEEESpecials()
	c := exp2EvenCoefficients
	if positiveNaN {
		c = exp2OddCoefficients
	}
	line := Mad(r, c[5], c[4])
	square := Mul(line, line)
	factor := r
	if positiveNaN {
		factor = square
	}
	tail := Mad(Mad(square, factor, c[3]), square, c[2])
	slope := Mad(Mad(tail, r, c[1]), r, c[0])
	if positiveNaN {
		return slope
	}
	// A NaN takes the sign of its product, so an even degree makes it positive. Only -Inf is turned round.
	return AbsKeepNaN(slope)
}

// PowerOfTwo returns 2^n for a whole number n from -127, which gives zero, to 128, which gives infinity.
func PowerOfTwo(n Float) Float {
	biased := Add(n, 512+127) // bits 14 to 22 hold n + 127
	return ShiftLeft(biased.Bits(), 9).AsFloat()
}

// exp2Sign returns -0 where p is negative, and +0 where it is positive or a NaN of either sign.
func exp2Sign(p Float) Float { return ISub(p.Bits(), AbsKeepNaN(p).Bits()).AsFloat() }

// 2^(r + 1/2) plus half a bf16 ULP, on [-1/2, 1/2], within 0.02 ULP:
//
//	go run ./tools/fit -f 'exp2(x+0.5)+0x1p-8' -on -0.5,0.5 -weight 128 -terms fp16,fp16,fp16,fp16
var exp2BF16Coefficients = []float64{0x1.6bp0, 0x1.f6p-1, 0x1.6p-2, 0x1.3dp-4}

// Exp2BF16 returns 2^x rounded to bf16, for any fp32 x, as 2^n * 2^(x-n) with n = floor(x).
//
// The second factor lies in [1, 2), so half an ULP is a constant. The polynomial
// includes it, and then truncating rounds to nearest. The conversion saturates
// the exponent field at 255, which is infinity.
//
// Error, in ULPs: 0.5 from rounding, and the fit's own.
func Exp2BF16(x Float) Float { return exp2BiasedBF16(Add(x, exp2Bias)) }

// exp2Bias is the exponent bias less 1/2, so that x + exp2Bias rounds to the exponent field of 2^x.
const exp2Bias = 126.5

// exp2BiasedBF16 is Exp2BF16 of t - exp2Bias, for callers that can fold the bias
// into a multiply-add of their own. t must be the result of one.
func exp2BiasedBF16(t Float) Float {
	positiveNaN := t.Target().IEEESpecials()
	if positiveNaN {
		t = Max(t, 0) // NaN is positive by now, and stays
	}
	field := RoundUint8(t) // n + 127
	r := Sub(t, ToFloat(field))
	p := Horner(r, exp2BF16Coefficients...) // 2^(x-n)
	scale := ShiftLeft(field, 23).AsFloat()
	if positiveNaN {
		return Head(Mul(p, scale), 8)
	}
	// The conversion drops t's sign. Then r is about 2t, so p is negative, or small enough to underflow.
	sign := exp2Sign(p)
	y := Select(Not(Negative(sign)), Mul(p, scale), sign)
	y = Mul(y, 1-0x1p-16) // leaks ones into a NaN, lest it truncate to infinity; -0 becomes +0
	return Head(y, 8)
}
