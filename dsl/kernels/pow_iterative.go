package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// UnaryPowerIterative is tt-metal's power_iterative_tile.
var UnaryPowerIterative = Define(Kernel{
	Name:   "unary_power_iterative",
	Doc:    "x^n by plain multiplication: x*x, (x*x)*x, and repeated squaring above that.",
	Body:   powCount,
	Header: Header{File: "ckernel_sfpu_unary_power.h"},
	Entry:  Symbol{Name: "calculate_unary_power_iterative", Template: []TemplateParam{Approximation, Iterations}},
	Init:   Symbol{Name: "power_init", Optional: true},
	NoInit: true,
	// Elsewhere tt-metal's is quicker: it unrolls larger counts, and neither rounds nor keeps NaN in a 16-bit Dst.
	Replaces: Op{
		When:    map[string]any{"exponent": []int{2, 3}},
		Unless:  []map[string]any{{"DST_ACCUM_MODE": false, "ARCH_WORMHOLE": true}},
		NotFP16: true,
		TTNN:    "ttnn.pow(x, 2)",
	},
	Contract: Contract{
		Reference: ulp.Pow,
		Accuracy: []Bound{
			{Y: Range{Lo: 0, Hi: 2}, MaxULP: 0.5, Exact: true},
			{Dst: FP32, Y: Range{Lo: 3, Hi: 3}, MaxULP: 1.3, Exact: true},
			{Dst: BF16, Y: Range{Lo: 3, Hi: 3}, MaxULP: 0.5, Exact: true},
			{Dst: FP32, Y: Range{Lo: 4, Hi: 8}, MaxULP: 7},
			{Dst: BF16, Y: Range{Lo: 4, Hi: 8}, MaxULP: 0.51},
			// Each squaring doubles the error so far. It cannot do so for long, since the result overflows or underflows.
			{Dst: FP32, MaxRel: 0.04},
			{Dst: BF16, MaxULP: 0.75},
		},
		Cycles: []CycleBudget{
			{Dst: FP32, At: []float64{2}, WormholeB0: 3.25, Blackhole: 3.25},
			{Dst: FP32, At: []float64{3}, WormholeB0: 5.25, Blackhole: 4.25},
			{Dst: BF16, At: []float64{2}, WormholeB0: 8.25, Blackhole: 4.5},
			{Dst: BF16, At: []float64{3}, WormholeB0: 10.5, Blackhole: 5.5},
		},
	},
})

// powCount returns x^n by multiplication in fp32. Each product is rounded, so the error grows with n.
// The square and the cube of a bf16 number are exact in fp32, so they are rounded only once, as IEEE 754 would.
func powCount(x Float, n Count) Float {
	switch {
	case Branch("n = 2", n.Eq(2)):
		return roundSquare(Mul(x, x))
	case Branch("n = 3", n.Eq(3)):
		// The only cubes that are ties come from 7^3 = 343, which both rules for ties round up.
		square := Mul(x, x)
		if x.Target().Chip.IEEESpecials {
			return Mad(square, x, math.Copysign(0, -1)) // adding -0 keeps the sign of a zero
		}
		return CopySign(Mul(square, x), x)
	case Branch("n = 1", n.Eq(1)):
		return x
	case Branch("n = 0", n.Eq(0)):
		return x.Const(1)
	}
	sign := And(x.Bits(), n.ShiftLeft(31).Int()).AsFloat() // x's if n is odd
	product := Select(n.And(1).Ne(0), x, x.Const(1))
	Loop(n.ShiftRight(1), func(bits Scalar) Scalar {
		x = Mul(x, x)
		product = Select(bits.And(1).Ne(0), Mul(product, x), product)
		return bits.ShiftRight(1)
	}, &x, &product)
	return CopySign(product, sign)
}

// roundSquare rounds an exact square to the Dst format, ties to even. An odd number's
// square ends in binary 001, so the even neighbour of a tie is always the lower one.
func roundSquare(square Float) Float {
	dropped := square.Target().Dst.Dropped()
	if dropped == 0 {
		return square
	}
	raised := IAdd(square.Bits(), 1<<(dropped-1)-1).AsFloat()
	if !square.Target().Chip.IEEESpecials {
		// Wormhole's NaN has only its lowest bit set, and would be cut to infinity. Multiplying by
		// 3/4 sets its highest, and leaves every other square smaller than it was.
		raised = Max(raised, Mul(square, 0.75))
	}
	return TruncateToDst(raised)
}
