package sweep_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep/internal/model"
)

func TestNoSampleIsCountedTwice(t *testing.T) {
	for _, c := range []struct {
		signature ir.Signature
		dst       arch.Format
		domain    ulp.Domain
		n         uint64
	}{
		{model.Binary, arch.FP32, ulp.Domain{}, 1},
		{model.Binary, arch.FP32, ulp.Domain{}, 100},
		{model.Binary, arch.BF16, ulp.Domain{}, 200_000},
		{model.WithScalar, arch.FP32, ulp.Domain{}, 150_001},
		{model.WithCount, arch.BF16, ulp.Domain{X: between(1, 2)}, 100_000},
		// Nearly all that there are: 2 x 83,887.
		{model.WithScalar, arch.FP32, ulp.Domain{X: between(1, 1.01), Y: ulp.Only(2, 3)}, 167_000},
	} {
		seen := map[[2]ulp.Bits]bool{}
		s := model.Subject(ulp.Pow, c.signature, c.dst, model.Noise(2), spy(func(x, y ulp.Bits) { seen[[2]ulp.Bits{x, y}] = true }))
		r := run(t, s, sweep.Sampled(c.domain, c.n, 1), sweep.Options{})
		if r.Cases != uint64(len(seen)) || r.Cases+r.Lacking != c.n || r.Lacking > c.n/20 || r.Coverage() != "sampled" {
			t.Errorf("%d samples of %v: %d %s cases, of which %d differ", c.n, c.domain, r.Cases, r.Coverage(), len(seen))
		}
	}
}

func TestCountsReversalsAndResultsNotCorrectlyRounded(t *testing.T) {
	// Every 1020th result is 3 steps too high, so that the next is lower. Some of them end a batch.
	s := model.Subject(ulp.Func1(func(x float64) float64 { return x }), model.Unary, arch.FP32, func(x, _, right ulp.Bits) ulp.Bits {
		if (x-0x3f800000)%1020 == 0 {
			return right + 3
		}
		return right
	})
	r := run(t, s, sweep.Exhaustive(ulp.Domain{X: between(1, 1.125)}), sweep.Options{})
	if want := uint64(1<<20/1020 + 1); r.Reversals.Count != want || r.Misrounded() != want || r.Cases != 1<<20+1 {
		t.Errorf("%d reversals and %d misrounded in %d cases, want %d", r.Reversals.Count, r.Misrounded(), r.Cases, want)
	}

	away := model.Subject(ulp.Func1(func(x float64) float64 { return x + 0x1p-8 }), model.Unary, arch.BF16, func(x, _, _ ulp.Bits) ulp.Bits { return x + 1<<16 })
	if r := run(t, away, sweep.Exhaustive(ulp.Domain{X: between(1, 1.995)}), sweep.Options{}); r.Misrounded() != 64 || r.MaxULP() != 0.5 {
		t.Errorf("of 128 ties rounded up, %d are said to be wrong", r.Misrounded())
	}
}

func TestACaseNearATieIsJudgedAgainstTheTrueValue(t *testing.T) {
	// The true value lies just above the tie between 1 and the next number, and the reference just below.
	reference, expected := ulp.Func1(func(float64) float64 { return 1 + 0x1p-24 - 0x1p-40 }), 1+0x1p-23
	for got, missed := range map[float64]uint64{1: 0, expected: 0, 1 + 0x1p-22: 1} {
		s := model.Subject(reference, model.Unary, arch.FP32, func(_, _, _ ulp.Bits) ulp.Bits { return ulp.BitsOf(got) })
		s.Bounds = []ulp.Bound{{MaxULP: 0.6}}
		r := run(t, s, sweep.Listed("cases", []sweep.Case{{X: math.Pi, Expected: &expected}}), sweep.Options{})
		if r.Unexpected.Count != missed || (r.Misrounded() == 0) != (got == expected) {
			t.Errorf("%v: %d missed, %d misrounded", got, r.Unexpected.Count, r.Misrounded())
		}
	}
}

func TestTheShareOfSeveralLimitsIsTakenInputByInput(t *testing.T) {
	// Each result is excused by one limit, and far outside the other.
	for _, c := range []struct{ small, want float64 }{{0x1p-20, 0.5}, {0x1p-20 + 0x3p-12, 0.75}, {0, 0.5}, {-0x3p-12 + 0x1p-20, 0.75}} {
		s := model.Subject(ulp.Func1(func(x float64) float64 { return x }), model.Unary, arch.FP32, func(x, _, right ulp.Bits) ulp.Bits {
			if x.Float() < 1 {
				return ulp.BitsOf(c.small)
			}
			return right + 2
		})
		s.Bounds = []ulp.Bound{{MaxULP: 4, MaxAbs: 0x1p-10}}
		r := run(t, s, sweep.Exhaustive(ulp.Domain{X: ulp.Only(0x1p-20, 0x1p30)}), sweep.Options{})
		if r.Broken.Count > 0 || math.Abs(r.MaxShare-c.want) > 0.001 {
			t.Errorf("%v: %d broken, and a share of %v, want %v", c.small, r.Broken.Count, r.MaxShare, c.want)
		}
	}
}
