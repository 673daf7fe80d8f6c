package ulp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// A Case is one input, perhaps with the result that it should give. Its numbers are rounded to their formats.
type Case struct {
	X, Y     float64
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
		for _, c := range cases {
			if err := checkCount(c.Y); s.Shape == WithCount && err != nil {
				return plan{}, fmt.Errorf("%s:%d: %w", name, c.Line, err)
			}
		}
		return plan{name: name, parts: []part{listed(s, cases)}}, nil
	}}
}

// A listing is a Case with its operands rounded.
type listing struct {
	x, y uint32
	*Case
}

func listed(s Subject, cases []Case) part {
	all := make([]listing, len(cases))
	for i := range cases {
		c := &cases[i]
		all[i] = listing{x: uint32(Round(c.X, s.XFormat())), Case: c}
		if s.Shape != Unary {
			all[i].y = uint32(Round(c.Y, s.YFormat()))
		}
	}
	if s.Shape.scalar() {
		slices.SortFunc(all, func(a, b listing) int { return cmp.Or(cmp.Compare(a.y, b.y), cmp.Compare(a.x, b.x)) })
	}
	const chunkLanes = 4 * batchLanes
	lanes := uint64(len(all))
	return part{lanes, (lanes + chunkLanes - 1) / chunkLanes, func(w *worker, chunk uint64) error {
		for rest := all[chunk*chunkLanes : min((chunk+1)*chunkLanes, lanes)]; len(rest) > 0; {
			n := w.load(rest)
			if err := w.run(n); err != nil {
				return err
			}
			for lane, c := range rest[:n] {
				if c.Expected != nil {
					w.expect(lane, *c.Expected, c.Line)
				}
			}
			rest = rest[n:]
		}
		return nil
	}}
}

// load fills the batch with as many leading cases as can share it, and returns their number.
func (w *worker) load(cases []listing) int {
	cases = cases[:min(len(cases), batchLanes)]
	for i, c := range cases {
		if w.subject.Shape.scalar() && c.y != cases[0].y {
			return i
		}
		w.x[i], w.y[i] = c.x, c.y
	}
	return len(cases)
}

// expect compares a lane with the result that its case names.
func (w *worker) expect(lane int, expected float64, line int) {
	x, y, got, exact := Bits(w.x[lane]), w.yOf(lane), Bits(w.got[lane]), w.want[lane]
	if abridges(expected, exact) {
		expected = exact
	}
	expected = stored(expected, w.subject.Dst)
	// Where the reference rounds to the expected value, it is the same answer with more digits.
	agrees := stored(exact, w.subject.Dst) == expected && isNormal(uint32(BitsOf(expected)))
	if !agrees {
		exact = expected
	}
	o := Outcome{X: x, Y: y, Got: got, Exact: Real(exact)}
	w.score(&o)
	tolerance, _, _ := w.promise(x, y)
	w.tally.Expected++
	if o.Fault != NoFault || o.ULP > tolerance || o.Inexact && agrees || agrees && !isNormal(uint32(got)) {
		o.Exact, o.Line = Real(expected), line
		w.tally.Unexpected.record(&o)
	}
}

// abridges says that a decimal of six or more digits, as printf gives, is the exact value rounded to that many.
func abridges(decimal, exact float64) bool {
	const fewest = len("1.23456")
	text := strconv.FormatFloat(math.Abs(decimal), 'e', -1, 64)
	width := strings.IndexByte(text, 'e')
	return width >= fewest && strconv.FormatFloat(exact, 'e', width-2, 64) == strconv.FormatFloat(decimal, 'e', -1, 64)
}

// stored returns v as Dst would hold it.
func stored(v float64, dst arch.Format) float64 {
	if math.IsNaN(v) {
		return v
	}
	return operand(uint32(Round(v, dst)))
}
