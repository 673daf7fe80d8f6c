package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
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
	MayUse: []Allowance{{WormholeB0: Programmable | Replay, Blackhole: Programmable | Replay}},
	Contract: Contract{
		Reference: ulp.Log2,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 0.95, Exact: true},
			{Dst: BF16, MaxULP: 0.53, Exact: true},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 29, Blackhole: 28.5},
			{Dst: BF16, WormholeB0: 16.75, Blackhole: 15.75},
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
// It needs no comparison. The bit patterns just below that of infinity are evenly spaced finite
// numbers, and those just above it are NaNs. So infinity's bits, less x's signed exponent field,
// are a finite number for a positive x, infinity for zero, and a NaN for a negative x.
// One multiply-add maps the finite ones to e, and keeps the others.
func Log2Reduce(x Float) (e, f Float) {
	const step = 0x1p-104      // 1 / the spacing of the largest floats
	origin := uint32(0x3504f3) // zero, with the mantissa of sqrt(2)
	signed := x.Target().HasSignedShift()
	if !signed {
		origin |= 1 << 31 // makes a plain shift give 256 more than a signed one
	}
	flushed := Mul(x, 1) // -0 and subnormals become +0
	down := ISub(origin, flushed.Bits())
	m := ISub(origin, WithExponent(down.AsFloat(), 129).Bits()).AsFloat()
	f = Sub(m, 1)
	var top Float // 2^128 - (e + 127)/step
	if signed {
		top = IAdd(ShiftRightSigned(down, 23), log2Infinity).AsFloat()
	} else {
		top = IAdd(ShiftRight(down, 23), log2Infinity-256).AsFloat()
	}
	top = Mad(x, -step, top) // changes nothing unless x is infinite or NaN
	e = Mad(top, -step, 0x1p24-127)
	return e, f
}

// log2(m) - m + 386 as c4 - v^2 * 2^-119, where v is a quartic in m:
//
//	go run ./tools/fit/log2bf16
var log2BF16Coefficients = []float64{-0x1.8dcp-2, 0x1.6e84bcp15, -0x1.a97d5ap29, 0x1.d1dbecp58, 0x1.818p8}

// Log2BF16 returns log2(x) rounded to bf16, for any bf16 x.
//
// With x = 2^e * m and m in [1, 2), x's bits read as a fixed-point number are
// e + 126 + m. A polynomial adds the rest, log2(m) - m + 1. As in Log2Reduce, the
// bits are laid across the top of the fp32 range, where the edges fall into place.
//
// Two squarings take the polynomial to degree 8 in four steps. It is fitted to the
// 128 mantissas of bf16, and promises nothing between them.
//
// Error, in ULPs: 0.5 from rounding, and up to 0.03 where the fit tips a near-tie.
func Log2BF16(x Float) Float {
	const step = 0x1p-119 // 1 / (2^15 spacings of the largest floats)
	c := log2BF16Coefficients
	flushed := Mul(x, 1) // -0 and subnormals become +0
	var top Float        // 2^128 - (e + 126 + m)/step
	if x.Target().HasSignedShift() {
		top = ISub(log2Infinity, ShiftRightSigned(flushed.Bits(), 8)).AsFloat()
	} else {
		// The same number: flipping the sign first makes a plain shift add 2^23.
		top = ISub(log2Infinity+1<<23, ShiftRight(Neg(flushed).Bits(), 8)).AsFloat()
	}
	top = Mad(x, -step, top)        // changes nothing unless x is infinite or NaN
	wide := WithExponent(x, 127+14) // m * 2^14
	u := Horner(wide, c[2], c[1], c[0])
	v := Mad(u, u, c[3])
	sum := Mad(v, v, top)
	y := Mad(sum, -step, c[4])
	return Head(IAdd(y.Bits(), 0x8000).AsFloat(), 8) // rounds to nearest, and keeps NaN
}
