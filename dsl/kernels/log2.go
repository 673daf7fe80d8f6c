package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Log2 is the base-2 logarithm. tt-metal has no header of its own for it.
var Log2 = Define(Kernel{
	Name: "log2",
	Doc:  "log2(x), exact at powers of two. Zero and subnormals give -Inf, and negative numbers NaN.",
	Body: func(x Float) Float {
		if x.Target().Dst == BF16 {
			return Log2BF16(x)
		}
		return Log2FP32(x)
	},
	Contract: Contract{
		Reference: ulp.Log2,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 0.95, Exact: true},
			{Dst: BF16, MaxULP: 0.51, Exact: true},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 30, Blackhole: 30},
			{Dst: BF16, WormholeB0: 18.5, Blackhole: 17.5},
		},
	},
})

const log2Infinity = 0x7f800000

// u(f) = log2(1 + f)/f - 1. The weight makes the error of f*u(f) absolute, which
// keeps it low at the ends, where the rounding errors peak:
//
//	go run ./tools/fit -f 'log1p(x)/ln2/x-1' -on 'sqrt(0.5)-1,sqrt(2)-1' -weight '0x1p25*x' -terms fp32,fp32,fp32,fp32,fp16,fp16,fp16,fp16,fp16,fp16
var log2FP32Coefficients = []float64{
	0x1.c551dap-2, -0x1.71546ap-1, 0x1.ec707ap-2, -0x1.715dcap-2, 0x1.278p-2,
	-0x1.ea4p-3, 0x1.a2cp-3, -0x1.8a8p-3, 0x1.7f8p-3, -0x1.b94p-4,
}

// Log2FP32 returns log2(x) for any x, as e + log2(1 + f) with x = 2^e * (1 + f)
// and 1 + f between sqrt(1/2) and sqrt(2).
//
// The second term is f + f*u(f), so that most of it is exact.
//
// Error, in ULPs: where e is 0, 0.5 from the last step, 0.33 from rounding u, and
// about 0.1 from the other steps and the fit. Elsewhere, half of that at most, and
// 0.5 from adding e.
func Log2FP32(x Float) Float {
	e, f := Log2Reduce(x)
	u := Horner(f, log2FP32Coefficients...)
	fraction := Mad(f, u, f) // log2(1 + f)
	return Add(e, fraction)
}

// Log2Reduce writes x as 2^e * (1 + f) exactly, with 1 + f between sqrt(1/2) and sqrt(2).
// Where log2(x) is infinite or NaN, e is that result, and |f| is below 3.
//
// It needs no test. Counted downwards, the 512 values of sign and exponent run through
// the positive numbers, zero, and the negative numbers. Laid across the top of the fp32
// range, those become finite numbers, infinity, and NaNs.
func Log2Reduce(x Float) (e, f Float) {
	const (
		origin = 0x803504f3 // -0, with the mantissa of sqrt(2)
		step   = 0x1p-104   // 1 / the spacing of the largest floats
	)
	flushed := Mul(x, 1) // -0 and subnormals become +0
	down := ISub(origin, flushed.Bits())
	m := ISub(origin, WithExponent(down.AsFloat(), 129).Bits()).AsFloat()
	f = Sub(m, 1)
	top := IAdd(ShiftRight(down, 23), log2Infinity-256).AsFloat() // 2^128 - (e + 127)/step
	top = Mad(x, -step, top)                                      // changes nothing unless x is infinite or NaN
	e = Mad(top, -step, 0x1p24-127)
	return e, f
}

// log2(m) - m + 386 as a polynomial in m/2, where a leading coefficient of 1 will do.
// The weight follows the results near x = 1, from either side. The slight tilt offsets
// the SFPU's rounding of this sum to a multiple of 2^-15:
//
//	go run ./tools/fit -f 'log2(x)-2*x+387+6e-5*(x-0.75)' -on 0.5,1 -weight '1/((2*x-1+0.1)*(2-2*x+0.01))' -terms fp32,fp32,fp32,fp16,fp16,1
var log2BF16Coefficients = []float64{0x1.7f48cp8, 0x1.e4cff4p2, -0x1.8f7fdcp3, 0x1.554p3, -0x1.428p2, 0x1p0}

// Log2BF16 returns log2(x) rounded to bf16, for any bf16 x.
//
// With x = 2^e * m and m in [1, 2), x's bits read as a fixed-point number are
// e + 126 + m. A polynomial adds the rest, log2(m) - m + 1. As in Log2Reduce, the
// bits are laid across the top of the fp32 range, where the edges fall into place.
//
// Error, in ULPs: 0.5 from rounding. The fit's own is too small to change more than a near-tie.
func Log2BF16(x Float) Float {
	const step = 0x1p-119 // 1 / (2^15 spacings of the largest floats)
	halfM := WithExponent(x, 126)
	flushed := Mul(x, 1) // -0 and subnormals become +0
	var top Float        // 2^128 - (e + 126 + m)/step
	if ir.ShiftSigned.On(x.Target().Chip) {
		top = ISub(log2Infinity, ShiftRightSigned(flushed.Bits(), 8)).AsFloat()
	} else {
		// The same number: flipping the sign first makes a plain shift add 2^23.
		top = ISub(log2Infinity+1<<23, ShiftRight(Neg(flushed).Bits(), 8)).AsFloat()
	}
	top = Mad(x, -step, top) // changes nothing unless x is infinite or NaN
	rest := Horner(halfM, log2BF16Coefficients...)
	y := Mad(top, -step, rest)
	return Head(IAdd(y.Bits(), 0x8000).AsFloat(), 8) // rounds to nearest, and keeps NaN
}
