package contract_test

import (
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/kernels"
)

func BenchmarkBuiltinKernels(b *testing.B) {
	all, err := compile.All(kernels.Builtin, arch.Chips, compile.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for name, effort := range map[string]contract.Effort{"quick": contract.Quick, "thorough": contract.Thorough} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := contract.Check(b.Context(), all, effort); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
