package toolchain

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/toolchaintest"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/verify"
	"github.com/sfpugen/sfpugen/tools/sfpugen/cli"
)

// sfpugen runs a command with the toolchain, requires its exit status, and returns what it printed.
func sfpugen(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	args = append([]string{args[0], "-toolchain", toolchaintest.Dir(t, toolchaintest.ToolchainVar)}, args[1:]...)
	if got := cli.Run(t.Context(), args, &out, &errs); got != status {
		t.Fatalf("sfpugen %s exits %d, want %d:\n%s%s", strings.Join(args, " "), got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

func requireAll(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("nothing matches %s in:\n%s", pattern, text)
		}
	}
}

// requireClean runs verify, and requires a column for each toolchain and a row for every built-in symbol.
func requireClean(t *testing.T, variables []string, dialect string, args ...string) {
	t.Helper()
	toolchaintest.Toolchain(t)
	var out, errs strings.Builder
	args = append([]string{"verify", "-json"}, args...)
	for _, variable := range variables {
		args = append(args, "-toolchain", toolchaintest.Dir(t, variable))
	}
	status := cli.Run(t.Context(), args, &out, &errs)
	var report verify.Report
	if err := json.Unmarshal([]byte(out.String()), &report); err != nil {
		t.Fatalf("exit %d: %v\n%s", status, err, &errs)
	}
	if status != 0 || !report.OK || report.Version != 1 || len(report.Toolchains) != len(variables) || report.Toolchains[0].SFPI == "" {
		t.Errorf("exit %d, ok %t, version %d, toolchains %+v", status, report.OK, report.Version, report.Toolchains)
	}
	symbols := map[string]int{}
	for _, row := range report.Rows {
		symbols[row.Symbol]++
		for _, result := range row.Results {
			if row.Dialect != dialect || result.Compared < verify.DefaultSamples || len(result.Failures)+len(result.Notes) > 0 {
				t.Errorf("%s, %s, %s, %s: %d results compared; %v %v", row.Symbol, row.Arch, row.Dst, row.Dialect, result.Compared, result.Failures, result.Notes)
			}
		}
	}
	for _, k := range kernels.Builtin {
		want := map[string]int{k.Entry.Name: 4}
		for _, f := range k.Functions {
			if want[f.Name] = 4; f.Dst != 0 {
				want[f.Name] = 2
			}
		}
		for name, rows := range want {
			if symbols[name] != rows {
				t.Errorf("%s has %d rows, want %d", name, symbols[name], rows)
			}
		}
	}
}

func TestCommittedHeaders(t *testing.T) {
	requireClean(t, []string{toolchaintest.ToolchainVar}, "tti", "-headers", generatedDir)
}

func TestCommittedHeadersWithTodaysLLK(t *testing.T) {
	requireClean(t, []string{toolchaintest.ToolchainVar, toolchaintest.TTNNVar}, "tti", "-headers", generatedDir)
}

func TestSFPIDialect(t *testing.T) {
	requireClean(t, []string{toolchaintest.ToolchainVar}, "sfpi", "-dialect", "sfpi")
}

// The wheel has no compiler, and takes the one in $SFPUGEN_TOOLCHAIN.
func TestSFPIDialectWithTodaysLLK(t *testing.T) {
	requireClean(t, []string{toolchaintest.TTNNVar}, "sfpi", "-dialect", "sfpi")
}

// wormholeFolder writes headers where -headers finds them for Wormhole.
func wormholeFolder(t *testing.T, headers map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), arch.WormholeB0.Name)
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range headers {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Dir(dir)
}

// edited replaces the first match of a pattern after a mark.
func edited(t *testing.T, text, mark, pattern, replacement string) string {
	t.Helper()
	start := strings.Index(text, mark)
	search := regexp.MustCompile(pattern)
	match := search.FindStringSubmatchIndex(text[max(start, 0):])
	if start < 0 || match == nil {
		t.Fatalf("the header has no %s after %s", pattern, mark)
	}
	head, tail := text[:start], text[start:]
	return head + tail[:match[0]] + string(search.ExpandString(nil, replacement, tail, match)) + tail[match[1]:]
}

func TestEditedHeadersExitOne(t *testing.T) {
	toolchaintest.Toolchain(t)
	for name, c := range map[string]struct {
		kernel, file, mark, pattern, replacement string
		want                                     []string
	}{
		"changed constant": {
			"exp2", "ckernel_sfpu_exp2.h", "void exp2_init", `TTI_SFPLOADI\((\d), 10, (\w+)\)`, "TTI_SFPLOADI($1, 10, ($2 ^ 0x4000))",
			[]string{`FAIL calculate_exp2.*: bits: .* x = \S+ \(0x\w{8}\) gives .* but the IR gives`, `first value that differs is \w+ \(exp2.go:\d+\)`},
		},
		"removed NOP": {
			"binary_pow", "ckernel_sfpu_binary_pow.h", "void calculate_sfpu_binary_pow", `(TTI_SFP(?:MUL|MAD|ADD).*\n\s*)TTI_SFPNOP;`, "$1",
			[]string{`FAIL \w*binary_pow\w*,.*: hazard: .* reads the result of TTI_SFP`},
		},
		"clobbered L11": {
			"log2", "ckernel_sfpu_log2.h", "void log2_init", `\{\n`, "{\nTTI_SFPLOADI(0, 0, 0x4000); TTI_SFPCONFIG(0, 11, 0);\n",
			[]string{`FAIL calculate_log2.*: state: the init leaves 2 .* in L11`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := edited(t, generated(t, arch.WormholeB0)[c.file], c.mark, c.pattern, c.replacement)
			dir := wormholeFolder(t, map[string]string{c.file: text})
			out, _ := sfpugen(t, 1, "verify", "-headers", dir, "-arch", "wormhole_b0", "-kernel", c.kernel)
			requireAll(t, out, c.want...)
		})
	}
}

const fusedHeader = `#include "ckernel.h"
#include "cmath_common.h"
#include "sfpi.h"
namespace ckernel::sfpu {
template <bool, bool> inline void %[1]s_init() { math::reset_counters(p_setrwc::SET_ABD_F); }
template <bool, bool, int ROWS> inline void calculate_%[1]s() {
    for (int row = 0; row < ROWS; row++) {
        sfpi::vFloat x = sfpi::dst_reg[0];
        sfpi::vFloat square = x * x;
        sfpi::vFloat offset = %[2]s;
        sfpi::dst_reg[0] = offset * offset;
        sfpi::dst_reg++;
    }
}
}
`

func TestSplitMultiplyAddExitsOne(t *testing.T) {
	if version := toolchaintest.Toolchain(t).Compiler.Version; !strings.HasPrefix(version, "6.") {
		t.Skipf("skipped: SFPI %s may keep this multiply-add whole", version)
	}
	dir := wormholeFolder(t, map[string]string{
		"ckernel_sfpu_operators.h": fmt.Sprintf(fusedHeader, "operators", "square * x + 0.5f"),
		"ckernel_sfpu_builtin.h":   fmt.Sprintf(fusedHeader, "builtin", "__builtin_rvtt_sfpmad(square.get(), x.get(), sfpi::vFloat(0.5f).get(), 0)"),
	})
	out, _ := sfpugen(t, 1, "verify", "-headers", dir, "-arch", "wormhole_b0", "-dst", "fp32", "./testdata/fused")
	requireAll(t, out, `calculate_builtin .*\| ok `, `FAIL calculate_operators.*: bits:`, `first value that differs is offset \(fused.go:8\)`, `1 of 2 builds failed`)
}

func TestWrongCalls(t *testing.T) {
	toolchaintest.Toolchain(t)
	for want, args := range map[string][]string{
		"has no folder wormhole_b0": {"-headers", t.TempDir()},
		"holds neither":             {"-toolchain", t.TempDir()},
		"unknown kernel":            {"-kernel", "exp3"},
		"-samples must be":          {"-samples", "0"},
	} {
		_, stderr := sfpugen(t, 2, append([]string{"verify"}, args...)...)
		requireAll(t, stderr, want)
	}
	// The toolchain has a header of this name, which must not be taken instead.
	_, stderr := sfpugen(t, 1, "verify", "-arch", "wormhole_b0", "-kernel", "exp2", "-headers", wormholeFolder(t, nil))
	requireAll(t, stderr, "the header of kernel exp2 is missing")
}
