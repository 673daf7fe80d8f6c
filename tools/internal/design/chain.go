package design

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A chain is a way to compute a table's curve from its argument u, in multiply-adds.
//
// The first step is c[n]*u + c[n-1]. Each later one multiplies the step before by u or by an earlier step, and
// adds the next lower coefficient. With u every time that is Horner's rule; otherwise the degree rises faster.
type chain struct {
	steps int
	by    [mostSteps]int8 // for each step after the first: 0 for u, or an earlier step, counted from 1
	// A quotient divides a polynomial of degree top, whose leading coefficient is 1, by minus the steps.
	// A fine one does so to all the bits of fp32.
	quotient, fine bool
	top            int
}

const (
	mostSteps = 10
	mostTerms = mostSteps + 1
)

type vector = [mostTerms]float64

func (c chain) terms() int     { return c.steps + 1 + c.top }
func (c chain) isHorner() bool { return c == chain{steps: c.steps} }

func (c chain) cycles() float64 {
	cycles := float64(c.steps+c.top) + loadCost*float64(c.terms())
	if c.quotient {
		cycles += opCoarseRecip.cycles + float64(1+min(c.top, 1))
	}
	if c.fine {
		cycles += 3
	}
	return cycles
}

func (c chain) String() string {
	switch {
	case c.quotient:
		return fmt.Sprintf("a quotient of degrees %d and %d", c.top, c.steps)
	case c.isHorner():
		return fmt.Sprintf("a polynomial of degree %d", c.steps)
	}
	return fmt.Sprintf("a chain of %d multiply-adds", c.steps)
}

// at returns the curve's value without rounding, and if asked how fast it changes with each coefficient.
func (c *chain) at(u float64, k []float64, slopes *vector) float64 {
	var value, pull [mostSteps + 1]float64
	n := c.steps
	value[0], value[1] = u, k[n]*u+k[n-1]
	for i := 2; i <= n; i++ {
		value[i] = value[i-1]*value[c.by[i-1]] + k[n-i]
	}
	result := value[n]
	if pull[n] = 1; c.quotient {
		top, power := 0.0, 1.0
		for i := range c.top {
			if top += k[n+1+i] * power; slopes != nil {
				slopes[n+1+i] = -power / value[n]
			}
			power *= u
		}
		result = -(top + power) / value[n]
		pull[n] = -result / value[n]
	}
	if slopes != nil {
		for i := n; i >= 2; i-- {
			slopes[n-i] = pull[i]
			pull[i-1] += pull[i] * value[c.by[i-1]]
			pull[c.by[i-1]] += pull[i] * value[i-1]
		}
		slopes[n-1], slopes[n] = pull[1], pull[1]*u
	}
	return result
}

// program is the chain as the Steps of a table.
func (c chain) program() *program {
	k := func(i int) *node { return newNode(node{kind: coefficient, value: float64(i)}) }
	values := []*node{inputX, opMad.of(k(c.steps), inputX, k(c.steps-1)).as("step", "")}
	for i := 2; i <= c.steps; i++ {
		values = append(values, opMad.of(values[i-1], values[c.by[i-1]], k(c.steps-i)).as("step", ""))
	}
	result := values[c.steps]
	if c.quotient {
		top := number(1)
		for i := c.top; i > 0; i-- {
			top = mad(top, inputX, k(c.steps+i)).as("top", "")
		}
		recip := opCoarseRecip.of(result.as("minusBottom", ""), 0).parts("guess", "correction")
		if c.fine {
			return newProgram(1, nil, []*node{opQuotient.of(asVector(top), result, kernels.Fine)})
		}
		result = mul(mul(top, recip[0]), recip[1])
	}
	return newProgram(1, nil, []*node{result})
}

// A table is a fitted curve, with all that its declaration needs.
type table struct {
	name         string
	of           string // a formula, whose x is the table's argument
	on           ulp.Range
	relative     bool
	chain        chain
	coefficients []float64
}

func (t *table) hash() uint64 { return t.at(inputX).hash }

func (t *table) steps() func(float, []float64) float {
	p := t.chain.program()
	return func(u float, c []float64) float { return execute(slices.Concat(p.shared, p.own[0]), []float{u}, c) }
}

func (t *table) at(u *node) *node {
	fn := func(u float) float {
		if t.chain.isHorner() {
			return dsl.Horner(u, t.coefficients...)
		}
		return t.steps()(u, t.coefficients)
	}
	return newNode(node{op: &operation{fmt.Sprint(t.chain.by, t.chain.top, t.chain.fine), fn, t.chain.cycles()}, args: []*node{u}, table: t})
}

// with returns the table with other coefficients.
func (t table) with(coefficients []float64) *table {
	t.coefficients = coefficients
	return &t
}

// A target asks a curve to be within 1/weight of y at u.
type target struct{ u, y, weight float64 }

// A curve is a chain with coefficients. Its miss is the largest weighted error, so up to 1 is good.
type curve struct {
	chain
	k    vector
	miss float64
}

// normal holds the normal equations of a least-squares problem.
type normal struct {
	n    int
	rows [mostTerms][mostTerms + 1]float64
}

func (e *normal) add(slopes *vector, residual, weight float64) {
	for i, slope := range slopes[:e.n] {
		row, weighted := &e.rows[i], slope*weight
		for j := i; j < e.n; j++ {
			row[j] += weighted * slopes[j]
		}
		row[e.n] -= weighted * residual
	}
}

// step moves coefficients to the solution, or with damping part of the way (Levenberg and Marquardt).
func (e normal) step(k vector, damping float64) vector {
	for i := range e.n {
		e.rows[i][i] *= 1 + damping
	}
	for i := range e.n {
		for j := i + 1; j < e.n; j++ {
			factor := e.rows[i][j] / e.rows[i][i]
			for column := j; column <= e.n; column++ {
				e.rows[j][column] -= factor * e.rows[i][column]
			}
		}
	}
	for i := e.n - 1; i >= 0; i-- {
		for j := i + 1; j < e.n; j++ {
			e.rows[i][e.n] -= e.rows[i][j] * e.rows[j][e.n]
		}
		e.rows[i][e.n] /= e.rows[i][i]
		k[i] += e.rows[i][e.n]
	}
	return k
}

// refined improves a curve by least squares. In its last rounds it stresses the worst targets, which nears the minimax (Lawson).
func (c curve) refined(targets []target, rounds, stressed int) curve {
	stress, best, damping := slices.Repeat([]float64{1}, len(targets)), c, 1e-3
	if best.miss = math.Inf(1); c.isHorner() || c.quotient {
		damping = 1e-13
	}
	for round := 0; ; round++ {
		equations, sum, slopes := normal{n: c.terms()}, 0.0, vector{}
		c.miss = 0
		for i, t := range targets {
			residual := c.at(t.u, c.k[:], &slopes) - t.y
			miss := math.Abs(residual) * t.weight
			if round >= rounds-stressed && round > 0 {
				stress[i] *= math.Sqrt(miss/best.miss + 1e-3)
			}
			c.miss, sum = max(c.miss, miss), sum+stress[i]*miss*miss
			equations.add(&slopes, residual, stress[i]*t.weight*t.weight)
		}
		if c.miss < best.miss {
			best = c
		}
		for try := 0; ; try++ {
			if round == rounds || try == 6 || !finite(sum) {
				return best
			}
			next, nextSum := equations.step(c.k, damping), 0.0
			for i, t := range targets {
				miss := (c.at(t.u, next[:], nil) - t.y) * t.weight
				nextSum += stress[i] * miss * miss
			}
			if nextSum <= sum*(1+1e-9) {
				c.k, damping = next, damping/10
				break
			}
			damping = max(damping*10, 1e-12)
		}
	}
}

// fitPlain fits a polynomial or a quotient from nothing. It stops early if the curve is far off.
func fitPlain(shape chain, targets []target) curve {
	c := curve{chain: shape}
	// A quotient times its denominator is linear in the coefficients. The last denominator undoes that weight (Sanathanan and Koerner).
	bottom := chain{steps: shape.steps}
	for round := 0; shape.quotient && round < 5; round++ {
		equations, slopes := normal{n: c.terms()}, vector{}
		for _, t := range targets {
			d := bottom.at(t.u, c.k[:], &slopes)
			residual, power := d*t.y, 1.0
			for i := range shape.steps + 1 {
				slopes[i] *= t.y
			}
			for i := shape.steps + 1; i < c.terms(); i++ {
				slopes[i], residual, power = power, residual+c.k[i]*power, power*t.u
			}
			if round == 0 {
				d = max(math.Abs(power), 1) / t.y
			}
			equations.add(&slopes, residual+power, t.weight*t.weight/(d*d))
		}
		c.k = equations.step(c.k, 1e-14)
	}
	if c = c.refined(targets, 1, 0); c.miss > 4*hopeful {
		return c
	}
	return slices.MinFunc([]curve{c, c.refined(targets, 8, 7)}, byMiss)
}

func byMiss(a, b curve) int { return cmp.Compare(a.miss, b.miss) }
