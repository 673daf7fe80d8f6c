package design

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// Tuning passes a sketch's curve through each input's window of values that round well enough, on the chips' own arithmetic.

// A style is a way to meet the far inputs, and to round.
type style struct {
	clamp [2]bool // by side: v stops where the cover ends
	// clampFactors stops the plain factors too, and even covers both sides equally far, so that one test serves both.
	clampFactors, even bool
	rounding           rounding
	// lean keeps the curve a little above the exact one at the smallest inputs, or below if it is negative.
	// A multiply-add drops a product that underflows, so the side can decide whether a sum is flushed to zero.
	lean float64
}

// styles lists those that differ for a plan. The first asks the least of the curve.
func (s *search) styles(p *plan, region span, r rounding) []style {
	styles := []style{{rounding: r}}
	var hasTail [2]bool
	for side := range hasTail {
		end := p.cover[side].hi
		hasTail[side] = p.cover.has(side) && end < min(region[side].hi, infinite-firstNormal) && s.cared[side*sizes+end+1] && !math.IsNaN(s.exact[side*sizes+end+1])
	}
	if !p.folded && hasTail[0] && hasTail[1] && p.cover[0].hi != p.cover[1].hi {
		styles = append(styles, style{even: true, rounding: r})
	}
	method := p.method(p.argument)
	for _, clamp := range [][2]bool{{true, true}, {true, false}, {false, true}} {
		if p.folded && clamp == [2]bool{true, true} && hasTail != [2]bool{} || !p.folded && (hasTail[0] || !clamp[0]) && (hasTail[1] || !clamp[1]) {
			for _, clampFactors := range upTo(method.fill(plain, inner).hash != method.hash) {
				styles = append(styles, style{clamp: clamp, clampFactors: clampFactors, rounding: r})
			}
		}
	}
	if p.ramp && s.exact[0] == 0 && p.cover[0].lo < 4*firstNormal {
		for _, st := range styles {
			for _, st.lean = range []float64{1, -1} {
				styles = append(styles, st)
			}
		}
	}
	return styles
}

// filled puts v into a part of a plan, clamped as a style says.
func (p *plan) filled(n *node, st style) *node {
	v := p.v()
	if st.clamp[1] && !p.folded {
		v = opMax.of(v, -valueOf(p.cover[1].hi))
	}
	if st.clamp[0] && p.folded {
		v = opMin.of(v, valueOf(max(p.cover[0].hi, p.cover[1].hi)))
	} else if st.clamp[0] {
		v = opMin.of(v, valueOf(p.cover[0].hi))
	}
	if st.clamp != [2]bool{} {
		v = v.as("clamped", "")
	}
	if st.clampFactors {
		return n.fill(plain, v).fill(inner, v)
	}
	return n.fill(plain, p.v()).fill(inner, v)
}

// A lane is one input on one chip.
type lane struct {
	input, chip    int
	u              float64
	factor, offset uint32
	// lo and hi are the curve's window. weight is 1 over a distance that matters there.
	lo, hi, weight float64
}

// lanesOf returns a plan's lanes in order of the argument.
func (s *search) lanesOf(p *plan, region span, st style) (lanes []lane) {
	cover := p.cover
	for side := range cover {
		if st.even {
			cover[side].hi = min(max(p.cover[0].hi, p.cover[1].hi), region[side].hi)
		} else if st.clamp[side] {
			cover[side].hi = min(cover[side].hi+2*firstNormal, region[side].hi)
		}
	}
	list := s.thinned(cover)
	words := wordsOf(list)
	for chip := range s.chips {
		values := func(n *node) []uint32 { return evaluate(p.filled(n, st), s.chips[chip], words) }
		argument, factor, offset := values(p.argument), values(p.factor), values(p.offset)
		for i, input := range list {
			l := lane{input: input, chip: chip, u: flushed(argument[i]), factor: factor[i], offset: offset[i]}
			lo, hi := s.window(input, st.rounding)
			exact := s.curveAt(p, &l, s.exact[input])
			a, b, room := s.curveAt(p, &l, lo), s.curveAt(p, &l, hi), math.Abs(s.curveAt(p, &l, s.exact[input]*(1-0x1p-8))-exact)
			if !finite(a) {
				a, b = b, a
			}
			if l.weight = 1 / room; !finite(b) { // it is open on one side
				b = a + math.Copysign(1024*room, exact-a)
				if p.outer.kind == logistic && math.Abs(s.exact[input]) >= 2*minNormal {
					b, l.weight = a-1, 0x1p9
				}
			}
			if l.lo, l.hi = min(a, b), max(a, b); !finite(l.weight) {
				l.weight = 2 / (l.hi - l.lo)
			}
			if input%sizes < 4*firstNormal && st.lean > 0 {
				l.lo = max(l.lo, exact+room/32)
			} else if input%sizes < 4*firstNormal && st.lean < 0 {
				l.hi = min(l.hi, exact-room/32)
			}
			if finite(l.u+l.lo+l.hi+l.weight) && l.lo < l.hi {
				lanes = append(lanes, l)
			}
		}
	}
	lanes = append(lanes, s.zeroLanes(p, cover, st)...)
	slices.SortStableFunc(lanes, func(a, b lane) int { return cmp.Compare(a.u, b.u) })
	return lanes
}

// zeroLanes hold a curve near enough to a root for a form with a gain to give exactly zero, as it rounds the curve to its offset's grid.
func (s *search) zeroLanes(p *plan, cover span, st style) (lanes []lane) {
	if p.gain == 0 {
		return nil
	}
	for _, input := range cover.inputs() {
		if s.exact[input] == 0 {
			value := func(n *node) uint32 { return evaluate(p.filled(n, st), s.chips[0], wordsOf([]int{input}))[0] }
			l := lane{input: input, u: flushed(value(p.argument)), factor: value(p.factor), offset: value(p.offset)}
			at, halfStep := s.curveAt(p, &l, 0), math.Ldexp(0.9, math.Ilogb(flushed(l.offset))-24)/math.Abs(flushed(l.factor))
			l.lo, l.hi, l.weight = at-halfStep, at+halfStep, 0.5/halfStep
			lanes = append(lanes, l)
		}
	}
	return lanes
}

// curveAt returns the curve's value that gives a lane some result.
func (s *search) curveAt(p *plan, l *lane, result float64) float64 {
	return p.outer.curveFor(p.inverted(l.input, p.signed(result, s.exact[l.input]), l.factor, l.offset))
}

// A tuning is a sketch in one style, with what has been learnt of it.
type tuning struct {
	sketch
	style
	declared *table
	lanes    []lane
	// binds marks the lanes that the fit looks at. noise is what rounding and the pieces' errors add to the curve there.
	binds []bool
	noise []float64
	// leastRoom is how far, in ULPs, a curve must stay inside every window. At a tight bound some ties leave next to none.
	leastRoom float64
}

func (s *search) newTuning(k sketch, region span, st style) *tuning {
	if k.lanes == nil {
		k.lanes = map[style][]lane{}
	}
	if k.lanes[st] == nil {
		k.lanes[st] = s.lanesOf(k.plan, region, st)
	}
	t := &tuning{sketch: k, style: st, declared: k.table(), lanes: k.lanes[st], leastRoom: min(0.02, 1e-4+s.slack/20)}
	t.binds, t.noise = make([]bool, len(t.lanes)), make([]float64, len(t.lanes))
	us := make([]float64, len(t.lanes))
	for i, l := range t.lanes {
		us[i] = l.u
	}
	if len(us) > 0 {
		for _, i := range spread(us, 24) {
			t.binds[i] = true
		}
	}
	return t
}

// result returns the method with some coefficients, before rounding.
func (t *tuning) result(k []float64) *node {
	return t.filled(t.method(t.declared.with(k).at(t.argument)), t.style)
}

// problem asks for a curve through the windows that bind. Windows with nearly one argument become one.
func (t *tuning) problem(near []float64, terms []minimax.Term) (p minimax.Problem, possible bool) {
	p = minimax.Problem{Terms: terms, MinGain: t.leastRoom, MaxBranches: 12 * len(terms), Ceiling: 1}
	if !t.isHorner() {
		p.Start, p.Form = near, func(u float64, k []float64) float64 { return t.at(u, k, nil) }
	}
	var open lane
	var level float64
	width := t.declared.on.Hi - t.declared.on.Lo
	for i, l := range t.lanes {
		if !t.binds[i] {
			continue
		}
		l.lo, l.hi = l.lo-t.noise[i], l.hi-t.noise[i]
		value := t.at(l.u, near, nil)
		if rise := value - level; p.Points != nil && math.Abs(rise)*max(l.weight, open.weight) < 0.02 && l.u-open.u < width*1e-3 {
			open.lo, open.hi, open.weight = max(open.lo, l.lo-rise), min(open.hi, l.hi-rise), max(open.weight, l.weight)
			p.Points = p.Points[:len(p.Points)-1]
		} else {
			open, level = l, value
		}
		if open.lo >= open.hi {
			return p, false
		}
		p.Points = append(p.Points, minimax.Window(open.u, open.lo, open.hi, open.weight))
	}
	return p, len(p.Points) > len(terms)+1
}

// bind adds the worst of each run of lanes that a curve misses, and reports whether any is new.
func (t *tuning) bind(k []float64) (added bool) {
	const runs = 48
	for run := range runs {
		worst, most := -1, 0.0
		for i := run * len(t.lanes) / runs; i < (run+1)*len(t.lanes)/runs; i++ {
			l := &t.lanes[i]
			value := t.at(l.u, k, nil) + t.noise[i]
			if miss := max(l.lo-value, value-l.hi) * l.weight; miss > most && !t.binds[i] {
				worst, most = i, miss
			}
		}
		if worst >= 0 {
			t.binds[worst], added = true, true
		}
	}
	return added
}

const (
	bindingRounds = 8
	noiseRounds   = 5
)

// tune returns coefficients in the given formats with which every lane is right, or nil.
func (s *search) tune(t *tuning, near []float64, terms []minimax.Term) []float64 {
	for range noiseRounds {
		for round := 0; ; round++ {
			problem, possible := t.problem(near, terms)
			if !possible || round == bindingRounds || s.ctx.Err() != nil {
				return nil
			}
			fit, err := problem.Solve()
			if err != nil {
				return nil
			}
			if near = fit.Coefficients; !t.bind(near) {
				break
			}
		}
		if s.listen(t, near) {
			return near
		}
	}
	return nil
}

// listen runs the method on the chips, notes the noise in each lane, and reports whether all are right.
// A lane that is far off, as where a product underflows, is beyond the curve's help, and is left to the patches.
func (s *search) listen(t *tuning, k []float64) (right bool) {
	right = true
	for chip := range s.chips {
		var lanes []int
		var words []uint32
		for i, l := range t.lanes {
			if l.chip == chip {
				lanes, words = append(lanes, i), append(words, uint32(l.input)<<16)
			}
		}
		for j, word := range evaluate(t.result(k), s.chips[chip], words) {
			i, l := lanes[j], &t.lanes[lanes[j]]
			value := t.outer.curveFor(t.inverted(l.input, flushed(word), l.factor, l.offset))
			if noise := value - t.at(l.u, k, nil); math.Abs(noise)*l.weight < 1+2*s.slack {
				if t.noise[i] = noise; value < l.lo || value > l.hi {
					t.binds[i], right = true, false
				}
			}
		}
	}
	return right
}

func formats(count int, format minimax.Format) []minimax.Term {
	return slices.Repeat([]minimax.Term{{Format: format}}, count)
}

// shorten returns coefficients of which as many as possible load in one instruction, or nil.
func (s *search) shorten(t *tuning, k []float64) []float64 {
	// The coefficients whose rounding moves the curve most are the first to stay long.
	pulls, order := make([]float64, len(k)), make([]int, len(k))
	var slopes vector
	for _, at := range t.targets {
		t.at(at.u, k, &slopes)
		for i := range k {
			pulls[i], order[i] = max(pulls[i], math.Abs(slopes[i])*at.weight), i
		}
	}
	moves := func(i int) float64 { return pulls[i] * minimax.OneLoad.Spacing(k[i]) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(moves(b), moves(a)) })
	terms := formats(len(k), minimax.OneLoad)
	short := s.tune(t, k, terms)
	for _, i := range order {
		if short == nil {
			terms[i].Format = minimax.FP32
			short = s.tune(t, k, terms)
		}
	}
	// The chip holds 0, 1 and -1 in registers of their own.
	for i := range short {
		if whole := math.Round(short[i]) + 0; math.Abs(whole) <= 1 && short[i] != whole && math.Abs(short[i]-whole)*pulls[i] < 64 {
			pinned := slices.Clone(terms)
			pinned[i] = minimax.Term{Value: whole}
			if free := s.tune(t, short, pinned); free != nil {
				short, terms = free, pinned
			}
		}
	}
	return short
}
