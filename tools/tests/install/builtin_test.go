package install

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

// edit changes one of Blackhole's headers, as a pull might.
func edit(t *testing.T, tree *metal.Tree, header, old, changed string) {
	t.Helper()
	name := tree.Find(arch.Blackhole, header)
	text, err := os.ReadFile(name)
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("%s has no %q: %v", header, old, err)
	}
	must(t, os.WriteFile(name, []byte(strings.Replace(string(text), old, changed, 1)), 0o600))
}

func TestOneOpIsASmallPullRequest(t *testing.T) {
	t.Parallel()
	plan, err := prepare(t, metaltest.TTNN(t).Tree, arch.Chips, kernels.Silu)
	must(t, err)
	added := 0
	for _, step := range plan.Steps {
		diff := step.Diff()
		if added += strings.Count(diff, "\n+") - 1; strings.Contains(diff, "\n-") || !strings.Contains(step.Path, "/llk_sfpu/") {
			t.Errorf("want only lines added, and only beside the op:\n%s", diff)
		}
	}
	if t.Logf("%d lines are added", added); added > 650 || len(plan.Steps) != 4 {
		t.Errorf("%d lines are added to %d files", added, len(plan.Steps))
	}
	description, err := plan.Describe(t.Context(), t.Output())
	must(t, err)
	for _, text := range []string{"## `calculate_silu`", "sfpugen install -kernel silu TREE", "code bytes", "| `silu` | 39.3 → "} {
		if !strings.Contains(strings.Join(strings.Fields(description), " "), text) {
			t.Errorf("the description lacks %q:\n%s", text, description)
		}
	}
}

func TestAPullThatBringsABorrower(t *testing.T) {
	t.Parallel()
	tree := metaltest.CopyTTNN(t)
	plan, err := prepare(t, tree, oneChip, kernels.Exp2, kernels.Log)
	must(t, err)
	must(t, plan.Apply())
	if exp2, log := plan.Kernels[0], plan.Kernels[1]; exp2.Forgone != nil || len(log.Forgone) != 2 || !strings.Contains(log.Forgone[0].Borrower, "erfinv") || log.Forgone[0].Cycles == 0 {
		t.Fatalf("want exp2 to own its constants, and log to leave its own to erfinv at a cost: %v %v", exp2, log)
	}
	check := func() *install.Plan {
		plan, err := install.NewPlan(t.Context(), request(t, tree, oneChip, kernels.Exp2, kernels.Log))
		must(t, err)
		return plan
	}
	// No value of tt-metal's is copied, so none can go stale.
	edit(t, tree, "ckernel_sfpu_log.h", "-0x1.00001ap-2f", "-0x1.00001cp-2f")
	must(t, check().Stale())

	edit(t, tree, "ckernel_sfpu_abs.h", "inline void abs_init() {", "inline void abs_init() { sfpi::vConstFloatPrgm1 = 0x1.ebfba0p-3f;")
	if plan = check(); plan.Stale() == nil || len(plan.Kernels[0].Forgone) != 1 || plan.Kernels[0].Forgone[0].Registers != "L13" {
		t.Errorf("abs's init now serves exp2, so exp2 must give up L13: %v", plan.Kernels[0])
	}
}

func TestLog2IsRightOnFP16(t *testing.T) {
	t.Parallel()
	tools := metaltest.TTNN(t)
	plan, err := install.NewPlan(t.Context(), request(t, tools.Tree, arch.Chips, kernels.Log2))
	must(t, err)
	log2 := bench.Op{Init: "log_with_base_tile_init()", Call: "log_with_base_tile<false, true>(0, 0x3fb8aa3b)"}
	for _, chip := range arch.Chips {
		built, err := bench.Build{Tools: tools, Chip: chip, Dst: arch.BF16, FP16: true, Overlay: plan.Overlay()}.Compile(t.Context(), log2)
		must(t, err)
		built[0].Dst = arch.FP32 // so that the model holds fp16's three more bits
		for x := 0.99; x < 1.01; x += 0x1p-10 {
			x := math.Round(x*1024) / 1024
			if got, want := ulp.Value(ir.Real, run(t, built[0], ir.Real, []float64{x})[0]), math.Log2(x); math.Abs(got-want) > math.Abs(want)*0x1.2p-8 {
				t.Errorf("%v: log2(%v) is %v, want %v", chip, x, got, want)
			}
		}
		if got := ulp.Value(ir.Real, run(t, built[0], ir.Real, []float64{-1})[0]); !math.IsNaN(got) {
			t.Errorf("%v: log2(-1) is %v, as tt-metal's kernel gives", chip, got)
		}
	}
}

// Every built-in kernel passes the proof, and is no slower than tt-metal's in any call that it takes.
// Only log_sigmoid may cost a tenth more, as tt-metal's is wrong by far more than 100 ULP.
func TestNoBuiltInKernelIsSlower(t *testing.T) {
	metaltest.Slow(t)
	t.Parallel()
	tools := metaltest.TTNN(t)
	plan, err := prepare(t, tools.Tree, arch.Chips, kernels.Builtin...)
	must(t, err)
	for _, chip := range arch.Chips {
		for _, setting := range []install.Setting{{Dst: arch.FP32}, {Dst: arch.BF16}, {Dst: arch.FP32, Mode: install.Fused}} {
			setting.Chip = chip
			var ops []bench.Op
			for _, c := range plan.Calls(setting) {
				scalars := c.Admitted(bench.PlainScalars(c.Routine().Program.Signature))
				ops = append(ops, c.Op(bench.ParamNames(len(scalars))...).Fixed(bench.ArgsFor(scalars...)))
			}
			build := bench.Build{Tools: tools, Chip: chip, Dst: setting.Dst, NoInpFloat32: setting.Mode == install.Fused}
			before, err := build.CompileEach(t.Context(), ops...)
			must(t, err)
			build.Overlay = plan.Overlay()
			after, err := build.CompileEach(t.Context(), ops...)
			must(t, err)
			for i, op := range ops {
				theirs, unrunnable := before[i].Cost(bench.ArgsFor())
				allowed := theirs.TileCycles
				if strings.HasPrefix(op.Call, "logsigmoid_tile") {
					allowed *= 1.1
				}
				if ours, err := after[i].Cost(bench.ArgsFor()); unrunnable == nil && (err != nil || ours.TileCycles > allowed) {
					t.Errorf("%v: %s takes %.2f tile cycles, and tt-metal's %.2f: %v", setting, op.Call, ours.TileCycles, theirs.TileCycles, err)
				}
			}
		}
	}
}
