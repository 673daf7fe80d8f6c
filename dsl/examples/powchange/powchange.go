// Package powchange is a worked example: one change to tt-metal's fp32 pow, which
// took its error from 27 ULP to 3, and the variant that the change had to give up.
//
// The kernels follow the algorithms' description. They cover only a positive normal
// x whose power is in range; package kernels has a pow for every input. To see the change:
//
//	sfpugen ulp pow_after ./dsl/examples/powchange -against pow_before -dst fp32 -x 0.5:50000 -y 2.5
package powchange

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Before rounds y*log2(x) to one fp32 number. The error of that rounding grows with the product.
var Before = Define(Kernel{
	Name: "pow_before",
	Body: func(x, y Float) Float {
		e, lnM := logParts(x, 2)
		t := Mul(y, Mad(lnM, math.Log2E, e))
		return exp2Pair(t, x.Const(0))
	},
	Contract: contract(50),
})

// After carries the product as a pair, and takes a third Newton step.
var After = Define(Kernel{
	Name: "pow_after",
	Body: func(x, y Float) Float {
		e, lnM := logParts(x, 3)
		yHi, yLo := VeltkampSplit(y) // e is short, so both halves times e are exact
		whole := Mul(yHi, e)
		rest := Mad(yLo, e, Mul(y, Mul(lnM, math.Log2E)))
		return exp2Pair(TwoSum(whole, rest))
	},
	Contract: contract(5),
})

// Dekker is what the change wanted: log2(x) as a pair, and a full two-product with y.
// It crashed the C++ compiler, which ran out of registers. Here the budget pass
// reorders it until it fits, or names the values that do not.
var Dekker = Define(Kernel{
	Name: "pow_dekker",
	Body: func(x, y Float) Float {
		e, lnM := logParts(x, 3)
		logHi, logLo := TwoSum(e, Mul(lnM, math.Log2E))
		product, productErr := TwoProduct(y, logHi)
		return exp2Pair(TwoSum(product, Mad(y, logLo, productErr)))
	},
	Functions: []Function{{Name: "_sfpu_pow_dekker_", Dst: FP32}},
	Contract:  contract(5),
})

// contract promises a bound on the domain that the change was measured on.
func contract(maxULP float64) Contract {
	return Contract{
		Reference: ulp.Pow,
		Accuracy:  []Bound{{Dst: FP32, X: Range{Lo: 0.5, Hi: 50000}, Y: Range{Lo: 0.5, Hi: 2.5}, MaxULP: maxULP}},
	}
}

// logParts returns e and ln(m) for x = 2^e * m, with m in [sqrt(1/2), sqrt 2).
// ln(m) is 2 atanh(z) with z = (m-1)/(m+1), summed up to z^11.
func logParts(x Float, newtonSteps int) (e, lnM Float) {
	m := WithExponent(x, 127)
	exponent := Exponent(x)
	If(Not(Less(m, math.Sqrt2)), func() {
		Assign(&m, Mul(m, 0.5))
		Assign(&exponent, IAdd(exponent, 1))
	})
	e = ToFloat(FlipSignMagnitude(exponent))

	divisor := Add(m, 1)
	reciprocal := Mad(divisor, -0.244, 1.003)
	for range newtonSteps {
		reciprocal = Mul(reciprocal, Mad(Neg(divisor), reciprocal, 2))
	}
	z := Mul(Sub(m, 1), reciprocal)
	series := Horner(Mul(z, z), 1, 1.0/3, 1.0/5, 1.0/7, 1.0/9, 1.0/11)
	return e, Mul(Mul(z, series), 2)
}

// exp2Pair returns 2^(hi + lo). It takes the whole part out of hi before it adds lo,
// and sums Taylor's series for the rest.
func exp2Pair(hi, lo Float) Float {
	k := RoundInt16(hi)
	fraction := Add(Sub(hi, ToFloat(k)), lo)
	p := Horner(Mul(fraction, math.Ln2), 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040)
	return RoundToDst(WithExponent(p, IAdd(BiasedExponent(p), FlipSignMagnitude(k))))
}
