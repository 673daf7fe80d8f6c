package emit

import (
	"math"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

const offset = 1 << 23

// affine scales and shifts.
func affine(x dsl.Float) dsl.Float { return dsl.Mad(x, 3*math.Ln2, offset) }

func compileAll(t *testing.T, k *dsl.Kernel) []*compile.Kernel {
	t.Helper()
	compiled, err := compile.All([]*dsl.Kernel{k}, arch.Chips, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func requireText(t *testing.T, k *compile.Kernel, o Options, wanted, unwanted []string) {
	t.Helper()
	text, err := Header([]*compile.Kernel{k}, o)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range wanted {
		if !strings.Contains(string(text), want) {
			t.Errorf("the header lacks %q:\n%s", want, text)
		}
	}
	for _, not := range unwanted {
		if strings.Contains(string(text), not) {
			t.Errorf("the header has %q:\n%s", not, text)
		}
	}
}

func TestAHeaderOpensWithWhatAReviewerNeedsAndLeaksNothing(t *testing.T) {
	k := dsl.Define(dsl.Kernel{
		Name: "k", Doc: "A line.", Body: affine, Entry: dsl.Symbol{Template: []dsl.TemplateParam{dsl.Iterations}},
		Contract: dsl.Contract{Reference: ulp.Exp, Accuracy: []dsl.Bound{{Dst: dsl.BF16, MaxULP: 0.75}}},
	})
	requireText(t, compileAll(t, k)[1], Options{Namespace: "ours", Command: "sfpugen install\nx"}, []string{
		"// SPDX-FileCopyrightText: The sfpugen authors\n", "// clang-format off\n", "regenerate it: sfpugen install x\n", "calculate_k: A line.",
		"bf16 Dst and all inputs: 0.75 ULP", "// affine scales and shifts.\n", "namespace ckernel::sfpu::ours {",
		"offset = 8388608", "= x * (3 * math.Ln2) + offset",
	}, []string{"using namespace", "struct DST_ACCUM_MODE", "converter", "lltt::record", "load_replay_buf"})
}

func TestTablesAreNamedAndBlackholeRecordsThroughItsHelper(t *testing.T) {
	k := *kernels.Silu
	k.MayUse, k.Contract.Cycles = []dsl.Allowance{{Blackhole: dsl.Replay}}, nil
	requireText(t, compileAll(t, &k)[1], Options{}, []string{"load_replay_buf<Exec>(0, ", "silu_decay[3] = ", "silu_decay_from3 = "}, []string{"lltt::record"})
}

func TestAKernelMayExistForOneChipAndFormat(t *testing.T) {
	compiled := compileAll(t, dsl.Define(dsl.Kernel{Name: "k", Body: affine, Dst: dsl.BF16, Chip: dsl.Blackhole}))
	if all := compile.Routines(compiled); len(all) != 1 || all[0].ID().String() != "kernel k on blackhole, bf16" {
		t.Fatalf("it has %d routines", len(all))
	}
	requireText(t, compiled[0], Options{}, []string{"static_assert(is_fp32_dest_acc_en == false"}, nil)
}
