package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Acosh is tt-metal's acosh_tile.
var Acosh = Define(Kernel{
	Name:     "acosh",
	Doc:      "The inverse hyperbolic cosine, log(x + sqrt(x^2 - 1)). Below 1 it is NaN.",
	Body:     ByFormat(acoshFP32, acoshBF16),
	Replaces: Op{Function: "calculate_acosh", NotFP16: true, TTNN: "ttnn.acosh(x)"},
	Contract: Contract{
		Reference: ulp.Function("acosh"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 2.15}, {Dst: BF16, MaxULP: 0.51}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 65, Blackhole: 64}, {Dst: BF16, WormholeB0: 34.5, Blackhole: 33.5}},
	},
})

var acoshSeries = log1pSeries("acosh_fp32", ShortTerms(8, 0, 3, 4, 5, 6, 7))

// acoshFP32 finds x^2 - 1 from x - 1, so that nothing cancels. It writes x + root as 2^k * (1 + f),
// and adds the root last, unrounded, since near x = 1 that is most of the result.
//
// Error, in ULPs: up to 1.1 from the root, 0.5 from each of two sums, and the rest from the polynomial.
func acoshFP32(x Float) Float {
	reduced, doublings := belowSquareOverflow(x)
	d := Sub(reduced, 1)
	root := SqrtInRange(Mad(d, reduced, d), Fine)
	k, shrink := logExponent(Add(reduced, root))
	rest := Mad(reduced, shrink, -1)
	f := Mad(root, shrink, rest)
	log := Mad(root, shrink, Mad(Mul(f, f), acoshSeries.At(f), rest))
	return acoshEdges(x, plusDoublings(log, IAdd(k, doublings)))
}

var acoshGap = chordGap("acosh_bf16")

// acoshBF16 is the definition. The fit makes the logarithm's two terms cancel at x = 1.
//
// Error, in ULPs: 0.5 from rounding, and 0.01 where the logarithm tips a near-tie.
func acoshBF16(x Float) Float { return acoshEdges(x, RoundBF16(logOfRootSum(x, -1, acoshGap))) }

// acoshEdges returns near for a finite x from 1 up, infinity for infinity, and NaN elsewhere.
func acoshEdges(x, near Float) Float {
	y := NaN(x)
	fromOne := ISub(x.Bits(), BitsOf(1))
	toInfinity := ISub(InfinityBits-BitsOf(1), fromOne)
	If(All(Not(Negative(fromOne)), Not(Negative(toInfinity))), func() {
		Assign(&y, x)
		If(Not(Zero(toInfinity)), func() { Assign(&y, near) })
	})
	return y
}
