package fitting

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A Point is the function's value and the error's weight at X.
type Point struct{ X, Y, Weight float64 }

const gridPoints = 2000

// Grid returns all that a fit knows of the function and the weight of a table whose Terms are sound.
// Its points crowd towards the ends, as the error's extrema do, and are the same on every processor.
func (p Recipe) Grid() ([]Point, error) {
	grid, _, err := p.sample(func(t float64) float64 { return t * t * (3 - 2*t) })
	return grid, err
}

// checksums sums the functions at Chebyshev nodes, moved by a share of the interval.
func (p Recipe) checksums(shift float64) (checksums, error) {
	_, sums, err := p.sample(func(t float64) float64 { return (1-math.Cos(math.Pi*t))/2 + shift })
	return sums, err
}

// sample evaluates the functions at even steps of t from 0 to 1, which spread maps to a share
// of the interval. It misses both the ends and the middle, where a function is often 0/0.
func (p Recipe) sample(spread func(t float64) float64) (grid []Point, sums checksums, err error) {
	var x float64
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its Go code panicked at x = %g: %v", x, cause)
		}
	}()
	random := rand.New(rand.NewPCG(1, 1))
	for i := range gridPoints {
		x = p.On.Lo + float64((p.On.Hi-p.On.Lo)*spread((float64(i)+0.5)/gridPoints))
		point, form := Point{X: x, Y: p.Of(x), Weight: 1}, 0.0
		if p.Weight != nil {
			point.Weight = math.Abs(p.Weight(x, point.Y))
		}
		if p.Form != nil {
			form = p.Form(x, shaken(p.Start, random))
		}
		share := 2*random.Float64() - 1
		for j, value := range [...]float64{point.Y, point.Weight, form} {
			if !finite(value) {
				return nil, sums, fmt.Errorf("%s gives %g at x = %g: it must be finite throughout On", [...]string{"Of", "Weight", "Form"}[j], value, x)
			}
		}
		for j, value := range [...]float64{point.Y, 1, form} {
			sums[j].add(share, point.Weight*value)
		}
		grid = append(grid, point)
	}
	if !slices.ContainsFunc(grid, func(at Point) bool { return at.Weight > 0 }) {
		return nil, sums, errors.New("its Weight is zero everywhere")
	}
	return grid, sums, nil
}

// shaken moves each number a little, so that a Form shows what it does with a coefficient that starts at 0 or 1.
func shaken(start []float64, random *rand.Rand) []float64 {
	moved := make([]float64, len(start))
	for i, c := range start {
		if c == 0 {
			c = 0x1p-10
		}
		moved[i] = c * (1 + random.Float64()*0x1p-10)
	}
	return moved
}

// A checksum is a sum of a function's values with random signs and sizes. A hash
// would not do, since the last bits of Go's math package differ between processors.
type checksum struct{ sum, size float64 }

// checksums cover Of, Weight and Form.
type checksums [3]checksum

func (c *checksum) add(share, value float64) {
	c.sum, c.size = c.sum+share*value, math.Hypot(c.size, value)
}

// sameFunctions reports whether recorded checksums differ from the declaration's by no more than rounding explains.
func (t *Table) sameFunctions(recorded []float64) bool {
	sums, _ := t.checksums() // Stale has met any error
	within := func(noise [len(sums)]float64) bool {
		for i, c := range sums {
			if !(math.Abs(c.sum-recorded[i]) <= 0x1p-40*c.size+4*noise[i]) {
				return false
			}
		}
		return true
	}
	return len(recorded) == len(sums) && (within([len(sums)]float64{}) || within(t.recipe.noise(sums)))
}

// noise measures the rounding errors in the checksums, which cancellation can magnify, as in (exp(x) - 1 - x)/x^2.
// Over a tiny step the functions are straight, so whatever bends their sums is rounding.
func (p Recipe) noise(here checksums) (largest [len(checksums{})]float64) {
	for step := range 8 {
		shift := 0x1p-36 * math.Sqrt(float64(step+2))
		below, errBelow := p.checksums(-shift)
		above, errAbove := p.checksums(shift)
		for i := range largest {
			if errBelow == nil && errAbove == nil {
				largest[i] = max(largest[i], math.Abs(below[i].sum-2*here[i].sum+above[i].sum))
			}
		}
	}
	return largest
}
