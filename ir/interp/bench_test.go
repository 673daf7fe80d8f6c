package interp_test

import (
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// BenchmarkKernels times the interpreter alone, on one core, on each built-in fp32 kernel and each engine.
func BenchmarkKernels(b *testing.B) {
	for _, kernel := range kernels.Builtin {
		for _, chip := range arch.Chips {
			b.Run(kernel.Name+"/"+chip.Name, func(b *testing.B) {
				routine, err := compile.Entry(kernel, dsl.Target{Chip: chip, Dst: arch.FP32}, compile.Options{})
				must(b, err)
				const lanes = 1 << 18
				batches, err := sweep.Sampled(ulp.Domain{}, lanes, 1).Batches(routine.Subject())
				must(b, err)
				out := make([]uint32, lanes)
				runner := routine.Job().NewRunner()
				for _, engine := range interp.Engines() {
					runner.Use(engine)
					b.Run(engine.String(), func(b *testing.B) {
						for b.Loop() {
							for _, in := range batches {
								must(b, runner.Run(in, out[:len(in[0])]))
							}
						}
						b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lanes), "ns/lane")
					})
				}
			})
		}
	}
}
