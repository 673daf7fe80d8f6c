package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// A Case is one input, perhaps with the result that it should give. Its numbers are rounded to their formats.
type Case struct {
	X, Y     float64
	More     []float64 // the inputs after y
	Expected *float64
	Line     int // where it was written, for messages
}

// Listed is the given cases, under a name for reports.
//
// A case that names its result must also get it: a NaN, infinity, zero or exact
// value as it stands, and a rounded one to within the subject's Bound.
func Listed(name string, cases []Case) Inputs {
	return Inputs{func(s Subject) (plan, error) {
		if len(cases) == 0 {
			return plan{}, errors.New("the list of cases is empty")
		}
		all, used := make([]listing, len(cases)), ulp.Domain{}
		for i := range cases {
			c := &cases[i]
			values := append([]float64{c.X, c.Y}, c.More...)
			if len(values) < len(s.Numbers()) {
				return plan{}, fmt.Errorf("%s:%d: this case has no %s, which %s needs", name, c.Line, ir.InputName(len(values)), s.Name)
			}
			all[i].Case = c
			for input := range s.Numbers() {
				var err error
				if all[i].Point[input], err = s.Word(input, values[input]); err != nil {
					return plan{}, fmt.Errorf("%s:%d: %w", name, c.Line, err)
				}
				used.Of(input).List = append(used.Of(input).List, values[input])
			}
		}
		axes, err := axesOf(used, s)
		return plan{name: name, axes: axes, part: listed(s, all)}, err
	}}
}

// A listing is an input's words, and the Case that they come from if there is one.
type listing struct {
	ulp.Point
	*Case
}

func listed(s Subject, all []listing) part {
	if scalars := s.operands(); scalars < len(s.Numbers()) { // lanes with the same scalars can share a batch
		slices.SortFunc(all, func(a, b listing) int {
			return cmp.Or(slices.Compare(a.Point[scalars:], b.Point[scalars:]), slices.Compare(a.Point[:], b.Point[:]))
		})
	}
	const chunkLanes = 4 * batchLanes
	lanes := uint64(len(all))
	return part{lanes, (lanes + chunkLanes - 1) / chunkLanes, func(w *worker, chunk uint64) error {
		for _, c := range all[chunk*chunkLanes : min((chunk+1)*chunkLanes, lanes)] {
			if err := w.addPoint(c.Point); err != nil {
				return err
			}
			w.cases = append(w.cases, c.Case)
		}
		return w.flush()
	}}
}

// settleTies lets a case say on which side of a tie the true value lies, where it is too near for the reference to tell.
func (w *worker) settleTies() {
	for lane, c := range w.cases {
		if c == nil || c.Expected == nil || w.result != ir.Real {
			continue
		}
		exact, expected := w.want[lane], w.stored(*c.Expected)
		if off := math.Abs(exact-expected) * w.PerULP(exact); off > 0.5 && off <= 0.5+w.FromFP32(referenceULP) {
			w.want[lane] = math.Nextafter((expected+w.Round(exact))/2, expected)
		}
	}
}

// referenceULP is the accuracy that a Reference must have, in ULPs of fp32.
const referenceULP = 0.001

// expect compares a lane with the result that its case names.
func (w *worker) expect(lane int, expected float64, line int) {
	p, got, exact := ulp.PointOf(w.batch, lane), ulp.Bits(w.got[lane]), w.want[lane]
	if w.result == ir.Real && abridges(expected, exact) {
		expected = exact
	}
	expected = w.stored(expected)
	w.tally.Expected++
	if w.meets(p, got, expected, exact) {
		return
	}
	o, missed := newOutcome(p, got, expected), &w.tally.Unexpected
	if o.Line = line; w.meets(p, got, w.stored(exact), exact) {
		o.Reference, missed = new(ulp.Real(exact)), &w.tally.Disputed
	}
	missed.record(&o)
}

// meets says that a result is the expected one, or as near to it as the bounds ask.
func (w *worker) meets(p ulp.Point, got ulp.Bits, expected, exact float64) bool {
	if w.result != ir.Real {
		return ulp.Value(w.result, uint32(got)) == expected
	}
	// Where the reference rounds to the expected value, it is the same answer with more digits.
	agrees := w.stored(exact) == expected && float.IsNormal(uint32(ulp.BitsOf(expected)))
	if !agrees {
		exact = expected
	}
	o := newOutcome(p, got, exact)
	w.score(&o)
	return o.Fault == NoFault && o.ULP <= w.promise(p, exact).tolerance && (!agrees || !o.Inexact && float.IsNormal(uint32(got)))
}

// abridges says that a decimal of six or more digits, as printf gives, is the exact value rounded to that many.
func abridges(decimal, exact float64) bool {
	const fewest = len("1.23456")
	text := strconv.FormatFloat(math.Abs(decimal), 'e', -1, 64)
	width := strings.IndexByte(text, 'e')
	return width >= fewest && strconv.FormatFloat(exact, 'e', width-2, 64) == strconv.FormatFloat(decimal, 'e', -1, 64)
}

// stored returns v as Dst would hold it.
func (w *worker) stored(v float64) float64 {
	if w.result != ir.Real || math.IsNaN(v) {
		return v
	}
	return float.Operand(uint32(ulp.Round(v, w.dst)))
}
