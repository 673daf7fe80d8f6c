package chip

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

// TestAccuracyGate runs Tenstorrent's own tests of each op, unchanged, on the installed tree.
// It then runs some of them on a tree in which our headers are broken, where they must fail.
func TestAccuracyGate(t *testing.T) {
	for _, chip := range arch.Chips {
		t.Run(chip.Name, func(t *testing.T) {
			installed, broken := &installation{simulator: newSimulator(t, chip)}, newSimulator(t, chip)
			installed.after = func(t *testing.T) { plantFaults(t, installed.simulator, broken) }
			for _, k := range kernels.Builtin {
				t.Run(k.Name, func(t *testing.T) {
					runs := llkTestsOf(t, installed.simulator, k)
					installed.need(t, k)
					for _, r := range roundsOf(k, chip) {
						var outcomes []outcome
						for _, tests := range runs {
							outcomes = append(outcomes, installed.gate(t, r.arguments(tests)...)...)
						}
						r.checkFailures(t, installed.simulator, outcomes, knownFailures[chip][k.Name+r.suffix])
						r.checkReach(t, broken, outcomes)
					}
				})
			}
		})
	}
}

// A round is one pass over an op's tests.
type round struct {
	suffix   string        // of the kernel's name in knownFailures
	plugins  []string      // none leaves the tests as they are
	selected string        // as pytest's -k takes it
	reaches  []arch.Format // the widths of Dst at which it runs our kernel
}

// roundsOf returns the unchanged tests, and a round for the body that a kernel keeps for builds which show that Dst holds bf16.
func roundsOf(k *dsl.Kernel, chip *arch.Chip) (rounds []round) {
	taken := metaltest.TakenFormats(k, chip, false)
	plain := round{selected: "test", reaches: slices.DeleteFunc(slices.Clone(taken), func(dst arch.Format) bool { return dst == arch.BF16 && k.Replaces.NotFP16 })}
	ours := "test"
	if chip == arch.Blackhole || k == kernels.Tanh { // ttsim stops in upstream's code there, so the calls that stay upstream's are left out
		if slices.ContainsFunc(append(slices.Clone(k.Replaces.Unless), k.Replaces.When), func(on map[string]any) bool { return on["APPROXIMATION_MODE"] != nil }) {
			ours = "not approx_mode:Yes and not approx:Yes"
		}
		if plain.selected = ours; len(plain.reaches) == 1 {
			plain.selected += " and " + dstOption[plain.reaches[0]]
		}
	}
	if len(plain.reaches) > 0 {
		rounds = append(rounds, plain)
	}
	if slices.Contains(taken, arch.BF16) && (k.Replaces.NotFP16 || k.Entry.Takes(dsl.KnownBF16)) {
		noFP16 := ours + " and " + dstOption[arch.BF16] + " and not Float16- and not Bfp8-"
		rounds = append(rounds, round{" in bf16", []string{declareBF16}, noFP16, []arch.Format{arch.BF16}})
	}
	return rounds
}

var dstOption = map[arch.Format]string{arch.BF16: "dest_acc:No", arch.FP32: "dest_acc:Yes"}

// arguments narrows a run of pytest to the round.
func (r round) arguments(tests []string) []string {
	if at := slices.Index(tests, "-k"); at >= 0 {
		tests, r.selected = tests[:at], tests[at+1]+" and "+r.selected
	}
	return slices.Concat(tests, r.plugins, []string{"-k", r.selected})
}

// llkNames has the ops that tt-llk knows by another name than the kernel's. Case and underscores do not count.
var llkNames = map[string]string{"log2": "LogWithBase", "exp_scaled": "ExpWithBase", "divide": "SfpuElwdiv"}

// llkTestsOf returns the arguments of each run of pytest that tests a kernel, or skips if there are none.
func llkTestsOf(t *testing.T, s *simulator, k *dsl.Kernel) (runs [][]string) {
	t.Helper()
	if k == kernels.Log10 { // they call its function, but only for base 2
		t.Skip("skipped: tt-llk's tests take no logarithm to base 10")
	}
	if len(metaltest.TakenFormats(k, s.chip, false)) == 0 {
		t.Skip("skipped: the kernel leaves the calls that tt-llk's tests make to tt-metal")
	}
	function := cmp.Or(k.Replaces.Function, k.Entry.Name)
	calls, err := os.ReadFile(s.tree.Path(llkTests + "/helpers/include/sfpu_operations.h"))
	must(t, err)
	if !regexp.MustCompile(`\b` + function + `\b`).Match(calls) {
		t.Skipf("skipped: tt-llk's tests do not call %s", function)
	}
	op := cmp.Or(llkNames[k.Name], strings.ReplaceAll(k.Name, "_", ""))
	switch {
	case len(k.Signature().Operands) > 1:
		runs = [][]string{{"test_eltwise_binary_sfpu.py", "--op", cmp.Or(llkNames[k.Name], "Sfpu"+op)}}
	case s.chip == arch.WormholeB0: // the sweep feeds no infinity or NaN
		runs = [][]string{{ulpSweep, "--op", op}, {"test_eltwise_unary_sfpu.py", "--op", op, "-k", "edges"}}
	default: // the sweep skips itself, as its budgets were measured on Wormhole
		runs = [][]string{{"test_eltwise_unary_sfpu.py", "--op", op}}
	}
	if k == kernels.RPow { // whatever its name says, this file calls rpow
		runs = append(runs, []string{"test_sfpu_binary_pow_zero_base.py"})
	}
	return runs
}

// checkFailures wants exactly the known failures. So that they hide no other, they must go when their cause is mended.
func (r round) checkFailures(t *testing.T, installed *simulator, outcomes []outcome, known []knownFailure) {
	t.Helper()
	var explained []string
	passed, seen := 0, make([]int, len(known))
	for _, o := range outcomes {
		switch i := slices.IndexFunc(known, func(f knownFailure) bool { return f.explains(o) }); {
		case o.passed():
			passed++
		case i >= 0:
			seen[i]++
			explained = append(explained, o.id)
		case o.failed():
			t.Errorf("%s: %.2000s", o.id, o.failure)
		}
	}
	t.Logf("of %d tests%s, %d passed; the known failures number %v", len(outcomes), r.suffix, passed, seen)
	for i, f := range known {
		if seen[i] != f.count {
			t.Errorf("%d tests that match %q fail with %q, and %d are listed", seen[i], f.tests, f.message, f.count)
		}
	}
	if explained == nil {
		return
	}
	// There is no headroom report here: its figures were measured against the old golden values.
	for _, o := range installed.pytest(t, slices.Concat(explained, r.plugins, []string{mendGate})...) {
		if o.failed() {
			t.Errorf("%s fails also when it is mended: %.2000s", o.id, o.failure)
		}
	}
}

var storedRegister = regexp.MustCompile(`SFPSTORE\([^,]+,`)

// plantFaults copies the installed headers to another tree, where ours store 1 in place of each result.
func plantFaults(t *testing.T, from, to *simulator) {
	t.Helper()
	folder := metal.KernelFolder(from.chip.Name)
	headers, err := filepath.Glob(from.tree.Path(folder + "/*.h"))
	must(t, err)
	for _, header := range headers {
		text, err := os.ReadFile(header)
		must(t, err)
		name := filepath.Base(header)
		if strings.HasPrefix(name, "sfpugen_") {
			text = storedRegister.ReplaceAll(text, []byte("SFPSTORE(p_sfpu::LCONST_1,"))
		}
		must(t, os.WriteFile(to.tree.Path(folder+"/"+name), text, 0o644))
	}
}

var approximate = regexp.MustCompile(`approx\w*:Yes`)

// checkReach takes one test that passed for each width of Dst, and wants it to find wrong numbers in the broken tree.
func (r round) checkReach(t *testing.T, broken *simulator, outcomes []outcome) {
	t.Helper()
	var probes []string
	for _, dst := range r.reaches {
		if i := slices.IndexFunc(outcomes, func(o outcome) bool {
			return o.passed() && !approximate.MatchString(o.id) && strings.Contains(o.id, "dest_acc:No") == (dst == arch.BF16)
		}); i >= 0 {
			probes = append(probes, outcomes[i].id)
		}
	}
	if probes == nil {
		t.Fatal("no test passed")
	}
	for _, o := range broken.pytest(t, append(probes, r.plugins...)...) {
		if !o.wrongNumbers() {
			t.Errorf("%s does not see a fault in our header: %s", o.id, cmp.Or(o.failure, "it passes"))
		} else {
			t.Logf("%s sees the planted fault", o.id)
		}
	}
}
