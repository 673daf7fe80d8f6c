package survey

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

func surveyed(t *testing.T, options Options) *Report {
	t.Helper()
	if options.Log = io.Discard; options.Trees == nil {
		options.Trees = []*metal.Toolchain{metaltest.TTNN(t)}
	}
	report, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func opsOf(t *testing.T, table string, names ...string) (chosen []*Op) {
	t.Helper()
	ops, err := Ops(saved(t, table))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		chosen = append(chosen, Named(ops, name))
	}
	if names == nil {
		return ops
	}
	return chosen
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ops.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func requireAll(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("nothing matches %s in:\n%s", pattern, text)
		}
	}
}

// onSilicon is how many of all bf16 inputs gave a result that is not correctly rounded on a Blackhole
// card, in Tenstorrent's tt-eltwise-accuracy-report.
var onSilicon = map[string]uint64{
	"exp": 1153, "exp2": 1239, "expm1": 0, "log": 63, "log2": 59, "log10": 58, "log1p": 109, "sigmoid": 482,
	"cbrt": 846, "cosh": 4, "leaky_relu": 15341,
}

// tileCycles has those of ttnn 0.81.1 with each op compiled by itself: fp32 and then bf16, on Wormhole and then Blackhole.
var tileCycles = map[string][4]float64{
	"pow": {186.4, 168.3, 110.1, 100.3}, "pow_scalar": {167.8, 145.7, 104.8, 98.6}, "pow_3": {7.4, 7.3, 7.4, 7.3},
	"rpow": {187.8, 168.5, 106.4, 100.3}, "exp2": {31.1, 31.0, 26.4, 27.0}, "exp": {44.8, 43.0, 21.1, 17.8},
	"log2": {43.4, 43.3, 32.4, 32.3}, "log": {38.4, 38.3, 27.4, 27.3}, "log10": {41.4, 41.3, 30.4, 30.3},
	"sigmoid": {61.4, 52.3, 45.4, 37.3}, "silu": {63.4, 54.3, 47.4, 39.3}, "gelu": {98.4, 89.3, 82.4, 76.3},
	"softplus": {102.1, 96.3, 45.1, 40.0},
}

func TestReleasedTTNN(t *testing.T) {
	metaltest.Slow(t)
	ops := opsOf(t, "[]")
	report := surveyed(t, Options{Ops: ops, Chips: arch.Chips, Formats: arch.Formats, Samples: 1 << 16})
	if len(ops) < 30 || len(report.Ops) != 4*len(ops) {
		t.Fatalf("%d builds of %d ops ran; not run: %v", len(report.Ops), len(ops), report.Skipped)
	}
	columns := map[string]int{"wormhole_b0 fp32": 0, "blackhole fp32": 1, "wormhole_b0 bf16": 2, "blackhole bf16": 3}
	counts, cycles := 0, 0
	for _, e := range report.Ops {
		column := columns[e.Arch+" "+e.Dst]
		if want, known := tileCycles[e.Op]; known {
			if cycles++; math.Abs(e.CyclesPerRow-want[column]) > 0.051 {
				t.Errorf("%v takes %.2f tile cycles, want %v", e.Place, e.CyclesPerRow, want[column])
			}
		}
		if want, known := onSilicon[e.Op]; known && column == 3 {
			if counts++; e.Misrounded != want || e.Cases != 1<<16 {
				t.Errorf("%v: %d of %d results are not correctly rounded, and on a card %d", e.Place, e.Misrounded, e.Cases, want)
			}
		}
		// A row whose reference or scalars are not its op's would be far off on most inputs.
		if a := e.accuracy; e.Dst == "bf16" && (a.Measured == 0 || a.Over[len(a.Over)-1].Count > a.Measured/4) {
			t.Errorf("%v: %+v of %d results; the worst is %+v", e.Place, a.Over, a.Measured, e.Worst)
		}
	}
	if counts != len(onSilicon) || cycles != 4*len(tileCycles) {
		t.Errorf("only %d counts and %d cycles were compared", counts, cycles)
	}
	requireAll(t, report.Markdown(), "Tree: ttnn 0.81.1, compiled by SFPI 7",
		"`exp` +\\| 17.8 +\\| 0.908 +\\| \\S+ +\\| 1,153 +\\| 254 NaN +\\| all +\\| 180 +\\| init: L12-13, ADDR_MOD_6; call: replay slot 0-15")
}

func TestOpsThatCannotRunAreListed(t *testing.T) {
	const table = `[
		{"name": "absent", "include": "api/compute/absent.h", "call": "absent_tile(0)", "reference": "x"},
		{"name": "misspelt", "call": "abz_tile(0)", "reference": "abs(x)"},
		{"name": "macro", "call": "TTI_SFPLOADMACRO(0, 0, 3, 0)", "reference": "x"},
		{"name": "elsewhere", "init": "abs_tile_init()", "call": "abs_tile(1)", "reference": "abs(x)"},
		{"name": "lerp", "include": "api/compute/eltwise_unary/lerp.h", "init": "lerp_tile_init()", "call": "lerp_tile<DataFormat::Float32>(0, 1, 2, 0)",
		 "reference": "x + z * (y - x)", "domain": {"x": "1:2", "y": "2:4", "z": "0.25:1"}}]`
	report := surveyed(t, Options{
		Ops: opsOf(t, table, "absent", "macro", "elsewhere", "lerp", "misspelt"), Chips: arch.Chips[:1], Formats: []arch.Format{arch.FP32}, Samples: 4096,
	})
	requireAll(t, report.Markdown(), "`absent` .*: the tree has no api/compute/absent.h", "`misspelt` .*does not compile.*abz",
		"`macro` .*SFPLOADMACRO.* is not modelled", "`elsewhere` .*stores nothing in row 0 of tile 0", "`lerp` .*4,096 sampled with x in")
	if len(report.Ops) != 1 || report.Ops[0].MaxULP < 0.4 || report.Ops[0].MaxULP > 2 {
		t.Errorf("want lerp alone, within 2 ULP:\n%s", report.Markdown())
	}
}

func TestWhatFiguresHide(t *testing.T) {
	const table = `[
		{"name": "fast_exp", "include": "api/compute/eltwise_unary/exp.h", "init": "exp_tile_init<true>()", "call": "exp_tile<true>(in0)", "reference": "exp(x)"},
		{"name": "stuck", "init": "abs_tile_init()", "call": "abs_tile(in0 & 0)", "reference": "abs(x)"}]`
	softplus, err := ForKernel(kernels.Softplus, Op{
		Name: "softplus", Include: "api/compute/eltwise_unary/softplus.h", Init: "softplus_tile_init()", Call: "softplus_tile(in0, beta, inverse_beta, threshold)",
		Scalars: map[string]float32{"beta": 1, "inverse_beta": 1, "threshold": 20},
	}, "beta", "inverse_beta", "threshold")
	if err != nil {
		t.Fatal(err)
	}
	tree := metaltest.TTNN(t)
	report := surveyed(t, Options{
		Trees: []*metal.Toolchain{tree, tree}, Ops: append(opsOf(t, table, "fast_exp", "stuck"), softplus),
		Chips: []*arch.Chip{arch.Blackhole}, Formats: []arch.Format{arch.BF16}, Samples: 4096,
	})
	requireAll(t, report.Markdown(), "`fast_exp` .*a card uses SFPLOADMACRO", "`stuck` .*in0 = 3.*writes row 0 of tile 0", "`softplus` +\\| 40.0 .* 4,096 sampled")
	if fast := report.Ops[1]; fast.SpeedUp != 0 || report.SpeedUps[0].All.Count != 2 {
		t.Errorf("%+v has a speed-up, or counts in %+v", fast, report.SpeedUps)
	}
}

func TestWrongTables(t *testing.T) {
	const good = `"name": "a", "call": "f(0)"`
	for table, want := range map[string]string{
		``:                                   "ops.json:1: a table of ops is a JSON list",
		"[\n\n{" + good + `, "formula": 1}]`: `ops.json:3: unknown field "formula"`,
		"[{" + good + "}]":                   "it has no reference",
		`[{"name": "../a", "call": "f()"}]`:  "its name must be",
		"[{" + good + `, "reference": "x"}`:  "does not end with ]|unexpected end",
		"[] []":                              "text after the list",
		"[{" + good + `, "reference": "x"},` + "\n{" + good + `, "reference": "x"}]`: "ops.json:2: there are two ops named a",
		"[{" + good + `, "reference": "x // 2"}]`:                                    `write floor`,
		"[{" + good + `, "reference": "pow(x)"}]`:                                    "no function pow of 1 argument",
		"[{" + good + `, "reference": "x * k"}]`:                                     "k is not x, y, z",
		"[{" + good + `, "reference": "x", "domain": {"y": "1:2"}}]`:                 `"y" is not one of its operands`,
		"[{" + good + `, "reference": "x", "scalars": {"k": null}}]`:                 "scalars: k: is null",
		"[{" + good + `, "reference": "x", "domain": {"x": null}}]`:                  "domain: x: is null",
		"[{" + good + `, "reference": "x", "scalars": {"k": 1, "k": 2}}]`:            "k is given twice",
		"[{" + good + `, "reference": "x", "Reference": "-x"}]`:                      "reference is given twice",
		"[{" + good + `, "reference": "x", "scalars": {"k;": 1}}]`:                   "a scalar cannot be named",
		"[{" + good + `, "reference": "x", "scalars": {"k": 1e40}}]`:                 "1e40",
	} {
		if _, err := Ops(saved(t, table)); err == nil {
			t.Errorf("%s is accepted", table)
		} else {
			requireAll(t, err.Error(), want)
		}
	}
}

func TestRowReplacesTheBuiltInOne(t *testing.T) {
	ops := opsOf(t, "\ufeff[\r\n"+`{"Name": "EXP", "call": "exp_tile<true>(0)", "reference": "exp(x)"}`+"\r\n]\r\n")
	if len(ops) != len(opsOf(t, "[]")) || !strings.Contains(Named(ops, "exp").Call, "<true>") {
		t.Errorf("the table is:\n%s", List(ops))
	}
}
