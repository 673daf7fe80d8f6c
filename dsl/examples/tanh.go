package examples

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Tanh is the hyperbolic tangent.
var Tanh = Define(Kernel{
	Name: "tanh",
	Body: tanh,
	Contract: Contract{
		Reference: ulp.Func1(math.Tanh),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1.8}, {Dst: BF16, MaxULP: 0.51}},
		Cycles:    []CycleBudget{{WormholeB0: 42, Blackhole: 38}},
	},
})

// (u - r)/r^2.
var tanhTail = Fit(Polynomial{
	Name:   "tanh_tail",
	Of:     func(r float64) float64 { return (math.Expm1(2*r)/2 - r) / (r * r) },
	On:     Range{Lo: -0.1733, Hi: 0.1733},
	Weight: timesArgument,
	Degree: 4,
	Terms:  map[int]Term{0: Pinned(1)},
})

// tanh computes t/(t + 1), with t = (e^2a - 1)/2 and a = |x|.
//
// Write a = n*ln(2)/2 + r. Then t = 2^n * u + (2^n - 1)/2, with u = (e^2r - 1)/2.
// The quotient comes from a short reciprocal, and one correction by its residual.
func tanh(x Float) Float {
	a := Min(Abs(x), 10) // from here on the result rounds to 1
	z := Mad(a, 2*math.Log2E, roundingShift)
	scale := ShiftLeft(IAdd(z.Bits(), 127), 23).AsFloat() // 2^n
	r := Mad(Sub(z, roundingShift), -math.Ln2/2, a)
	u := Mad(Mul(r, r), tanhTail.At(r), r)
	t := Mad(scale, u, Mul(Sub(scale, 1), 0.5))

	// Wormhole cannot negate an operand, so the reciprocal and the quotient are kept negative.
	divisor := Add(t, 1)
	reciprocal := Neg(ApproxRecip(divisor))
	reciprocal = Mad(Mad(divisor, reciprocal, 1), reciprocal, reciprocal)
	quotient := Mul(t, reciprocal)
	if x.Target().Dst == FP32 {
		residual := Mad(quotient, t, Add(t, quotient)) // avoids the rounded divisor
		quotient = Mad(residual, reciprocal, quotient)
	}
	return unlessTiny(x, CopySign(quotient, x))
}
