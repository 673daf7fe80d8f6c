package toolchain

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

type accuracy struct {
	Cases  int     `json:"cases"`
	MaxULP float64 `json:"max_ulp"`
}

func measure(t *testing.T, args ...string) (a accuracy) {
	t.Helper()
	out, _ := sfpugen(t, 0, append([]string{"ulp", "-json", "-arch", "wormhole_b0", "-dst", "bf16"}, args...)...)
	if err := json.Unmarshal([]byte(out), &a); err != nil || a.Cases == 0 {
		t.Fatalf("%v in:\n%s", err, out)
	}
	return a
}

func TestULPOfOurOwnHeaderAsAForeignOne(t *testing.T) {
	got := measure(t, "-like", "exp2", "-exhaustive", "-header", filepath.Join(generatedDir, "{arch}", "ckernel_sfpu_exp2.h"))
	if got.Cases != 1<<16 || got.MaxULP < 0.4 || got.MaxULP > 0.75 {
		t.Errorf("got %+v, want every input within 0.75 ULP", got)
	}
}

func TestULPOfShippedKernels(t *testing.T) {
	// Each is far better than a kernel fed the wrong operands would be.
	for _, args := range [][]string{
		{"-like", "exp2", "-x", "0.5:2", "-header", "ckernel_sfpu_exp2.h"},
		{"-like", "unary_power_iterative", "-x", "1:2", "-y", "3", "-header", "ckernel_sfpu_unary_power.h", "-call", "calculate_unary_power_iterative<A, N>(param)"},
		{"-like", "binary_pow", "-x", "2:4", "-y", "1:2", "-header", "ckernel_sfpu_binary_pow.h"},
	} {
		if got := measure(t, append(args, "-samples", "4096")...); got.MaxULP < 0.4 || got.MaxULP > 4 {
			t.Errorf("%s: got %+v, want 0.4 to 4 ULP", args[1], got)
		}
	}
}

func TestExplainShippedKernel(t *testing.T) {
	out, _ := sfpugen(t, 0, "explain", "-like", "unary_power_iterative", "-arch", "wormhole_b0", "-dst", "fp32", "-x", "2", "-y", "5",
		"-header", "ckernel_sfpu_unary_power.h", "-call", "calculate_unary_power_iterative<A, N>(param)")
	requireAll(t, out, `SFPI 7\.`, `modelled cycles`, `TTI_SFPMUL.* = 4 `, `TTI_SFPSTORE.*Dst = 32 `)
}

func TestForeignMistakesAreNamed(t *testing.T) {
	common := []string{"explain", "-arch", "wormhole_b0", "-dst", "fp32", "-header", "ckernel.h"}
	const rows = "for (int i = 0; i < N; i++) { TTI_SFPMUL(0, 0, 9, 0, 0); TTI_SFPSTORE(0, 0, 3, 0); TTI_INCRWC(0, 2, 0, 0); }"
	for want, c := range map[string]struct {
		status int
		args   []string
	}{
		"instruction 1 of the call.* is not modelled": {1, []string{"exp2", "-call", "TTI_SFPNOP; TTI_SFPLOADMACRO(0, 0, 3, 0)"}},
		"'missing' was not declared":                  {1, []string{"exp2", "-call", "missing()"}},
		"stores nothing in row 0":                     {1, []string{"exp2", "-call", "TTI_SFPNOP"}},
		"warning: .* a cycle too early":               {0, []string{"exp2", "-call", rows}},
		"say what the header computes":                {2, []string{"-call", "TTI_SFPNOP"}},
		"there is no file no_such_header.h":           {2, []string{"exp2", "-header", "no_such_header.h"}},
		"a hand-written header does not have":         {2, []string{"exp2", "-ir"}},
	} {
		_, stderr := sfpugen(t, c.status, append(common[:len(common):len(common)], c.args...)...)
		requireAll(t, stderr, want)
	}
}
