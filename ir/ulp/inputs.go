package ulp

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
)

// Inputs is a set of operands. It takes its final form from the Subject that it is swept over.
type Inputs struct {
	plan func(Subject) (plan, error)
}

// MaxInputs is the size of the largest set: about a day's work for a hundred cores.
const MaxInputs = 1 << 48

// Size returns the number of inputs that a sweep of subject would score.
func (in Inputs) Size(subject Subject) (uint64, error) {
	p, err := in.planFor(subject)
	return p.lanes(), err
}

func (in Inputs) planFor(s Subject) (plan, error) {
	switch reads := operands(s.Reference); {
	case in.plan == nil:
		return plan{}, errors.New("no inputs were named")
	case s.Reference == nil:
		return plan{}, fmt.Errorf("%s has no reference to measure it against", s.Name)
	case reads == 2 && s.Shape == Unary:
		return plan{}, fmt.Errorf("%s takes one operand, but its reference takes two", s.Name)
	case reads == 1 && s.Shape != Unary:
		return plan{}, fmt.Errorf("%s takes two operands, but its reference takes one", s.Name)
	}
	return in.plan(s)
}

// A plan is a set of inputs cut into chunks, which can run in any order.
type plan struct {
	name       string
	exhaustive bool
	parts      []part
}

type part struct {
	lanes, chunks uint64
	run           func(w *worker, chunk uint64) error
}

func (p plan) lanes() (total uint64) {
	for _, part := range p.parts {
		total += part.lanes
	}
	return total
}

func (p plan) chunks() (total uint64) {
	for _, part := range p.parts {
		total += part.chunks
	}
	return total
}

func (p plan) run(w *worker, chunk uint64) error {
	for _, part := range p.parts {
		if chunk < part.chunks {
			return part.run(w, chunk)
		}
		chunk -= part.chunks
	}
	return nil
}

// overDomain builds Inputs from the axes of a domain.
func overDomain(d Domain, build func(s Subject, x, y axis) (plan, error)) Inputs {
	return Inputs{func(s Subject) (plan, error) {
		x, y, err := d.axes(s)
		if err != nil {
			return plan{}, err
		}
		p, err := build(s, x, y)
		if !d.X.All() || !d.Y.All() {
			p.name += ", " + d.String()
		}
		return p, err
	}}
}

// Join returns the sets one after another.
func Join(sets ...Inputs) Inputs {
	return Inputs{func(s Subject) (plan, error) {
		joined := plan{exhaustive: true}
		var names []string
		for _, set := range sets {
			p, err := set.planFor(s)
			if err != nil {
				return plan{}, err
			}
			names = append(names, p.name)
			joined.parts = append(joined.parts, p.parts...)
			joined.exhaustive = joined.exhaustive && p.exhaustive
		}
		joined.name = strings.Join(names, "; ")
		return joined, nil
	}}
}

// ErrTooMany marks a domain with more than MaxInputs inputs.
var ErrTooMany = errors.New("too many inputs to try them all")

// Exhaustive is every input of a domain.
func Exhaustive(d Domain) Inputs {
	return overDomain(d, func(s Subject, x, y axis) (plan, error) {
		if high, low := bits.Mul64(x.size, y.size); high != 0 || low > MaxInputs {
			return plan{}, fmt.Errorf("%w: %d values of x times %d of y", ErrTooMany, x.size, y.size)
		}
		// Listed x are points picked from a range, and the default counts are not all counts.
		whole := len(d.X.List) == 0 && (s.Shape != WithCount || !d.Y.All())
		p := plan{name: "every input", exhaustive: whole, parts: []part{product(s, x, y)}}
		if !whole {
			p.name = "listed inputs"
		}
		return p, nil
	})
}

const productChunk = 1 << 18

// product pairs every x with every y. x runs fastest.
func product(s Subject, x, y axis) part {
	lanes := x.size * y.size
	return part{lanes, (lanes + productChunk - 1) / productChunk, func(w *worker, chunk uint64) error {
		next := chunk * productChunk
		for end, filled := min(next+productChunk, lanes), 0; next < end; {
			n := int(min(uint64(batchLanes-filled), end-next, x.size-next%x.size))
			x.fill(w.x[filled:filled+n], next%x.size)
			w.setY(y.at(next/x.size), filled, n)
			next, filled = next+uint64(n), filled+n
			if filled == batchLanes || next == end || s.Shape.scalar() {
				if err := w.run(filled); err != nil {
					return err
				}
				filled = 0
			}
		}
		return nil
	}}
}
