package ulp

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
)

// batchLanes keeps a batch in the second-level cache, and spreads the cost of a new scalar operand.
const batchLanes = 4096

// A worker evaluates and scores batches on one goroutine.
type worker struct {
	*scorer
	ctx      context.Context
	subject  Subject
	evaluate Evaluator
	progress *atomic.Uint64

	// A chunk fills x and y and then calls run. A scalar operand is y[0].
	x, y, got [batchLanes]uint32
	want      [batchLanes]float64
	errors    [batchLanes]float64 // negative where there is no error to measure, infinite for a fault

	tally Tally
	// floor is an error below which no outcome can reach the final list of the worst.
	floor   float64
	profile *Profile
}

// run evaluates and scores the first n lanes.
func (w *worker) run(n int) error {
	if err := w.compute(n); err != nil {
		return err
	}
	w.scoreBatch(n)
	return nil
}

// compute fills got and want.
func (w *worker) compute(n int) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	var y, passed []uint32
	switch w.subject.Shape {
	case Unary:
	case Binary:
		y, passed = w.y[:n], w.y[:n]
	case WithScalar:
		y, passed = w.y[:1], w.y[:1]
	case WithCount:
		y, passed = w.y[:1], []uint32{uint32(Bits(w.y[0]).Float())}
	}
	if err := w.evaluate(w.x[:n], passed, w.got[:n]); err != nil {
		return fmt.Errorf("running %s: %w", w.subject.Name, err)
	}
	w.subject.Reference.Exact(w.x[:n], y, w.want[:n])
	return nil
}

// setY gives one y to n lanes from first on.
func (w *worker) setY(y uint32, first, n int) {
	if w.subject.Shape != Binary {
		first, n = 0, 1
	}
	lanes := w.y[first : first+n]
	for i := range lanes {
		lanes[i] = y
	}
}

func (w *worker) yOf(lane int) Bits {
	if w.subject.Shape != Binary {
		lane = 0
	}
	return Bits(w.y[lane])
}

const (
	unmeasured = -1
	// plainULP is so few ULPs that a result this near to an exact one well inside the range has its class.
	plainULP = 32
)

// watch returns the error from which a lane needs the full rules.
func (w *worker) watch() float64 {
	if len(w.tally.Worst) == Kept {
		w.floor = max(w.floor, w.tally.Worst[Kept-1].ULP)
	}
	level := min(max(w.floor, math.SmallestNonzeroFloat64), plainULP)
	for i := range w.bounds {
		level = min(level, w.bounds[i].MaxULP)
	}
	return level
}

// scoreBatch tallies the first n lanes. Most need only a count; the rest go through score.
func (w *worker) scoreBatch(n int) {
	t, p := &w.tally, w.precision
	watch, total := w.watch(), 0.0
	for i, exact := range w.want[:n] {
		result := Bits(w.got[i]).Float()
		err := math.Abs(result-exact) * p.perULP(exact)
		size := math.Abs(exact)
		switch {
		case err < watch && size >= 0x1p-125 && size < 0x1p127 && (err == 0 || !p.holds(exact)):
			if err == 0 {
				t.Representable++
			}
			t.MaxDistance = max(t.MaxDistance, abs(p.steps(result)-p.steps(exact)))
		case plainlySpecial(w.got[i], exact):
			w.errors[i] = unmeasured
			continue
		default:
			err = w.record(i)
			watch = w.watch()
			if err < 0 || math.IsInf(err, 0) {
				w.errors[i] = err
				continue
			}
		}
		w.errors[i] = err
		total += err
		t.Histogram[binOf(err)]++
	}
	t.addErrors(total)
	t.Cases += uint64(n)
	w.progress.Add(uint64(n))
	if w.profile != nil {
		w.profile.record(w, n)
	}
}

// plainlySpecial says that got is the NaN, infinity or zero that is called for, far from any threshold.
func plainlySpecial(got uint32, exact float64) bool {
	sign := uint32(math.Float64bits(exact)>>32) & signBit
	size := math.Abs(exact)
	return size >= 0x1p128 && got == sign|exponentField ||
		size < minNormal && got == sign ||
		math.IsNaN(exact) && got&^signBit > exponentField
}

// record applies the full rules to one lane, and returns its entry for w.errors.
func (w *worker) record(lane int) float64 {
	o := w.score(Bits(w.x[lane]), w.yOf(lane), Bits(w.got[lane]), w.want[lane])
	t := &w.tally
	if w.representable(math.Abs(float64(o.Exact))) {
		t.Representable++
	}
	if o.Broken {
		t.Broken.record(o)
	}
	if o.Inexact {
		t.Inexact.record(o)
	}
	switch {
	case o.Fault != NoFault:
		t.WrongOf(o.Fault).record(o)
		return math.Inf(1)
	case !o.measured:
		return unmeasured
	}
	t.MaxDistance = max(t.MaxDistance, o.Distance)
	if o.ULP > 0 && o.ULP >= w.floor {
		t.Worst = keep(t.Worst, o)
	}
	return o.ULP
}
