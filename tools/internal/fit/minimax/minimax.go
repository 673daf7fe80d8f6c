// Package minimax fits polynomials whose coefficients are cheap for the SFPU to load.
//
// It minimises the largest weighted error on a set of points, which is a linear program.
// Coefficients held to a format are found by branch and bound: round the coarsest one
// each nearby way, fit the others again, and abandon a branch that is already worse than the best.
package minimax

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// A Term is one coefficient: either a Format to fit it in, or a fixed Value.
type Term struct {
	Format Format
	Value  float64
}

// A Point asks for p(X) to be near Y. Its error is Floor + Weight * |p(X) - Y|.
type Point struct{ X, Y, Weight, Floor float64 }

// Window returns the point whose error is below 1 just where p(x) lies between
// lo and hi. The error falls by weight for each unit of room to the nearer end.
func Window(x, lo, hi, weight float64) Point {
	return Point{X: x, Y: (lo + hi) / 2, Weight: weight, Floor: 1 - float64(weight*math.Abs(hi-lo)/2)}
}

// A Problem asks for the p with the smallest largest error.
type Problem struct {
	Points []Point // in order of X, and more of them than there are terms
	Terms  []Term  // from x^0 upwards

	// Form replaces the sum of powers with any smooth expression in x and the coefficients,
	// which Terms then describes. The fit is the best one near Start.
	Form  func(x float64, coefficients []float64) float64
	Start []float64

	// MinGain is the share of the error that a branch must promise to save.
	MinGain float64
	// MaxBranches ends the search with its best so far.
	MaxBranches int
	// Ceiling, if set, is the largest error of any use.
	Ceiling float64
}

// A Fit is the coefficients, and their largest error in exact arithmetic.
type Fit struct {
	Coefficients []float64
	Error        float64
}

// Solve fits the polynomial.
func (p Problem) Solve() (Fit, error) {
	s := p.newSearch()
	s.explore(p.Terms, p.Start)
	switch {
	case s.best.Coefficients != nil:
		return s.best, nil
	case p.Form != nil:
		return Fit{}, errors.New("the form does not fit: start nearer the answer, use every coefficient, and keep each in its format's range")
	}
	return Fit{}, errors.New("no polynomial fits: a coefficient is out of its format's range (fp16 runs from 2^-15 to 2^17)")
}

// Unrounded returns the error that is left if no coefficient is held to a format.
func (p Problem) Unrounded() (float64, bool) {
	fit, _, ok := p.newSearch().fit(p.Terms, p.Start)
	return fit.Error, ok
}

func (p Problem) newSearch() *search {
	s := &search{Problem: p, best: Fit{Error: cmp.Or(p.Ceiling, math.Inf(1))}}
	for _, at := range p.Points {
		powers, power := make([]float64, len(p.Terms)), at.Weight
		for i := range powers {
			powers[i], power = power, power*at.X
		}
		s.equations = append(s.equations, equation{powers, at.Weight * at.Y, at.Floor})
	}
	return s
}

// Value returns p(x) in exact arithmetic.
func (p Problem) Value(x float64, coefficients []float64) (sum float64) {
	if p.Form != nil {
		return p.Form(x, coefficients)
	}
	for _, c := range slices.Backward(coefficients) {
		sum = float64(sum*x) + c
	}
	return sum
}

// An equation is one point's weighted powers of x, and the weighted value that they should add up to.
type equation struct {
	powers      []float64
	want, floor float64
}

type search struct {
	Problem
	equations []equation
	best      Fit
	branches  int
}

// explore searches below one node, and reports whether the node was worth it.
func (s *search) explore(terms []Term, start []float64) bool {
	s.branches++
	fit, equations, ok := s.fit(terms, start)
	if !ok || fit.Error >= s.best.Error*(1-s.MinGain) {
		return false
	}
	next := coarsest(equations, terms, fit.Coefficients)
	if next < 0 {
		s.best = fit
		return true
	}
	// The error is convex in one coefficient, so each direction can stop at its first failure.
	format, ideal := terms[next].Format, fit.Coefficients[next]
	below, above := format.around(ideal)
	type ray struct{ value, towards float64 }
	rays := []ray{{below, math.Inf(-1)}, {above, math.Inf(1)}}
	slices.SortStableFunc(rays, func(a, b ray) int { return cmp.Compare(math.Abs(a.value-ideal), math.Abs(b.value-ideal)) })
	for step := 0; len(rays) > 0 && step < format.reach(); step++ {
		var open []ray
		for _, r := range rays {
			if s.branches >= s.MaxBranches {
				break
			}
			fixed := slices.Clone(terms)
			fixed[next] = Term{Value: r.value}
			if format.Holds(r.value) && s.explore(fixed, fit.Coefficients) {
				open = append(open, ray{format.Next(r.value, r.towards), r.towards})
			}
		}
		rays = open
	}
	return true
}

// coarsest returns the term still to be rounded whose rounding moves the polynomial most, or -1.
func coarsest(equations []equation, terms []Term, coefficients []float64) int {
	found, most := -1, -1.0
	for i, term := range terms {
		if term.Format == Fixed {
			continue
		}
		size := 0.0
		for _, p := range equations {
			size = max(size, math.Abs(p.powers[i]))
		}
		if moved := size * term.Format.Spacing(coefficients[i]); moved > most {
			found, most = i, moved
		}
	}
	return found
}
