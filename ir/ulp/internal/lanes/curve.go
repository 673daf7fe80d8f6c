package lanes

import (
	"math"
)

// Exp2s replaces each t by Exp2(y*t). y holds fp32 bits, and may be one word for all lanes.
func Exp2s(y []uint32, t []float64) {
	n := vectorLanes(len(t))
	if n > 0 {
		factor := operand{words: y}
		ys, yStep := factor.walk(n)
		exp2AVX2(ys, yStep, &t[0], n)
	}
	for i := n; i < len(t); i++ {
		t[i] = Exp2(float64(math.Float32frombits(y[min(i, len(y)-1)])) * t[i])
	}
}

// CurveTerms is the number of coefficients in a Curve.
const CurveTerms = 16

// A Curve stands in for a smooth function on [0, limit] that is too slow to call for every lane.
// It is a polynomial in 1/(v + Shift) - Centre, which converges much faster than one in v.
type Curve struct {
	Shift, Centre float64
	Coefficients  [CurveTerms]float64 // highest first
}

// NewCurve interpolates f at Chebyshev points.
func NewCurve(f func(v float64) float64, limit, shift float64) *Curve {
	lo, hi := 1/(limit+shift), 1/shift
	c := &Curve{Shift: shift, Centre: (lo + hi) / 2}
	var nodes, differences [CurveTerms]float64
	for i := range nodes {
		nodes[i] = (hi - lo) / 2 * math.Cos(math.Pi*(float64(i)+0.5)/CurveTerms)
		differences[i] = f(1/(nodes[i]+c.Centre) - shift)
	}
	// Newton's divided differences, then his nested form multiplied out.
	for order := 1; order < CurveTerms; order++ {
		for i := CurveTerms - 1; i >= order; i-- {
			differences[i] = (differences[i] - differences[i-1]) / (nodes[i] - nodes[i-order])
		}
	}
	for degree := range CurveTerms {
		term := CurveTerms - 1 - degree
		c.Coefficients[degree] = differences[term]
		for i := degree; i > 0; i-- {
			c.Coefficients[i] = math.FMA(-nodes[term], c.Coefficients[i-1], c.Coefficients[i])
		}
	}
	return c
}

// Values sets out to the curve's value at each v.
func (c *Curve) Values(v, out []float64) {
	n := vectorLanes(len(out))
	if v = v[:len(out)]; n > 0 {
		curveAVX2(&c.Shift, &c.Centre, &c.Coefficients[0], &v[0], &out[0], n)
	}
	for i := n; i < len(out); i++ {
		out[i] = horner(1/(v[i]+c.Shift)-c.Centre, c.Coefficients[:])
	}
}
