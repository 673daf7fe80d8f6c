package install

import (
	"math"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

var oneChip = []*arch.Chip{arch.Blackhole}

// claiming is a kernel whose contract holds, whatever its reference: only the comparison with tt-metal's op can refuse it.
func claiming(reference ulp.Reference, op dsl.Op) dsl.Kernel {
	return dsl.Kernel{
		Name: "mine", Dst: dsl.FP32, Body: func(x dsl.Float) dsl.Float { return dsl.Horner(x, 0.11, 0.33, 0.77, 0.99) }, Replaces: op,
		Contract: dsl.Contract{Reference: reference, Accuracy: []dsl.Bound{{X: ulp.At(1), MaxAbs: math.MaxFloat32}}},
	}
}

func TestAnOpMustStillComputeWhatItDid(t *testing.T) {
	accurate := map[string]any{"APPROXIMATION_MODE": false}
	for _, c := range []struct {
		name       string
		kernel     dsl.Kernel
		difference string
	}{
		{"the same function", claiming(ulp.Gelu, dsl.Op{Function: "calculate_gelu", When: accurate}), ""},
		{"another function", claiming(ulp.Silu, dsl.Op{Function: "calculate_gelu", When: accurate}), "far apart"},
		{"a function that is nearly the same", claiming(ulp.Function("gelu_tanh"), dsl.Op{Function: "calculate_gelu", When: accurate}), "far nearer to gelu"},
		{"one kernel for every base", claiming(ulp.Log, dsl.Op{Function: "calculate_log"}), "would lose the argument base_scale of log_with_base_tile"},
		{
			"a scale that comes through the init",
			claiming(ulp.Exp, dsl.Op{Function: "calculate_exponential", When: map[string]any{"APPROXIMATION_MODE": true, "SCALE_EN": false}}),
			"would lose the argument scale of exp_tile_init",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.kernel.NoInit = true
			r := request(t, metaltest.TTNN(t).Tree, oneChip, dsl.Define(c.kernel))
			r.Different = true
			plan, err := install.Prepare(t.Context(), r, effort)
			must(t, err)
			found := strings.Join(plan.Differences, "\n")
			if want := 1 + min(1, len(c.difference)); !strings.Contains(found, c.difference) || len(plan.Differences) < want || c.difference == "" && len(plan.Differences) > want {
				t.Errorf("want %q beside the narrow contract, and got\n%s", c.difference, found)
			}
		})
	}
}

func TestAHeaderThatDoesNotCompile(t *testing.T) {
	t.Parallel()
	k := claiming(ulp.Exp, dsl.Op{})
	k.Header.Includes = []string{"absent.h"}
	if _, err := prepare(t, metaltest.TTNN(t).Tree, oneChip, dsl.Define(k)); err == nil || !strings.Contains(err.Error(), "would no longer compile") {
		t.Errorf("got %v", err)
	}
}

func TestTheProofRunsWhatTheTreeWouldRun(t *testing.T) {
	t.Parallel()
	tree := metaltest.CopyTTNN(t)
	edit(t, tree, "llk_math_eltwise_sfpu_common.h", "face < 4", "face < 3")
	if _, err := prepare(t, tree, oneChip, dsl.Define(claiming(ulp.Exp, dsl.Op{Function: "calculate_abs"}))); err == nil || !strings.Contains(err.Error(), "where the interpreter gives") {
		t.Errorf("with a wrapper that skips a face, got %v", err)
	}
}

func TestAFunctionThatTheComputeAPINeverCalls(t *testing.T) {
	t.Parallel()
	const file = "ttnn/operations/experimental/ccl/moe_gpt/device/kernels/swiglu_sfpu.h"
	k := claiming(ulp.MustFormula("x * sigmoid(1.702 * x) * (y + 1)"), dsl.Op{
		Function: "calculate_swiglu", Include: file,
		Init: "llk_math_eltwise_binary_sfpu_swiglu_init()", Call: "llk_math_eltwise_binary_sfpu_swiglu<DST_ACCUM_MODE>(in0, in1, out)",
	})
	k.Body = func(x, y dsl.Float) dsl.Float { return dsl.Mul(x, y) }
	k.Contract.Accuracy[0].Y = ulp.At(0)
	r := request(t, metaltest.TTNN(t).Tree, arch.Chips, dsl.Define(k))
	r.Different = true
	plan, err := install.Prepare(t.Context(), r, effort)
	must(t, err)
	if text := plan.Overlay()["ttnn/cpp/"+file]; strings.Count(text, "return sfpugen_mine::") != len(arch.Chips) || len(plan.Differences) != 1 {
		t.Errorf("want a block for each chip, and only the narrow contract to differ: %v\n%s", plan.Differences, text)
	}
}
