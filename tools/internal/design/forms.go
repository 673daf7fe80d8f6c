package design

import (
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/dsl/kernels"
)

// A form is a method with one curve P left to fit: g = factor * outer(P(argument)) + offset.
type form struct {
	argument       *node
	factor, offset *node
	outer          outer
	// gain and origin, if gain is set, make the result gain*g + origin. A large offset can then round the curve to its own grid.
	gain, origin float64
	// inverse is a formula for v, whose x is the argument. Where the argument repeats, of gives P itself, and words the method.
	inverse, of, words string
}

// Forms are made on two holes, which v fills. They differ where v is clamped: the plain factors may go on growing.
var (
	inner = newNode(node{kind: hole, ideal: "x"})
	plain = newNode(node{kind: hole, value: 1, ideal: "x"})
)

// A distance is positive on the range, and zero where the curve is singular.
type distance struct {
	*node
	inverse string // v, whose x is the distance
}

// distances lists those that may suit the curve. Towards infinity that is any line that stays positive.
func (t *traits) distances(folded bool) (list []distance) {
	var below, above []float64
	for _, p := range t.points {
		if p.singular && p.at <= t.lo {
			below = append(below, p.at)
		} else if p.singular && p.at >= t.hi {
			above = append(above, p.at)
		}
	}
	line := func(at, direction float64) {
		// A logarithm keeps its relative accuracy at 1, so that is where a root should fall.
		for _, root := range t.points {
			if root.order == 1 && !root.singular && (root.at-at)*direction > 0 {
				direction = 1 / (root.at - at)
				break
			}
		}
		w := mad(inner, direction, -at*direction).as("w", "")
		list = append(list, distance{w, fmt.Sprintf("x/%s%s", decimal(direction), plus(at))})
	}
	for _, at := range below {
		line(at, 1)
	}
	for _, at := range above {
		if line(at, -1); folded && below == nil {
			list = append(list, distance{mad(inner, neg(inner), at*at).as("w", ""), fmt.Sprintf("sqrt(%s - x)", decimal(at*at))})
		} else if below != nil {
			middle, half := (at+below[0])/2, (at-below[0])/2
			w := mul(mad(inner, 1/half, -below[0]/half), mad(inner, -1/half, at/half)).as("w", "")
			list = append(list, distance{w, fmt.Sprintf("%s*sqrt(1 - x)%s", decimal(half), plus(middle))})
		}
	}
	if t.hi > 64 && t.lo > -0.5 {
		for _, at := range []float64{0, -1} {
			if at < t.lo-0x1p-10 && (below == nil || below[0] != at) {
				list = append(list, distance{add(inner, -at).as("w", ""), "x" + plus(at)})
			}
		}
	} else if t.lo < -64 && t.hi < 0.5 {
		list = append(list, distance{neg(add(inner, -1)).as("w", ""), "1 - x"})
	}
	return list
}

// rootFactors lists products that are zero or infinite where the curve is: for all such points, for zero alone, and for none.
func (t *traits) rootFactors(bits int) []*node {
	all, atZero := number(1), number(1)
	for _, p := range t.points {
		factor, offRoot := number(1), add(plain, -p.at).as("offRoot", "")
		for range max(p.order, -p.order) {
			factor = mul(factor, offRoot)
		}
		if p.order < 0 {
			factor = reciprocal(factor, bits)
		}
		if all = mul(all, factor); p.at == 0 {
			atZero = factor
		}
	}
	return distinct(all, atZero, number(1))
}

func distinct(nodes ...*node) (list []*node) {
	seen := map[uint64]bool{}
	for _, n := range nodes {
		if !seen[n.hash] {
			seen[n.hash], list = true, append(list, n)
		}
	}
	return list
}

// forms lists the methods that the traits suggest, from pieces of some accuracy. With roughBits it includes coarse ones too.
func (t *traits) forms(folded bool, bits int, specials bool) (forms []form) {
	exponentials := slices.Compact([]int{max(bits, kernels.Coarse), bits})
	bits = exponentials[0]
	type argument struct {
		*node
		inverse string
		factors []*node // that go with it
	}
	arguments := []argument{{inner, "x", nil}}
	factors, offsets := []*node{number(1), plain}, []*node{number(0)}
	side := "sqrt(x)"
	if t.hi <= 0 {
		side = "-sqrt(x)"
	}
	arguments = append(arguments, argument{mul(inner, inner).as("square", ""), side, nil})
	if middle := shortened((t.lo + t.hi) / 2); t.hi-t.lo < 1.5*math.Abs(middle) {
		arguments = append(arguments, argument{add(inner, -middle).as("u", ""), "x" + plus(middle), nil})
	}
	for _, c := range []float64{1, 4} {
		if shift := math.Copysign(c, t.lo+t.hi); max(t.hi, -t.lo) > 4 && (t.lo+shift)*(t.hi+shift) > 0 {
			v := inner
			if t.hi > 0x1p125 { // beyond that the reciprocal is junk
				v = opMin.of(inner, 0x1p100).means("x")
			}
			u := reciprocal(add(v, shift), bits).as("u", "")
			arguments = append(arguments, argument{u, "1/x" + plus(-shift), []*node{u, mul(u, u)}})
		}
	}
	for _, tail := range t.tails {
		lo, hi := t.exponents(tail.rate)
		for _, exponentialBits := range exponentials {
			// The shift keeps the exponential normal wherever the result is.
			shift := min(max(0, math.Ceil(-125.99-lo)), math.Floor(127.9-hi))
			if hi > 20 && tail.level == 0 {
				shift = math.Log2(math.Abs(tail.scale))
			}
			if bits == kernels.Fine {
				shift = math.Round(max(shift, min(-124.9-lo, 127-hi)))
			}
			e := power(inner, tail.rate, shift, lo, exponentialBits).as("e", "")
			u, inverse := e, "(log2(%s)"+plus(-shift)+")/"+decimal(tail.rate)
			if factors = append(factors, e); hi > 20 {
				u, inverse = reciprocal(e, bits).as("u", ""), fmt.Sprintf(inverse, "1/x")
				offsets = append(offsets, mul(e, math.Copysign(1, tail.scale)))
			} else {
				inverse = fmt.Sprintf(inverse, "x")
			}
			arguments = append(arguments, argument{u, inverse, []*node{u}})
		}
		forms = slices.Concat(forms, t.exponentialForms(tail), t.hyperbolicForms(tail))
	}
	for _, w := range t.distances(folded) {
		root, finer := squareRoot(w.node, bits), map[int]int{kernels.Fine: 3}[bits]
		factors = append(factors, root, inverseRoot(w.node, bits), logarithm(w.node, 3+finer, false))
		arguments = append(arguments, argument{root, substituted(w.inverse, "x*x"), nil})
		var logs []*node
		for _, specials := range upTo(specials) {
			logs = append(logs, roughLogarithm(w.node, 2+finer, specials), roughLogarithm(w.node, 3+finer, specials), logarithm(w.node, 3+finer, specials))
		}
		slope := t.logSlope(w)
		for _, log := range append(logs, roughLogarithm(w.node, 4+finer, false)) {
			if arguments = append(arguments, argument{log, substituted(w.inverse, "exp2(x)"), nil}); slope != 0 {
				offsets = append(offsets, mul(log, slope))
			}
		}
		forms = slices.Concat(forms, t.logarithmicForms(w, specials), t.powerForms(w))
	}
	for _, u := range arguments {
		for _, roots := range t.rootFactors(bits) {
			for _, factor := range distinct(append(u.factors, factors...)...) {
				f := form{argument: u.node, inverse: u.inverse, factor: mul(roots, factor), offset: offsets[0]}
				for _, f.outer = range t.outers(f.factor, exponentials) {
					forms = append(forms, f)
				}
				for _, f.offset = range offsets[1:] {
					f.outer = outer{}
					forms = append(forms, f)
				}
			}
		}
	}
	return forms
}

// upTo lists false, and true if that is allowed.
func upTo(allowed bool) []bool {
	if allowed {
		return []bool{false, true}
	}
	return []bool{false}
}

// logSlope returns c if the curve goes like c*log2(w) for a large w, or else for a small one. Otherwise it is zero.
func (t *traits) logSlope(w distance) float64 {
	g := parsed("%s", substituted(t.g.String(), w.inverse))
	for _, far := range []float64{0x1p20, 0x1p-15} {
		if slope := g.At(2*far) - g.At(far); math.Abs(slope) > 1e-6 && math.Abs((g.At(2*far*far)-g.At(far*far))/slope-1) < 0.01 {
			return g.At(2*far*far) - g.At(far*far)
		}
	}
	return 0
}
