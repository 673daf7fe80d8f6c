package design

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Screening fits every form on a few inputs, by least squares in float64. That takes under a millisecond a form.

const (
	// A curve that misses by up to hopeful may still pass between the inputs' ties, and one within sure hardly fails to.
	hopeful = 2.2
	sure    = 0.6
	// hollowCycles is about what it costs to patch the inputs round zero.
	hollowCycles = 3
)

// A plan is a form, on the inputs that it has to cover.
type plan struct {
	form
	*fold
	cover   span
	targets []target // in order of the argument
	// fixed estimates the cycles of all but the curve.
	// whole also counts the edges, once a curve has passed.
	fixed, whole float64
	lanes        map[style][]lane
}

// A sketch is a plan with a curve.
type sketch struct {
	*plan
	curve
}

func (k sketch) cycles() float64 { return k.fixed + k.chain.cycles() }

// rank is the cycles, and some more if it is doubtful that the curve will do.
func (k sketch) rank() float64 { return k.cycles() + max(0, k.miss-1) }

func byRank(a, b sketch) int {
	return cmp.Or(cmp.Compare(a.rank(), b.rank()), byMiss(a.curve, b.curve))
}

// thinned lists a span's ordinary inputs, without most of the very small and the very large, which are much alike.
func (f *function) thinned(s span) (list []int) {
	const near, far = 0x3a00, 0x4400 // 2^-11 and 2^9
	for side, sizesOf := range s {
		for size := sizesOf.lo; size < sizesOf.hi; size++ {
			atEnd := min(size-sizesOf.lo, sizesOf.hi-size) <= 2*firstNormal
			if input := side*sizes + size; f.ordinary(input) && (atEnd || near <= size && size < far || size%29 == 0) {
				list = append(list, input)
			}
		}
	}
	return list
}

// spread picks some of the values, which are in order: evenly by value, evenly by place, and densely at the ends and beside some others.
func spread(values []float64, count int, beside ...float64) (picked []int) {
	last := len(values) - 1
	for i := range count {
		share := (float64(i) + 0.5) / float64(count)
		byValue, _ := slices.BinarySearch(values, values[0]+share*(values[last]-values[0]))
		picked = append(picked, min(byValue, last), int(share*float64(last)))
	}
	for in := 0; in <= min(last, 40); in += 1 + in/2 {
		picked = append(picked, in, last-in)
		for _, v := range beside {
			at, _ := slices.BinarySearch(values, v)
			picked = append(picked, max(at-1-2*in, 0), min(at+2*in, last))
		}
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}

// sketches fits each form of each fold within a region, and returns those that may hold the bound, the most promising first.
func (s *search) sketches(region span) (found []sketch) {
	simples := s.menders[0].simples
	cover := s.trimmed(region, simples)
	covers := []span{cover}
	if hollow := hollowed(cover, simples); hollow.count() < cover.count()-4*firstNormal {
		covers = append(covers, hollow)
	}
	limit := math.Inf(1)
	for i, cover := range covers {
		for _, f := range s.folds(region) {
			for _, p := range s.plans(f, cover, region, float64(i*hollowCycles), &limit) {
				found = append(found, p...)
			}
		}
	}
	slices.SortStableFunc(found, byRank)
	return found
}

// worthTrying is how many cycles a sketch may be behind the best. Its edges, or a shorter chain, may make that up.
const worthTrying = 5.5

// plans screens the forms of one fold. It skips those that would take more cycles than a limit, which it lowers.
func (s *search) plans(f *fold, cover, region span, extra float64, limit *float64) (found [][]sketch) {
	if f.folded {
		cover = region.within(min(cover[f.base].lo, cover[1-f.base].lo), max(cover[0].hi, cover[1].hi), 0, 1)
	}
	list := s.thinned(cover)
	v := valueOf
	if f.folded { // the base side asks for more, so it serves where it can
		v = func(input int) float64 { return math.Abs(valueOf(input)) }
		list = slices.DeleteFunc(list, func(input int) bool { return input/sizes != f.base && s.ordinary(input^sizes) })
	}
	if len(list) < 3*mostTerms {
		return nil
	}
	slices.SortFunc(list, func(a, b int) int { return cmp.Compare(v(a), v(b)) })
	var vs []float64
	for _, input := range list {
		vs = append(vs, v(input))
	}
	t := traitsOf(f.g, vs)
	var roots []float64
	for _, p := range t.points {
		roots = append(roots, p.at)
	}
	var sample []int
	for _, i := range spread(vs, 56, roots...) {
		sample = append(sample, list[i])
	}
	words, known := wordsOf(sample), map[uint64][]uint32{}
	values := func(n *node) []uint32 {
		if known[n.hash] == nil {
			known[n.hash] = evaluate(n.fill(inner, f.v()).fill(plain, f.v()), s.chips[0], words)
		}
		return known[n.hash]
	}
	forms := t.forms(f.folded, s.bits, !s.eitherZero)
	var plans []*plan
	seen := map[uint64]bool{}
	for _, form := range forms {
		p := &plan{form: form, fold: f, cover: cover}
		if method := p.filled(p.method(opFlush.of(form.argument)), style{}).on(s.chips[0]); !seen[method.hash] {
			seen[method.hash], p.fixed, plans = true, extra+estimate(method)-opFlush.cycles-p.spares(), append(plans, p)
		}
	}
	slices.SortStableFunc(plans, func(a, b *plan) int { return cmp.Compare(a.fixed, b.fixed) })
	for _, p := range plans {
		if p.fixed+1 < *limit && s.aim(p, sample, values(p.argument), values(p.factor), values(p.offset)) {
			found = append(found, p.screen(limit, s.bits == kernels.Fine))
		}
	}
	return found
}

// spares guesses the cycles of patches that a form saves, if its arithmetic gives some special values by itself.
func (f *form) spares() float64 {
	if slices.ContainsFunc(ordered(f.argument, f.offset), func(n *node) bool { return n.kind == choice || n.op == opRoundUint8 }) {
		return 5
	}
	return 0
}

// method returns the plan's result before rounding, given its curve's value.
func (p *plan) method(curve *node) *node {
	g := add(p.outer.apply(p.factor, curve), p.offset)
	if p.gain != 0 {
		g = opMad.of(g.as("sum", ""), p.gain, p.origin)
	}
	return p.lift(g)
}

// inverted returns the value of the outer function that gives a result at an input.
func (p *plan) inverted(input int, result float64, factor, offset uint32) float64 {
	slope, shift := p.line(valueOf(input))
	g := (result - shift) / slope
	if p.gain != 0 {
		g = (g - p.origin) / p.gain
	}
	return (g - flushed(offset)) / flushed(factor)
}

// signed returns the result that a plan has to give before any sign is put on.
func (p *plan) signed(result float64, exact float64) float64 {
	if p.odd && exact < 0 {
		return -result
	}
	return result
}

// aim gives a plan its targets, and reports whether it has them all.
func (s *search) aim(p *plan, sample []int, argument, factor, offset []uint32) bool {
	share := 1.2 * (s.slack + 0.03*min(1, s.slack*32+0.3)) * 0x1p-8
	if s.bits == kernels.Fine { // ties that coarse pieces could not pass ask more of the curve too
		share /= 4
	}
	var lanes []int
	var values []float64
	for i, input := range sample {
		if z := p.inverted(input, p.signed(s.exact[input], s.exact[input]), factor[i], offset[i]); finite(z) && finite(flushed(argument[i])) {
			lanes, values = append(lanes, i), append(values, z)
		}
	}
	if len(lanes) < len(sample)*7/8 {
		return false
	} else if p.outer.kind != direct {
		p.outer.settle(values)
	}
	for _, i := range lanes {
		exact := p.signed(s.exact[sample[i]], s.exact[sample[i]])
		at := func(share float64) float64 {
			return p.outer.curveFor(p.inverted(sample[i], exact*(1+share), factor[i], offset[i]))
		}
		y := at(0)
		weight := 1 / math.Abs(at(-share)-y)
		if !finite(y) || !finite(weight) {
			continue
		}
		p.targets = append(p.targets, target{flushed(argument[i]), y, weight})
	}
	slices.SortStableFunc(p.targets, func(a, b target) int { return cmp.Compare(a.u, b.u) })
	return len(p.targets) >= len(sample)*7/8 && p.targets[0].u < p.targets[len(p.targets)-1].u
}

// screen fits ever longer polynomials and quotients, until one is sure to do.
func (p *plan) screen(limit *float64, fine bool) (found []sketch) {
	family := func(shapes []chain) {
		shapes = slices.DeleteFunc(shapes, func(c chain) bool { return p.fixed+c.cycles() > *limit })
		if len(shapes) == 0 || fitPlain(shapes[len(shapes)-1], p.targets).miss > 4*hopeful && (len(shapes) < 5 || fitPlain(shapes[len(shapes)/2], p.targets).miss > 4*hopeful) {
			return
		}
		spare := false
		for _, shape := range shapes {
			k := sketch{p, fitPlain(shape, p.targets)}
			if k.miss <= hopeful {
				found = append(found, k)
			}
			// One longer still is kept, since a few inputs can mislead.
			if spare {
				return
			} else if spare = k.miss <= sure; spare {
				*limit = min(*limit, k.cycles()+worthTrying)
			}
		}
	}
	var polynomials, quotients []chain
	for steps := 1; steps <= mostSteps; steps++ {
		polynomials = append(polynomials, chain{steps: steps})
		for top := max(0, steps/2-1); top <= (steps+1)/2 && top < steps; top++ {
			quotients = append(quotients, chain{steps: steps - top, quotient: true, fine: fine, top: top})
		}
	}
	if family(polynomials); p.outer.kind == direct && p.of == "" {
		family(quotients)
	}
	return found
}

// table declares a sketch's curve. It is nil if the curve's formula fails somewhere on its interval.
func (k sketch) table() *table {
	of := k.of
	if of == "" {
		rest := k.g.String()
		if !k.offset.is(0) {
			rest = "(" + rest + " - " + k.offset.ideal + ")"
		}
		if !k.factor.is(1) {
			rest += "/" + k.factor.ideal
		}
		if of = k.outer.formula(rest); k.inverse != "x" {
			of = substituted(of, k.inverse)
		}
	}
	on := ulp.Range{Lo: k.targets[0].u, Hi: k.targets[len(k.targets)-1].u}
	return &table{name: "curve", of: of, on: on, relative: k.outer.kind == direct && k.offset.is(0), chain: k.chain}
}
