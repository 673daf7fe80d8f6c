package kernels_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// These tests hold the pieces to the error budgets in their comments, on which the contracts' margins rest.

// someReduced returns one in 31 of the m that PowReduce can leave. sfpugen prove tries them all.
func someReduced() (m []uint32) {
	const stride = 31
	for bits := uint32(0x3f350000); bits < 0x3fb50000; bits += stride {
		m = append(m, bits)
	}
	return m
}

// runPiece evaluates a function of x alone.
func runPiece(t *testing.T, chip *arch.Chip, piece func(x dsl.Float) dsl.Float, x []uint32) []uint32 {
	t.Helper()
	k := dsl.Define(dsl.Kernel{Name: "piece", Body: piece})
	return evaluate(t, evaluatorOf(t, k, dsl.Target{Chip: chip, Dst: dsl.FP32}).Run, x, 0)
}

func TestPowLogarithmsKeepTheirBudgets(t *testing.T) {
	m := someReduced()
	exact := make([]float64, len(m))
	ulp.Log2.Exact(m, nil, exact)
	for _, c := range []struct {
		name               string
		log2               func(x dsl.Float) (hi, lo dsl.Float)
		relative, absolute float64 // as powers of two
	}{
		{"PowLog2", func(x dsl.Float) (hi, lo dsl.Float) { return kernels.PowLog2(kernels.PowReduce(x)) }, -29.7, -30.7},
		{"PowLog2BF16", func(x dsl.Float) (hi, lo dsl.Float) { return kernels.PowLog2BF16(x), x.Const(0) }, -20.7, -21.8},
	} {
		for _, chip := range arch.Chips {
			hi := runPiece(t, chip, func(x dsl.Float) dsl.Float { hi, _ := c.log2(x); return hi }, m)
			lo := runPiece(t, chip, func(x dsl.Float) dsl.Float { _, lo := c.log2(x); return lo }, m)
			var relative, absolute float64
			for i, want := range exact {
				if miss := math.Abs(ulp.Bits(hi[i]).Float() + ulp.Bits(lo[i]).Float() - want); miss != 0 {
					relative, absolute = max(relative, miss/math.Abs(want)), max(absolute, miss)
				}
			}
			relative, absolute = math.Log2(relative), math.Log2(absolute)
			t.Logf("%s on %s: relative error 2^%.2f, absolute 2^%.2f", c.name, chip, relative, absolute)
			if within := relative <= c.relative && absolute <= c.absolute; !within {
				t.Errorf("%s on %s is past its budgets of 2^%g and 2^%g", c.name, chip, c.relative, c.absolute)
			}
		}
	}
}

func TestPowExp2KeepsItsBudget(t *testing.T) {
	// With 12 bits of its own, the logarithm gives t digits far below an ULP.
	const log2 = 0x1.55ep-2
	k := dsl.Define(dsl.Kernel{Name: "piece", Body: func(y dsl.Float) dsl.Float {
		return kernels.PowExp2(y, y.Const(log2), y.Const(0)).Value()
	}})
	for _, chip := range arch.Chips {
		sweepPow(t, sweep.Subject{
			Name: "PowExp2", Chip: chip, Dst: dsl.FP32,
			Reference: ulp.Func1(func(y float64) float64 { return math.Exp2(y * log2) }),
			NewEvaluator: func() sweep.Evaluator {
				e := evaluatorOf(t, k, dsl.Target{Chip: chip, Dst: dsl.FP32})
				return func(in [][]uint32, out []uint32) error { return e.Run([][]uint32{in[0]}, out) }
			},
			Bounds: []ulp.Bound{{MaxULP: 0.7}},
		}, sweep.Sampled(ulp.Domain{X: between(0x1p-10, 6)}, 1<<20, 1))
	}
}
