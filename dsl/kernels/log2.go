package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Log2 is tt-metal's log_with_base_tile, as ttnn.log2 calls it.
var Log2 = Define(Kernel{
	Name:     "log2",
	Doc:      "log2(x), exact at powers of two. Zero and subnormals give -Inf, and negative numbers NaN.",
	Body:     byFormat(Log2FP32, Log2BF16),
	Replaces: logWithBase(math.Log2E, true),
	MayUse:   []Allowance{{WormholeB0: L13 | L14 | Replay, Blackhole: L13 | L14 | Replay}},
	Contract: Contract{
		Reference: ulp.Log2,
		Accuracy: []Bound{
			{Dst: FP32, MaxULP: 0.95, Exact: true, Monotonic: ulp.Rising},
			{Dst: BF16, MaxULP: 0.53, Exact: true, Monotonic: ulp.Rising},
		},
		Cycles: []CycleBudget{{Dst: FP32, WormholeB0: 30, Blackhole: 30}, {Dst: BF16, WormholeB0: 18, Blackhole: 16.75}},
	},
})

// u(f) = log2(1 + f)/f - 1. The weight makes the error of f*u(f) absolute, which
// keeps it low at the ends, where the rounding errors peak.
var log2Excess = Fit(Polynomial{
	Name: "log2_fp32", Of: func(f float64) float64 { return math.Log1p(f)*math.Log2E/f - 1 }, On: logInterval,
	Weight: func(f, _ float64) float64 { return 0x1p25 * f },
	Degree: 9, Terms: shortTerms(10, 4, 5, 6, 7, 8, 9),
})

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
	u := log2Excess.At(f)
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
		top = IAdd(ShiftRightSigned(down, 23), infinityBits).AsFloat()
	} else {
		top = IAdd(ShiftRight(down, 23), infinityBits-256).AsFloat()
	}
	top = Mad(x, -step, top) // changes nothing unless x is infinite or NaN
	e = Mad(top, -step, 0x1p24-127)
	return e, f
}

// chordStep is 1 / (2^15 spacings of the largest floats).
const chordStep = 0x1p-119

// chordFromTop returns 2^128 - (e + 126 + m)/chordStep for x = 2^e * m with m in [1, 2), cut to 15 bits. That is x's bits read as a
// fixed-point number. As in Log2Reduce, they are laid across the top of the fp32 range, where the edges
// fall into place: it is +Inf for zero, -Inf for infinity, and NaN for a negative x or NaN.
func chordFromTop(x Float) Float {
	flushed := Mul(x, 1) // -0 and subnormals become +0
	var top Float
	if x.Target().HasSignedShift() {
		top = ISub(infinityBits, ShiftRightSigned(flushed.Bits(), 8)).AsFloat()
	} else {
		// The same number: flipping the sign first makes a plain shift add 2^23.
		top = ISub(infinityBits+1<<23, ShiftRight(Neg(flushed).Bits(), 8)).AsFloat()
	}
	return Mad(x, -chordStep, top) // changes nothing unless x is infinite or NaN
}

// roundArithmetic rounds to bf16 a result of arithmetic. It keeps NaN, if on Wormhole that was multiplied by a number below 1.
func roundArithmetic(y Float) Float { return Head(IAdd(y.Bits(), 0x8000).AsFloat(), 8) }

// m - log2(m) - 1/2 as v^2 * chordStep, where v is a quartic in m * 2^14.
var log2BF16Table = Fit(Polynomial{
	Name: "log2_bf16", Of: func(wide float64) float64 { return wide*0x1p-14 - math.Log2(wide*0x1p-14) - 0.5 }, On: Range{Lo: 0x1p14, Hi: 0x1.fep14},
	Form: func(wide float64, c []float64) float64 {
		u := (c[0]*wide+c[1])*wide + c[2]
		return (u*u + c[3]) * (u*u + c[3]) * chordStep
	},
	Start: []float64{-0.38843, 46914, -8.9232e8, 5.2451e17}, Terms: shortTerms(4, 0, 1),
})

// Log2BF16 returns log2(x) rounded to bf16, for any bf16 x.
//
// With x = 2^e * m, its bits give e + m - 1, the chord of the logarithm between powers of two. A polynomial adds the rest.
// Two squarings take that to degree 8 in four steps. It is fitted to the 128 mantissas of bf16, and promises nothing between them.
//
// Error, in ULPs: 0.5 from rounding, and up to 0.03 where the fit tips a near-tie.
func Log2BF16(x Float) Float {
	top := chordFromTop(x)
	wide := WithExponent(x, 127+14) // m * 2^14
	c := log2BF16Table.Coefficients(wide)
	u := Horner(wide, c[2], c[1], c[0])
	v := Mad(u, u, c[3])
	sum := Mad(v, v, top)
	return roundArithmetic(Mad(sum, -chordStep, 385.5))
}
