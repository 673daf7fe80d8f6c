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

// c^(-1/3), for c = |x|*y^3:
//
//	go run ./tools/fit -f '1/cbrt(x)' -on 0.898,1.103 -relative -terms fp32,fp16
var cbrtFirstStep = []float64{0x1.55ed18p0, -0x1.568p-2}

// ((1 + h)^(-2/3) - 1)/h, for h = |x|*y^3 - 1:
//
//	go run ./tools/fit -f '(1/cbrt((1+x)*(1+x))-1)/x' -on -0.0036,0.0036 -weight x -terms fp32,fp16
var cbrtSecondStep = []float64{-0x1.5555fcp-1, 0x1.1c8p-1}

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
	y = Mul(y, Horner(cube, cbrtFirstStep...)) // within 0.12%
	root := Mul(Mul(size, y), y)
	excess := Mad(root, y, -1)
	root = Mad(Mul(root, excess), Horner(excess, cbrtSecondStep...), root)
	return CopySign(RoundToDst(root), x)
}
