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

func TestFindsOneWrongInput(t *testing.T) {
	const planted = 0x3fa5c3e1
	s := model.Subject(ulp.Exp2, model.Unary, arch.FP32, func(x, _, right ulp.Bits) ulp.Bits {
		if x == planted {
			return right + 2
		}
		return right
	})
	r := run(t, s, sweep.Exhaustive(ulp.Domain{X: between(1, 2)}), sweep.Options{})
	if r.Worst[0].X != planted || r.Over(1) != 1 || r.Broken.Count != 1 || r.MaxDistance != 2 {
		t.Errorf("worst %+v, %d broken", r.Worst[0], r.Broken.Count)
	}
}

func TestFindsWrongClasses(t *testing.T) {
	for _, c := range []struct {
		name string
		want sweep.Fault
		flaw model.Flaw
	}{
		{"a NaN that a bf16 store turns into infinity", sweep.WrongNaN, func(x, _, right ulp.Bits) ulp.Bits {
			if x == 0xff810000 && math.IsNaN(right.Float()) {
				return 0x7f800000
			}
			return right
		}},
		{"the sign of a zero", sweep.WrongSign, func(x, y, right ulp.Bits) ulp.Bits {
			if x == 0x80000000 && y == ulp.BitsOf(3) {
				return 0
			}
			return right
		}},
		{"pow(2, 128) saturating", sweep.WrongInfinity, func(_, y, right ulp.Bits) ulp.Bits {
			if right == 0x7f800000 && y == ulp.BitsOf(129) {
				return 0x7f7f0000
			}
			return right
		}},
		{"2^-126 flushed", sweep.WrongZero, func(x, _, right ulp.Bits) ulp.Bits {
			if x == ulp.BitsOf(2) && right == 0x00800000 {
				return 0
			}
			return right
		}},
	} {
		r := run(t, model.Subject(ulp.Pow, model.Binary, arch.BF16, c.flaw), sweep.Edges(ulp.Domain{}), sweep.Options{})
		if found := r.WrongOf(c.want).Count; found == 0 || found != r.WrongClasses() || found != r.Broken.Count || r.MaxULP() > 0.5 {
			t.Errorf("%s: wrong %+v, max %v", c.name, r.Wrong, r.MaxULP())
		}
	}
}

// Each fault hides in a sliver of the 2^64 pairs.
func TestSamplesFindTheUsualFaultsOfPow(t *testing.T) {
	for name, hidden := range map[string]func(x, y, result float64) bool{
		"x near 1 with huge y":    func(x, y, r float64) bool { return math.Abs(x-1) < 1e-5 && y > 1e6 && r > 1e30 && r < 1e37 },
		"the reduction boundary":  func(x, _, r float64) bool { return math.Abs(x-math.Sqrt2) < 1e-3 && r > 1e35 && r < 1e37 },
		"just below overflow":     func(_, y, r float64) bool { return r > 3.4027e38 && r < 3.4028e38 && y != math.Trunc(y) },
		"just above the flush":    func(_, y, r float64) bool { return r > 1.17551e-38 && r < 1.1756e-38 && y != math.Trunc(y) },
		"negative x, large odd y": func(x, y, r float64) bool { return x < 0 && y > 300 && y < 1e7 && r < -2 && r > -1e37 },
		"a perfect square":        func(x, y, _ float64) bool { return x == 121 && y == 1.5 },
	} {
		// A scalar y changes only once a batch, so it takes more samples.
		for shape, samples := range map[*ir.Signature]uint64{&model.Binary: 1 << 20, &model.WithScalar: 1 << 22} {
			s := model.Subject(ulp.Pow, *shape, arch.FP32, func(x, y, right ulp.Bits) ulp.Bits {
				if hidden(x.Float(), y.Float(), right.Float()) {
					return right + 2
				}
				return right
			})
			if r := run(t, s, sweep.Sampled(ulp.Domain{}, samples, 1), sweep.Options{}); r.Broken.Count == 0 {
				t.Errorf("%v: missed the fault at %s", shape, name)
			}
		}
	}
}

// The peak is 5 inputs wide, so samples alone would need about 2^21 tries in this range.
func TestSearchClimbsToANarrowPeak(t *testing.T) {
	const peak = 0x3fd12345
	s := model.Subject(ulp.Exp2, model.Unary, arch.FP32, func(x, _, right ulp.Bits) ulp.Bits {
		return right + ulp.Bits(100-4*math.Log2(max(math.Abs(float64(x)-peak), 2)))
	})
	for seed := range uint64(5) {
		if r := run(t, s, sweep.Sampled(ulp.Domain{X: between(1, 2)}, 1<<16, seed), sweep.Options{}); r.MaxDistance != 96 {
			t.Errorf("seed %d: the search stopped at %+v", seed, r.Worst[0])
		} else if r.Quantile(0.99) > 50 || r.Over(50) < 1000 {
			t.Errorf("seed %d: the search should count over thresholds (%d) and not in p99 (%v)", seed, r.Over(50), r.Quantile(0.99))
		}
	}
}
