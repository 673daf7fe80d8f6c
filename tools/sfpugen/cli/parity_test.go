package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

func runParity(t *testing.T, status int, line string) (output string) {
	t.Helper()
	var text strings.Builder
	if got := Run(t.Context(), append([]string{"parity"}, strings.Fields(line)...), &text, &text); got != status {
		t.Fatalf("parity %s: status %d, want %d\n%s", line, got, status, &text)
	}
	return text.String()
}

func TestParityRunsTheControlBandByDefault(t *testing.T) {
	text := strings.Join(strings.Fields(runParity(t, exitOK, "")), " ")
	for _, want := range []string{
		"wormhole_b0 e4m3fn(bf16(x)) e4m3fn(x) 2048 0.125",
		"blackhole e4m3fn(bf16(bf16(x) * 1.5)) e4m3fn(x * 1.5) 3071 0.25",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
}

func TestParityComparesTwoKernels(t *testing.T) {
	var got parityResult
	if err := json.Unmarshal([]byte(runParity(t, exitOK, "exp2 log2 -x 1,4 -arch blackhole -dst fp32 -json")), &got); err != nil {
		t.Fatal(err)
	}
	if got.Version != 1 || len(got.Comparisons) != 1 || got.Comparisons[0].Differ != 2 || got.Comparisons[0].Largest.Size != 14 {
		t.Errorf("got %+v", got)
	}
}

func TestParityLeavesOutAUsersRoundingPoints(t *testing.T) {
	const call = "quantize ../../../dsl/examples -arch blackhole -dst fp32 -x 1:2"
	text := runParity(t, exitOK, call)
	for _, want := range []string{`without "input"`, "e4m3fn(bf16(x * 1.5))", `without "product"`, "e4m3fn(bf16(x) * 1.5)"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
	if text := runParity(t, exitUsage, call+" -without prodcut"); !strings.Contains(text, "product") {
		t.Errorf("no suggestion in %s", text)
	}
}

func TestParityNamesAWrongCall(t *testing.T) {
	for line, want := range map[string]string{
		"-without bf16":         "needs a kernel",
		"-dst bf16":             "needs an fp32 Dst",
		"exp2":                  "names no rounding point",
		"exp2 lgo2":             "log2",
		"exp2 log2 -without a":  "with itself",
		"exp2 log2 -y 2":        "leave out -y",
		"exp2 log2 -x 2:1":      "reversed",
		"exp2 binary_pow":       "same operands",
		"binary_pow binary_pow": "with -y",
	} {
		if text := runParity(t, exitUsage, line); !strings.Contains(text, want) {
			t.Errorf("parity %s: no %q in %s", line, want, text)
		}
	}
}
