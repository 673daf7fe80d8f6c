package examples

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Expm1 is e^x - 1.
var Expm1 = Define(Kernel{
	Name: "expm1",
	Body: expm1,
	Contract: Contract{
		Reference: ulp.Func1(math.Expm1),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 0.9}, {Dst: BF16, MaxULP: 0.51}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 49, Blackhole: 49}, {Dst: BF16, WormholeB0: 35, Blackhole: 35}},
	},
})

// (e^r - 1 - r)/r^2.
var expm1Tail = Fit(Polynomial{
	Name:   "expm1_tail",
	Of:     func(r float64) float64 { return (math.Expm1(r) - r) / (r * r) },
	On:     Range{Lo: -0.3467, Hi: 0.3467},
	Weight: timesArgument,
	Degree: 5,
	Terms:  map[int]Term{0: Pinned(0.5)},
})

// expm1 writes x = n*ln(2) + r, so that half the result is (s - 1/2) + s*r + s*tail,
// with s = 2^(n-1) and tail = e^r - 1 - r. Halving keeps s finite up to overflow.
//
// The first two sums keep their rounding errors, so only the last addition rounds at full size.
func expm1(x Float) Float {
	const ln2Hi = 0x1.62e42p-1 // short enough for n*ln2Hi to be exact
	clamped := Max(Min(x, 89), -18)
	z := Mad(clamped, math.Log2E, roundingShift)
	s := ShiftLeft(IAdd(z.Bits(), 126), 23).AsFloat()
	n := Sub(z, roundingShift)
	r := Mad(n, -ln2Hi, clamped) // exact
	square := Mul(r, r)
	p := expm1Tail.At(r)
	u := Mad(square, p, r) // e^r - 1
	base := Sub(s, 0.5)
	if x.Target().Dst == BF16 {
		return unlessTiny(x, Mul(Mad(s, u, base), 2))
	}

	rLo := Mul(n, ln2Hi-math.Ln2)
	tail := Mad(square, p, Mad(rLo, u, rLo))
	baseErr := Sub(Sub(s, base), 0.5)
	head := Mad(s, r, base)
	headErr := Mad(s, r, Sub(base, head))
	half := Add(head, Mad(s, tail, Add(headErr, baseErr)))
	return unlessTiny(x, Mul(half, 2))
}
