package sweep

import (
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// findReversals compares each lane of a batch with the next, where the two differ only in x.
func (w *worker) findReversals() {
	n := len(w.batch[0])
	var list lanes.List
	for first := 0; first < n-1 && w.result == ir.Real && !w.brief; first += lanes.Block {
		end := min(first+lanes.Block+1, n)
		for _, offset := range lanes.Contrary(w.got[first:end], w.want[first:end], &list) {
			lane := first + int(offset)
			if w.step(lane)*(w.want[lane+1]-w.want[lane]) < 0 && w.apart(lane) == 1 {
				w.tally.Reversals.record(w.stepped(lane))
			}
		}
	}
	for lane := 0; lane < n-1 && w.ordered; lane++ {
		if step := w.step(lane); w.forbids(step, lane) {
			o := w.stepped(lane)
			if w.tally.Disordered.record(o); !o.Broken {
				w.tally.Broken.record(o)
			}
		}
	}
}

// forbids says that a bound rules out a step from a lane to the next.
func (w *worker) forbids(step float64, lane int) bool {
	for i := range w.bounds {
		if step*float64(w.bounds[i].Monotonic) < 0 && w.apart(lane) > 0 &&
			contains(w.domains[i], new(ulp.PointOf(w.batch, lane))) && contains(w.domains[i], new(ulp.PointOf(w.batch, lane+1))) {
			return true
		}
	}
	return false
}

func (w *worker) step(lane int) float64 {
	return ulp.Argument(w.result, w.got[lane+1]) - ulp.Argument(w.result, w.got[lane])
}

// apart counts the steps of x from a lane to the next. It is zero if another input differs too, or an x is NaN.
func (w *worker) apart(lane int) int64 {
	for _, words := range w.batch[1:w.operands] {
		if words[lane] != words[lane+1] {
			return 0
		}
	}
	x := w.batch[0]
	if !(ulp.Argument(w.x.number, x[lane]) < ulp.Argument(w.x.number, x[lane+1])) {
		return 0
	}
	return w.x.rank(x[lane+1]) - w.x.rank(x[lane])
}

// stepped returns the outcome of the lane after one, with that one's result as the one before.
func (w *worker) stepped(lane int) *Outcome {
	o := newOutcome(ulp.PointOf(w.batch, lane+1), ulp.Bits(w.got[lane+1]), w.want[lane+1])
	w.score(&o)
	o.Before = new(ulp.Bits(w.got[lane]))
	return &o
}
