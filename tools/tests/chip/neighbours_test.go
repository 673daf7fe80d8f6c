package chip

import (
	"math"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

// A neighbour is an op that we do not replace, but that shares an init or a helper with one that we do, or calls it.
// It is run before and after the install.
type neighbour struct {
	call
	formats []arch.Format
	// callsOurs says that its results may move, by as much as tt-metal's kernels were off. Otherwise no bit may.
	callsOurs bool
}

func borrower(name, expression string, operands ...span) neighbour {
	return neighbour{call: call{name: name, expression: expression, operands: operands}, formats: arch.Formats}
}

func caller(name, expression string, operands ...span) neighbour {
	n := borrower(name, expression, operands...)
	n.callsOurs = true
	return n
}

// magnifier is a caller in which one step of our result becomes several. So a value may also move to anywhere within upstream's own largest error.
func magnifier(name, expression string, exact func([]float64) float64, operands ...span) neighbour {
	n := caller(name, expression, operands...)
	n.reference = exact
	return n
}

// attention has a scale that is far from the default, which reaches exp through its init. ttnn has it only in bf16.
func attention(name, options string) neighbour {
	n := caller(name, "ttnn.transformer.scaled_dot_product_attention(x, y, z, is_causal=False, scale=0.75"+options+")", span{-1, 1}, span{-1, 1}, span{0, 4})
	n.formats = []arch.Format{arch.BF16}
	return n
}

var neighbours = []neighbour{
	caller("softmax", "ttnn.softmax(x, -1, compute_kernel_config=ttnn.WormholeComputeKernelConfig(math_fidelity=ttnn.MathFidelity.HiFi4, math_approx_mode=False))", span{-5, 5}),
	caller("swiglu", "ttnn.swiglu(x, -1)", span{-5, 5}),
	caller("log_sigmoid", "ttnn.log_sigmoid(x)", span{-5, 5}),
	caller("logit", "ttnn.logit(x)", span{0.1, 0.9}),
	caller("matmul_silu", `fused(x, y, "silu")`, span{-1, 1}, span{-1, 1}),
	caller("matmul_gelu", `fused(x, y, "gelu")`, span{-1, 1}, span{-1, 1}),
	attention("attention", ""),
	attention("accurate_attention", ", program_config=ttnn.SDPAProgramConfig(compute_with_storage_grid_size=(1, 1), q_chunk_size=32, k_chunk_size=32, exp_approx_mode=False)"),
	// The last call is tt-metal's, and needs the constants that the first two have borrowed.
	caller("one_init", `compute(x, "compute_kernel_api.h", "log_tile_init();", "log_tile(0); log_with_base_tile<false, true>(0, 0x3fb8aa3b); log_tile<true>(0);")`, span{1e3, 1e6}),
	borrower("pow_0", "ttnn.pow(x, 0)", span{-8, 30}),
	caller("pow_3", "ttnn.pow(x, 3)", span{-8, 30}),
	borrower("erfinv", "ttnn.erfinv(x)", span{-0.99, 0.99}),
	borrower("xlogy", "ttnn.xlogy(x, y)", span{-5, 5}, span{0.1, 9}),
	borrower("logaddexp", "ttnn.logaddexp(x, y)", span{-5, 5}, span{-5, 5}),
	borrower("tanh", "ttnn.tanh(x)", span{-5, 5}),
	borrower("tanhshrink", "ttnn.tanhshrink(x)", span{-5, 5}),
	magnifier("gelu_bw_tanh", "ttnn.gelu_bw(y, x, variant=ttnn.GeluVariant.Tanh)[0]", binary(func(x, gradient float64) float64 {
		const step = 1e-6
		return gradient * (geluTanh(x+step) - geluTanh(x-step)) / (2 * step)
	}), span{-3, 3}, span{1, 2}),
	borrower("reciprocal", "ttnn.reciprocal(x)", span{0.1, 9}),
	borrower("fast_exp", "ttnn.exp(x, fast_and_approximate_mode=True)", span{-5, 5}),
	borrower("fast_gelu", "ttnn.gelu(x, fast_and_approximate_mode=True)", span{-5, 5}),
}

// replaced says that a built-in kernel takes the neighbour's own call. Then it is no neighbour, and has a subtest as a kernel.
func (n neighbour) replaced(chip *arch.Chip, dst arch.Format) bool {
	return slices.ContainsFunc(kernels.Builtin, func(k *dsl.Kernel) bool {
		return (k.Name == n.name || k.Replaces.TTNN == n.expression) && slices.Contains(metaltest.TakenFormats(k, chip, true), dst)
	})
}

func (n neighbour) check(t *testing.T, installed, upstream *simulator, dst arch.Format) {
	if n.replaced(installed.chip, dst) {
		t.Skip("skipped: a built-in kernel replaces it")
	}
	j := n.job(dst)
	before := upstream.skipIfItStops(t, j)
	after, err := installed.run(t, j)
	must(t, err)
	if len(after) != len(before) || len(after) == 0 {
		t.Fatalf("%s gave %d values, and gives %d", n.expression, len(before), len(after))
	}
	largest, moved := 0.0, 0
	for lane, word := range before {
		if largest = max(largest, math.Abs(number(word))); word != after[lane] {
			moved++
		}
	}
	if !(0 < largest && largest < math.MaxFloat32) {
		t.Fatalf("%s gave no finite results to compare with", n.expression)
	}
	t.Logf("%d of %d values moved", moved, len(before))
	worstBefore := n.worstError(j, before)
	n.compare(t, j, after, "those before the install", func(lane int) (float64, bool) {
		const share = 1.0 / 64 // two units in bf16's last place, which some ops work in whatever their operands are
		was := number(before[lane])
		if n.reference != nil && math.Abs(number(after[lane])-n.reference(j.inputs(lane))) <= worstBefore {
			return was, true
		}
		return was, before[lane] == after[lane] || n.callsOurs && math.Abs(number(after[lane])-was) <= share*max(math.Abs(was), largest/16)
	})
}

// worstError is 0 for a neighbour that has no exact value.
func (n neighbour) worstError(j job, results []uint32) (worst float64) {
	for lane, word := range results {
		if n.reference != nil {
			worst = max(worst, math.Abs(number(word)-n.reference(j.inputs(lane))))
		}
	}
	return worst
}
