package emit

import (
	"regexp"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
)

func textOf(t *testing.T, k dsl.Kernel, dialect compile.Dialect) string {
	t.Helper()
	compiled, err := compile.All([]*dsl.Kernel{dsl.Define(k)}, []*arch.Chip{arch.WormholeB0}, compile.Options{Dialect: dialect})
	if err != nil {
		t.Fatal(err)
	}
	files, err := Headers(compiled)
	if err != nil || len(files) != 1 {
		t.Fatal(files, err)
	}
	return string(files[0].Text)
}

func shifted(x dsl.Float) dsl.Float {
	double := dsl.Mad(x, x, 1) // rounds once
	return double
}

func TestAuthorsNamesAndCommentsReachBothDialects(t *testing.T) {
	for dialect, wants := range map[compile.Dialect][]string{
		compile.TTI:  {`TTI_SFPMAD\(p_sfpu::LREG\d, p_sfpu::LREG\d, p_sfpu::LCONST_1, p_sfpu::LREG\d, 0\);  // double = x \* x \+ 1\n`},
		compile.SFPI: {`vFloat double_ = op::mad\(x_, x_, vFloat\(1.0f\)\);\n`},
	} {
		text := textOf(t, dsl.Kernel{Name: "k", Body: shifted, Header: dsl.Header{Copyright: "2027 Us"}}, dialect)
		for _, want := range append(wants, `^// SPDX-FileCopyrightText: 2027 Us\n`, `(?m)^// Code generated .* DO NOT EDIT\.$`,
			`// rounds once\n`, `// From emit_test.go: shifted\.`, `inline void calculate_k\(\)`, `inline void k_init\(\)`) {
			if !regexp.MustCompile(want).MatchString(text) {
				t.Errorf("the %s header lacks %s:\n%s", dialect, want, text)
			}
		}
	}
}

func TestAuthorsTextStaysInComments(t *testing.T) {
	for _, attempt := range []string{"a\nINJECTED", "a\rINJECTED", "INJECTED \\", "INJECTED \\\u00a0", "INJECTED ??/", "INJECTED \u202e", "INJECTED %d"} {
		text := textOf(t, dsl.Kernel{
			Name: "k", Doc: attempt, Header: dsl.Header{Copyright: attempt, License: attempt},
			Body: func(x dsl.Float, y dsl.Scalar) dsl.Float { dsl.Branch(attempt, y.Eq(1)); return x },
		}, compile.TTI)
		if strings.Count(text, "INJECTED") != 4 || strings.ContainsAny(text, "\r\u202e") || strings.Contains(text, "%!") {
			t.Errorf("%q was mangled:\n%s", attempt, text)
		}
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if strings.Contains(line, "INJECTED") && !strings.HasPrefix(line, "//") || strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "??/") {
				t.Errorf("%q escapes in %q", attempt, line)
			}
		}
	}
}

func TestThresholdsAndConstantsStandAsWritten(t *testing.T) {
	text := textOf(t, dsl.Kernel{Name: "k", Body: func(x dsl.Float) dsl.Float {
		y := dsl.Mul(x, 0x1.63p-1)
		dsl.If(dsl.Greater(dsl.Abs(x), 87.33654), func() { dsl.Assign(&y, dsl.Sub(y, 0.3)) })
		return y
	}}, compile.TTI)
	for _, want := range []string{"unless x_abs <= 87.33654", "y = x * 0x1.63p-1", "= y - 0.3", "MOD_LOW_HALF = 10", "MOD_DST_FLOAT, ADDR_MOD_3"} {
		if !strings.Contains(text, want) {
			t.Errorf("the header lacks %s:\n%s", want, text)
		}
	}
	if found := regexp.MustCompile(`test_\d|0xbd5153`).FindString(text); found != "" {
		t.Errorf("the header has %s:\n%s", found, text)
	}
}

func TestLinesFitAScreen(t *testing.T) {
	for _, dialect := range []compile.Dialect{compile.TTI, compile.SFPI} {
		k := *kernels.UnaryPower
		k.Doc, k.Contract = strings.Repeat("many words ", 40), dsl.Contract{}
		for line := range strings.Lines(textOf(t, k, dialect)) {
			if len(line) > width+1 {
				t.Errorf("%s: too long: %s", dialect, line)
			}
		}
	}
}
