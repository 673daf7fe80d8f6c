package fit

import (
	"math"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

const envelopeCells = 192

// An envelope keeps, for each cell of the polynomial's interval, the few sampled
// inputs that could be the worst there once the polynomial has moved a little.
//
// The kernel's rounding noise does not survive a move of the polynomial input by input, but
// its extremes do: in a large sample, some neighbour always takes the worst one's place.
type envelope [envelopeCells][len(rankings)]extreme

// An extreme is an input with its error, signed so that it grows with the polynomial's value.
type extreme struct{ argument, error, slope float64 }

// rankings pick the highest and the lowest errors, and the inputs that would first break their bound in each direction.
var rankings = [...]func(e extreme) float64{
	func(e extreme) float64 { return e.error },
	func(e extreme) float64 { return -e.error },
	func(e extreme) float64 { return (e.error - 1) / e.slope },
	func(e extreme) float64 { return (-e.error - 1) / e.slope },
}

func (v *envelope) trace(g *gauge, on ulp.Range, results []uint32) {
	for i, got := range results {
		l := &g.lanes[i]
		e := extreme{float64(l.argument), l.error(got) * math.Copysign(1, l.slope), math.Abs(l.slope)}
		cell := &v[cellOf(l.argument, on, envelopeCells)]
		for i, rank := range rankings {
			if math.Abs(e.error) < math.Inf(1) && (cell[i].slope == 0 || rank(e) > rank(cell[i])) {
				cell[i] = e
			}
		}
	}
}

// points asks, at each extreme, for the value that would leave it no error.
func (v *envelope) points(value func(x float64) float64) (points []minimax.Point) {
	for cell := range v {
		for i, e := range v[cell] {
			if e.slope != 0 && (i < 2 || e != v[cell][i-2]) {
				points = append(points, minimax.Point{X: e.argument, Y: value(e.argument) - e.error/e.slope, Weight: e.slope})
			}
		}
	}
	return points
}
