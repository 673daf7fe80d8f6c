package sweep

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A probe is one value on a line, by its number, and a comparison's gap there.
type probe struct {
	at  uint64
	gap float64
}

func (p probe) side() int { return cmp.Compare(p.gap, 0) }

// A bracket is a stretch of a line on which a comparison may flip. Either its ends are on different sides, and
// halving finds the flip; or it is a dip, whose gap is smallest at best, and a descent finds how near it comes.
type bracket struct {
	base         ulp.Point
	comparison   int
	lo, best, hi probe
}

func (b *bracket) dips() bool { return b.lo.side() == b.hi.side() }

// next returns the value to try, and false once none is left.
func (b *bracket) next() (uint64, bool) {
	lo, hi := b.lo.at, b.hi.at
	if b.dips() && b.best.at-lo > hi-b.best.at {
		hi = b.best.at
	} else if b.dips() {
		lo = b.best.at
	}
	return (lo + hi) / 2, hi-lo > 1
}

// narrow returns what is left of the bracket after a probe, which may be two.
func (b bracket) narrow(p probe, rest []bracket) []bracket {
	if b.dips() && p.side() == b.lo.side() {
		if math.Abs(p.gap) < math.Abs(b.best.gap) {
			p, b.best = b.best, p
		}
		if p.at < b.best.at {
			b.lo = p
		} else {
			b.hi = p
		}
		return append(rest, b)
	}
	if p.side() != b.lo.side() {
		rest = append(rest, bracket{base: b.base, comparison: b.comparison, lo: b.lo, hi: p})
	}
	if p.side() != b.hi.side() {
		rest = append(rest, bracket{base: b.base, comparison: b.comparison, lo: p, hi: b.hi})
	}
	return rest
}

// scan runs a line along one input through each base. It returns the points within reach of where a
// comparison flips or comes nearest to it, for up to so many flips of each comparison on each line.
func (f *finder) scan(measure gauge, bases []ulp.Point, input, flips int, reach uint64) (found []ulp.Point) {
	a := &f.axes[input]
	if a.size == 1 || len(measure(bases[:1])) == 0 {
		return nil
	}
	grid := f.grid(a, uint64(max(flips, 64)))
	var open []bracket
	for _, base := range bases {
		for comparison, gaps := range measure(f.across(base, input, grid)) {
			open = append(open, f.brackets(bracket{base: base, comparison: comparison}, grid, gaps, flips)...)
		}
	}
	for most := 4 * len(open); len(open) > 0; {
		var points []ulp.Point
		var tried []uint64
		open = slices.DeleteFunc(open[:min(len(open), most)], func(b bracket) bool {
			at, more := b.next()
			if more {
				b.base[input] = a.at(at)
				points, tried = append(points, b.base), append(tried, at)
				return false
			}
			for i := b.hi.at - min(b.hi.at, reach); i < min(b.hi.at+reach, a.size); i++ {
				b.base[input] = a.at(i)
				found = append(found, b.base)
			}
			return true
		})
		var rest []bracket
		gaps := measure(points)
		for i, b := range open {
			rest = b.narrow(probe{tried[i], gaps[b.comparison][i]}, rest)
		}
		open = rest
	}
	return found
}

// brackets picks from a line's grid some of a comparison's flips, and its deepest dips.
func (f *finder) brackets(line bracket, grid []uint64, gaps []float64, most int) []bracket {
	const deepest = 4
	var flips, dips []bracket
	for i := 1; i < len(grid); i++ {
		line.lo, line.hi = probe{grid[i-1], gaps[i-1]}, probe{grid[i], gaps[i]}
		if !line.dips() {
			flips = append(flips, line)
		} else if size := math.Abs(gaps[i]); i+1 < len(grid) && gaps[i]*gaps[i+1] > 0 && size < math.Abs(gaps[i-1]) && size <= math.Abs(gaps[i+1]) {
			line.best, line.hi = line.hi, probe{grid[i+1], gaps[i+1]}
			dips = append(dips, line)
		}
	}
	for len(flips) > most {
		i := f.below(uint64(len(flips)))
		flips[i], flips = flips[len(flips)-1], flips[:len(flips)-1]
	}
	slices.SortStableFunc(dips, func(a, b bracket) int { return cmp.Compare(math.Abs(a.best.gap), math.Abs(b.best.gap)) })
	return append(flips, dips[:min(len(dips), deepest)]...)
}
