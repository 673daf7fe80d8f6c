package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Cbrt is tt-metal's cbrt_tile.
var Cbrt = Define(Kernel{
	Name:     "cbrt",
	Doc:      "The cube root, as |x| * y^2, where y is a guess at |x|^(-1/3) that x's bits give. That needs no division.",
	Body:     ByFormat(cbrtFP32, cbrtBF16),
	Replaces: Op{Function: "calculate_cube_root", TTNN: "ttnn.cbrt(x)"},
	Contract: Contract{
		Reference: ulp.Function("cbrt"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1.2}, {Dst: BF16, MaxULP: 0.56, Exact: true}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 18.5, Blackhole: 18.5}, {Dst: BF16, WormholeB0: 16.5, Blackhole: 13.75}},
	},
})

// cbrtSeed returns a multiple of size^(-1/3) within 3%, in three operations. Its bits are origin*256 less a third
// of those of size. The SFPU cannot divide integers, so that sum is made in the mantissa of a float.
func cbrtSeed(size Float, origin float64) Float {
	return ShiftLeft(Mad(ToFloat(size.Bits()), -1.0/3/256, 0x1p23+origin).Bits(), 8).AsFloat()
}

// ((1 - lack)^(-2/3) - 1)/lack.
var cbrtSeries = Fit(Polynomial{
	Name: "cbrt_series", Of: func(lack float64) float64 { return math.Expm1(-2.0/3*math.Log1p(-lack)) / lack }, On: Range{Lo: -0.0031, Hi: 0.0031},
	Weight: func(lack, _ float64) float64 { return 0x1p24 * lack },
	Degree: 1, Terms: ShortTerms(2, 1),
})

// cbrtFP32 takes a Newton step to 10 bits, and then a series in what size*y^3 lacks of 1.
// For zero every product stays zero, and for infinity every sum has terms of one sign.
//
// Error, in ULPs at most: 0.5 from the last step, 0.6 from the two roundings in root, and 0.2 from the residual and the series.
func cbrtFP32(x Float) Float {
	size := Abs(x)
	seed := cbrtSeed(size, 0x546ee0) // so small that the step needs no factor of 1/3
	minusY := Mul(seed, Mad(Mul(Mul(size, seed), seed), seed, -0x1.c18p0))
	root := Mul(Mul(size, minusY), minusY)
	lack := Mad(root, minusY, 1)
	return CopySign(Mad(Mul(root, lack), cbrtSeries.At(lack), root), x)
}

// cbrtBF16 multiplies size*seed^2 by a quadratic for u^(-2/3), with u = size*seed^3. The seed is scaled so that the quadratic
// is a square and a constant. Only 384 roots of bf16 numbers differ by more than a power of two, and a search
// found these three constants, which round them all correctly.
//
// Error for an fp16 operand, in ULPs of bf16: 0.5 from rounding, and 0.05 from the quadratic.
func cbrtBF16(x Float) Float {
	size := Abs(x)
	seed := cbrtSeed(size, 0x549414)
	estimate := Mul(Mul(size, seed), seed)
	root := Mul(estimate, squarePlus(estimate, seed, -1.2846978, 0.9254516))
	if x.Target().IEEESpecials() {
		return CopySign(RoundArithmetic(root), x)
	}
	return TruncateToDst(Select(AtMost(size, infinity), CopySign(RoundBF16(root), x), x))
}
