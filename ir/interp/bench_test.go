package interp_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

type batch struct{ x, y, out []uint32 }

// aimedBatches records the inputs that a sampled sweep gives a subject.
func aimedBatches(b *testing.B, subject ulp.Subject) (batches []batch, lanes int) {
	var mutex sync.Mutex
	subject.NewEvaluator = func() ulp.Evaluator {
		return func(x, y, out []uint32) error {
			mutex.Lock()
			defer mutex.Unlock()
			batches = append(batches, batch{slices.Clone(x), slices.Clone(y), slices.Clone(out)})
			lanes += len(out)
			return nil
		}
	}
	_, err := ulp.Sweep(b.Context(), subject, ulp.Aimed(ulp.Domain{}, 1<<18, 1), ulp.Options{})
	must(b, err)
	return batches, lanes
}

// BenchmarkKernels times the interpreter alone, on one core, on each built-in fp32 kernel and each engine.
func BenchmarkKernels(b *testing.B) {
	for _, kernel := range kernels.Builtin {
		for _, chip := range arch.Chips {
			b.Run(kernel.Name+"/"+chip.Name, func(b *testing.B) {
				routine, err := compile.Entry(kernel, dsl.Target{Chip: chip, Dst: arch.FP32}, compile.Options{})
				must(b, err)
				batches, lanes := aimedBatches(b, routine.Subject())
				runner := routine.Job().NewRunner()
				for _, engine := range interp.Engines() {
					runner.Use(engine)
					b.Run(engine.String(), func(b *testing.B) {
						for b.Loop() {
							for _, in := range batches {
								must(b, runner.Run(in.x, in.y, in.out))
							}
						}
						b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lanes), "ns/lane")
					})
				}
			})
		}
	}
}
