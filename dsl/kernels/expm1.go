package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Expm1 is tt-metal's expm1_tile.
var Expm1 = Define(Kernel{
	Name:     "expm1",
	Doc:      "e^x - 1, from a power of two and a polynomial in what is left of x. Zeros and subnormals give a zero of their sign.",
	Body:     ByFormat(expm1FP32, expm1BF16),
	Replaces: Op{Function: "calculate_expm1", NotFP16: true, TTNN: "ttnn.expm1(x)"},
	Contract: Contract{
		Reference: ulp.Function("expm1"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 0.97}, {Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 37, Blackhole: 34.5}, {Dst: BF16, WormholeB0: 25.5, Blackhole: 22.5}},
	},
})

// expm1Rest is what follows r in the series of e^r - 1, divided by r^2.
func expm1Rest(r float64) float64 { return (math.Expm1(r) - r) / (r * r) }

var expm1Series = Fit(Polynomial{
	Name: "expm1_fp32", Of: expm1Rest, On: Range{Lo: -0.29, Hi: 0.425},
	Weight: func(r, _ float64) float64 { return 0x1p24 * r },
	Degree: 5, Terms: ShortTerms(6, 0, 3, 4, 5),
})

// expm1FP32 writes x as n*ln(2) + r, and returns 2^n * u + (2^n - 1) with u = e^r - 1. n is chosen so that
// u runs from -1/4 to 1/2, where that sum cancels least. It is taken at half size, as n may be 128.
//
// Error, in ULPs: 0.5 from the last sum, 0.25 from rounding u, and the rest from r and the polynomial.
func expm1FP32(x Float) Float {
	// With these two, n leaves 0 just where e^x passes 3/4 and 3/2.
	const log2E, roundDown = 1.442691, 0x1.5cp-4
	// The conversion saturates at the largest finite results. Beyond them r grows, until the sum overflows.
	n := Add(ToFloat(RoundInt8(Mad(x, log2E, -1-roundDown))), 1)
	r := Mad(n, -Ln2Low, Mad(n, -Ln2High, x))
	rest := expm1Series.At(r)
	u := Mad(Mul(r, r), rest, r)

	// From here on the signs are reversed. That comes with an origin which needs no load.
	scale := ShiftLeft(Add(n, 0x1p8+ExponentBias-1).Bits(), 8).AsFloat() // -2^(n-1)
	base := Add(scale, 0.5)
	small := Add(Sub(scale, base), 0.5) // what rounding the base lost
	// The polynomial is negative only far below the range of n, where the scale is zero and u may be infinite.
	small = Select(Not(negativeNumber(rest)), Mad(u, scale, small), small)
	// Half of the smallest u is no normal number, so where n is 0 the result is u itself.
	return CopySign(Select(Not(Zero(base)), Mul(Add(base, small), 2), u), x)
}

var expm1Cubic = Fit(Polynomial{
	Name: "expm1_bf16", Of: expm1Rest, On: Range{Lo: -0.35, Hi: 0.48}, Weight: func(r, _ float64) float64 { return r },
	Degree: 3, Terms: map[int]Term{0: Pinned(0.5), 1: LoadFP16, 2: LoadFP16, 3: LoadFP16},
})

// expm1BF16 is the same sum, to about 18 bits. The fit keeps each result on the right side of the nearest tie.
// The conversion saturates n at 127, and the polynomial reaches the one finite result beyond that.
func expm1BF16(x Float) Float {
	n := ToFloat(RoundInt8(Mul(x, ShortLog2E)))
	r, scale := Mad(n, -math.Ln2, x), PowerOfTwo(n)
	square, rest := Mul(r, r), expm1Cubic.At(r)
	base := Sub(scale, 1)
	y := Select(Not(Negative(rest)), Mad(Mad(square, rest, r), scale, base), base)
	return CopySign(roundBySize(x, square, y), x)
}

// roundBySize is RoundUnlessNaN for a y that arithmetic has made of x. size is a spare
// value without a sign, which is NaN where x is. A chip whose NaN survives rounding needs neither.
func roundBySize(x, size, y Float) Float {
	if x.Target().IEEESpecials() {
		return RoundArithmetic(y)
	}
	return Select(AtMost(size, infinity), RoundBF16(y), x)
}

// negativeNumber tests that a result of arithmetic is negative and no NaN, in one or two operations.
func negativeNumber(v Float) Cond {
	if v.Target().IEEESpecials() {
		return Negative(v)
	}
	return Negative(ISub(v.Bits(), AbsKeepNaN(v).Bits()))
}
