package measure_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

// contest reports on a flawed pow against a worse one.
func contest(t *testing.T, inputs sweep.Inputs, shard sweep.Shard) *measure.Report {
	t.Helper()
	var sides []*measure.Report
	for _, noise := range []ulp.Bits{3, 100} {
		s := flawedPow(func(x, right ulp.Bits) ulp.Bits {
			if x == 0x7fc00000 {
				return 0
			}
			return right ^ (x*0x9e3779b1>>8%noise | 1)
		})
		result, err := sweep.Run(t.Context(), s, inputs, sweep.Options{Shard: shard, Profile: true})
		if err != nil {
			t.Fatal(err)
		}
		target := measure.TargetOf(s)
		target.Explain = "sfpugen explain model"
		r := measure.NewReport(target, result)
		if shard.Count > 0 {
			r.Part = &measure.Part{Shard: shard, Sweep: result.Inputs, Result: result, Profile: result.Profile}
		}
		sides = append(sides, r)
	}
	sides[0].Against = sides[1]
	return sides[0]
}

func save(t *testing.T, reports ...*measure.Report) string {
	t.Helper()
	data, err := measure.JSON(reports)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "shard.json")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestMergedShardsEqualTheWholeSweep(t *testing.T) {
	inputs := sweep.Sampled(ulp.Domain{}, 300_000, 1)
	var paths []string
	for _, index := range []int{2, 3, 1} {
		paths = append(paths, save(t, contest(t, inputs, sweep.Shard{Index: index, Count: 3})))
	}
	merged, gaps, err := measure.Merge(paths)
	if err != nil || gaps != nil {
		t.Fatal(gaps, err)
	}
	if diff := cmp.Diff([]*measure.Report{contest(t, inputs, sweep.Shard{})}, merged); diff != "" {
		t.Error(diff)
	}

	merged, gaps, err = measure.Merge(paths[:2])
	if err != nil || merged[0].Coverage != "partial" || !strings.Contains(fmt.Sprint(gaps), "1/3 is the first that is missing") {
		t.Errorf("two of three shards: %v, %v", gaps, err)
	}
}

func TestMergeRefuses(t *testing.T) {
	shard := func(seed uint64, index, count int) string {
		return save(t, contest(t, sweep.Sampled(ulp.Domain{}, 1000, seed), sweep.Shard{Index: index, Count: count}))
	}
	first, future := shard(1, 1, 2), contest(t, sweep.Edges(ulp.Domain{}), sweep.Shard{})
	unsplit := save(t, future)
	future.Version++
	for _, c := range [][2]string{
		{first, "both hold shard 1/2"}, {shard(2, 2, 2), "different sweeps"}, {shard(1, 2, 3), "different sweeps"},
		{unsplit, "not a shard"}, {save(t, future), "format version 2"}, {"report_test.go", "is not the output of"},
	} {
		if _, _, err := measure.Merge([]string{first, c[0]}); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
}

func TestJSONHasTheHeadlineFiguresAtTheTop(t *testing.T) {
	r := contest(t, sweep.Sampled(ulp.Domain{}, 5000, 1), sweep.Shard{})
	data, err := measure.JSON([]*measure.Report{r})
	if err != nil {
		t.Fatal(err)
	}
	var top map[string]any
	if err := json.Unmarshal(data, &top); err != nil {
		t.Fatal(err)
	}
	if top["version"] != 1.0 || top["cases"] != 5000.0 || top["max_ulp"] != r.Worst[0].ULP || top["coverage"] != "sampled" {
		t.Errorf("%s", data)
	}
}

func TestTextShowsFaultsBesideTheError(t *testing.T) {
	r := contest(t, sweep.Exhaustive(ulp.Domain{X: ulp.Only(ulp.Bits(0x7fc00000).Float(), 3), Y: ulp.Only(0.5, 2)}), sweep.Shard{})
	text := measure.Text([]*measure.Report{r}, 1)
	for _, want := range []string{
		`(?m)^cases +4 +4$`, `(?m)^wrong NaN +2 +2$`, `(?m)^contract +BROKEN on \d +BROKEN on \d$`,
		`x = nan, y = 0.5 gives 0 for nan\n +\$ sfpugen explain model -arch wormhole_b0 -dst fp32 -x nan -y 0.5\n`,
	} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
}

func TestShardsOfTheFirstReleaseMergeAsTheyDidThen(t *testing.T) {
	merged, gaps, err := measure.Merge([]string{"testdata/released-shard1.json", "testdata/released-shard2.json"})
	if err != nil || gaps != nil {
		t.Fatal(gaps, err)
	}
	got, err := measure.JSON(merged)
	want, _ := os.ReadFile("testdata/released-merged.json")
	if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
