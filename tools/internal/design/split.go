package design

import (
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Where no one method serves, the inputs are cut in two and each part is designed as a whole would be.
// Every lane then computes both, so this is slow, but it suits nearly any function.

// A cut parts a span with one test: its first part is what the test leaves.
type cut struct {
	test
	parts [2]span
}

func cutBy(t test, s span) cut {
	taken := s.within(t.size, sizes, 0, 1)
	if t.kind == beyond {
		taken = taken.within(0, 0, 1-t.side)
	}
	return cut{t, [2]span{t.leaves(s), taken}}
}

// cuts lists places to cut a region, the most promising first: where the formula changes course, at zero, and then by size.
func (s *search) cuts(region span) (cuts []cut) {
	cover := s.trimmed(region, s.menders[0].simples)
	offer := func(t test) {
		if c := cutBy(t, cover); c.parts[0].count() > 0 && c.parts[1].count() > 0 {
			cuts = append(cuts, cutBy(t, region))
		}
	}
	symmetric := len(s.folds(region)) > 1
	for _, input := range s.breaks(cover) {
		if symmetric {
			offer(test{large, 0, input % sizes})
		} else {
			offer(test{beyond, input / sizes, input % sizes})
		}
	}
	if cuts != nil {
		return cuts[:1]
	} else if !symmetric {
		offer(test{beyond, 1, 0})
	}
	for _, size := range []float64{1, 4, 0.25, 2, 0.5, 16, 0x1p-4, 3, 1.5, 8, 0x1p8, 0x1p-8} {
		offer(test{large, 0, int(ulp.BitsOf(size) >> 16)})
	}
	return cuts
}

// breaks lists the inputs at which a min, a max or a comparison in the formula changes its mind, or the formula has a pole or a gap.
func (s *search) breaks(cover span) (found []int) {
	var switches []*ulp.Expr
	var visit func(e *ulp.Expr)
	visit = func(e *ulp.Expr) {
		switch e.Op {
		case "min", "max", "clamp", "<", "<=", ">", ">=":
			for _, other := range e.Args[1:] {
				switches = append(switches, &ulp.Expr{Op: "-", Args: []*ulp.Expr{e.Args[0], other}})
			}
		case "abs", "relu", "elu", "celu", "selu", "cbrt":
			switches = append(switches, e.Args[0])
		case "/", "copysign":
			switches = append(switches, e.Args[1])
		}
		for _, arg := range e.Args {
			visit(arg)
		}
	}
	visit(s.Expr)
	for side, sizesOf := range cover {
		for size := max(sizesOf.lo+1, 0x3000); size < min(sizesOf.hi, 0x4f00); size++ {
			input := side*sizes + size
			turns := func(e *ulp.Expr) bool { return e.At(valueOf(input-1)) > 0 != (e.At(valueOf(input)) > 0) }
			if finite(s.exact[input]) != finite(s.exact[input-1]) || slices.ContainsFunc(switches, turns) {
				found = append(found, input)
			}
		}
	}
	// A method needs some inputs to be fitted to.
	return slices.DeleteFunc(found, func(input int) bool {
		return min(input%sizes-cover[input/sizes].lo, cover[input/sizes].hi-input%sizes) < 2
	})
}

// split returns drafts that select between methods, for the first few cuts of a region.
func (s *search) split(region span) (drafts []*draft) {
	part := *s
	part.effort = brief
	budget := 3 * s.pieces
	var whole func(region span) *draft
	joined := func(c cut) *draft {
		left := whole(c.parts[0])
		if left == nil {
			return nil
		} else if right := whole(c.parts[1]); right != nil {
			return s.join(c.test, left, right)
		}
		return nil
	}
	whole = func(region span) *draft {
		if budget--; budget < 0 || s.ctx.Err() != nil {
			return nil
		}
		found := slices.Concat(part.composed(region), part.fitted(region), part.patchedOnly(region))
		if sortDrafts(found); found[0].best().wrong == 0 {
			return found[0]
		} else if cuts := s.cuts(region); cuts != nil {
			return joined(cuts[0])
		}
		return nil
	}
	cuts := s.cuts(region)
	for _, c := range cuts[:min(len(cuts), s.pieces/2)] {
		if d := joined(c); d != nil {
			drafts = append(drafts, d)
		}
	}
	return drafts
}

// patchedOnly is the draft of a region for which simple values are enough.
func (s *search) patchedOnly(region span) []*draft {
	d := &draft{words: "a simple value"}
	for _, m := range s.menders {
		var endings []ending
		for _, v := range m.simples {
			endings = append(endings, m.mend(asVector(v.value), v.wrong, region)...)
		}
		d.endings = append(d.endings, []ending{slices.MinFunc(endings, compareEndings)})
	}
	return []*draft{d}
}

// join selects between two drafts. The second is for the inputs that the test takes.
func (s *search) join(t test, left, taken *draft) *draft {
	d := &draft{}
	for i, chip := range s.chips {
		cond, where := t.passes(chip)
		result := opSelect.of(cond, left.endings[i][0].result.asPiece(), taken.endings[i][0].result.asPiece())
		d.endings = append(d.endings, []ending{{result, 0, estimateOn(chip, result)}})
		d.words = fmt.Sprintf("for %s, %s; otherwise %s", where, taken.words, left.words)
	}
	d.shorter = func() *draft { return s.join(t, left.shortened(), taken.shortened()) }
	return d
}

func (n *node) asPiece() *node { return n.as("piece", n.note) }

func (d *draft) shortened() *draft {
	if d.shorter != nil {
		if short := d.shorter(); short.best().wrong == 0 && short.best().cycles <= math.Ceil(d.best().cycles)+1 {
			return short
		}
	}
	return d
}
