package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// The searches' limits, which keep a fit under a minute.
const (
	declaredBranches = 1000
	tuningBranches   = 300
	sampledRounds    = 4
	threadedRounds   = 8
	polishLanes      = 1 << 25 // run in all while single coefficients are nudged
)

// How much a step away from the declared fit counts, beside the same step in the kernel's largest error.
const (
	tether = 1.0 / 16
	unseen = 1.0 / 2 // at arguments that no sampled input reaches
)

// A candidate is a set of coefficients, and how the kernels fare with them.
type candidate struct {
	terms        []minimax.Term
	coefficients []float64
	score
}

func (c candidate) same(other candidate) bool {
	return slices.Equal(c.coefficients, other.coefficients)
}

// or returns the better of two candidates, and c if they are as good.
func (c candidate) or(other candidate) candidate {
	if other.better(c.score) {
		return other
	}
	return c
}

// perfect lowers a candidate's error as far as it can in the same formats.
func (s *search) perfect(best candidate) candidate {
	return s.polish(best.or(s.tune(best.terms, best.coefficients, 0)), 0)
}

// tune fits the terms to what the kernels ask of the polynomial, which it
// learns near some coefficients, and then again near each answer. It returns
// the best answer, or the first that is within a goal, if there is one.
func (s *search) tune(terms []minimax.Term, near []float64, goal float64) candidate {
	best := candidate{score: unusable}
	rounds, sampled := threadedRounds, s.sampled()
	if sampled {
		rounds = sampledRounds
	}
	var tried [][]float64
	for round := 0; round < rounds && !best.within(goal) && !s.stopped(); round++ {
		problem, points := s.problemIn(terms, near), s.observe(near)
		// A table that hardly moves any result says too little, and its declaration has to do.
		if len(points) > 2*len(terms) {
			problem.Points, problem.MinGain = points, 1e-4
			if goal > 0 {
				problem.Ceiling = goal + hopeless
			}
			if sampled {
				problem.Points = s.tethered(problem)
			}
		}
		fit, err := problem.Solve()
		if err != nil || slices.ContainsFunc(tried, func(c []float64) bool { return slices.Equal(c, fit.Coefficients) }) {
			break
		}
		near, tried = fit.Coefficients, append(tried, fit.Coefficients)
		best = best.or(s.try(terms, near))
	}
	return best
}

// tethered adds points that pull gently towards the declared fit. The largest error is often one that no
// coefficient can lower. Without them, the fit would feel free to raise all the others to just below it,
// as far as the sample shows, and beyond it at the inputs that the sample lacks.
func (s *search) tethered(problem minimax.Problem) (points []minimax.Point) {
	least, ok := problem.Unrounded()
	if !ok {
		return problem.Points
	}
	for i, p := range problem.Points {
		points = append(points, p)
		if i%4 == 0 && p.Floor == 0 {
			points = append(points, minimax.Point{X: p.X, Y: problem.Value(p.X, s.declared), Weight: tether * p.Weight, Floor: least})
		}
	}
	// Where the sample shows nothing, the declaration is all there is to go by.
	on := s.on
	for cell := range envelopeCells {
		width := (on.Hi - on.Lo) / envelopeCells
		x := on.Lo + float64((float64(cell)+0.5)*width)
		i, _ := slices.BinarySearchFunc(problem.Points, x-2*width, func(p minimax.Point, x float64) int { return cmp.Compare(p.X, x) })
		if next := problem.Points[min(i, len(problem.Points)-1)]; math.Abs(next.X-x) > 2*width {
			points = append(points, minimax.Point{X: x, Y: problem.Value(x, s.declared), Weight: unseen * next.Weight, Floor: least})
		}
	}
	slices.SortStableFunc(points, byArgument)
	return points
}

// polish moves one coefficient at a time to a neighbouring number, for as long as that helps and a goal is not met.
// It gains where the rounding inside the polynomial, which no fit foresees, happens to fall well.
func (s *search) polish(best candidate, goal float64) candidate {
	lanes := 1 << 16 // stands for the cost of building the routines
	for _, g := range s.gauges {
		lanes += len(g.lanes)
	}
	moves := 2 * len(best.terms)
	for move, sinceGain := 0, 0; move < polishLanes/lanes && sinceGain < moves && !best.within(goal); move, sinceGain = move+1, sinceGain+1 {
		i := move % moves / 2
		format := best.terms[i].Format
		if format == minimax.Fixed {
			continue
		}
		neighbour := format.Next(best.coefficients[i], math.Inf(-(move % 2)))
		if !format.Holds(neighbour) {
			continue
		}
		if next := s.try(best.terms, replaced(best.coefficients, i, neighbour)); next.better(best.score) {
			best, sinceGain = next, 0
		}
	}
	return best
}

// replaced returns a copy of the coefficients in which one has another value.
func replaced(coefficients []float64, i int, value float64) []float64 {
	return slices.Concat(coefficients[:i], []float64{value}, coefficients[i+1:])
}
