package ulp_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/model"
)

func sweep(t *testing.T, s ulp.Subject, inputs ulp.Inputs, options ulp.Options) *ulp.Result {
	t.Helper()
	result, err := ulp.Sweep(t.Context(), s, inputs, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func between(lo, hi float64) ulp.Values { return ulp.Values{Range: ulp.Range{Lo: lo, Hi: hi}} }

// spy reports each input that a sweep runs, and leaves the result alone.
func spy(see func(x, y ulp.Bits)) model.Flaw {
	var mutex sync.Mutex
	return func(x, y, right ulp.Bits) ulp.Bits {
		mutex.Lock()
		defer mutex.Unlock()
		see(x, y)
		return right
	}
}

func TestACorrectlyRoundedKernelPasses(t *testing.T) {
	for _, dst := range arch.Formats {
		for _, s := range []ulp.Subject{
			model.Subject(ulp.Pow, ulp.Binary, dst), model.Subject(ulp.Pow, ulp.WithScalar, dst),
			model.Subject(ulp.Pow, ulp.WithCount, dst), model.Subject(ulp.Exp2, ulp.Unary, dst),
			model.Subject(ulp.Log2, ulp.Unary, dst), model.Subject(ulp.Func2(math.Hypot), ulp.Binary, dst),
		} {
			r := sweep(t, s, ulp.Sampled(ulp.Domain{}, 300_001, 1), ulp.Options{})
			if r.Cases != 300_001 || r.Coverage() != "sampled" || r.Broken.Count != 0 || r.MaxDistance != 0 ||
				r.MaxULP() < 0.49 || r.Representable < 250 || r.Measured() < r.Cases/4 {
				t.Errorf("%s, shape %d, %v: %d cases, %d measured, %d representable, max %v, broken %+v",
					s.Op(), s.Shape, dst, r.Cases, r.Measured(), r.Representable, r.MaxULP(), r.Broken)
			}
		}
	}
}

func TestExhaustiveTriesEachInputOnce(t *testing.T) {
	for _, c := range []struct {
		shape  ulp.Shape
		dst    arch.Format
		domain ulp.Domain
		want   int
	}{
		{ulp.WithScalar, arch.BF16, ulp.Domain{Y: ulp.Only(0.1, 3)}, 2 << 16},
		{ulp.Binary, arch.BF16, ulp.Domain{X: between(1, 16), Y: between(-16, -1)}, 513 * 513},
		{ulp.Binary, arch.BF16, ulp.Domain{X: between(0, 0x1p-126), Y: ulp.Only(2)}, 130},
		{ulp.Binary, arch.BF16, ulp.Domain{X: between(1.001, 1.02), Y: between(-1.02, -1.001)}, 4},
		{ulp.WithScalar, arch.FP32, ulp.Domain{X: between(-1-0x1p-10, -1), Y: between(2, 2+0x1p-20)}, 8193 * 5},
		{ulp.WithCount, arch.BF16, ulp.Domain{X: between(1, 2), Y: between(-5, 9.5)}, 129 * 10},
	} {
		seen := map[[2]ulp.Bits]bool{}
		s := model.Subject(ulp.Pow, c.shape, c.dst, spy(func(x, y ulp.Bits) {
			seen[[2]ulp.Bits{x, y}] = true
			if !c.domain.X.Range.Contains(x.Float()) || !c.domain.Y.Range.Contains(y.Float()) || c.dst == arch.BF16 && x&0xffff != 0 {
				t.Errorf("%v: x = %v, y = %v is outside", c.domain, x, y)
			}
		}))
		r := sweep(t, s, ulp.Exhaustive(c.domain), ulp.Options{})
		if len(seen) != c.want || r.Cases != uint64(c.want) || r.Coverage() != "exhaustive" {
			t.Errorf("%v: %d different inputs in %d %s cases, want %d", c.domain, len(seen), r.Cases, r.Coverage(), c.want)
		}
	}
	for _, s := range []ulp.Subject{model.Subject(ulp.Exp2, ulp.Unary, arch.FP32), model.Subject(ulp.Pow, ulp.Binary, arch.BF16)} {
		if size, err := ulp.Exhaustive(ulp.Domain{}).Size(s); size != 1<<32 {
			t.Errorf("%s has %d inputs (%v)", s.Op(), size, err)
		}
	}
}

func TestSamplesStayInTheirDomain(t *testing.T) {
	domain := ulp.Domain{X: between(-3, 50000), Y: between(-16, 0.3)}
	for _, shape := range []ulp.Shape{ulp.Binary, ulp.WithScalar} {
		for _, dst := range arch.Formats {
			outside := 0
			s := model.Subject(ulp.Pow, shape, dst, spy(func(x, y ulp.Bits) {
				narrow := dst == arch.FP32 || x&0xffff == 0 && (y&0xffff == 0 || shape == ulp.WithScalar)
				if !narrow || !domain.X.Range.Contains(x.Float()) || !domain.Y.Range.Contains(y.Float()) {
					outside++
				}
			}))
			if sweep(t, s, ulp.Sampled(domain, 200_000, 3), ulp.Options{}); outside > 0 {
				t.Errorf("shape %d, %v: %d samples lie outside", shape, dst, outside)
			}
		}
	}
}

func TestResultsDoNotDependOnCoresOrShards(t *testing.T) {
	for _, shape := range []ulp.Shape{ulp.Binary, ulp.WithScalar} {
		s := model.Subject(ulp.Pow, shape, arch.FP32, model.Noise(3))
		for _, inputs := range []ulp.Inputs{
			ulp.Sampled(ulp.Domain{}, 500_000, 7),
			ulp.Exhaustive(ulp.Domain{X: between(1.5, 1.55), Y: ulp.Only(2.5, 30)}),
		} {
			whole := sweep(t, s, inputs, ulp.Options{Workers: 1})
			if jsonOf(t, sweep(t, s, inputs, ulp.Options{Workers: 5})) != jsonOf(t, whole) {
				t.Errorf("%s: five workers differ from one", whole.Inputs)
			}
			merged := sweep(t, s, inputs, ulp.Options{Shard: ulp.Shard{Index: 3, Count: 3}})
			if merged.Coverage() != "partial" {
				t.Errorf("one shard is labelled %s", merged.Coverage())
			}
			for index := 1; index <= 2; index++ {
				merged.Add(&sweep(t, s, inputs, ulp.Options{Shard: ulp.Shard{Index: index, Count: 3}}).Tally)
			}
			if jsonOf(t, merged) != jsonOf(t, whole) {
				t.Errorf("%s: three shards differ from the whole", whole.Inputs)
			}
		}
	}
}

func TestAnInterruptedSweepIsPartial(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := model.Subject(ulp.Exp2, ulp.Unary, arch.FP32, spy(func(ulp.Bits, ulp.Bits) { cancel() }))
	r, err := ulp.Sweep(ctx, s, ulp.Exhaustive(ulp.Domain{}), ulp.Options{})
	if !errors.Is(err, context.Canceled) || r.Coverage() != "partial" || r.Cases == 0 {
		t.Errorf("got %v after %d %s cases", err, r.Cases, r.Coverage())
	}
}

func TestSweepRefuses(t *testing.T) {
	pow, exp2 := model.Subject(ulp.Pow, ulp.Binary, arch.FP32), model.Subject(ulp.Exp2, ulp.Unary, arch.BF16)
	failing, panicking := exp2, exp2
	failing.NewEvaluator = func() ulp.Evaluator {
		return func(_, _, _ []uint32) error { return errors.New("no such instruction") }
	}
	panicking.Reference = ulp.Func1(func(float64) float64 { panic("oops") })
	edges := ulp.Edges(ulp.Domain{})
	for _, c := range []struct {
		subject ulp.Subject
		inputs  ulp.Inputs
		want    string
	}{
		{pow, ulp.Edges(ulp.Domain{X: between(2, 1)}), "[2, 1] of x is reversed"},
		{pow, ulp.Exhaustive(ulp.Domain{}), "too many inputs"},
		{pow, ulp.Sampled(ulp.Domain{}, 0, 1), "number of samples"},
		{exp2, ulp.Edges(ulp.Domain{X: between(1.001, 1.002)}), "holds no bf16 number"},
		{exp2, ulp.Edges(ulp.Domain{Y: ulp.Only(2)}), "has no operand y"},
		{model.Subject(ulp.Pow, ulp.WithCount, arch.FP32), ulp.Edges(ulp.Domain{Y: ulp.Only(2.5)}), "2.5 is not an integer"},
		{model.Subject(ulp.Pow, ulp.Unary, arch.FP32), edges, "its reference takes two"},
		{model.Subject(nil, ulp.Unary, arch.FP32), edges, "has no reference"},
		{failing, edges, "running model: no such instruction"},
		{panicking, edges, "panic: oops"},
	} {
		if _, err := ulp.Sweep(t.Context(), c.subject, c.inputs, ulp.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestExpectedResults(t *testing.T) {
	for _, c := range []struct {
		name                string
		x, y, expected, got float64
		missed              bool
	}{
		{"exact", 9, 2, 81, 81, false},
		{"exact and missed", 9, 2, 81, 81 + 0x1p-17, true},
		{"rounded, within the bound", 2, 0.5, math.Sqrt2, math.Sqrt2 + 0x1p-23, false},
		{"six digits", 3, 0.5, 1.73205, math.Sqrt(3), false},
		{"six digits, the last wrong", 3, 0.5, 1.73206, math.Sqrt(3), true},
		{"rounded, beyond it", 2, 0.5, math.Sqrt2, math.Sqrt2 + 0x1p-20, true},
		{"infinity at the threshold", 2, 128, inf, math.MaxFloat32, true},
		{"signed zero", minusZero, 3, minusZero, 0, true},
		{"NaN", -1, 0.5, nan, nan, false},
		{"another answer than the reference's", 9, 2, 80, 81, true},
		{"another convention than C99's", 0, 0, nan, nan, false},
	} {
		s := model.Subject(ulp.Pow, ulp.WithScalar, arch.FP32, func(_, _, _ ulp.Bits) ulp.Bits { return ulp.BitsOf(c.got) })
		s.Bounds = []ulp.Bound{{MaxULP: 4}}
		r := sweep(t, s, ulp.Listed("cases", []ulp.Case{{X: 3, Y: 1}, {X: c.x, Y: c.y, Expected: &c.expected, Line: 7}}), ulp.Options{})
		if r.Expected != 1 || (r.Unexpected.Count == 1 && r.Unexpected.Some[0].Line == 7) != c.missed {
			t.Errorf("%s: %+v", c.name, r.Unexpected)
		}
	}
}
