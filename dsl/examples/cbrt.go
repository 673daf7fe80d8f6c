package examples

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Cbrt is the cube root.
var Cbrt = Define(Kernel{
	Name: "cbrt",
	Body: cbrt,
	Contract: Contract{
		Reference: ulp.Func1(math.Cbrt),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1.15}, {Dst: BF16, MaxULP: 0.51, Exact: true}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 21, Blackhole: 21}, {Dst: BF16, WormholeB0: 29, Blackhole: 24}},
	},
})

// c^(-1/3), for c = |x|*y^3.
var cbrtFirstStep = Fit(Polynomial{
	Name:   "cbrt_first_step",
	Of:     func(c float64) float64 { return 1 / math.Cbrt(c) },
	On:     Range{Lo: 0.898, Hi: 1.103},
	Weight: RelativeError,
	Degree: 1,
})

// ((1 + h)^(-2/3) - 1)/h, for h = |x|*y^3 - 1.
var cbrtSecondStep = Fit(Polynomial{
	Name:   "cbrt_second_step",
	Of:     func(h float64) float64 { return math.Expm1(-2.0/3*math.Log1p(h)) / h },
	On:     Range{Lo: -0.0036, Hi: 0.0036},
	Weight: timesArgument,
	Degree: 1,
})

// cbrt refines y = |x|^(-1/3), which needs no division, and returns x*y^2.
//
// Zero stays zero through the products. For infinity the first step makes y
// negative, and then every later sum has terms of one sign, so none is NaN.
func cbrt(x Float) Float {
	size := Abs(x)
	// A float's bits are nearly its logarithm. The sum holds the top 23 bits of y in its mantissa.
	guess := Mad(ToFloat(size.Bits()), -1.0/3/256, 0x1p23+0x54a200)
	y := ShiftLeft(guess.Bits(), 8).AsFloat() // within 3.5%
	cube := Mul(Mul(size, y), Mul(y, y))
	y = Mul(y, cbrtFirstStep.At(cube)) // within 0.12%
	root := Mul(Mul(size, y), y)
	excess := Mad(root, y, -1)
	root = Mad(Mul(root, excess), cbrtSecondStep.At(excess), root)
	return CopySign(RoundToDst(root), x)
}
