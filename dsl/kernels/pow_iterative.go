package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// UnaryPowerIterative is tt-metal's power_iterative_tile.
var UnaryPowerIterative = Define(Kernel{
	Name:   "unary_power_iterative",
	Doc:    "x^n by plain multiplication: x*x, (x*x)*x, and repeated squaring above that.",
	Body:   PowCount,
	Header: Header{File: "ckernel_sfpu_unary_power.h"},
	Entry:  Symbol{Name: "calculate_unary_power_iterative", Template: []TemplateParam{Approximation, Iterations}},
	Init:   Symbol{Name: "power_init", Optional: true},
	NoInit: true,
	Contract: Contract{
		Reference: ulp.Pow,
		Cycles: []CycleBudget{
			{At: []float64{2}, WormholeB0: 4, Blackhole: 4},
			{At: []float64{3}, WormholeB0: 5, Blackhole: 5},
		},
	},
})

// PowCount returns x^n by multiplication. Each product is rounded, so the error grows with n.
func PowCount(x Float, n Count) Float {
	switch {
	case Branch("n = 2", n.Eq(2)):
		return Mul(x, x)
	case Branch("n = 3", n.Eq(3)):
		square := Mul(x, x)
		return Mul(square, x)
	case Branch("n = 1", n.Eq(1)):
		return x
	case Branch("n = 0", n.Eq(0)):
		return x.Const(1)
	}
	product := Select(n.And(1).Ne(0), x, x.Const(1))
	Loop(n.ShiftRight(1), func(bits Scalar) Scalar {
		x = Mul(x, x)
		product = Select(bits.And(1).Ne(0), Mul(product, x), product)
		return bits.ShiftRight(1)
	}, &x, &product)
	return product
}
