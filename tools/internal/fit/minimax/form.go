package minimax

import (
	"math"
	"slices"
)

const (
	maxNewtonSteps = 16
	freeSteps      = 2
	settled        = 1e-4 // of the error: how closely a step must keep its promise
)

// fit solves for the terms that are not fixed, and also returns the linear equations that it solved.
// A form takes Newton's method: fit its tangent, and again from there.
func (s *search) fit(terms []Term, start []float64) (fit Fit, equations []equation, ok bool) {
	if s.Form == nil {
		fit, ok = fitFree(s.equations, terms)
		return fit, s.equations, ok
	}
	fit.Error = math.Inf(1)
	tangent, leash := s.tangent(start), []equation(nil)
	for round := range maxNewtonSteps {
		step, solved := fitFree(slices.Concat(tangent, leash), terms)
		if !solved {
			break
		}
		promised := step.Error
		tangent = s.tangent(step.Coefficients)
		if _, step.Error = worst(tangent, step.Coefficients); step.Error < fit.Error {
			fit, equations, ok = step, tangent, true
		}
		if step.Error <= promised*(1+settled) {
			break
		}
		if round >= freeSteps {
			leash = leashOf(start, step.Coefficients, promised)
		}
		start = step.Coefficients
	}
	return fit, equations, ok
}

// leashOf returns equations that hold each coefficient's next step to a share of the last one, since along
// a curved valley the steps may otherwise overshoot for ever. At its full length a leash has the given error.
func leashOf(from, to []float64, atFullLength float64) []equation {
	stride := 0x1p-40
	for i, c := range to {
		if c != 0 {
			stride = max(stride, math.Abs((c-from[i])/c))
		}
	}
	leash := make([]equation, len(to))
	for i, c := range to {
		weight := 0.0
		if c != 0 {
			weight = atFullLength / math.Abs(c*stride/8)
		}
		leash[i] = equation{powers: make([]float64, len(to)), want: weight * c}
		leash[i].powers[i] = weight
	}
	return leash
}

// tangent returns the equations of the form's tangent at these coefficients. Slopes stand in for the powers of x.
func (s *search) tangent(coefficients []float64) []equation {
	equations := make([]equation, len(s.Points))
	for i, p := range s.Points {
		slopes := scaled(p.Weight, s.Slopes(p.X, coefficients))
		equations[i] = equation{slopes, float64(p.Weight*(p.Y-s.Form(p.X, coefficients))) + dot(slopes, coefficients), p.Floor}
	}
	return equations
}

// Slopes returns how fast p(x) changes with each coefficient.
func (p Problem) Slopes(x float64, coefficients []float64) []float64 {
	slopes, moved := make([]float64, len(coefficients)), slices.Clone(coefficients)
	power := 1.0
	for j, c := range coefficients {
		if p.Form == nil {
			slopes[j], power = power, power*x
			continue
		}
		step := 0x1p-16 * math.Abs(c)
		if c == 0 {
			step = 0x1p-32
		}
		moved[j] = c + step
		above := p.Form(x, moved)
		moved[j] = c - step
		slopes[j] = (above - p.Form(x, moved)) / (2 * step)
		moved[j] = c
	}
	return slopes
}
