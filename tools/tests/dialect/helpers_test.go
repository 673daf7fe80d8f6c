// Package dialect tests that the register budget predicts the real compiler's verdict, in both dialects.
package dialect

import (
	"errors"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/regalloc"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
)

var dialects = []compile.Dialect{compile.TTI, compile.SFPI}

// together returns copies of kernels that share one header, so that one run of the compiler serves them all.
func together(kernels ...*dsl.Kernel) (moved []*dsl.Kernel) {
	for _, k := range kernels {
		copied := *k
		copied.Header = dsl.Header{File: "ckernel_sfpu_together.h", License: k.Header.License}
		moved = append(moved, &copied)
	}
	return moved
}

// fit compiles a kernel, or returns nothing if it is over the register budget.
func fit(t *testing.T, k *dsl.Kernel, chip *arch.Chip, dialect compile.Dialect) []*compile.Kernel {
	t.Helper()
	compiled, err := compile.All([]*dsl.Kernel{k}, []*arch.Chip{chip}, compile.Options{Dialect: dialect})
	if _, refused := errors.AsType[*regalloc.BudgetError](err); err != nil && !refused {
		t.Fatal(err)
	}
	return compiled
}

// mustFit compiles kernels for every chip.
func mustFit(t *testing.T, dialect compile.Dialect, kernels ...*dsl.Kernel) []*compile.Kernel {
	t.Helper()
	compiled, err := compile.All(kernels, arch.Chips, compile.Options{Dialect: dialect})
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

// verified fails the test unless the real compiler takes the code, and that gives the IR's bits.
func verified(t *testing.T, compiled []*compile.Kernel, options verify.Options) *verify.Report {
	t.Helper()
	headers, err := verify.Generate(compiled)
	if err != nil {
		t.Fatal(err)
	}
	options.Toolchains, options.Headers, options.Samples = []*metal.Toolchain{metaltest.Toolchain(t)}, []verify.Headers{headers}, 256
	report, err := verify.Run(t.Context(), compiled, options)
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Rows) == 0 {
		t.Error("nothing was verified")
	}
	for _, row := range report.Rows {
		for _, failure := range row.Results[0].Failures {
			t.Errorf("%s on %s, %s, %s: %s: %s", row.Symbol, row.Arch, row.Dst, row.Dialect, failure.Kind, failure.Message)
		}
	}
	return report
}
