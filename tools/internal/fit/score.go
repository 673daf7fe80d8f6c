package fit

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// runEach runs some gauges with these coefficients, in parallel.
func (s *search) runEach(gauges []*gauge, coefficients []float64, use func(index int, g *gauge, results []uint32)) {
	var running sync.WaitGroup
	for i, g := range gauges {
		running.Go(func() {
			if results := s.results(g.Routine, &g.sample, coefficients); results != nil {
				use(i, g, results)
			}
		})
	}
	running.Wait()
}

// A score is how the kernels fare with some coefficients.
type score struct {
	// broken counts the inputs that break a bound, but for a sample's that only have too large an error.
	broken int
	// worst is the largest error, and total the sum of the threaded ones, as shares of their bounds.
	worst, total float64
}

var unusable = score{broken: math.MaxInt, worst: math.Inf(1)}

func (s score) within(goal float64) bool { return s.broken == 0 && s.worst < goal }

func (s score) better(than score) bool {
	return cmp.Or(cmp.Compare(s.broken, than.broken), cmp.Compare(s.worst, than.worst), cmp.Compare(s.total, than.total)) < 0
}

// try scores some coefficients on every gauge.
func (s *search) try(terms []minimax.Term, coefficients []float64) candidate {
	scores := make([]score, len(s.gauges))
	s.runEach(s.gauges, coefficients, func(index int, g *gauge, results []uint32) { scores[index] = g.score(results, s.on) })
	var all score
	for _, one := range scores {
		all = score{all.broken + one.broken, max(all.worst, one.worst), all.total + one.total}
	}
	return candidate{terms, coefficients, all}
}

func (g *gauge) score(results []uint32, on ulp.Range) score {
	s := score{broken: g.reversals(results)}
	var marked [windowCells]bool
	for i, got := range results {
		l := &g.lanes[i]
		size := math.Abs(l.error(got))
		if !(size < math.Inf(1)) {
			s.broken++
			continue
		}
		s.worst = max(s.worst, size)
		if g.threaded {
			s.total += size
		}
		if (g.threaded || l.mayNeedExact && size <= 1) && g.breaks(l, got) {
			s.broken++
			cell := cellOf(l.argument, on, windowCells)
			l.binds, marked[cell] = l.binds || !marked[cell], true
		}
	}
	return s
}

// reversals counts the steps against a monotonic bound, among a threaded gauge's results.
func (g *gauge) reversals(results []uint32) (count int) {
	if !g.threaded || g.Bound.Monotonic == 0 || len(g.subject.Signature.Operands) > 1 {
		return 0
	}
	x := func(i int) float64 { return ulp.Bits(g.calls[g.lanes[i].call][0][g.lanes[i].at]).Float() }
	if g.byInput == nil {
		for i := range g.lanes {
			g.byInput = append(g.byInput, i)
		}
		slices.SortStableFunc(g.byInput, func(a, b int) int {
			return cmp.Or(cmp.Compare(g.lanes[a].call, g.lanes[b].call), cmp.Compare(x(a), x(b)))
		})
	}
	for k, i := range g.byInput[1:] {
		before := g.byInput[k]
		step := ulp.Bits(results[i]).Float() - ulp.Bits(results[before]).Float()
		if g.lanes[before].call == g.lanes[i].call && x(before) < x(i) && step*float64(g.Bound.Monotonic) < 0 {
			count++
		}
	}
	return count
}

// observe returns what the kernels ask of the polynomial, as seen from these coefficients.
// A point's error is the kernel's as a share of its bound, so below 1 is success.
func (s *search) observe(near []float64) []minimax.Point {
	var all envelope
	for _, g := range s.gauges {
		if !g.threaded {
			all.trace(g, s.on, s.results(g.Routine, &g.sample, near))
		}
	}
	points := append(all.points(func(x float64) float64 { return s.problem.Value(x, near) }), s.windows(near)...)
	slices.SortStableFunc(points, byArgument)
	return points
}

func byArgument(a, b minimax.Point) int { return cmp.Compare(a.X, b.X) }

// cellOf cuts an interval into equal cells.
func cellOf(x float32, on ulp.Range, cells int) int {
	return min(max(int((float64(x)-on.Lo)/(on.Hi-on.Lo)*float64(cells)), 0), cells-1)
}
