package chip

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A call is one expression of ttnn, and what it must give.
type call struct {
	name, expression string
	// operands gives the range of x, y and z.
	operands []span
	integers bool // they are int32

	// kernel is the kernel that does all the arithmetic. The call must give the interpreter's bits, on special inputs too.
	kernel  string
	scalars []uint32
	// lossy says that the operands pass a matmul, or the result a multiplication by one. That keeps only ordinary
	// numbers as they are, so the call gets no special inputs. With bf16Operands, it keeps only those of bf16.
	lossy, bf16Operands bool

	// reference gives the exact result, and maxULP how far from it the call may be.
	reference func(in []float64) float64
	maxULP    float64
}

type span struct{ lo, hi float64 }

var literal = regexp.MustCompile(`-?\b\d[\d.]*(e-?\d+)?`)

// callsOf returns a kernel's listed calls, and the one that it declares. With neither, its call is ttnn's op of the same name.
func callsOf(t *testing.T, k *dsl.Kernel, listed []call) []call {
	t.Helper()
	calls := slices.DeleteFunc(slices.Clone(listed), func(c call) bool { return c.kernel != k.Name })
	if slices.ContainsFunc(calls, func(c call) bool { return k.Replaces.TTNN == "" || c.expression == k.Replaces.TTNN }) {
		return calls
	}
	signature := k.Signature()
	operands := []string{"x", "y", "z"}[:len(signature.Operands)]
	c := call{
		name: "declared", expression: cmp.Or(k.Replaces.TTNN, fmt.Sprintf("ttnn.%s(%s)", k.Name, strings.Join(operands, ", "))),
		operands: slices.Repeat([]span{{-8, 8}}, len(operands)), kernel: k.Name,
	}
	// The numbers in the call are taken to be the kernel's scalars.
	for _, text := range literal.FindAllString(c.expression, len(signature.Scalars)) {
		value, err := strconv.ParseFloat(text, 64)
		must(t, err)
		c.scalars = append(c.scalars, ulp.Word(signature.Scalars[len(c.scalars)], value))
	}
	if len(c.scalars) == len(signature.Scalars) {
		return append(calls, c)
	}
	if len(calls) == 0 {
		t.Fatalf("%s does not show the %d scalars of %s: list a call that gives them", c.expression, len(signature.Scalars), k.Name)
	}
	return calls
}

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

// smallPower is for the exponents of ttnn's iterative pow that our kernel takes.
func smallPower(n uint32, maxULP float64) call {
	c := powScalar(float64(n))
	c.kernel, c.scalars, c.maxULP = "unary_power_iterative", []uint32{n}, maxULP
	return c
}

// plain gives a range and a reference to the call that a kernel declares.
func plain(k *dsl.Kernel, operand span, exact func(float64) float64, maxULP float64) call {
	return call{name: k.Name, expression: k.Replaces.TTNN, operands: []span{operand}, kernel: k.Name, reference: unary(exact), maxULP: maxULP}
}

// rectifier multiplies x by a gate, which wins at minus infinity.
func rectifier(gate func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return max(x, -math.MaxFloat64) * gate(x) }
}

func softplus(beta, threshold float64) call {
	c := plain(kernels.Softplus, span{-30, 30}, func(x float64) float64 {
		if beta*x > threshold {
			return x
		}
		return math.Log1p(math.Exp(beta*x)) / beta
	}, 2)
	c.name, c.expression = fmt.Sprint("softplus_", beta), fmt.Sprintf("ttnn.softplus(x, beta=%v, threshold=%v)", beta, threshold)
	c.scalars = []uint32{bits(beta), bits(1 / beta), bits(threshold)}
	return c
}

// builtinCalls add ranges, scalars and references of their own to the calls that the kernels declare.
var builtinCalls = []call{
	{
		name: "pow", expression: kernels.BinaryPow.Replaces.TTNN, operands: []span{{-2, 30}, {-12, 12}},
		kernel: "binary_pow", reference: binary(math.Pow), maxULP: 1,
	},
	powScalar(1.7984), powScalar(0.5), powScalar(-1), powScalar(5), powScalar(-20.5),
	smallPower(2, 0.51), smallPower(3, 1.3),
	{
		name: "rpow", expression: kernels.RPow.Replaces.TTNN, operands: []span{{-15, 15}}, kernel: "rpow", scalars: []uint32{bits(3)},
		reference: unary(func(x float64) float64 { return math.Pow(3, x) }), maxULP: 1,
	},
	plain(kernels.Exp2, span{-120, 120}, math.Exp2, 1),
	plain(kernels.Exp, span{-80, 80}, math.Exp, 1),
	{
		name: "exp_scaled", expression: `compute(x, "eltwise_unary/exp.h", "exp_tile_init();", "exp_tile<false, true>(0, VectorMode::RC, 0xbf40);")`,
		operands: []span{{-100, 100}},
		kernel:   "exp_scaled", scalars: []uint32{bits(-0.75)}, reference: unary(func(x float64) float64 { return math.Exp(-0.75 * x) }), maxULP: 1,
	},
	plain(kernels.Log2, span{-1, 30}, math.Log2, 1),
	plain(kernels.Log, span{-1, 30}, math.Log, 1),
	plain(kernels.Log10, span{-1, 30}, math.Log10, 1.5),
	plain(kernels.Sigmoid, span{-30, 20}, sigmoid, 2.5),
	plain(kernels.Silu, span{-30, 20}, rectifier(sigmoid), 2.5),
	plain(kernels.Gelu, span{-12, 8}, rectifier(func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }), 4),
	softplus(1, 20), softplus(0.5, 4),
	{
		name: "celu", expression: "ttnn.celu(x, alpha=1.5)", operands: []span{{-12, 8}}, kernel: "celu", scalars: []uint32{bits(1.5), bits(1 / 1.5)},
		reference: unary(func(x float64) float64 { return max(x, 0) + 1.5*math.Expm1(min(x, 0)/1.5) }), maxULP: 4,
	},
	{
		name: "selu", expression: kernels.Selu.Replaces.TTNN, operands: []span{{-12, 8}},
		kernel: "selu", scalars: []uint32{bits(1.0507), bits(1.67326)}, maxULP: 3,
		reference: unary(func(x float64) float64 {
			return float64(float32(1.0507)) * (max(x, 0) + float64(float32(1.67326))*math.Expm1(min(x, 0))) // ttnn's defaults are this short
		}),
	},
}

func notANumber(name, expression string) call {
	return call{name: name, expression: expression, operands: []span{{-4, -1}}, reference: func([]float64) float64 { return math.NaN() }}
}

// composites reach the built-in kernels inside upstream's code, or several of them.
var composites = []call{
	// ttnn makes no call for this one.
	{name: "pow_1", expression: "ttnn.pow(x, 1)", operands: []span{{-8, 30}}, reference: unary(func(x float64) float64 { return x })},
	// In bf16 these must give plus infinity. From minus infinity, exp would make an innocent 0.
	notANumber("exp_of_bad_log", "ttnn.exp(ttnn.log(x))"),
	notANumber("exp_of_bad_pow", "ttnn.exp(ttnn.pow(x, 0.5))"),
	{
		name: "logaddexp2", expression: "ttnn.logaddexp2(x, y)", operands: []span{{1, 20}, {1, 20}},
		reference: binary(func(x, y float64) float64 { return math.Log2(math.Exp2(x) + math.Exp2(y)) }), maxULP: 3,
	},
	{
		name: "ldexp", expression: "ttnn.ldexp(x, y)", operands: []span{{-20, 20}, {-20, 20}},
		reference: binary(func(x, y float64) float64 { return x * math.Exp2(y) }), maxULP: 3,
	},
}

// exampleCalls reach the kernels of dsl/examples that replace an op.
var exampleCalls = []call{
	{name: "lerp", expression: "ttnn.lerp(x, y, z)", operands: []span{{1, 2}, {2, 4}, {0, 1}}, kernel: "lerp"},
	{
		name: "hardtanh", expression: "ttnn.hardtanh(x, min_val=-1.5, max_val=2.0)", operands: []span{{-4, 4}}, kernel: "hardtanh",
		scalars: []uint32{bits(-1.5), bits(2)}, reference: unary(func(x float64) float64 { return min(max(x, -1.5), 2) }),
	},
	{name: "max_int32", expression: "ttnn.maximum(x, y)", operands: []span{{-0x1p31, 0x1p31}, {-0x1p31, 0x1p31}}, integers: true, kernel: "max_int32"},
	{name: "sigmoid_lut", expression: "ttnn.sigmoid(x, mode=ttnn.SigmoidMode.FastApproximate)", operands: []span{{-4, 4}}, kernel: "sigmoid_lut"},
}
