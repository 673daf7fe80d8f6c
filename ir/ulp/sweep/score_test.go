package sweep_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep/internal/model"
)

var (
	inf, nan  = math.Inf(1), math.NaN()
	minusZero = math.Copysign(0, -1)
)

func TestScoringRules(t *testing.T) {
	const (
		largest, topULP = math.MaxFloat32, 0x1p104
		least, lowULP   = 0x1p-126, 0x1p-149
	)
	for _, c := range []struct {
		name       string
		dst        arch.Format
		got, exact float64
		ulp        float64
		distance   int64
		fault      sweep.Fault
		inexact    bool
	}{
		{name: "a quarter step", got: 1, exact: 1 + 0x1p-25, ulp: 0.25},
		{name: "the step is that of the exact value", got: 1, exact: 1 - 0x3p-26, ulp: 0.75, distance: 1},
		{name: "an exact result missed", got: 81 + 0x1p-17, exact: 81, ulp: 1, distance: 1, inexact: true},
		{name: "bf16 steps", dst: arch.BF16, got: 124.5, exact: 125.125, ulp: 1.25, distance: 1},
		{name: "any NaN", got: -nan, exact: nan},
		{name: "NaN lost", got: inf, exact: nan, fault: sweep.WrongNaN},
		{name: "NaN invented", got: nan, exact: 2, fault: sweep.WrongNaN},
		{name: "sign", got: -8, exact: 8, fault: sweep.WrongSign},
		{name: "sign of zero", got: 0, exact: minusZero, fault: sweep.WrongSign},
		{name: "sign of infinity", got: inf, exact: -1e50, fault: sweep.WrongSign},
		{name: "sign of a flush", got: 0, exact: -1e-50, fault: sweep.WrongSign},
		{name: "overflow", got: inf, exact: 1e50},
		{name: "flush", got: minusZero, exact: -1e-40},
		{name: "a subnormal result is zero", got: 1e-40, exact: 1e-40},
		{name: "zero lost", got: least, exact: 0, fault: sweep.WrongZero},
		{name: "infinity lost", got: largest, exact: inf, fault: sweep.WrongInfinity},
		{name: "early overflow within the bound", got: inf, exact: largest - 1.25*topULP, ulp: 1.75},
		{name: "early overflow beyond it", got: inf, exact: largest - 1.75*topULP, fault: sweep.WrongInfinity},
		{name: "overflow of a representable result", got: inf, exact: largest, fault: sweep.WrongInfinity},
		{name: "late overflow within the bound", got: largest, exact: largest + 2*topULP, ulp: 1.5},
		{name: "late overflow beyond it", got: largest, exact: largest + 3*topULP, fault: sweep.WrongInfinity},
		{name: "far off at the threshold", got: 0x1p127, exact: largest + topULP, ulp: 0x1p23 - 1, distance: 1<<23 - 1},
		{name: "zero at the overflow threshold", got: 0, exact: largest + topULP, fault: sweep.WrongInfinity},
		{name: "early flush within the bound", got: 0, exact: least + 1.5*lowULP, ulp: 1.5},
		{name: "early flush beyond it", got: 0, exact: least + 2.5*lowULP, fault: sweep.WrongZero},
		{name: "flush of a representable result", got: 0, exact: least, fault: sweep.WrongZero},
		{name: "late flush within the bound", got: least, exact: least - 1.5*lowULP, ulp: 1.5},
		{name: "late flush beyond it", got: least, exact: least - 3*lowULP, fault: sweep.WrongZero},
		{name: "bf16 overflows earlier", dst: arch.BF16, got: inf, exact: largest},
	} {
		s := sweep.Subject{Dst: max(c.dst, arch.FP32), Bounds: []ulp.Bound{{MaxULP: 2}}}
		o := s.Score(0, 0, ulp.BitsOf(c.got), c.exact)
		if o.ULP != c.ulp || o.Distance != c.distance || o.Fault != c.fault || o.Inexact != c.inexact {
			t.Errorf("%s: %+v", c.name, o)
		}
		if o.Broken != (c.fault != sweep.NoFault || c.ulp > 2) {
			t.Errorf("%s: Broken is %v", c.name, o.Broken)
		}
	}
}

func TestTheTightestBoundOnAnInputJudgesIt(t *testing.T) {
	s := sweep.Subject{Dst: arch.FP32, Signature: model.Binary, Bounds: []ulp.Bound{
		{MaxULP: 4},
		{Y: ulp.Range{Lo: -16, Hi: 16}, MaxULP: 1, Exact: true},
		{Dst: arch.BF16, MaxULP: 0.1},
	}}
	for _, c := range []struct {
		y, exact float64
		broken   bool
	}{{16, 1 + 0x3p-24, true}, {17, 1 + 0x3p-24, false}, {2, 1 + 0x1p-23, true}, {17, 1 + 0x1p-23, false}, {2, 1 + 0x1p-24, false}} {
		if o := s.Score(0, ulp.BitsOf(c.y), ulp.BitsOf(1), c.exact); o.Broken != c.broken {
			t.Errorf("%+v", o)
		}
	}
}

// wild is a step or two off on most inputs, and has every kind of fault on a few.
func wild(dst arch.Format) model.Flaw {
	step := map[arch.Format]ulp.Bits{arch.FP32: 1, arch.BF16: 1 << 16}[dst]
	return func(x, y, right ulp.Bits) ulp.Bits {
		random := rand.New(rand.NewPCG(uint64(x), uint64(y)))
		if random.IntN(50) == 0 {
			return []ulp.Bits{0, 0x7f800000, 0x7fc00000, right ^ 0x80000000, right + 100*step}[random.IntN(5)]
		}
		return right + step*ulp.Bits(random.IntN(3)*random.IntN(2)) - step*ulp.Bits(random.IntN(2))
	}
}

// A sweep takes short cuts for ordinary lanes. They must give what Score gives one lane at a time.
func TestSweepAgreesWithScore(t *testing.T) {
	for dst, signature := range map[arch.Format]ir.Signature{arch.FP32: model.Binary, arch.BF16: model.WithScalar} {
		s := model.Subject(ulp.Pow, signature, dst, wild(dst))
		s.Bounds = []ulp.Bound{{MaxULP: 4}, {Y: ulp.Range{Lo: -16, Hi: 16}, MaxULP: 1.5, Exact: true}}
		ordinary := ulp.Domain{X: between(1.5, 1.5+0x1p-7), Y: ulp.Only(-3, 2.5, 17)}
		var outcomes []sweep.Outcome
		var tally sweep.Tally
		for _, inputs := range []sweep.Inputs{sweep.Edges(ulp.Domain{}), sweep.ExactCases(ulp.Domain{}), sweep.Exhaustive(ordinary)} {
			outcomes = append(outcomes, scoreEach(t, s, inputs)...)
			tally.Add(&run(t, s, inputs, sweep.Options{}).Tally)
		}
		compareTally(t, &tally, outcomes)
	}
}

func scoreEach(t *testing.T, s sweep.Subject, inputs sweep.Inputs) (outcomes []sweep.Outcome) {
	t.Helper()
	batches, err := inputs.Batches(s)
	evaluate := s.NewEvaluator()
	for _, in := range batches {
		got, want := make([]uint32, len(in[0])), make([]float64, len(in[0]))
		s.Exact(in, want)
		err = errors.Join(err, evaluate(in, got))
		for i := range got {
			outcomes = append(outcomes, s.Score(ulp.Bits(in[0][i]), ulp.Bits(ulp.PointOf(in, i)[1]), ulp.Bits(got[i]), want[i]))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return outcomes
}

func compareTally(t *testing.T, tally *sweep.Tally, outcomes []sweep.Outcome) {
	t.Helper()
	count := func(name string, got uint64, is func(o sweep.Outcome) bool) {
		want := uint64(0)
		for _, o := range outcomes {
			if is(o) {
				want++
			}
		}
		if got != want || want == 0 {
			t.Errorf("%s: the sweep counts %d, and Score %d", name, got, want)
		}
	}
	count("cases", tally.Cases, func(sweep.Outcome) bool { return true })
	count("broken", tally.Broken.Count, func(o sweep.Outcome) bool { return o.Broken })
	count("inexact", tally.Inexact.Count, func(o sweep.Outcome) bool { return o.Inexact })
	for _, fault := range sweep.Faults {
		count(fault.String(), tally.WrongOf(fault).Count, func(o sweep.Outcome) bool { return o.Fault == fault })
	}
	for _, threshold := range []float64{0.5, 0.75, 1, 2, 16} {
		count("over a threshold", tally.Over(threshold), func(o sweep.Outcome) bool { return o.ULP > threshold })
	}
	var errors []float64
	var sum float64
	var distance int64
	for _, o := range outcomes {
		errors, sum, distance = append(errors, o.ULP), sum+o.ULP, max(distance, o.Distance)
	}
	slices.Sort(errors)
	if tally.MaxULP() != errors[len(errors)-1] || tally.MaxDistance != distance {
		t.Errorf("max %v and distance %d, want %v and %d", tally.MaxULP(), tally.MaxDistance, errors[len(errors)-1], distance)
	}
	measured := float64(tally.Measured())
	if mean := sum / measured; math.Abs(tally.MeanULP()/mean-1) > 1e-9 {
		t.Errorf("mean %v, want %v", tally.MeanULP(), mean)
	}
	if p99 := errors[len(errors)-1-int(measured/100)]; tally.Quantile(0.99) < p99 || tally.Quantile(0.99) > 1.01*p99 {
		t.Errorf("p99 %v, want %v", tally.Quantile(0.99), p99)
	}
}
