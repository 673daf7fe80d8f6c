package chip

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
)

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

var geluTanh = rectifier(func(x float64) float64 { return sigmoid(math.Sqrt(8/math.Pi) * (x + 0.044715*x*x*x)) })

// backward is a derivative's op, with a gradient of one.
func backward(k *dsl.Kernel, operand span, exact func(float64) float64, maxULP float64) call {
	c := plain(k, operand, exact, maxULP)
	c.lossy = true
	return c
}

// inMatmul is a call in which a matmul's pack thread runs the kernel.
func inMatmul(k *dsl.Kernel, name, expression string, exact func([]float64) float64, maxULP float64, operands ...span) call {
	return call{
		name: name, expression: expression, operands: operands, kernel: k.Name,
		lossy: true, bf16Operands: true, reference: exact, maxULP: maxULP,
	}
}

// direct calls a kernel through its wrapper, for the special inputs, or where ttnn's ops need a whole mixture of experts.
func direct(k *dsl.Kernel, s step, operands ...span) call {
	second := map[int]string{2: ", y"}[len(operands)]
	return call{name: "direct", expression: fmt.Sprintf("compute(x, %q, %q, %q%s)", s.header, s.init, s.call, second), operands: operands, kernel: k.Name}
}

// ownHeader is the step of a kernel whose op is not in the compute API.
func ownHeader(k *dsl.Kernel) step {
	return step{
		"ttnn/cpp/" + k.Replaces.Include, "MATH((" + k.Replaces.Init + "));",
		"[[maybe_unused]] const uint32_t in0 = 0, in1 = 1, out = 0; MATH((" + k.Replaces.Call + "));",
	}
}

// modelCalls reach the activations as models do: fused to a matmul, gated, and in the backward pass.
var modelCalls = []call{
	plain(kernels.GeluTanh, span{-10, 6}, geluTanh, 4.2),
	inMatmul(kernels.GeluTanh, "matmul",
		"times_identity(ttnn.matmul, x, activation=ttnn.UnaryWithParam(ttnn.UnaryOpType.GELU_TANH), core_grid=ttnn.CoreGrid(x=1, y=1))",
		unary(geluTanh), 4.2, span{-10, 6}),
	inMatmul(kernels.Swiglu, "minimal_matmul",
		"times_identity(ttnn.experimental.minimal_matmul, interleaved(x, y), fuse_swiglu=True, config=ttnn.MinimalMatmulConfig("+
			"M_block_size=2, K_block_size=2, N_block_size=2, subblock_h=2, subblock_w=2, compute_with_storage_grid_size=ttnn.CoreCoord(2, 2)))",
		binary(func(x, y float64) float64 { return x * sigmoid(x) * y }), 3.4, span{-30, 20}, span{-9, 9}),
	direct(kernels.Swiglu, ownHeader(kernels.Swiglu), span{-95, 20}, span{-9, 9}),
	direct(kernels.SwigluOSS, ownHeader(kernels.SwigluOSS), span{-60, 20}, span{-9, 9}),
	direct(kernels.ClampedSiluGLU, step{"clamped_silu_glu.h", "clamped_silu_glu_tile_init();", "clamped_silu_glu_tile(0, 1, 0);"}, span{-95, 20}, span{-12, 12}),
	backward(kernels.GeluDerivative, span{-13, 6}, func(x float64) float64 {
		return math.Erfc(-x/math.Sqrt2)/2 + x*math.Exp(-x*x/2)/math.Sqrt(2*math.Pi)
	}, 4.4),
	direct(kernels.GeluDerivative, unaryStep("eltwise_unary/gelu.h", "gelu_derivative"), span{-14, 6}),
	backward(kernels.TanhDerivative, span{-20, 20}, func(x float64) float64 { return 1 / (math.Cosh(x) * math.Cosh(x)) }, 3.2),
	direct(kernels.TanhDerivative, unaryStep("eltwise_unary/tanh_derivative.h", "tanh_derivative"), span{-45, 45}),
	plain(kernels.Tanh, span{-10, 10}, math.Tanh, 1.8),
	plain(kernels.Mish, span{-30, 12}, rectifier(func(x float64) float64 { return math.Tanh(math.Log1p(math.Exp(x))) }), 4.6),
}
