package sweep

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// batchLanes keeps a batch in the second-level cache, and spreads the cost of a new scalar.
const batchLanes = 4096

// A worker gathers inputs into batches, and scores them. It serves one goroutine.
type worker struct {
	*scorer
	operands int
	x        axis // of all its values
	// words has room for a batch, of which filled lanes are in use. take is given each full one.
	words, batch [][]uint32
	filled       int
	take         func(in [][]uint32) error
	cases        []*Case // for the lanes of a listed batch
	// A scoring worker may end a batch with the next one's first lane, only to see a reversal between the two.
	scoring bool
	overlap int
	brief   bool // see Options

	got    [batchLanes]uint32
	want   [batchLanes]float64
	errors [batchLanes]float64 // negative where there is no error to measure, infinite for a fault

	ledger    ledger // of the chunk that is being sampled
	searching bool   // the batch is a step of the local search
	triage    lanes.Triage
	tally     Tally
	// An error below floor cannot reach the final list of the worst, and a distance of reached is already on record.
	floor   float64
	reached int64
	profile *Profile
}

func newWorker(s Subject) *worker {
	w := &worker{scorer: newScorer(s), operands: s.operands(), ledger: ledger{}}
	for input := range w.numbers {
		if input < w.operands {
			w.words = append(w.words, make([]uint32, batchLanes))
		} else {
			w.words = append(w.words, make([]uint32, 1))
		}
	}
	w.batch = slices.Clone(w.words)
	w.x, _ = newAxis(s, 0, ulp.Values{})
	return w
}

// add appends n lanes that have p's inputs, except that one operand takes the values of its axis from number first on.
// It starts a new batch unless this one has p's scalars, and room.
func (w *worker) add(p ulp.Point, along int, a *axis, first uint64, n int) error {
	fits := w.filled+n <= batchLanes
	for input := w.operands; input < len(w.words); input++ {
		fits = fits && w.words[input][0] == p[input]
	}
	if !fits {
		if err := w.flush(); err != nil {
			return err
		}
	}
	for input, words := range w.words {
		switch {
		case input >= w.operands:
			words[0] = p[input]
		case input == along:
			a.fill(words[w.filled:w.filled+n], first)
		default:
			float.Fill(words[w.filled:w.filled+n], p[input])
		}
	}
	w.filled += n
	return nil
}

// addPoint appends one lane.
func (w *worker) addPoint(p ulp.Point) error { return w.add(p, -1, nil, 0, 1) }

// flush hands on the lanes that have been added.
func (w *worker) flush() (err error) {
	for input := range w.operands {
		w.batch[input] = w.words[input][:w.filled]
	}
	if w.filled > 0 {
		err = w.take(w.batch)
	}
	w.filled, w.overlap, w.cases = 0, 0, w.cases[:0]
	return err
}
