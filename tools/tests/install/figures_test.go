package install

import (
	"flag"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/survey"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

var updateFigures = flag.Bool("update", false, "survey the built-in kernels, and write the tables of figures in the docs")

var (
	// family is the rows of pow, exp and log. Squares and cubes count in no mean.
	family    = strings.Fields("pow pow_scalar pow_large_scalar rpow exp2 exp log2 log log10 sigmoid silu gelu softplus")
	uncounted = strings.Fields("pow_2 pow_3 exp_scaled")
	headlines = strings.Fields("pow exp log silu gelu gelu_tanh rsqrt erfc")
)

// figures holds the entries of one op in one format: before and after, for each chip on which it changes.
type figures map[string][]*survey.Entry

func (f figures) cycles(side string) string {
	var cells []string
	for _, chip := range arch.Chips {
		cell := "-"
		if i := slices.IndexFunc(f[side], func(e *survey.Entry) bool { return e.Arch == chip.Name }); i >= 0 {
			cell = fmt.Sprintf("%.1f", f[side][i].CyclesPerRow)
		}
		cells = append(cells, cell)
	}
	return strings.Join(cells, " / ")
}

func (f figures) worst(side string) (ulp float64, wrong uint64) {
	for _, e := range f[side] {
		ulp, wrong = max(ulp, e.MaxULP), max(wrong, e.WrongClasses)
	}
	return ulp, wrong
}

func (f figures) errors() string {
	before, _ := f.worst("before")
	after, _ := f.worst("after")
	return fmt.Sprintf("%.3g → %.2f", before, after)
}

func meanSpeedUp(entries []*survey.Entry) string {
	sum := 0.0
	for _, e := range entries {
		sum += math.Log(e.SpeedUp)
	}
	return fmt.Sprintf("%.2f", math.Exp(sum/float64(len(entries))))
}

func TestFiguresInTheDocs(t *testing.T) {
	if !*updateFigures {
		t.Skip("skipped: the survey takes minutes, and runs with -update")
	}
	plan, err := install.NewPlan(t.Context(), request(t, metaltest.TTNN(t).Tree, arch.Chips, kernels.Builtin...))
	must(t, err)
	report, err := plan.Survey(t.Context(), t.Output())
	must(t, err)
	var ops []string
	rows, groups := map[[2]string]figures{}, map[string][]*survey.Entry{}
	for _, e := range report.Ops {
		key := [2]string{e.Op, e.Dst}
		if rows[key] == nil {
			rows[key] = figures{}
		}
		if rows[key][e.Side] = append(rows[key][e.Side], e); !slices.Contains(ops, e.Op) {
			ops = append(ops, e.Op)
		}
		if e.Side == "after" && e.WrongClasses > 0 {
			t.Errorf("%v has %d wrong classes, and the docs say that ours have none", e.Place, e.WrongClasses)
		}
		if group := "the others in " + e.Dst; e.SpeedUp > 0 && !slices.Contains(uncounted, e.Op) {
			if slices.Contains(family, e.Op) {
				group = "the pow, exp and log family"
			}
			groups[group], groups["all"] = append(groups[group], e), append(groups["all"], e)
		}
	}
	means := table.New("Ops", "Geometric mean of the speed-ups")
	for _, group := range []string{"the pow, exp and log family", "the others in bf16", "the others in fp32", "all"} {
		means.Add(group, meanSpeedUp(groups[group]))
	}
	full, short := means.Markdown(), table.New("Op", "fp32 tile cycles", "fp32 ULP", "bf16 tile cycles", "bf16 ULP")
	for _, dst := range arch.Formats {
		page := table.New("Op", "Upstream's tile cycles", "Ours", "Speed-up", "ULP", "Upstream's wrong classes")
		for _, op := range ops {
			if f := rows[[2]string{op, dst.String()}]; f["before"] != nil {
				_, wrong := f.worst("before")
				counted := slices.DeleteFunc(slices.Clone(f["after"]), func(e *survey.Entry) bool { return e.SpeedUp == 0 })
				page.Add(table.Code(op), f.cycles("before"), f.cycles("after"), meanSpeedUp(counted), f.errors(), table.Count(wrong))
			}
		}
		full += "\n### " + dst.String() + "\n\n" + page.Markdown()
	}
	for _, op := range headlines {
		if wide, narrow := rows[[2]string{op, "fp32"}], rows[[2]string{op, "bf16"}]; wide != nil && narrow != nil {
			whole := func(f figures) string {
				return fmt.Sprintf("%.0f → **%.0f**", f["before"][0].CyclesPerRow, f["after"][0].CyclesPerRow)
			}
			short.Add(op, whole(wide), wide.errors(), whole(narrow), narrow.errors())
		}
	}
	rewrite(t, "docs/figures.md", full)
	rewrite(t, "README.md", fmt.Sprintf("%s\nAll the ops together are %s times as fast as upstream's, as a geometric mean.\n", short.Markdown(), meanSpeedUp(groups["all"])))
}

var generatedFigures = regexp.MustCompile(`(?s)(<!-- generated figures -->\n).*(\n<!-- end -->)`)

func rewrite(t *testing.T, name, figures string) {
	text, err := os.ReadFile("../../../" + name)
	if err != nil || !generatedFigures.Match(text) {
		t.Fatalf("%s has no place for the figures: %v", name, err)
	}
	must(t, os.WriteFile("../../../"+name, generatedFigures.ReplaceAll(text, []byte("${1}\n"+figures+"${2}")), 0o644))
}
