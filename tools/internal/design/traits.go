package design

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

// traits are what probing shows of a curve g, on and beyond the range that a method has to cover.
type traits struct {
	g      *ulp.Expr
	lo, hi float64
	points []point
	tails  []tail
}

// A point is where g is zero, infinite or about to have no value. Beside it g goes like the distance to the power order.
type point struct {
	at    float64
	order int
	// singular says that there is more to it than that power, such as a root or a logarithm.
	singular bool
}

// A tail says that far out g is near level + scale*2^(rate*v), perhaps times a power of v.
type tail struct{ level, scale, rate float64 }

// traitsOf probes g, given the values of v that are to be covered, in order.
func traitsOf(g *ulp.Expr, vs []float64) traits {
	t := traits{g: g, lo: vs[0], hi: vs[len(vs)-1]}
	// Four kinds of value, so that a change of kind is a root, a pole or an end of the domain.
	kind := func(v float64) int {
		switch y := g.At(v); {
		case !finite(y):
			return 2
		case y == 0:
			return 0
		default:
			return int(math.Copysign(1, y))
		}
	}
	probes := slices.Concat([]float64{t.lo - math.Abs(t.lo)/32}, vs, []float64{t.hi + math.Abs(t.hi)/32})
	places, before := []float64{0}, kind(probes[0])
	for i, b := range probes[1:] {
		a, now := probes[i], kind(b)
		if now != before && a*b > 0 {
			for range 60 {
				if middle := (a + b) / 2; kind(middle) == before {
					a = middle
				} else {
					b = middle
				}
			}
			places = append(places, b)
		}
		before = now
	}
	// A pole or a root of even order changes nothing, but shows if an input hits it.
	for i, v := range vs[1:] {
		if middle := (v + vs[i]) / 2; math.Abs(v) < 0x1p20 && v*vs[i] > 0 {
			if short := ulp.Bits((math.Float32bits(float32(middle)) + 0x8000) &^ 0xffff).Float(); short != v && short != vs[i] && kind(short)%2 == 0 {
				places = append(places, short)
			}
		}
	}
	for _, at := range places {
		if short := float64(float32(at)); math.Abs(short-at) < 1e-12*math.Abs(at) {
			at = short
		}
		t.addPoint(at)
	}
	for _, end := range []float64{t.lo, t.hi} {
		t.addTail(end)
	}
	return t
}

const mostPoints = 4

func (t *traits) addPoint(at float64) {
	step := max(math.Abs(at)*0x1p-22, 0x1p-30)
	if at >= t.hi || at > t.lo && !finite(t.g.At(at+step)) {
		step = -step
	}
	order := math.Log2(math.Abs(t.g.At(at+2*step) / t.g.At(at+step)))
	p := point{at: at, order: int(order * 1.15)}
	p.singular = math.Abs(order-float64(p.order)) > 1e-3 || math.IsNaN(t.g.At(at-step))
	known := slices.ContainsFunc(t.points, func(q point) bool { return math.Abs(q.at-at) <= math.Abs(step) })
	if math.Abs(order) < 4.3 && (p.order != 0 || p.singular) && !known && len(t.points) < mostPoints {
		t.points = append(t.points, p)
	}
}

func (t *traits) addTail(end float64) {
	level := t.g.At(end * 0x1p20)
	if !finite(level) || level != t.g.At(end*0x1p21) {
		level = 0
	}
	// A second difference along doublings leaves the exponential, and cancels any power.
	rateFrom := func(v float64) float64 {
		log := func(v float64) float64 { return math.Log2(math.Abs(t.g.At(v) - level)) }
		return (log(v) - 2*log(2*v) + log(4*v)) / v
	}
	rate := rateFrom(end)
	if !(math.Abs(rate*end) > 2 && math.Abs(rateFrom(0.7*end)/rate-1) < 0.1) {
		return
	}
	if short := shortened(rate); math.Abs(short/rate-1) < 1e-9 {
		rate = short
	}
	found := tail{level, (t.g.At(end) - level) / math.Exp2(rate*end), rate}
	if short := shortened(found.scale); math.Abs(short/found.scale-1) < 1e-5 {
		found.scale = short
	}
	if math.Abs(found.scale/level+1) < 1e-4 {
		found.scale = -level
	}
	if i := slices.IndexFunc(t.tails, func(other tail) bool { return math.Abs(other.rate/rate-1) < 1e-4 }); i < 0 {
		t.tails = append(t.tails, found)
	} else {
		t.tails[i].rate = rate // a tail that grows does not cancel
	}
}

// exponents returns the least and the greatest of rate*v over the range.
func (t *traits) exponents(rate float64) (lo, hi float64) {
	return min(rate*t.lo, rate*t.hi), max(rate*t.lo, rate*t.hi)
}
