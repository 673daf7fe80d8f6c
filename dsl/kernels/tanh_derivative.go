package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// TanhDerivative is tt-metal's tanh_derivative_tile, in both modes.
var TanhDerivative = Define(Kernel{
	Name:     "tanh_derivative",
	Doc:      "1/cosh(x)^2, computed as 4q/(1 + q)^2 with q = e^(-2|x|). Results below 2^-126 are zero.",
	Body:     ByFormat(tanhDerivativeFP32, tanhDerivativeBF16),
	Replaces: Op{Function: "calculate_tanh_derivative_sech2", TTNN: "ttnn.tanh_bw(ttnn.ones_like(x), x)[0]"},
	Contract: Contract{
		Reference: ulp.Function("tanh_derivative"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 3.2}, {Dst: BF16, MaxULP: 0.51, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 37, Blackhole: 44.5}, {Dst: BF16, WormholeB0: 34, Blackhole: 29.25}},
	},
})

// From sechLimit on, the power of two in 4q is zero.
const sechLimit = 45

// sechTable declares e^-2r / 2, whose first terms need no load or a short one.
func sechTable(name string, degree int, third Term) *Table {
	terms := ShortTerms(degree+1, []int{4, 5, 6}[:degree-3]...)
	terms[0], terms[1], terms[2], terms[3] = Pinned(0.5), Pinned(-1), Pinned(1), third
	return Fit(Polynomial{
		Name: name, Of: func(r float64) float64 { return math.Exp(-2*r) / 2 }, On: Range{Lo: -0.175, Hi: 0.185},
		Weight: RelativeError, Degree: degree, Terms: terms,
	})
}

var sechFine, sechCoarse = sechTable("sech_fp32", 6, LoadFP32), sechTable("sech_bf16", 4, LoadFP16)

// tanhDerivativeFP32 is the formula as written, on Wormhole. On Blackhole tt-metal's is more accurate than that.
//
// Error, in ULPs at most: 1.4 from q, which counts less as x nears 0; 1.6 from the denominator; 1.25 from its
// reciprocal; and 0.5 from the product. They do not all peak together.
func tanhDerivativeFP32(x Float) Float {
	if x.Target().IEEESpecials() {
		return tanhDerivativeInParts(x)
	}
	a := limitedSize(x, sechLimit)
	n, field := SplitExponent(a, -2*ShortLog2E, WholeOrigin+ExponentBias+3)
	fourQ := Mul(sechFine.At(Mad(n, Ln2Low/2, Mad(n, Ln2High/2, a))), PowerOfField(field))
	guess, miss := FineRecip(Mad(Mad(fourQ, -1.0/16, -0.5), fourQ, -1))
	return Mul(fourQ, Mad(guess, miss, guess))
}

// tanhDerivativeInParts computes 4*(s - s^2) with s = q/(1 + q), which forgives s most where q is hardest to find.
// It takes s to 14 bits, and corrects the result by the residual, for which q stays in two parts.
// The values that are named big are scaled up, lest that correction underflow.
//
// Error, in ULPs at most: 0.6 from the exponential, 0.3 from the residual and the small terms, and 0.5 from the last sum.
func tanhDerivativeInParts(x Float) Float {
	minusTwice := Max(Mul(CopySign(x, -1), 2), -2*sechLimit) // the product makes a NaN positive, so Max keeps it
	r, field := ReduceByLn2(Neg(minusTwice), -(WholeOrigin + ExponentBias + fineHeadroom))
	bigScale, change := PowerOfField(field), Mul(r, gateDecay.At(r))
	bigQ := Mad(bigScale, change, bigScale)
	minusQ := Mul(bigQ, -fineH)

	guess := CloseRecip(Sub(minusQ, 1))
	bigS, minusS := Mul(bigQ, guess), Mul(minusQ, guess)
	bigResidual := Mad(bigS, minusQ, Mad(bigScale, change, Sub(bigScale, bigS)))
	slope := Add(guess, minusS) // 1 - 2s
	return Mul(Add(bigS, Mad(bigS, minusS, Mul(Mul(bigResidual, guess), slope))), 4*fineH)
}

// tanhDerivativeBF16 is the formula as written, to about 16 bits. That rounds it correctly for every bf16 x.
func tanhDerivativeBF16(x Float) Float {
	a := Min(Abs(x), sechLimit)
	n, field := SplitExponent(a, -2*ShortLog2E, WholeOrigin+ExponentBias+3)
	fourQ := Mul(sechCoarse.At(Mad(n, math.Ln2/2, a)), PowerOfField(field))
	sum := Mad(fourQ, 0.25, 1)
	return RoundUnlessNaN(x, Mul(fourQ, RecipInRange(Mul(sum, sum), 21)))
}
