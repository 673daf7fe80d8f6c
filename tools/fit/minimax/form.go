package minimax

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	maxNewtonSteps = 20
	settled        = 1e-4 // of the error: how closely a step must keep its promise
)

// fit solves for the terms that are not fixed, and also returns the linear equations that it solved.
// A form takes Newton's method: fit its tangent, and again from there.
func (s *search) fit(terms []Term, start []float64) (fit Fit, points []point, ok bool) {
	if s.form == nil {
		fit, ok = fitFree(s.points, terms)
		return fit, s.points, ok
	}
	points = s.tangent(start)
	for range maxNewtonSteps {
		if fit, ok = fitFree(points, terms); !ok {
			break
		}
		points = s.tangent(fit.Coefficients)
		if _, residual := worst(points, fit.Coefficients); math.Abs(math.Abs(residual)-fit.Error) <= settled*fit.Error {
			return fit, points, true
		}
	}
	return Fit{}, nil, false
}

// tangent returns the equations of the form's tangent at these coefficients. Slopes stand in for the powers of x.
func (s *search) tangent(coefficients []float64) []point {
	points, moved := slices.Clone(s.points), slices.Clone(coefficients)
	for i, p := range points {
		slopes := make([]float64, len(moved))
		for j, c := range coefficients {
			step := 0x1p-16 * math.Abs(c)
			if c == 0 {
				step = 0x1p-32
			}
			moved[j] = c + step
			above := s.form(p.x, moved)
			moved[j] = c - step
			slopes[j] = p.weight * (above - s.form(p.x, moved)) / (2 * step)
			moved[j] = c
		}
		points[i].powers = slopes
		points[i].want += floats.Dot(slopes, coefficients) - p.weight*s.form(p.x, coefficients)
	}
	return points
}
