package toolchain

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
	"github.com/sfpugen/sfpugen/tools/sfpugen/cli"
)

// sfpugen runs a command with the toolchain, requires its exit status, and returns what it printed.
func sfpugen(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	args = append([]string{args[0], "-toolchain", metaltest.Dir(t, metaltest.ToolchainVar)}, args[1:]...)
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

func TestBuiltInKernelsInBothDialects(t *testing.T) {
	metaltest.Slow(t)
	out, _ := sfpugen(t, 0, "verify", "-json")
	var report verify.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil || !report.OK || report.Version != 1 || len(report.Toolchains) != 1 || report.Toolchains[0].SFPI == "" {
		t.Fatalf("%v in %s", err, out)
	}
	rows, priced, tti := map[[2]string]int{}, map[[4]string]bool{}, map[[4]string]*verify.Tile{}
	for _, row := range report.Rows {
		result, build := row.Results[0], [4]string{row.Symbol, row.Arch, row.Dst, row.Variant}
		// In bf16 the tree's own scaled exp compiles only if its scale is folded into it, so there may be nothing to compare with.
		if row.Kernel == kernels.ScaledExp.Name && row.Dst == "bf16" {
			result.Notes = slices.DeleteFunc(result.Notes, func(note string) bool {
				return strings.Contains(note, "with the tree's own kernel it does not compile")
			})
		}
		if rows[[2]string{row.Symbol, row.Arch}]++; result.Compared < verify.DefaultSamples || len(result.Notes) > 0 {
			t.Errorf("%s, %s: %d results compared; %v", build, row.Dialect, result.Compared, result.Notes)
		}
		if result.Tile != nil || len(row.Results[0].Notes) > 0 {
			priced[[4]string{row.Symbol, row.Arch, row.Dst, row.Dialect}] = true
		}
		switch tile := result.Tile; {
		case tile == nil:
		case row.Dialect == "tti":
			tti[build] = tile
		case tile.Cycles > 1.15*tti[build].Cycles:
			t.Errorf("%s takes %.1f tile cycles in the SFPI dialect, which is over 15%% more than %.1f", build, tile.Cycles, tti[build].Cycles)
		}
	}
	for _, k := range kernels.Builtin {
		names := []string{k.Entry.Name}
		for _, f := range k.Functions {
			names = append(names, f.Name)
		}
		for _, chip := range arch.Chips {
			for _, name := range names {
				if count := rows[[2]string{name, chip.Name}]; k.RunsOn(chip) && count < 2 {
					t.Errorf("%s has %d rows for %s, want one for each dialect at least", name, count, chip)
				}
			}
			for _, dst := range metaltest.TakenFormats(k, chip, true) {
				for _, dialect := range []string{"tti", "sfpi"} {
					if build := [4]string{k.Entry.Name, chip.Name, dst.String(), dialect}; !priced[build] {
						t.Errorf("%s has no tile cycles", build)
					}
				}
			}
		}
	}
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
	metaltest.Toolchain(t)
	for name, c := range map[string]struct {
		kernel, file, mark, pattern, replacement string
		want                                     []string
	}{
		"changed constant": {
			"exp2", "ckernel_sfpu_exp2.h", "void exp2_init", `(TTI_SFPLOADI\(.*, )(0x\w+)\)`, "$1($2 ^ 0x40))",
			[]string{`FAIL calculate_exp2.*: bits: .* x = \S+ \(0x\w{8}\) gives .* but the IR gives`, `first value that differs is \w+ \(exp2.go:\d+\)`},
		},
		"removed NOP": {
			"binary_pow", "ckernel_sfpu_binary_pow.h", "void calculate_sfpu_binary_pow", `(TTI_SFP(?:MUL|MAD|ADD).*\n\s*)TTI_SFPNOP;`, "$1",
			[]string{`FAIL \w*binary_pow\w*,.*: hazard: .* reads the result of TTI_SFP`},
		},
		"clobbered L11": {
			"log2", "ckernel_sfpu_log2.h", "void log2_init", `\{\n`, "{\nTTI_SFPLOADI(0, 0, 0x4000); TTI_SFPCONFIG(0, 11, 0);\n",
			[]string{`FAIL calculate_log2.*: state: .*the init leaves 2 in L11`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := edited(t, generated(t, arch.WormholeB0)[c.file], c.mark, c.pattern, c.replacement)
			dir := wormholeFolder(t, map[string]string{c.file: text})
			out, _ := sfpugen(t, 1, "verify", "-headers", dir, "-arch", "wormhole_b0", "-samples", "64", "-kernel", c.kernel)
			requireAll(t, out, c.want...)
		})
	}
}

func TestWrongCalls(t *testing.T) {
	metaltest.Toolchain(t)
	for want, args := range map[string][]string{
		"has no folder wormhole_b0": {"-headers", t.TempDir()},
		"is not a tt-metal tree":    {"-toolchain", t.TempDir()},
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
