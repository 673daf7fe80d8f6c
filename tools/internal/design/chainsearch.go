package design

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	chainTargets = 28
	chainPool    = 16
)

// searchChains returns the best chains of so many steps that some trials find. The fits have many local
// minima, so it starts from random chains, and more and more from changes to the best so far.
func searchChains(steps int, targets []target, trials int) []curve {
	few, unscale := normalised(targets)
	random := rand.New(rand.NewPCG(uint64(steps), 1))
	var pool []curve
	for trial := range trials {
		c := curve{chain: chain{steps: steps}}
		change := func(step int) {
			if c.by[step] = int8(random.IntN(step + 1)); random.IntN(4) == 0 {
				c.by[step] = int8(step)
			}
		}
		if trial > trials/8 && len(pool) > 0 && random.IntN(3) > 0 {
			c = pool[random.IntN(random.IntN(len(pool))+1)]
			change(1 + random.IntN(steps-1))
			for i := range c.terms() {
				c.k[i] *= 1 + 0.2*random.NormFloat64()
			}
		} else {
			for i := range c.terms() {
				if c.k[i] = 0.7 * random.NormFloat64(); i > 0 && i < steps {
					change(i)
				}
			}
		}
		if c = c.refined(few, 16, 0); len(pool) < chainPool || c.miss < 4*pool[len(pool)/2].miss {
			c = c.refined(few, 70, 20)
		}
		if i := slices.IndexFunc(pool, func(other curve) bool { return other.chain == c.chain }); i < 0 && finite(c.miss) {
			pool = append(pool, c)
		} else if i >= 0 && c.miss < pool[i].miss {
			pool[i] = c
		}
		slices.SortStableFunc(pool, byMiss)
		pool = pool[:min(len(pool), chainPool)]
	}
	pool = pool[:min(len(pool), 4)]
	for i, c := range pool {
		pool[i] = unscale(c).refined(targets, 30, 25)
	}
	slices.SortStableFunc(pool, byMiss)
	return pool
}

// normalised picks a few targets, scaled so that random coefficients near 1 suit them, and says how to scale a curve back.
func normalised(targets []target) (few []target, unscale func(curve) curve) {
	first, last := targets[0], targets[len(targets)-1]
	width, lo, hi := max(math.Abs(first.u), math.Abs(last.u)), first.y, first.y
	for _, t := range targets {
		lo, hi = min(lo, t.y), max(hi, t.y)
	}
	next := 0
	for i := range chainTargets {
		u := first.u + (last.u-first.u)*(1-math.Cos(math.Pi*float64(i)/(chainTargets-1)))/2
		for next < len(targets)-1 && targets[next].u < u {
			next++
		}
		t := targets[min(next, len(targets)-1)]
		few, next = append(few, target{t.u / width, (t.y - lo) / (hi - lo), t.weight * (hi - lo)}), next+1
	}
	return few, func(c curve) curve {
		// Scaling the first step by s scales each later one by a power of s, and of the width.
		var ofFirst, ofWidth [mostSteps + 1]float64
		ofFirst[1], ofWidth[0] = 1, 1
		for i := 2; i <= c.steps; i++ {
			ofFirst[i], ofWidth[i] = ofFirst[i-1]+ofFirst[c.by[i-1]], ofWidth[i-1]+ofWidth[c.by[i-1]]
		}
		s := math.Pow((hi-lo)/math.Pow(width, ofWidth[c.steps]), 1/ofFirst[c.steps])
		for i := 1; i <= c.steps; i++ {
			c.k[c.steps-i] *= math.Pow(s, ofFirst[i]) * math.Pow(width, ofWidth[i])
		}
		c.k[c.steps] *= s / width
		c.k[0] += lo
		return c
	}
}
