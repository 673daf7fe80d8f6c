package minimax

import "math"

const maxExchanges = 300

// fitFree solves for the terms that are not fixed, as real numbers.
func fitFree(points []equation, terms []Term) (Fit, bool) {
	fit := Fit{Coefficients: make([]float64, len(terms))}
	var free []int
	for i, term := range terms {
		if term.Format == Fixed {
			fit.Coefficients[i] = term.Value
		} else {
			free = append(free, i)
		}
	}
	reduced := make([]equation, len(points))
	powers := make([]float64, 0, len(points)*len(free))
	for i, p := range points {
		for _, j := range free {
			powers = append(powers, p.powers[j])
		}
		reduced[i] = equation{powers[i*len(free):], p.residual(fit.Coefficients), p.floor}
	}
	if len(free) > 0 {
		solved, ok := exchange(reduced)
		if !ok {
			return Fit{}, false
		}
		for i, j := range free {
			fit.Coefficients[j] = solved[i]
		}
	}
	_, fit.Error = worst(points, fit.Coefficients)
	return fit, !math.IsNaN(fit.Error)
}

func (e equation) residual(coefficients []float64) float64 {
	return e.want - dot(e.powers, coefficients)
}

func worst(points []equation, coefficients []float64) (at equation, largest float64) {
	at, largest = points[0], math.Inf(-1)
	for _, p := range points {
		if err := p.floor + math.Abs(p.residual(coefficients)); err > largest || math.IsNaN(err) {
			at, largest = p, err
		}
	}
	return at, largest
}

// exchange is the simplex method on the dual of the minimax problem. Unlike Remez's
// algorithm it does not need the error to alternate, which fails once terms are fixed.
//
// It keeps n+1 signed points at which the error is levelled, and swaps in the worst point of the grid.
func exchange(points []equation) (coefficients []float64, ok bool) {
	n := len(points[0].powers)
	basis, wants := make([][]float64, n+1), make([]float64, n+1)
	signed := func(p equation, sign float64) []float64 { return append(scaled(sign, p.powers), 1) }
	enter := func(row int, p equation, sign float64) {
		basis[row], wants[row] = signed(p, sign), float64(sign*p.want)+p.floor
	}
	start, signs := firstBasis(points)
	for row, p := range start {
		enter(row, p, signs[row])
	}
	last := make([]float64, n+1)
	last[n] = 1
	for range maxExchanges {
		levelled := solve(basis, wants)
		coefficients = levelled[:n]
		p, largest := worst(points, coefficients)
		if largest <= float64(levelled[n]*(1+1e-6))+float64(1e-15*math.Abs(p.want)) {
			break
		}
		sign, columns := math.Copysign(1, p.residual(coefficients)), transposed(basis)
		shares, direction := solve(columns, last), solve(columns, signed(p, sign))
		leaving := -1
		for row, d := range direction {
			if d > 1e-12 && (leaving < 0 || shares[row]/d < shares[leaving]/direction[leaving]) {
				leaving = row
			}
		}
		if leaving < 0 {
			return nil, false
		}
		enter(leaving, p, sign)
	}
	return coefficients, true
}

// firstBasis spreads n+1 points unevenly, lest symmetry make them dependent, and
// signs them so that a positive combination of their powers cancels.
func firstBasis(points []equation) (start []equation, signs []float64) {
	n := len(points[0].powers)
	var rows [][]float64
	for row := range n + 1 {
		start = append(start, points[(10*row+3)*len(points)/(10*(n+1))])
		rows = append(rows, start[row].powers)
	}
	for _, share := range solve(transposed(rows[:n]), rows[n]) {
		signs = append(signs, math.Copysign(1, share))
	}
	return start, append(signs, -1)
}
