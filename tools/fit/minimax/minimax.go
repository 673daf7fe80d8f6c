// Package minimax fits polynomials whose coefficients are cheap for the SFPU to load.
//
// It minimises the largest weighted error on a dense grid. Coefficients held to a
// format are found by branch and bound: round the coarsest one each nearby way,
// fit the others again, and abandon a branch that is already worse than the best.
package minimax

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// MaxTerms is the most terms that a polynomial may have.
const MaxTerms = 16

const (
	gridPoints = 2000
	maxFits    = 4000 // the search keeps its best so far after this many
	minGain    = 1e-3 // a branch must promise to lower the error by this share
)

// A Term is the coefficient of one power of x: either a Format to fit it in, or a fixed Value.
type Term struct {
	Format Format
	Value  float64
}

// A Problem asks for the polynomial p that minimises max |Weight(x) * (p(x) - F(x))| on [Lo, Hi].
type Problem struct {
	F      func(x float64) float64
	Weight func(x float64) float64 // nil for absolute error
	Lo, Hi float64
	Terms  []Term // from x^0 upwards

	// Form replaces the sum of powers with any smooth expression in x and the coefficients,
	// which Terms then describes. The fit is the best one near Start.
	Form  func(x float64, coefficients []float64) float64
	Start []float64
	// At replaces the interval with these points.
	At []float64
}

// A Fit is a polynomial, from x^0 upwards, and its largest weighted error in exact arithmetic.
type Fit struct {
	Coefficients []float64
	Error        float64
}

// Solve fits the polynomial.
func (p Problem) Solve() (Fit, error) {
	points, err := p.grid()
	if err != nil {
		return Fit{}, err
	}
	if p.Form != nil && len(p.Start) != len(p.Terms) {
		return Fit{}, fmt.Errorf("%d starting values for %d terms: give one for each", len(p.Start), len(p.Terms))
	}
	s := search{points: points, form: p.Form, best: Fit{Error: math.Inf(1)}}
	s.explore(p.Terms, p.Start)
	if s.best.Coefficients == nil && p.Form != nil {
		return Fit{}, errors.New("the form does not fit: start nearer the answer, use every coefficient, and keep each in its format's range")
	}
	if s.best.Coefficients == nil {
		return Fit{}, errors.New("no polynomial fits: a coefficient is out of its format's range (fp16 ends at 2^-15)")
	}
	return s.best, nil
}

// A point is one equation: the weighted powers of x, and the weighted value that they should add up to.
type point struct {
	powers []float64
	want   float64

	x, weight float64
}

// grid uses Chebyshev nodes, which crowd towards the ends as the error's extrema
// do, and miss both the ends and the middle, where F is often 0/0.
func (p Problem) grid() ([]point, error) {
	if len(p.Terms) == 0 || len(p.Terms) > MaxTerms {
		return nil, fmt.Errorf("%d terms: give 1 to %d", len(p.Terms), MaxTerms)
	}
	at := p.At
	if len(at) == 0 {
		if !(p.Lo < p.Hi) || math.IsInf(p.Hi-p.Lo, 0) {
			return nil, fmt.Errorf("the interval [%g, %g] is empty or not finite", p.Lo, p.Hi)
		}
		for i := range gridPoints {
			at = append(at, p.Lo+(p.Hi-p.Lo)*(1-math.Cos(math.Pi*(float64(i)+0.5)/gridPoints))/2)
		}
	}
	points := make([]point, len(at))
	for i, x := range at {
		weight := 1.0
		if p.Weight != nil {
			weight = p.Weight(x)
		}
		points[i] = point{want: weight * p.F(x), x: x, weight: weight}
		if math.IsNaN(points[i].want) || math.IsInf(points[i].want, 0) {
			return nil, fmt.Errorf("the function or its weight is not finite at x = %g", x)
		}
		for range p.Terms {
			points[i].powers = append(points[i].powers, weight)
			weight *= x
		}
	}
	if !slices.ContainsFunc(points, func(p point) bool { return p.powers[0] != 0 }) {
		return nil, errors.New("the weight is zero everywhere")
	}
	return points, nil
}

type search struct {
	points []point
	form   func(x float64, coefficients []float64) float64
	best   Fit
	fits   int
}

// explore searches below one node, and reports whether the node was worth it.
func (s *search) explore(terms []Term, start []float64) bool {
	s.fits++
	fit, points, ok := s.fit(terms, start)
	if !ok || fit.Error >= s.best.Error*(1-minGain) {
		return false
	}
	next := coarsest(points, terms, fit.Coefficients)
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
	for step := 0; len(rays) > 0 && step < format.reach() && s.fits < maxFits; step++ {
		var open []ray
		for _, r := range rays {
			fixed := slices.Clone(terms)
			fixed[next] = Term{Value: r.value}
			if format.Holds(r.value) && s.explore(fixed, fit.Coefficients) {
				open = append(open, ray{format.next(r.value, r.towards), r.towards})
			}
		}
		rays = open
	}
	return true
}

// coarsest returns the term still to be rounded whose rounding moves the polynomial most, or -1.
func coarsest(points []point, terms []Term, coefficients []float64) int {
	found, most := -1, -1.0
	for i, term := range terms {
		if term.Format == Fixed || term.Format == Real {
			continue
		}
		size := 0.0
		for _, p := range points {
			size = max(size, math.Abs(p.powers[i]))
		}
		below, above := term.Format.around(coefficients[i])
		if moved := size * (above - below); moved > most {
			found, most = i, moved
		}
	}
	return found
}
