package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/sfpugen/cli"
)

// runULP runs the command on a line of plain words followed by further arguments, and checks its status.
func runULP(tb testing.TB, status int, line string, more ...string) (stdout, stderr string) {
	tb.Helper()
	var out, errs bytes.Buffer
	if got := cli.Run(tb.Context(), append(strings.Fields("ulp "+line), more...), &out, &errs); got != status {
		tb.Fatalf("ulp %s: status %d, want %d\n%s%s", line, got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

func ulpReport(t *testing.T, status int, line string, more ...string) (r measure.Report) {
	t.Helper()
	out, _ := runULP(t, status, "-json "+line, more...)
	if err := json.Unmarshal([]byte(out), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func saveForULP(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestULPLabelsItsFigures(t *testing.T) {
	for line, want := range map[string]string{
		"exp2 -dst bf16": "65536 exhaustive", "exp2 -dst fp32 -samples 100k": "100000 sampled",
		"log2 -dst fp32 -x 1:1.01 -exhaustive": "83887 exhaustive", "binary_pow -dst fp32 -edges": "16900 sampled",
		"unary_power_iterative -dst bf16 -y 2,3": "131072 exhaustive", "log2 -dst fp32 -x 0.5:50000:log1000": "1000 sampled",
		"exp2 -function _sfpu_exp2_bf16_ -fp32-operands -x 1:1.01": "83887 exhaustive",
	} {
		r := ulpReport(t, 0, line+" -arch blackhole")
		if got := fmt.Sprint(r.Cases, " ", r.Coverage); got != want || r.MaxULP < 0.4 || r.MaxULP > 4 || r.CyclesPerRow == 0 {
			t.Errorf("%s: %s, max %v, %v cycles; want %s", line, got, r.MaxULP, r.CyclesPerRow, want)
		}
	}
}

func TestULPPortablePathGivesTheSameReport(t *testing.T) {
	const line = "exp2 -samples 50000 -json"
	vector, _ := runULP(t, 0, line)
	if portable, _ := runULP(t, 0, line+" -portable"); portable != vector || strings.Count(vector, `"max_ulp"`) != 4 {
		t.Errorf("portable:\n%s\nvector:\n%s", portable, vector)
	}
}

func TestULPPrintsACommandThatTracesTheWorstInput(t *testing.T) {
	worst := ulpReport(t, 1, "log2 -arch wormhole_b0 -dst fp32 -samples 1e5 -max-ulp 0.5").Broken.Examples[0]
	_, args, _ := strings.Cut(worst.Explain, "sfpugen explain ")
	var out bytes.Buffer
	if status := cli.Run(t.Context(), strings.Fields("explain "+args), &out, &out); status != 0 || !strings.Contains(out.String(), worst.GotBits) {
		t.Errorf("%s does not end in %s:\n%s", worst.Explain, worst.GotBits, &out)
	}
}

func TestULPHonoursAFileOfCases(t *testing.T) {
	const rows = "op\tdtype\tx\ty\texpected\npow\tfp32\t9\t2\t81\nexp2\tfp32\t-0.0\t\t1\npow\tbf16\t-2\t3\t-8\n"
	if out, _ := runULP(t, 0, "unary_power_iterative -cases", saveForULP(t, "right.tsv", rows)); strings.Count(out, "0 of 1") < 4 {
		t.Errorf("each chip and format should have one row:\n%s", out)
	}
	out, _ := runULP(t, 1, "unary_power_iterative -cases", saveForULP(t, "wrong.tsv", rows+"pow\tfp32\t2\t3\t9\n"))
	if !strings.Contains(out, "line 5: x = 2, y = 3 gives 8; the row has 9, but the reference 8") {
		t.Errorf("the wrong row is not named:\n%s", out)
	}
}

func TestULPShardsMergeToTheWholeReportAndPlot(t *testing.T) {
	const line = "exp2 -against log2 -arch blackhole -samples 300000 -json -plot"
	dir := t.TempDir()
	whole, _ := runULP(t, 0, line, filepath.Join(dir, "whole.svg"))
	var shards []string
	for _, shard := range []string{"2/2", "1/2"} {
		out, _ := runULP(t, 0, line, filepath.Join(dir, "part.svg"), "-shard", shard)
		shards = append(shards, saveForULP(t, "shard.json", out))
	}
	if merged, _ := runULP(t, 0, "-merge -json -plot", append([]string{filepath.Join(dir, "merged.svg")}, shards...)...); merged != whole {
		t.Errorf("merged:\n%s\nwhole:\n%s", merged, whole)
	}
	want, _ := os.ReadFile(filepath.Join(dir, "whole.svg"))
	if got, err := os.ReadFile(filepath.Join(dir, "merged.svg")); err != nil || !bytes.Equal(got, want) || !bytes.Contains(got, []byte("before: log2")) {
		t.Errorf("the merged plot differs (%v)", err)
	}
	if out, errs := runULP(t, 1, "-merge", shards[0]); !strings.Contains(out, "PARTIAL") || !strings.Contains(errs, "1/2 is the first that is missing") {
		t.Errorf("one shard of two:\n%s%s", out, errs)
	}
	other, _ := runULP(t, 0, line, filepath.Join(dir, "part.svg"), "-shard", "1/2", "-seed", "2")
	if _, errs := runULP(t, 2, "-merge", shards[0], saveForULP(t, "other.json", other)); !strings.Contains(errs, "different sweeps") {
		t.Errorf("another seed: %s", errs)
	}
}

func TestULPPrintsWhatItHasWhenInterrupted(t *testing.T) {
	// An interrupt that comes before the sweep has begun leaves nothing to print.
	for wait := 100 * time.Millisecond; ; wait *= 2 {
		ctx, cancel := context.WithTimeout(t.Context(), wait)
		var out, errs bytes.Buffer
		status := cli.Run(ctx, strings.Fields("ulp exp2 -dst fp32 -samples 1T"), &out, &errs)
		cancel()
		if status == 130 && regexp.MustCompile(`coverage +PARTIAL .*\ncases +[1-9]`).Match(out.Bytes()) {
			return
		}
		if status != 130 || wait > 10*time.Second {
			t.Fatalf("status %d\n%s%s", status, &out, &errs)
		}
	}
}

func TestULPNamesAWrongCall(t *testing.T) {
	bad := saveForULP(t, "bad.csv", "x,y\n1,2\n3,four\n")
	if _, errs := runULP(t, 2, "unary_power_iterative -cases", bad); !strings.Contains(errs, `bad.csv:3: column y: "four" is not a number`) {
		t.Errorf("a malformed row: %s", errs)
	}
	if _, errs := runULP(t, 2, "exp2 -cases", saveForULP(t, "other.csv", "op,x\nlog2,1\n")); !strings.Contains(errs, "no row is for exp2") {
		t.Errorf("no rows: %s", errs)
	}
	for line, want := range map[string]string{
		"":                                    "name a kernel",
		"epx2":                                `unknown kernel "epx2": did you mean exp2?`,
		"exp2 -x 2:1":                         "the range 2:1 is reversed",
		"exp2 -y 2":                           "exp2 has no operand y",
		"exp2 -samples 0":                     "give a whole number",
		"exp2 -samples 5 -exhaustive":         "-exhaustive and -samples each choose",
		"exp2 -edges -seed 2":                 "leave out -seed",
		"unary_power_iterative -exhaustive":   "choose exponents with -y",
		"exp2 -shard 0/2":                     "I from 1 to N",
		"exp2 -plot a.jpg":                    ".svg or .png",
		"exp2 -plot missing/a.png":            "no folder missing",
		"exp2 -against unary_power_iterative": "take different operands",
		"exp2 -fp32-operands":                 "is for -function",
		"exp2 -cases missing.csv":             "missing.csv",
		"exp2 -cases a.csv -x 1":              "leave out -x and -y",
		"exp2 -variant FAST=true":             "has no template parameter FAST",
		"exp2 -variant FAST":                  "give NAME=true or NAME=false",
		"-merge":                              "name the shards' files",
		"-merge -dst bf16 a.json":             "leave out -dst",
		"exp2 -function _sfpu_exp2_bf16__":    "did you mean _sfpu_exp2_bf16_?",
	} {
		if out, errs := runULP(t, 2, line); out != "" || !strings.Contains(errs, want) {
			t.Errorf("%s: got %q, want %q", line, out+errs, want)
		}
	}
}

func TestULPMeasuresAHandWrittenHeaderBesideOurs(t *testing.T) {
	metaltest.Toolchain(t)
	header := saveForULP(t, "chord.h", `#include "sfpi.h"
namespace ckernel::sfpu {
inline void chord() {
    for (int row = 0; row < 8; row++) {
        sfpi::vFloat x = sfpi::dst_reg[0];
        sfpi::dst_reg[0] = x + 1.0f;
        sfpi::dst_reg++;
    }
}
}`)
	r := ulpReport(t, 0, "exp2 -arch wormhole_b0 -dst fp32 -x 0,0.5,1 -call chord() -header", header)
	// 1.5 is 0.0858 above the square root of 2.
	if before := r.Against; r.MaxULP > 1 || before.Kernel != "chord.h" || int(before.MaxULP) != 719628 || before.CyclesPerRow >= r.CyclesPerRow {
		t.Errorf("before: %+v", before)
	}
}

// BenchmarkULP runs the whole command on all cores, beside the portable path.
func BenchmarkULP(b *testing.B) {
	for _, c := range []struct {
		name, line string
		lanes      int
	}{
		{"pow", "binary_pow", 200e6}, {"pow_portable", "binary_pow -portable", 20e6},
		{"exp2", "exp2", 200e6}, {"exp2_portable", "exp2 -portable", 20e6},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				runULP(b, 0, c.line+" -arch wormhole_b0 -dst fp32 -json -samples", fmt.Sprint(c.lanes))
			}
			b.ReportMetric(float64(c.lanes*b.N)/b.Elapsed().Seconds()/1e6, "Mlanes/s")
		})
	}
}
