package sweep

import (
	"math"
	"math/big"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

const (
	// unmeasured stands for the error of a result that is rightly NaN, infinite or zero.
	unmeasured = -1
	// plainULP is so few ULPs that a result this near to the exact one has its sign.
	plainULP = 32
	// onlyExact is a limit that just an error of zero is below.
	onlyExact = 0x1p-100
)

// An errorSum is one batch's total error. Small errors add up as integers, so it does not
// matter which of them the triage took; it takes no large ones, so their order is fixed.
type errorSum struct {
	small uint64
	large float64
}

func (s *errorSum) add(err float64) {
	if err < plainULP {
		s.small += math.Float64bits(err+lanes.SumShift) - math.Float64bits(lanes.SumShift)
	} else {
		s.large += err
	}
}

func (s *errorSum) total() *big.Int {
	total := new(big.Int).SetUint64(s.small)
	if s.large > 0 {
		large, _ := big.NewFloat(math.Ldexp(s.large, sumFractionBits)).Int(nil)
		total.Add(total, large)
	}
	return total
}

// scoreBatch tallies a batch of n lanes. Vector code (the triage) counts the lanes that set no
// record and break no bound, which is nearly all, and leaves the rest to the full rules.
func (w *worker) scoreBatch(n int) {
	t := &w.tally
	histogram := &t.Histogram
	if w.searching {
		histogram = &t.Searched
	}
	y := w.batch[min(1, len(w.batch)-1)]
	var sum errorSum
	w.settleTies()
	w.findReversals()
	if w.result != ir.Real {
		w.scoreIntegers(n, histogram, &sum)
	}
	for first := 0; first < n && w.result == ir.Real; first += lanes.Block {
		end := min(first+lanes.Block, n)
		w.setLimits()
		bins, rest := w.triage.Run(float.Span(y, first, end), w.got[first:end], w.want[first:end], w.errors[first:end])
		if w.triage.Ordinary > 0 && !w.brief {
			for _, bin := range bins {
				histogram[bin%histogramBins]++
			}
			histogram[0] -= uint64(len(bins)) - w.triage.Ordinary
			t.Representable += w.triage.Exact
			sum.small += w.triage.Sum
		}
		for _, lane := range rest {
			w.record(first+int(lane), histogram, &sum)
		}
	}
	if !w.searching {
		t.addSum(sum.total())
	}
	t.Cases += uint64(n)
	for lane, c := range w.cases {
		if c != nil && c.Expected != nil {
			w.expect(lane, *c.Expected, c.Line)
		}
	}
	if w.profile != nil {
		w.profile.record(w, n)
	}
}

// scoreIntegers is the triage for integer results, which are nearly always exact.
func (w *worker) scoreIntegers(n int, histogram *Histogram, sum *errorSum) {
	for lane, word := range w.got[:n] {
		if ulp.Value(w.result, word) != w.want[lane] {
			w.record(lane, histogram, sum)
			continue
		}
		histogram[0]++
		w.tally.Representable++
		w.errors[lane] = 0
	}
}

// setLimits makes the triage leave every lane that could set a record or break a bound.
func (w *worker) setLimits() {
	if len(w.tally.Worst) == Kept {
		w.floor = max(w.floor, w.tally.Worst[Kept-1].ULP)
	}
	w.floor, w.reached = max(w.floor, float.NegligibleULP), max(w.reached, w.tally.MaxDistance)
	t := &w.triage
	t.Largest, t.Spare, t.Scale = w.Largest(), 1<<w.Spare()>>1-1, w.Scale()
	t.DistanceLimit = (2*min(w.reached, 2*plainULP) + 1) << w.Spare() >> 1
	t.ErrorLimit, t.NarrowLimit = min(w.floor, plainULP), min(w.floor, plainULP)
	t.NarrowLo, t.NarrowHi = math.Inf(1), math.Inf(-1)
	for i := range w.bounds {
		b := &w.bounds[i]
		limit := b.Tolerance(1, w.dst)
		switch {
		case !b.LimitsError(), !w.hasScalarsOf(w.domains[i]):
			continue
		case b.MaxAbs+b.MaxRel > 0: // any error may set one of those records
			t.ErrorLimit, limit = onlyExact, onlyExact
		case limit == 0:
			limit = onlyExact
		}
		t.NarrowLimit = min(t.NarrowLimit, limit)
		if b.Y.All() || w.operands == 1 || w.numbers[1] != ir.Real {
			t.ErrorLimit = min(t.ErrorLimit, limit)
		} else {
			lo, hi := w.domains[i][1].ends()
			t.NarrowLo, t.NarrowHi = min(t.NarrowLo, lo), max(t.NarrowHi, hi)
		}
	}
}

// hasScalarsOf says that the batch's scalars lie in a domain.
func (w *worker) hasScalarsOf(domain []axis) bool {
	for input := w.operands; input < len(domain); input++ {
		if _, found := domain[input].find(w.batch[input][0]); !found {
			return false
		}
	}
	return true
}

// record applies the full rules to one lane.
func (w *worker) record(lane int, histogram *Histogram, sum *errorSum) {
	o := newOutcome(ulp.PointOf(w.batch, lane), ulp.Bits(w.got[lane]), w.want[lane])
	w.score(&o)
	t := &w.tally
	if w.Representable(math.Abs(float64(o.Exact))) || w.result != ir.Real && o.measured {
		t.Representable++
	}
	if o.Broken {
		t.Broken.record(&o)
	}
	if o.overBound {
		t.OverBound, t.Excess = t.OverBound+1, keep(t.Excess, &o)
	}
	if o.Distance > 0 && o.ULP <= 0.5 {
		t.WrongTies++
	}
	if exact := float64(o.Exact); w.sized && o.Fault == NoFault {
		t.MaxShare = max(t.MaxShare, o.share)
		if off := math.Abs(ulp.Argument(w.result, uint32(o.Got)) - exact); off < math.Inf(1) {
			if t.MaxAbs = max(t.MaxAbs, off); o.measured && exact != 0 {
				t.MaxRel = max(t.MaxRel, off/math.Abs(exact))
			}
		}
	}
	if o.Inexact {
		t.Inexact.record(&o)
	}
	switch {
	case o.Fault != NoFault:
		t.WrongOf(o.Fault).record(&o)
		w.errors[lane] = math.Inf(1)
	case o.measured:
		if o.ULP >= w.floor {
			t.Worst = keep(t.Worst, &o)
		}
		t.MaxDistance = max(t.MaxDistance, o.Distance)
		histogram[binOf(o.ULP)]++
		sum.add(o.ULP)
		w.errors[lane] = o.ULP
	default:
		w.errors[lane] = unmeasured
	}
}
