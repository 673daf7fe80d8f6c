package ulp

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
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

	searching bool // the batch is a step of the local search
	triage    lanes.Triage
	tally     Tally
	// An error below floor cannot reach the final list of the worst, and a distance of reached is already on record.
	floor   float64
	reached int64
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
		y, passed = w.y[:1], []uint32{WithCount.Word(Bits(w.y[0]).Float())}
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
	words := w.y[first : first+n]
	words[0] = y
	for filled := 1; filled < n; filled *= 2 {
		copy(words[filled:], words[:filled])
	}
}

func (w *worker) yOf(lane int) Bits {
	if w.subject.Shape != Binary {
		lane = 0
	}
	return Bits(w.y[lane])
}
