package toolchain

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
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
	requireAll(t, out, `SFPI 7\.`, `vector cycles \(modelled\)`, `TTI_SFPMUL.* = 4 `, `TTI_SFPSTORE.*Dst = 32 `)
}

func TestForeignMistakesAreNamed(t *testing.T) {
	common := []string{"explain", "-arch", "wormhole_b0", "-dst", "fp32", "-header", "ckernel.h"}
	const rows = "for (int i = 0; i < N; i++) { TTI_SFPMUL(0, 0, 9, 0, 0); TTI_SFPSTORE(0, 0, 3, 0); TTI_INCRWC(0, 2, 0, 0); }"
	for want, c := range map[string]struct {
		status int
		args   []string
	}{
		"instruction 1 of the call: SFPLOADMACRO: .* is not modelled": {1, []string{"exp2", "-call", "TTI_SFPNOP; TTI_SFPLOADMACRO(0, 0, 3, 0)"}},
		"'missing' was not declared":                                  {1, []string{"exp2", "-call", "missing()"}},
		"stores nothing in row 0":                                     {1, []string{"exp2", "-call", "TTI_SFPNOP"}},
		"a cycle too early":                                           {1, []string{"exp2", "-call", rows}},
		"say what the header computes":                                {2, []string{"-call", "TTI_SFPNOP"}},
		"there is no file no_such_header.h":                           {2, []string{"exp2", "-header", "no_such_header.h"}},
		"a hand-written header does not have":                         {2, []string{"exp2", "-ir"}},
	} {
		_, stderr := sfpugen(t, c.status, append(common[:len(common):len(common)], c.args...)...)
		requireAll(t, stderr, want)
	}
}

// squares is a hand-written kernel, with comments where a test may put a fault.
const squares = `namespace ckernel::sfpu {
inline void setup() { /*init*/ }
template <int N> inline void run(std::uint32_t y) {
    for (int i = 0; i < N; i++) {
        TTI_SFPLOAD(0, 0, 3, 0); TTI_SFPMUL(0, 0, 9, 1, 0); TTI_SFPNOP; TTI_SFPSTORE(1, 0, 3, 0); TTI_INCRWC(0, 2, 0, 0);
    }
    /*end*/
}}`

func TestForeignHeaderIsHeldToTheRulesOfTheCall(t *testing.T) {
	const oneInL5, timesL5 = "TTI_SFPLOADI(5, 0, 0x3f80);", "TTI_SFPMUL(0, 5, 9, 2, 0); TTI_SFPNOP; TTI_SFPMUL(2, 0, 9, 1, 0);"
	for want, edits := range map[string][]string{
		"":                                {"/*init*/", oneInL5, "TTI_SFPMUL(0, 0, 9, 1, 0);", timesL5},
		"N = 1, .*writes row 1 of tile 0": {"i < N", "i < 8"},
		"N = 32, .*Dst counter at 16":     {"i < N", "i < N && i < 8"},
		"a second call gives other":       {"/*init*/", oneInL5, "TTI_SFPMUL(0, 0, 9, 1, 0);", timesL5, "/*end*/", "TTI_SFPLOADI(5, 0, 0);"},
		"leaves 2 in L11":                 {"/*end*/", "if (y == 0x40000000) { TTI_SFPLOADI(0, 0, 0x4000); TTI_SFPCONFIG(0, 11, 0); }"},
		"every lane enabled":              {"/*end*/", "TTI_SFPSETCC(0, 0, 0, 0);"},
		"flag stack 1 deep":               {"/*end*/", "TTI_SFPPUSHC(0, 0, 0, 0);"},
		"writes row 8 of tile 1":          {"/*end*/", "TTI_SFPSTORE(1, 0, 3, 64);"},
		"the Dst counter at 0, not 16":    {"/*end*/", "math::reset_counters(p_setrwc::SET_ABD_F);"},
		"changes ADDR_MOD_6":              {"/*init*/", "addr_mod_t{.dest = {.incr = 2}}.set(ADDR_MOD_6);"},
	} {
		header := filepath.Join(wormholeFolder(t, map[string]string{"squares.h": strings.NewReplacer(edits...).Replace(squares)}), "{arch}", "squares.h")
		args := []string{"-like", "unary_power", "-y", "2", "-arch", "wormhole_b0", "-dst", "fp32", "-header", header, "-init", "setup()", "-call", "run<N>(param)"}
		out, stderr := sfpugen(t, min(len(want), 1), append([]string{"ulp", "-x", "0.5:2", "-samples", "999", "-max-ulp", "1"}, args...)...)
		requireAll(t, out, `compiled by: SFPI 7\S+ \+ \w`)
		if requireAll(t, stderr, want); strings.Contains(want, "L11") {
			_, stderr = sfpugen(t, 1, append([]string{"explain", "-x", "3"}, args...)...)
			requireAll(t, stderr, want)
		}
	}
}

func TestForeignHeaderMustUseItsTileNumbers(t *testing.T) {
	for want, tiles := range map[string][3]string{
		"":                                  {"in0", "in1", "out"},
		"out = 1: .*writes row 0 of tile 0": {"in0", "in1", "0"},
		"in1 = 3, .*where the usual call":   {"in0", "1", "out"},
	} {
		call := fmt.Sprintf(`(void)(in0 + in1 + out); for (int i = 0; i < N; i++) {
			TT_SFPLOAD(0, 0, 3, %s * 64); TT_SFPLOAD(1, 0, 3, %s * 64); TTI_SFPMUL(0, 1, 9, 0, 0); TTI_SFPNOP;
			TT_SFPSTORE(0, 0, 3, %s * 64); TTI_INCRWC(0, 2, 0, 0); }`, tiles[0], tiles[1], tiles[2])
		_, stderr := sfpugen(t, min(len(want), 1), "explain", "-like", "binary_pow", "-arch", "wormhole_b0", "-dst", "fp32", "-header", "ckernel.h", "-call", call)
		requireAll(t, stderr, want)
	}
}

func TestForeignHeaderIsBuiltAsTTNNBuilds(t *testing.T) {
	const checks = `
#ifdef INP_FLOAT32
static_assert(DST_ACCUM_MODE && unpack_dst_format[0] == int(DataFormat::Float32));
#else
static_assert(!DST_ACCUM_MODE && unpack_dst_format[0] == int(DataFormat::Float16_b));
#endif
`
	header := filepath.Join(wormholeFolder(t, map[string]string{"squares.h": checks + squares}), "{arch}", "squares.h")
	sfpugen(t, 0, "explain", "-like", "unary_power", "-arch", "wormhole_b0", "-header", header, "-call", "run<N>(param)")
}
