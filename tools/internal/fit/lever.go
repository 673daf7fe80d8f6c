package fit

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// A lever is the coefficient that is moved to learn how results follow the polynomial's value.
// A body may evaluate its polynomial in any way, so the coefficients are the only handle on it.
type lever struct {
	index int
	// full is a move that changes the polynomial by about its own size.
	full float64
}

// pulled returns the lever's coefficient, moved by a share of full.
func (l lever) pulled(coefficients []float64, share float64) float64 {
	return float64(float32(coefficients[l.index] + float64(share*l.full)))
}

// reach returns, for each coefficient, the largest and the mean rate at which it moves the weighted error.
func (d *declaration) reach(coefficients []float64) (largest, mean []float64) {
	largest, mean = make([]float64, len(coefficients)), make([]float64, len(coefficients))
	for _, p := range d.problem.Points {
		for i, slope := range d.problem.Slopes(p.X, coefficients) {
			rate := p.Weight * math.Abs(slope)
			largest[i], mean[i] = max(largest[i], rate), mean[i]+rate/float64(len(d.problem.Points))
		}
	}
	return largest, mean
}

// grip returns, for each free coefficient, how well it moves the polynomial where it does so worst, beside the
// best one there. A lever that is still where others act, as where its slope changes sign, would learn nothing there.
func (d *declaration) grip(coefficients, largest []float64) []float64 {
	grip := make([]float64, len(coefficients))
	var free []int
	for i, term := range d.problem.Terms {
		if term.Format != minimax.Fixed && largest[i] > 0 {
			grip[i], free = 1, append(free, i)
		}
	}
	for _, p := range d.problem.Points {
		slopes, best := d.problem.Slopes(p.X, coefficients), 0.0
		for _, i := range free {
			best = max(best, math.Abs(slopes[i])/largest[i])
		}
		for _, i := range free {
			if best > 0 {
				grip[i] = min(grip[i], max(math.Abs(slopes[i])/largest[i]/best, 0x1p-40))
			}
		}
	}
	return grip
}

// chooseLever takes, of the coefficients that move the polynomial nearly as evenly as any, the one with the finest steps.
func (d *declaration) chooseLever() (best lever, ok bool) {
	c := d.declared
	largest, mean := d.reach(c)
	size, mostEven := 0.0, 0.0
	for _, p := range d.problem.Points {
		size = max(size, p.Weight*math.Abs(p.Y))
	}
	evenness, grip := make([]float64, len(c)), d.grip(c, largest)
	for i := range c {
		if grip[i] > slices.Max(grip)/4 {
			evenness[i] = mean[i] / largest[i]
			mostEven = max(mostEven, evenness[i])
		}
	}
	finest := math.Inf(1)
	for i := range c {
		if step := minimax.FP32.Spacing(c[i]) * largest[i]; evenness[i] > 0.9*mostEven && step < finest {
			best, finest, ok = lever{i, size / largest[i]}, step, true
		}
	}
	return best, ok
}
