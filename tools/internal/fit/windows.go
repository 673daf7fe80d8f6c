package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

const (
	windowCells = 1024
	// The rungs lie closest near the present coefficients, since the near ends of windows are the ones that bind.
	rungsPerOctave = 3
	ladderOctaves  = 26
)

// A window is the range of the lever over which one input keeps its bound.
type window struct {
	lane   *lane
	lo, hi float64
}

// A cell keeps the two windows that leave the least room at its arguments.
type cell struct {
	highestLo, lowestHi window
	slope               float64
}

// windows finds the threaded gauges' windows by trying a ladder of values of the lever.
// A window hardly moves with the other coefficients, so after the first time it tries only the inputs that bind.
func (s *search) windows(near []float64) (points []minimax.Point) {
	ladder := s.lever.ladder(near)
	at := func(position float64) []float64 { return replaced(near, s.lever.index, position) }
	var threaded []*gauge
	var verdicts [][]verdict // by gauge, and then by lane and rung
	for _, g := range s.gauges {
		if !g.threaded {
			continue
		} else if s.bindingKnown {
			few := *g
			few.sample, g = filtered(g.operands(), func(l *lane) bool { return l.binds }, g.sample), &few
		}
		threaded, verdicts = append(threaded, g), append(verdicts, make([]verdict, len(g.lanes)*len(ladder)))
	}
	s.bindingKnown = true
	for rung, position := range ladder {
		s.runEach(threaded, at(position), func(index int, g *gauge, results []uint32) {
			for i, got := range results {
				verdicts[index][i*len(ladder)+rung] = g.verdict(&g.lanes[i], got)
			}
		})
	}
	cells := make([]cell, windowCells)
	for index, g := range threaded {
		for i := range g.lanes {
			if w, ok := windowOf(ladder, verdicts[index][i*len(ladder):][:len(ladder)]); ok {
				w.lane = &g.lanes[i]
				cells[cellOf(w.lane.argument, s.on, windowCells)].add(w)
			}
		}
	}
	for _, c := range cells {
		for _, w := range slices.Compact([]window{c.highestLo, c.lowestHi}) {
			if w.lane == nil {
				continue
			}
			w.lane.binds = true
			x := float64(w.lane.argument)
			if lo, hi := s.problem.Value(x, at(w.lo)), s.problem.Value(x, at(w.hi)); lo != hi {
				points = append(points, minimax.Window(x, lo, hi, max(c.slope, 2/math.Abs(hi-lo))))
			}
		}
	}
	return points
}

func (c *cell) add(w window) {
	if c.highestLo.lane == nil || w.lo > c.highestLo.lo {
		c.highestLo = w
	}
	if c.lowestHi.lane == nil || w.hi < c.lowestHi.hi {
		c.lowestHi = w
	}
	c.slope = max(c.slope, math.Abs(w.lane.slope))
}

// ladder returns rising values of the lever, on both sides of its present one.
func (l lever) ladder(near []float64) []float64 {
	ladder := []float64{near[l.index]}
	for rung := range rungsPerOctave * ladderOctaves {
		share := math.Exp2(-2 - float64(rung)/rungsPerOctave)
		ladder = append(ladder, l.pulled(near, share), l.pulled(near, -share))
	}
	slices.Sort(ladder)
	return slices.Compact(ladder)
}

// A verdict is 0 for a result that keeps its bound, and otherwise the sign of its error.
type verdict int8

func (g *gauge) verdict(l *lane, got uint32) verdict {
	if !g.breaks(l, got) {
		return 0
	}
	return verdict(cmp.Or(cmp.Compare(ulp.Bits(got).Float(), l.exact), 1))
}

// windowOf returns the run of good rungs, with each end half way to the next rung. A window
// so narrow that it holds no rung lies where the error changes sign, and the next round looks closer.
func windowOf(ladder []float64, verdicts []verdict) (w window, ok bool) {
	first := -1
	for rung, v := range verdicts {
		if v == 0 && (first < 0 || math.Abs(float64(2*rung-len(ladder))) < math.Abs(float64(2*first-len(ladder)))) {
			first = rung
		}
	}
	if first < 0 {
		rung := slices.Index(verdicts, -verdicts[0])
		if rung < 0 {
			return w, false
		}
		return window{lo: ladder[rung-1], hi: ladder[rung]}, true
	}
	last := first
	for first > 0 && verdicts[first-1] == 0 {
		first--
	}
	for last+1 < len(ladder) && verdicts[last+1] == 0 {
		last++
	}
	return window{lo: (ladder[max(first-1, 0)] + ladder[first]) / 2, hi: (ladder[last] + ladder[min(last+1, len(ladder)-1)]) / 2}, true
}
