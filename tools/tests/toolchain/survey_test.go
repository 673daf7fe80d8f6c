package toolchain

import (
	"encoding/json"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/survey"
	"github.com/sfpugen/sfpugen/tools/sfpugen/cli"
)

func TestSurveyBeforeAndAfterInstall(t *testing.T) {
	before, after := metaltest.Dir(t, metaltest.TTNNVar), metaltest.CopyTTNN(t).Root
	sfpugen(t, 0, "install", after, "-kernel", "exp2", "-arch", "blackhole")
	args := []string{"survey", before, after, "-arch", "blackhole", "-dst", "bf16", "-op", "exp2,tanh"}

	out, _ := sfpugen(t, 0, append(args, "-json")...)
	var report survey.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil || len(report.Ops) != 4 || len(report.SpeedUps) != 2 {
		t.Fatalf("%v in %s", err, out)
	}
	theirs, ours, bystander, means := report.Ops[0], report.Ops[1], report.Ops[3], report.SpeedUps[1]
	speedUp := theirs.CyclesPerRow / ours.CyclesPerRow
	if theirs.Misrounded != 1239 || ours.MaxULP > 0.55 || ours.WrongClasses > 0 || speedUp < 1.2 || ours.SpeedUp != speedUp || ours.Unchanged {
		t.Errorf("exp2 goes from %+v to %+v", theirs, ours)
	}
	if !bystander.Unchanged || bystander.MaxULP != report.Ops[2].MaxULP {
		t.Errorf("tanh goes from %+v to %+v", report.Ops[2], bystander)
	}
	if math.Abs(means.Changed.Mean-speedUp)+math.Abs(means.All.Mean-math.Sqrt(speedUp)) > 1e-9 {
		t.Errorf("the means are %+v for speed-ups of %v and 1", means, speedUp)
	}

	plots := filepath.Join(t.TempDir(), "new (plots)")
	out, _ = sfpugen(t, 0, append(args, "-changed", "-plot", plots)...)
	requireAll(t, out, "- Before: ttnn 0.81.1", "\\| `exp2` \\| 27.0 → \\d+.\\d \\| 1.\\d\\d +\\| 0.939 → 0.5", `Geometric mean .*\*\*1.\d\d\*\*`,
		`!\[exp2\]\(\S+/new%20%28plots%29/exp2.png\)`)
	picture, _ := os.ReadFile(filepath.Join(plots, "exp2.png"))
	if _, err := png.Decode(strings.NewReader(string(picture))); err != nil || strings.Contains(out, "tanh") {
		t.Errorf("want a plot, and exp2 alone: %v\n%s", err, out)
	}

	// The tree's own kernel is still the one that verify compares with.
	out, _ = sfpugen(t, 0, "verify", "-toolchain", after, "-kernel", "exp2", "-arch", "blackhole", "-dst", "bf16", "-dialect", "tti", "-samples", "256")
	requireAll(t, out, `exp2_tile\S+ +blackhole +bf16 +tti +\| 27.0 .*\| 27.0 `)
}

func TestWrongSurveys(t *testing.T) {
	empty := t.TempDir()
	for want, args := range map[string][]string{
		"name a tt-metal tree":          {},
		"or two to compare":             {empty, empty, empty},
		"is not a tt-metal tree":        {empty},
		"no such file":                  {filepath.Join(empty, "absent")},
		"did you mean gelu":             {empty, "-op", "exp,geul"},
		"-changed needs two trees":      {empty, "-changed"},
		"-samples must be":              {empty, "-samples", "0"},
		"-plot takes a folder":          {empty, "-plot", "errors.svg"},
		"absent.json: no such file or ": {empty, "-ops", filepath.Join(empty, "absent.json")},
	} {
		var out, errs strings.Builder
		if status := cli.Run(t.Context(), append([]string{"survey"}, args...), &out, &errs); status != 2 || !strings.Contains(errs.String(), want) {
			t.Errorf("survey %s exits %d with %q, want 2 and %q", args, status, &errs, want)
		}
	}
}
