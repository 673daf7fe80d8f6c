// Package powchange models one change to tt-metal's fp32 pow, for the before and after plot in
// docs/checking.md. Both kernels are written from the change's description, not from its code,
// and cover only a positive normal x whose power is in range.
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
		e, logM := log2Parts(x, 2)
		t := Mul(y, Add(e, logM))
		k := nearest(t)
		return exp2Parts(k, Sub(t, k))
	},
	Contract: Contract{Reference: ulp.Pow},
})

// After carries the product as a pair, and adds its low part back once the integer is taken out.
var After = Define(Kernel{
	Name: "pow_after",
	Body: func(x, y Float) Float {
		e, logM := log2Parts(x, 3)
		yHigh, yLow := VeltkampSplit(y) // both halves times e are exact
		t, residual := TwoSum(Mul(yHigh, e), Mad(yLow, e, Mul(y, logM)))
		k := nearest(t)
		return exp2Parts(k, Add(Sub(t, k), residual))
	},
	Contract: Contract{Reference: ulp.Pow},
})

// log2Parts returns e and log2(m) for x = m * 2^e, with m in [sqrt(1/2), sqrt 2).
// ln m is 2 atanh(z), where z = (m-1)/(m+1).
func log2Parts(x Float, newtonSteps int) (e, logM Float) {
	const sqrtHalfBits, oneBits = 0x3f3504f3, 0x3f800000
	shifted := IAdd(x.Bits(), oneBits-sqrtHalfBits).AsFloat()
	m := IAdd(Mantissa(shifted), sqrtHalfBits).AsFloat()
	e = Sub(ToFloat(BiasedExponent(shifted)), 127)

	divisor := Add(m, 1)
	reciprocal := Mad(divisor, -0.244, 1.003)
	for range newtonSteps {
		reciprocal = Mul(reciprocal, Mad(Neg(divisor), reciprocal, 2))
	}
	z := Mul(Sub(m, 1), reciprocal)
	lnM := Mul(Mul(z, 2), Horner(Mul(z, z), 1, 1.0/3, 1.0/5, 1.0/7, 1.0/9, 1.0/11))
	return e, Mul(lnM, math.Log2E)
}

const integerShift = 0x1.8p23

func nearest(t Float) Float { return Sub(Add(t, integerShift), integerShift) }

// exp2Parts returns 2^k * 2^r, by a Taylor polynomial in r ln 2.
func exp2Parts(k, r Float) Float {
	p := Horner(Mul(r, math.Ln2), 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040)
	return IAdd(p.Bits(), ShiftLeft(Add(k, integerShift).Bits(), 23)).AsFloat()
}
