package sweep_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep/internal/model"
)

// replayed records a subject's results on the first sweep and copies them on later
// ones, so that a benchmark times everything but the kernel.
func replayed(s sweep.Subject) sweep.Subject {
	var results []uint32
	evaluate := s.NewEvaluator()
	s.NewEvaluator = func() sweep.Evaluator {
		next := 0
		return func(in [][]uint32, out []uint32) (err error) {
			if next == len(results) {
				err = evaluate(in, out)
				results = append(results, out...)
			}
			next += copy(out, results[next:])
			return err
		}
	}
	s.Bounds = []ulp.Bound{{MaxULP: 1}}
	return s
}

// BenchmarkChecker times inputs, reference and scoring on one core, beside a reference from package math.
func BenchmarkChecker(b *testing.B) {
	const lanes = 1 << 23
	samples := sweep.Sampled(ulp.Domain{}, lanes, 1)
	binade := sweep.Exhaustive(ulp.Domain{X: between(4, 8)})
	for _, c := range []struct {
		name    string
		subject sweep.Subject
		inputs  sweep.Inputs
	}{
		{"pow", model.Subject(ulp.Pow, model.Binary, arch.FP32), samples},
		{"pow_scalar", model.Subject(ulp.Pow, model.WithScalar, arch.FP32), samples},
		{"pow_bf16_pairs", model.Subject(ulp.Pow, model.Binary, arch.BF16), sweep.Exhaustive(ulp.Domain{Y: between(2, 4)})},
		{"math.Pow", model.Subject(ulp.Func2(math.Pow), model.Binary, arch.FP32), samples},
		{"exp2", model.Subject(ulp.Exp2, model.Unary, arch.FP32), binade},
		{"exp2_tiny", model.Subject(ulp.Exp2, model.Unary, arch.FP32), sweep.Exhaustive(ulp.Domain{X: between(-2e-30, -1e-30)})},
		{"exp2_huge", model.Subject(ulp.Exp2, model.Unary, arch.FP32), sweep.Exhaustive(ulp.Domain{X: between(1e30, 2e30)})},
		{"log2", model.Subject(ulp.Log2, model.Unary, arch.FP32), binade},
	} {
		b.Run(c.name, func(b *testing.B) {
			subject := replayed(c.subject)
			run := func() uint64 {
				result, err := sweep.Run(b.Context(), subject, c.inputs, sweep.Options{Workers: 1})
				if err != nil {
					b.Fatal(err)
				}
				return result.Cases
			}
			cases := run()
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(cases), "ns/lane")
		})
	}
}
