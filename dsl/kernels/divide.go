package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Divide is tt-metal's div_binary_tile.
var Divide = Define(Kernel{
	Name: "divide",
	Doc: "x/y, with every special case of IEEE 754. The operands are scaled first, so that no step " +
		"overflows or underflows unless the result does. Subnormal operands and results count as zero.",
	Body: func(x, y Float) Float {
		if x.Target().Dst == BF16 {
			return divideBF16(x, y)
		}
		return divideFP32(x, y)
	},
	NoInit: true, // tt-metal's init serves other ops too
	Replaces: Op{
		Function: "calculate_sfpu_binary_div", TTNN: "ttnn.divide(x, y)",
		NotFP16: true, // only the quotients of bf16 numbers are sure to be rounded correctly
	},
	Contract: Contract{
		Reference: ulp.Function("divide"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 0.9, Exact: true}, {Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 31.5, Blackhole: 24.5}, {Dst: BF16, WormholeB0: 28.75, Blackhole: 19.75}},
	},
})

// leadingPower returns x without its mantissa, in two operations. A NaN stays one.
func leadingPower(x Float) Float { return Mad(x, 0x1p-30, WithMantissa(x, 0)) }

// divideFP32 divides the significands, and then multiplies by two powers of two, which bring the special values with them.
//
// Error, in ULPs: 0.5 from the last step, up to 0.25 from the product in the residual, and 0.1 from the reciprocal.
func divideFP32(x, y Float) Float {
	minusN, d := Neg(WithExponent(x, 127)), WithExponent(y, 128)
	minusR := CloseRecip(d)
	estimate := Mul(minusN, minusR)
	q := Mad(Mad(estimate, d, minusN), minusR, estimate) // from 1/4 to 1 in size

	up, down := leadingPower(x), mirror(leadingPower(y))
	times, last := Mul[Float, Float], func(a, b Float) Float { return CopySign(Mul(a, b), estimate) }
	if x.Target().IEEESpecials() { // there a product keeps the sign of a zero, and makes a NaN positive
		q, times, last = Abs(q), signedProduct, signedProduct
	}
	// Of the three factors, join first the two whose product cannot leave the range too early.
	If(belowOne(x), func() { Assign(&down, times(down, up)) }).Else(func() { Assign(&q, times(q, up)) })
	return last(q, down)
}

// divideBF16 multiplies both operands by about 1/sqrt|y|. That brings y far from the ends of the range, and x half way to the result.
//
// A quotient of bf16 numbers is never within 2^-17 of a tie, so a reciprocal that is that good rounds every one correctly.
// It must not be too small, or a result of 2^-126 would flush.
func divideBF16(x, y Float) Float {
	const oneAtOne = 0x5f400000
	scale := rootSeed(Abs(y), oneAtOne)
	if x.Target().HasApproxRecip() {
		minusD := signedProduct(Neg(y), scale)
		guess := Neg(ApproxRecip(minusD))
		off := Mad(minusD, guess, 1.5)
		const lift = 0x1p-20
		r := Select(belowOne(off), Mul(guess, Mad(off, off, 0.75+lift)), mirrorOfNegated(minusD))
		return RoundArithmetic(signedProduct(signedProduct(x, scale), r))
	}
	q := Abs(Mul(Mul(x, scale), mirroredRecip(Mul(y, scale))))
	signed := CopySign(RoundBF16(q), Xor(x.Bits(), y.Bits()).AsFloat())
	return Select(Not(AtMost(q, infinity)), NaN(x), signed)
}

// mirroredRecip is divideBF16's reciprocal on Wormhole: mirror(d) times a cubic in their product.
// Its coefficients are the shortest that a search found to round every quotient correctly.
func mirroredRecip(d Float) Float {
	guess := mirror(d)
	// Setting the exponent changes nothing for a normal d. For any other it makes v finite, so that guess decides.
	v := WithExponent(Mad(d, guess, -0x1.6dcp1), 126)
	return Mul(guess, Mul(Mad(Mad(v, v, 0x1.858p1), v, -7.2631563), -0x1.86p-5))
}
