package emit

import (
	"regexp"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
)

func TestSymbolsHaveTheDeclaredSignatures(t *testing.T) {
	format := dsl.TemplateParam{Type: "DataFormat", Name: "format"}
	for name, c := range map[string]struct {
		kernel        dsl.Kernel
		wants, absent []string
	}{
		"operands and scalars": {
			kernel: dsl.Kernel{Body: func(a, b, c dsl.Float, s, u dsl.Scalar, v dsl.InitFloat) dsl.Float {
				return dsl.Mad(dsl.Mad(a, b, c), s.Xor(u).Float(), v.Float)
			}},
			wants: []string{
				`calculate_k\([^)]*dst_index_in0,[^)]*dst_index_in1,[^)]*dst_index_in2,[^)]*dst_index_out,\s+const uint32_t param,\s+const uint32_t param1\)`,
				`k_init\(const uint32_t param2\)`, `param \^ param1`,
			},
		},
		"integers": {
			kernel: dsl.Kernel{Body: dsl.Invert, Entry: dsl.Symbol{Template: []dsl.TemplateParam{format.Only("DataFormat::Int32"), dsl.FP32Dst}}},
			wants:  []string{`<DataFormat format, bool is_fp32`, `static_assert\(format == DataFormat::Int32`, `static_assert\(is_fp32_dest_acc_en == true`},
			absent: []string{"if constexpr"},
		},
		"a format that is not passed": {
			kernel: dsl.Kernel{Body: func(x dsl.Float) dsl.Float { return dsl.Mul(x, x) }, Entry: dsl.Symbol{Template: []dsl.TemplateParam{dsl.Iterations}}},
			wants:  []string{`is_fp32_dest_acc_en = .*<DST_ACCUM_MODE>`, `if constexpr \(is_fp32_dest_acc_en\)`},
		},
		"variants that ignore the format": {
			kernel: dsl.Kernel{Entry: dsl.Symbol{Template: []dsl.TemplateParam{dsl.Approximation}}, Body: func(x dsl.Float) dsl.Float {
				if x.Template(dsl.Approximation) {
					return dsl.Neg(x)
				}
				return dsl.Abs(x)
			}},
			wants:  []string{`(?s)if constexpr \(APPROXIMATION_MODE\) \{.*(SFPMOV|negate).*\} else \{.*(SFPSETSGN|sign)`},
			absent: []string{"DST_ACCUM_MODE", "if constexpr (is_fp32"},
		},
	} {
		for _, dialect := range []compile.Dialect{compile.TTI, compile.SFPI} {
			c.kernel.Name = "k"
			text := textOf(t, c.kernel, dialect)
			for _, want := range c.wants {
				if !regexp.MustCompile(want).MatchString(text) {
					t.Errorf("%s: the %s header lacks %s:\n%s", name, dialect, want, text)
				}
			}
			_, symbols, _ := strings.Cut(text, "namespace ckernel::sfpu")
			for _, unwanted := range c.absent {
				if strings.Contains(symbols, unwanted) {
					t.Errorf("%s: the %s header has %s:\n%s", name, dialect, unwanted, text)
				}
			}
		}
	}
}
