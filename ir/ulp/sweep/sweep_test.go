package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep/internal/model"
)

func run(t *testing.T, s sweep.Subject, inputs sweep.Inputs, options sweep.Options) *sweep.Result {
	t.Helper()
	result, err := sweep.Run(t.Context(), s, inputs, options)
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
		for _, s := range []sweep.Subject{
			model.Subject(ulp.Pow, model.Binary, dst), model.Subject(ulp.Pow, model.WithScalar, dst),
			model.Subject(ulp.Pow, model.WithCount, dst), model.Subject(ulp.Exp2, model.Unary, dst),
			model.Subject(ulp.Log2, model.Unary, dst), model.Subject(ulp.Func2(math.Hypot), model.Binary, dst),
		} {
			r, want := run(t, s, sweep.Sampled(ulp.Domain{}, 300_001, 1), sweep.Options{}), "300001 sampled"
			if dst == arch.BF16 && len(s.Numbers()) == 1 {
				want = "65536 exhaustive"
			}
			if fmt.Sprint(r.Cases, " ", r.Coverage()) != want || r.Broken.Count+r.Misrounded()+r.Reversals.Count != 0 || r.MaxDistance != 0 ||
				r.MaxULP() < 0.49 || r.Representable < 250 || r.Measured() < r.Cases/10 {
				t.Errorf("%s, %v, %v: %d cases, %d measured, %d representable, max %v, broken %+v",
					s.Op(), s.Signature, dst, r.Cases, r.Measured(), r.Representable, r.MaxULP(), r.Broken)
			}
		}
	}
}

func TestExhaustiveTriesEachInputOnce(t *testing.T) {
	for _, c := range []struct {
		shape  ir.Signature
		dst    arch.Format
		domain ulp.Domain
		want   int
	}{
		{model.WithScalar, arch.BF16, ulp.Domain{Y: ulp.Only(0.1, 3)}, 2 << 16},
		{model.Binary, arch.BF16, ulp.Domain{X: between(1, 16), Y: between(-16, -1)}, 513 * 513},
		{model.Binary, arch.BF16, ulp.Domain{X: between(0, 0x1p-126), Y: ulp.Only(2)}, 130},
		{model.Binary, arch.BF16, ulp.Domain{X: between(1.001, 1.02), Y: between(-1.02, -1.001)}, 4},
		{model.WithScalar, arch.FP32, ulp.Domain{X: between(-1-0x1p-10, -1), Y: between(2, 2+0x1p-20)}, 8193 * 5},
		{model.WithCount, arch.BF16, ulp.Domain{X: between(1, 2), Y: between(-5, 9.5)}, 129 * 10},
	} {
		seen := map[[2]ulp.Bits]bool{}
		s := model.Subject(ulp.Pow, c.shape, c.dst, spy(func(x, y ulp.Bits) {
			seen[[2]ulp.Bits{x, y}] = true
			if !c.domain.X.Range.Contains(x.Float()) || !c.domain.Y.Range.Contains(ulp.Value(c.shape.Inputs()[1], uint32(y))) || c.dst == arch.BF16 && x&0xffff != 0 {
				t.Errorf("%v: x = %v, y = %v is outside", c.domain, x, y)
			}
		}))
		r := run(t, s, sweep.Exhaustive(c.domain), sweep.Options{})
		if len(seen) != c.want || r.Cases != uint64(c.want) || r.Coverage() != "exhaustive" {
			t.Errorf("%v: %d different inputs in %d %s cases, want %d", c.domain, len(seen), r.Cases, r.Coverage(), c.want)
		}
	}
	for _, s := range []sweep.Subject{model.Subject(ulp.Exp2, model.Unary, arch.FP32), model.Subject(ulp.Pow, model.Binary, arch.BF16)} {
		if size, err := sweep.Exhaustive(ulp.Domain{}).Size(s); size != 1<<32 {
			t.Errorf("%s has %d inputs (%v)", s.Op(), size, err)
		}
	}
}

func TestSamplesStayInTheirDomain(t *testing.T) {
	domain := ulp.Domain{X: between(-3, 50000), Y: between(-16, 0.3)}
	for _, shape := range []ir.Signature{model.Binary, model.WithScalar} {
		for _, dst := range arch.Formats {
			outside := 0
			s := model.Subject(ulp.Pow, shape, dst, spy(func(x, y ulp.Bits) {
				narrow := dst == arch.FP32 || x&0xffff == 0 && (y&0xffff == 0 || len(shape.Scalars) > 0)
				if !narrow || !domain.X.Range.Contains(x.Float()) || !domain.Y.Range.Contains(y.Float()) {
					outside++
				}
			}))
			if run(t, s, sweep.Sampled(domain, 200_000, 3), sweep.Options{}); outside > 0 {
				t.Errorf("%v, %v: %d samples lie outside", shape, dst, outside)
			}
		}
	}
}

func TestResultsDoNotDependOnCoresOrShards(t *testing.T) {
	for _, shape := range []ir.Signature{model.Binary, model.WithScalar} {
		s := model.Subject(ulp.Pow, shape, arch.FP32, model.Noise(3))
		for _, inputs := range []sweep.Inputs{
			sweep.Sampled(ulp.Domain{}, 500_000, 7),
			sweep.Exhaustive(ulp.Domain{X: between(1.5, 1.55), Y: ulp.Only(2.5, 30)}),
		} {
			whole := run(t, s, inputs, sweep.Options{Workers: 1})
			if jsonOf(t, run(t, s, inputs, sweep.Options{Workers: 5})) != jsonOf(t, whole) {
				t.Errorf("%s: five workers differ from one", whole.Inputs)
			}
			merged := run(t, s, inputs, sweep.Options{Shard: sweep.Shard{Index: 3, Count: 3}})
			if merged.Coverage() != "partial" {
				t.Errorf("one shard is labelled %s", merged.Coverage())
			}
			for index := 1; index <= 2; index++ {
				merged.Add(&run(t, s, inputs, sweep.Options{Shard: sweep.Shard{Index: index, Count: 3}}).Tally)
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
	s := model.Subject(ulp.Exp2, model.Unary, arch.FP32, spy(func(ulp.Bits, ulp.Bits) { cancel() }))
	r, err := sweep.Run(ctx, s, sweep.Exhaustive(ulp.Domain{}), sweep.Options{})
	if !errors.Is(err, context.Canceled) || r.Coverage() != "partial" || r.Cases == 0 {
		t.Errorf("got %v after %d %s cases", err, r.Cases, r.Coverage())
	}
}

func TestSweepRefuses(t *testing.T) {
	pow, exp2 := model.Subject(ulp.Pow, model.Binary, arch.FP32), model.Subject(ulp.Exp2, model.Unary, arch.BF16)
	failing, panicking := exp2, exp2
	failing.NewEvaluator = func() sweep.Evaluator {
		return func([][]uint32, []uint32) error { return errors.New("no such instruction") }
	}
	panicking.Reference = ulp.Func1(func(float64) float64 { panic("oops") })
	edges := sweep.Edges(ulp.Domain{})
	for _, c := range []struct {
		subject sweep.Subject
		inputs  sweep.Inputs
		want    string
	}{
		{pow, sweep.Edges(ulp.Domain{X: between(2, 1)}), "[2, 1] of x is reversed"},
		{pow, sweep.Exhaustive(ulp.Domain{}), "too many inputs"},
		{pow, sweep.Sampled(ulp.Domain{}, 0, 1), "number of samples"},
		{exp2, sweep.Edges(ulp.Domain{X: between(1.001, 1.002)}), "holds no bf16 number"},
		{exp2, sweep.Edges(ulp.Domain{Y: ulp.Only(2)}), "has no operand y"},
		{model.Subject(ulp.Pow, model.WithCount, arch.FP32), sweep.Edges(ulp.Domain{Y: ulp.Only(2.5)}), "2.5 is not an integer"},
		{model.Subject(ulp.Pow, model.Unary, arch.FP32), edges, "its reference takes two"},
		{model.Subject(nil, model.Unary, arch.FP32), edges, "has no reference"},
		{failing, edges, "running model: no such instruction"},
		{panicking, edges, "panic: oops"},
	} {
		if _, err := sweep.Run(t.Context(), c.subject, c.inputs, sweep.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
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
		s := model.Subject(ulp.Pow, model.WithScalar, arch.FP32, func(_, _, _ ulp.Bits) ulp.Bits { return ulp.BitsOf(c.got) })
		s.Bounds = []ulp.Bound{{MaxULP: 4}}
		r := run(t, s, sweep.Listed("cases", []sweep.Case{{X: 3, Y: 1}, {X: c.x, Y: c.y, Expected: &c.expected, Line: 7}}), sweep.Options{})
		missed, other := r.Unexpected, r.Disputed
		if c.name == "six digits, the last wrong" || c.name == "another answer than the reference's" { // the kernel is right
			missed, other = other, missed
		}
		if r.Expected != 1 || (missed.Count == 1 && missed.Some[0].Line == 7) != c.missed || other.Count > 0 {
			t.Errorf("%s: %+v, and disputed %+v", c.name, r.Unexpected, r.Disputed)
		}
	}
}

func TestBatchesAreWhatASweepRuns(t *testing.T) {
	signature := ir.Signature{Operands: make([]ir.Number, 3), Scalars: []ir.Number{ir.Int32}}
	domain := ulp.Domain{X: between(1, 2), Y: ulp.Only(3, 4), Z: between(-2, -1), U: between(-1, 1)}
	batches, err := sweep.Exhaustive(domain).Batches(sweep.Subject{Dst: arch.BF16, Signature: signature})
	seen := map[ulp.Point]bool{}
	for _, in := range batches {
		for lane := range in[0] {
			seen[ulp.PointOf(in, lane)] = len(in[3]) == 1
		}
	}
	s := model.Subject(ulp.FuncN(4, func(in []float64) float64 { return in[0]*in[1] + in[2]*in[3] }), signature, arch.BF16)
	r := run(t, s, sweep.Exhaustive(domain), sweep.Options{})
	if want := 129 * 2 * 129 * 3; err != nil || len(seen) != want || r.Cases != uint64(want) || r.Broken.Count > 0 || !seen[r.Worst[0].Input()] {
		t.Errorf("%d inputs in batches (%v) and %d swept, want %d; broken: %+v", len(seen), err, r.Cases, want, r.Broken)
	}
}

func TestAMadeUpFormatIsScoredInItsOwnSteps(t *testing.T) {
	defer func(formats []arch.Format) { arch.Formats = formats }(arch.Formats)
	tf32 := arch.AddFormat(arch.FormatSpec{Name: "tf32", Precision: 11, Width: 32})
	s := model.Subject(ulp.Exp2, model.Unary, tf32, func(_, _, right ulp.Bits) ulp.Bits { return right + 2<<13 })
	r := run(t, s, sweep.Exhaustive(ulp.Domain{X: between(1, 1.5)}), sweep.Options{})
	if r.Cases != 513 || r.MaxDistance != 2 || r.MaxULP() < 2.49 || r.MaxULP() > 2.5 {
		t.Errorf("%d cases, at most %d steps and %v ULP off", r.Cases, r.MaxDistance, r.MaxULP())
	}
}

func TestMismatchesTellValuesFromEncodings(t *testing.T) {
	first, second := []uint32{5, 0x80000000, 0x7fc00000, 0x80000001, 0x7f800000}, []uint32{5, 0, 0xff800001, 2, 0x7fc00000}
	var got []int64
	for m := range ulp.Mismatches(ir.Real, [][]uint32{{0, 1, 2, 3, 4}, {9}}, first, second) {
		if got = append(got, min(m.Distance, 1<<33)); m.Input != (ulp.Point{uint32(m.Lane), 9}) {
			t.Errorf("%+v", m)
		}
	}
	if !slices.Equal(got, []int64{0, 0, 3, 1 << 33}) {
		t.Errorf("distances %v", got)
	}
}
