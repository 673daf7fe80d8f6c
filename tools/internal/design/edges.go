package design

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A method is wrong for some inputs: far out, beside zero, or for NaN. Nothing here reasons about why. It runs the
// method on every input, and then finds the cheapest tests that send each wrong one to a simple value that is right.

// A simple is a value that costs little, such as x or 0, with the inputs for which it will not do.
type simple struct {
	value *node
	text  string
	wrong tally
}

// simples lists the values that the function may settle on.
func (g *goal) simples(chip *arch.Chip) (list []simple) {
	seen := map[uint64]bool{}
	offer := func(value *node, format string, args ...any) {
		if !seen[value.hash] {
			seen[value.hash] = true
			wrong := g.wrongOf(evaluate(value, chip, everyWord()))
			list = append(list, simple{value, fmt.Sprintf(format, args...), wrong})
		}
	}
	round, dst := func(n *node) *node { return n }, dsl.FP32
	if g.rounded {
		round, dst = func(n *node) *node { return opRoundBF16.of(n) }, dsl.BF16
	}
	offer(inputX, "x")
	offer(literal(math.NaN()), "NaN")
	offer(sizeOfX, "|x|")
	offer(opNeg.of(inputX), "-x")
	offer(opMax.of(inputX, 0), "max(x, 0)")
	offer(opMin.of(inputX, 0), "min(x, 0)")
	offer(opUnitStep.of(inputX), "0 or 1")
	mirrored := opCopySign.of(opISub.of(kernels.InfinityBits, opFlush.of(sizeOfX)), inputX) // zero and infinity change places
	if g.rounded {
		mirrored = opCut.of(mirrored)
	}
	offer(mirrored, "1/x")
	levels := []float64{0, math.Inf(1), math.Inf(-1)}
	for _, x := range []float64{0x1p100, -0x1p100, 0x1p-100, -0x1p-100} {
		levels = append(levels, g.At(x), g.At(x*0), g.At(x*math.Inf(1)))
		slope := g.At(x) / x
		if math.Abs(g.At(2*x)/x/slope-2) > 1e-9 || !(math.Abs(slope) > 0x1p-60 && math.Abs(slope) < 0x1p60) {
			continue
		}
		line := round(opMul.of(inputX, slope))
		offer(line, "%.6g*x", slope)
		if slope > 0 {
			offer(opCopySign.of(line, inputX), "%.6g*x", slope)
		}
		if far := math.Copysign(0x1p20, x); math.Abs(x) > 1 && math.Abs(g.At(far)-slope*far) > 1e-6 {
			offer(round(opMad.of(inputX, slope, g.At(far)-slope*far)), "its asymptote")
		}
	}
	for _, level := range levels {
		if level = flushed(uint32(ulp.Round(level, dst))); !math.IsNaN(level) {
			offer(number(level), "%v", ulp.BitsOf(level))
			offer(opCopySign.of(math.Abs(level), inputX), "%v with x's sign", ulp.BitsOf(math.Abs(level)))
		}
	}
	return list
}

const (
	mostPatches = 4
	// patchBeam is how many partial lists of patches are extended at each length.
	patchBeam = 16
)

// A mender finds patches for one goal on one chip. Methods fail in much the same places, so it remembers what it has tried.
type mender struct {
	chip    *arch.Chip
	simples []simple
	options map[span][]patch
	prices  map[patchList]float64
}

type patchList struct {
	patches [mostPatches]patch
	count   int
	hasSize bool // the method computes |x| anyway
}

func newMender(g *goal, chip *arch.Chip) *mender {
	return &mender{chip, g.simples(chip), map[span][]patch{}, map[patchList]float64{}}
}

func (m *mender) optionsIn(s span) []patch {
	if _, known := m.options[s]; !known {
		m.options[s] = nil
		for i := range m.simples {
			for _, t := range widestTests(m.simples[i].wrong, s, m.chip) {
				m.options[s] = append(m.options[s], patch{t, &m.simples[i]})
			}
		}
	}
	return m.options[s]
}

func (m *mender) price(list patchList) float64 {
	if _, known := m.prices[list]; !known {
		method := inputY
		if list.hasSize {
			method = sizeOfX
		}
		m.prices[list] = estimate(patched(method, list.patches[:list.count], m.chip)) - estimate(method)
	}
	return m.prices[list]
}

// An ending is a method's result with patches, and how many inputs are still wrong.
type ending struct {
	result *node
	wrong  int
	cycles float64
}

func compareEndings(a, b ending) int {
	return cmp.Or(cmp.Compare(a.wrong, b.wrong), cmp.Compare(a.cycles, b.cycles))
}

// mend returns the few cheapest ways to leave a result wrong nowhere in a span. Failing that, it returns the nearest.
func (m *mender) mend(result *node, wrong tally, s span) (endings []ending) {
	type state struct {
		ending
		list patchList
		left span
	}
	hasSize := slices.ContainsFunc(ordered(result), func(n *node) bool { return n.hash == sizeOfX.hash })
	open := []state{{ending{wrong: wrong.count(s)}, patchList{hasSize: hasSize}, s}}
	all, cheapest := slices.Clone(open), math.Inf(1)
	for length := range mostPatches {
		var next []state
		for _, from := range open {
			for _, p := range m.optionsIn(from.left) {
				to := state{list: from.list, left: p.leaves(from.left)}
				if to.wrong = wrong.count(to.left); to.wrong < from.wrong {
					to.list.patches[length], to.list.count = p, length+1
					to.cycles = m.price(to.list)
					next = append(next, to)
				}
			}
		}
		slices.SortStableFunc(next, func(a, b state) int { return cmp.Compare(a.cycles, b.cycles) })
		all, open = append(all, next...), nil
		for _, to := range next {
			if to.wrong == 0 {
				cheapest = min(cheapest, to.cycles)
			} else if to.cycles+1 < cheapest && len(open) < patchBeam && !slices.ContainsFunc(open, func(o state) bool { return o.left == to.left }) {
				open = append(open, to)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b state) int { return compareEndings(a.ending, b.ending) })
	for i, found := range all[:min(len(all), 3)] {
		if i == 0 || found.wrong == 0 {
			whole := patched(result, found.list.patches[:found.list.count], m.chip)
			endings = append(endings, ending{whole, found.wrong, estimateOn(m.chip, whole)})
		}
	}
	return endings
}

// trimmed returns the part of a span that a method has to cover: what is left when each far end has had its widest patch.
func (g *goal) trimmed(s span, simples []simple) span {
	normal := func(input int) bool { return g.ordinary(input) && g.fitsFP32(input) }
	ordinary := func(s span) span {
		for side := range s {
			for s.has(side) && !normal(side*sizes+s[side].hi-1) {
				s[side].hi--
			}
			for s.has(side) && !normal(side*sizes+s[side].lo) {
				s[side].lo++
			}
		}
		return s
	}
	s = ordinary(s)
	left := s
	for _, v := range simples {
		for side := range s {
			// A constant that suits only the last few inputs is luck, and no limit.
			if _, hi := v.wrong.reach(s, side); hi+firstNormal <= s[side].hi {
				left = left.within(0, hi, side)
			}
		}
	}
	return ordinary(left)
}

// hollowed returns a span without the inputs round zero that one patch can take.
func hollowed(s span, simples []simple) span {
	reach := 0
	for _, v := range simples {
		lo, _ := v.wrong.reach(s, 0, 1)
		reach = max(reach, lo)
	}
	return s.within(reach, sizes, 0, 1)
}
