package dialect

import (
	"errors"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/regalloc"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/toolchaintest"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/verify"
)

var dialects = []compile.Dialect{compile.TTI, compile.SFPI}

// fit compiles a kernel, or returns the budget pass's refusal.
func fit(t *testing.T, k *dsl.Kernel, chip *arch.Chip, dialect compile.Dialect) ([]*compile.Kernel, *regalloc.BudgetError) {
	t.Helper()
	compiled, err := compile.All([]*dsl.Kernel{k}, []*arch.Chip{chip}, compile.Options{Dialect: dialect})
	refusal, refused := errors.AsType[*regalloc.BudgetError](err)
	if err != nil && !refused {
		t.Fatal(err)
	}
	return compiled, refusal
}

// verified fails the test unless the real compiler takes the fp32 code and it gives the IR's bits.
func verified(t *testing.T, compiled []*compile.Kernel) *verify.Report {
	t.Helper()
	headers, err := verify.Generate(compiled)
	if err != nil {
		t.Fatal(err)
	}
	report, err := verify.Run(t.Context(), compiled, verify.Options{
		Toolchains: []*toolchain.Toolchain{toolchaintest.Toolchain(t)}, Headers: []verify.Headers{headers},
		Formats: []arch.Format{arch.FP32}, Samples: 256,
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range report.Rows {
		for _, failure := range row.Results[0].Failures {
			t.Errorf("%s on %s, %s: %s: %s", row.Symbol, row.Arch, row.Dialect, failure.Kind, failure.Message)
		}
	}
	return report
}
