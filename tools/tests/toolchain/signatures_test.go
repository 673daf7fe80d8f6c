package toolchain

import (
	"fmt"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
)

var doubled = dsl.Flag("DOUBLED")

// signatures has a kernel of each kind, and an edit that spoils what only that kind has.
var signatures = []struct {
	kernel               dsl.Kernel
	pattern, replacement string
}{
	{
		dsl.Kernel{Body: func(x, y, z dsl.Float) dsl.Float { return dsl.Mad(x, y, z) }, Functions: []dsl.Function{{Name: "three", Room: 1}}},
		`dst_index_in2 \*`, "2 *",
	},
	{
		dsl.Kernel{Body: func(x dsl.Float, a, b, c, d, e, f dsl.Scalar) dsl.Float {
			return dsl.Mad(dsl.Mad(x, a.Xor(b).Xor(c).Float(), d.Float()), e.Float(), f.Float())
		}},
		`param5 >>`, "param4 >>",
	},
	{
		dsl.Kernel{Body: func(x dsl.Float, a dsl.Scalar, b dsl.InitFloat) dsl.Float { return dsl.Mad(x, a.Float(), b.Float) }},
		`param1 >>`, "0 >>",
	},
	{dsl.Kernel{Body: func(x, y dsl.Int) dsl.Int { return dsl.IAdd(dsl.ISub(x, y), 0x123) }}, `0x0?123`, "0x124"},
	{dsl.Kernel{Body: func(x dsl.Uint16) dsl.Uint16 { return dsl.Uint16{Int: dsl.IAdd(x.Int, 0x321)} }}, `0x0?321`, "0x322"},
	{
		dsl.Kernel{
			Entry: dsl.Symbol{Template: []dsl.TemplateParam{{Type: "DataFormat", Name: "format"}, doubled, dsl.Iterations, {Type: "int", Name: "MODE", Value: "2"}}},
			Body: func(x dsl.Float) dsl.Float {
				if x.Template(doubled) {
					return dsl.Mul(x, 2.0)
				}
				return dsl.Mul(x, 3.0)
			},
		},
		`if constexpr \(DOUBLED\)`, "if constexpr (false)",
	},
}

func TestEverySignature(t *testing.T) {
	options := verify.Options{Toolchains: []*metal.Toolchain{metaltest.Toolchain(t)}, Samples: 256, WithoutAPI: true}
	var declared []*dsl.Kernel
	for i, s := range signatures {
		s.kernel.Name, s.kernel.Header.File = fmt.Sprint("kind", i), "kinds.h"
		declared = append(declared, dsl.Define(s.kernel))
	}
	var compiled []*compile.Kernel
	for _, dialect := range []compile.Dialect{compile.SFPI, compile.TTI} {
		var err error
		if compiled, err = compile.All(declared, arch.Chips, compile.Options{Dialect: dialect}); err != nil {
			t.Fatal(err)
		}
		headers, err := verify.Generate(compiled)
		if err != nil {
			t.Fatal(err)
		}
		options.Headers = append(options.Headers, headers)
	}
	report := func() string {
		report, err := verify.Run(t.Context(), compiled, options)
		if err != nil {
			t.Fatal(err)
		}
		return report.String()
	}
	requireAll(t, report(), `ok: all \d+ builds`, "DOUBLED=true +sfpi", "DOUBLED=false +tti")

	options.Headers = options.Headers[1:]
	for _, s := range signatures {
		options.Headers[0] = rewritten(t, options.Headers[0], s.pattern, s.replacement)
	}
	spoilt := report()
	for _, k := range declared {
		requireAll(t, spoilt, "FAIL "+k.Entry.Name+", wormhole_b0.*: bits", "FAIL "+k.Entry.Name+", blackhole.*: bits")
	}
}
