package chip

import (
	"fmt"
	"math"
)

// A call is one expression of ttnn, and what it must give.
type call struct {
	name, expression string
	// operands gives the range of x, y and z.
	operands []span

	// kernel is the kernel that does all the arithmetic. The call must give the interpreter's bits, on special inputs too.
	kernel  string
	scalars []uint32

	// reference gives the exact result, and maxULP how far from it the call may be.
	reference func(in []float64) float64
	maxULP    float64
}

type span struct{ lo, hi float64 }

func bits(value float64) uint32 { return math.Float32bits(float32(value)) }

func unary(f func(float64) float64) func([]float64) float64 {
	return func(in []float64) float64 { return f(in[0]) }
}

func binary(f func(x, y float64) float64) func([]float64) float64 {
	return func(in []float64) float64 { return f(in[0], in[1]) }
}

func powScalar(y float64) call {
	return call{
		name: fmt.Sprint("pow_", y), expression: fmt.Sprintf("ttnn.pow(x, %v)", y), operands: []span{{-8, 30}},
		kernel: "unary_power", scalars: []uint32{bits(y)},
		reference: unary(func(x float64) float64 { return math.Pow(x, float64(float32(y))) }), maxULP: 1,
	}
}

// powCount is for the exponents that ttnn sends to the iterative kernel.
func powCount(n uint32, maxULP float64) call {
	c := powScalar(float64(n))
	c.kernel, c.scalars, c.maxULP = "unary_power_iterative", []uint32{n}, maxULP
	return c
}

// builtinCalls reach the built-in kernels, alone or inside upstream's code.
var builtinCalls = []call{
	{
		name: "pow", expression: "ttnn.pow(x, y)", operands: []span{{-2, 30}, {-12, 12}},
		kernel: "binary_pow", reference: binary(math.Pow), maxULP: 1,
	},
	powScalar(1.7984), powScalar(0.5), powScalar(-1), powScalar(5), powScalar(-20.5),
	powCount(0, 0), powCount(2, 0.51), powCount(3, 1.5),
	// ttnn makes no call for this one.
	{name: "pow_1", expression: "ttnn.pow(x, 1)", operands: []span{{-8, 30}}, reference: unary(func(x float64) float64 { return x })},
	{
		name: "rpow", expression: "ttnn.rpow(x, 3.0)", operands: []span{{-15, 15}},
		reference: unary(func(x float64) float64 { return math.Pow(3, x) }), maxULP: 1,
	},
	{name: "exp2", expression: "ttnn.exp2(x)", operands: []span{{-120, 120}}, kernel: "exp2", reference: unary(math.Exp2), maxULP: 1},
	{
		name: "logaddexp2", expression: "ttnn.logaddexp2(x, y)", operands: []span{{1, 20}, {1, 20}},
		reference: binary(func(x, y float64) float64 { return math.Log2(math.Exp2(x) + math.Exp2(y)) }), maxULP: 3,
	},
	{
		name: "ldexp", expression: "ttnn.ldexp(x, y)", operands: []span{{-20, 20}, {-20, 20}},
		reference: binary(func(x, y float64) float64 { return x * math.Exp2(y) }), maxULP: 3,
	},
}
