package design

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// An effort limits a search by counts of work, so that it does the same on every run.
type effort struct {
	tries     int // sketches tuned
	successes int // of those, the ones that pass
	chained   int // plans for which shorter chains are sought
	trials    int // chains tried for each of those, at three steps, and twice as many at each step more
	finalists int // drafts that are scheduled
	pieces    int // that the inputs may be split into
}

var (
	thorough = effort{tries: 60, successes: 12, chained: 3, trials: 700, finalists: 7, pieces: 8}
	brief    = effort{tries: 24, successes: 3, chained: 1, trials: 60, finalists: 2, pieces: 4}
)

// A search looks for methods for one goal. It serves one goroutine.
type search struct {
	*goal
	effort
	bits    int // of the pieces that forms are made of
	ctx     context.Context
	chips   []*arch.Chip
	menders []*mender // by chip
	say     func(format string, args ...any)
}

// A draft is a whole kernel, with some ways to end it on each chip.
type draft struct {
	words   string
	endings [][]ending // by chip, the best first
	// shorter, if set, returns the draft with coefficients that are cheaper to load.
	shorter func() *draft
}

func (d *draft) best() (e ending) {
	for _, endings := range d.endings {
		e.wrong, e.cycles = e.wrong+endings[0].wrong, e.cycles+endings[0].cycles/float64(len(d.endings))
	}
	return e
}

func sortDrafts(drafts []*draft) {
	slices.SortStableFunc(drafts, func(a, b *draft) int { return compareEndings(a.best(), b.best()) })
}

func newSearch(ctx context.Context, g *goal, chips []*arch.Chip, e effort, say func(string, ...any)) *search {
	s := &search{goal: g, effort: e, bits: kernels.Coarse, ctx: ctx, chips: chips, say: say}
	if g.slack > 0.3 {
		s.bits = roughBits
	}
	for _, chip := range chips {
		s.menders = append(s.menders, newMender(g, chip))
	}
	return s
}

// splitAbove is the estimate, in cycles, above which it may pay to split the inputs between two methods.
const splitAbove = 42

// fineBelow is the slack, in ULPs, that a coarse piece may use up by itself.
const fineBelow = 0.025

// run returns the drafts that it finds, the best first. Those that are wrong somewhere come last.
func (s *search) run() []*draft {
	drafts := s.composed(everywhere)
	if s.dst == dsl.FP32 { // a curve is fitted to bf16's inputs alone
		return drafts
	}
	drafts = append(drafts, s.fitted(everywhere)...)
	if s.slack < fineBelow {
		s.say("trying finer pieces")
		s.bits = kernels.Fine
		drafts = append(drafts, s.fitted(everywhere)...)
	}
	if sortDrafts(drafts); drafts == nil || drafts[0].best().wrong > 0 || drafts[0].best().cycles > splitAbove {
		s.say("splitting the inputs between methods")
		drafts = append(drafts, s.split(everywhere)...)
		sortDrafts(drafts)
	}
	return drafts
}

// fitted returns drafts of one form each, for the inputs of a region.
func (s *search) fitted(region span) (drafts []*draft) {
	sketches := s.sketches(region)
	s.say("%d forms and degrees come near the bound", len(sketches))
	var passed []sketch
	try := func(k sketch) bool {
		found := s.realise(k, region)
		drafts = append(drafts, found...)
		sortDrafts(found)
		if len(found) == 0 || found[0].best().wrong > 0 {
			return false
		}
		k.whole = found[0].best().cycles - k.chain.cycles()
		s.say("about %.0f cycles: %s", found[0].best().cycles, found[0].words)
		return true
	}
	limit, tries := math.Inf(1), 0
	for _, k := range sketches {
		if len(passed) == s.successes || tries == s.tries || s.ctx.Err() != nil {
			break
		}
		// Doubtful sketches get only the first half of the tries.
		if cycles := k.cycles(); cycles < limit && (k.miss <= 1 || tries < s.tries/2) && !slices.ContainsFunc(passed, func(p sketch) bool { return p.plan == k.plan }) {
			if tries++; try(k) {
				passed, limit = append(passed, k), min(limit, cycles+worthTrying)
			}
		}
	}
	// A long polynomial has the most to gain from a chain.
	passed = slices.DeleteFunc(passed, func(k sketch) bool { return k.quotient || k.steps < 4 })
	hope := func(k sketch) float64 { return k.whole + k.chain.cycles() - 0.6*float64(min(k.steps, 8)-3) }
	slices.SortStableFunc(passed, func(a, b sketch) int { return cmp.Compare(hope(a), hope(b)) })
	for _, k := range passed[:min(len(passed), s.chained)] {
		for steps := min(k.steps-1, 7); steps >= 3 && s.ctx.Err() == nil; steps-- {
			if sortDrafts(drafts); k.whole+(chain{steps: steps}).cycles() > drafts[0].best().cycles+1 {
				continue
			}
			if !slices.ContainsFunc(searchChains(steps, k.targets, s.trials<<(steps-3)), func(c curve) bool { return c.miss <= hopeful && try(sketch{k.plan, c}) }) {
				break
			}
		}
	}
	sortDrafts(drafts)
	return drafts
}

// realise tunes a sketch in each style, and ends it on each chip.
func (s *search) realise(k sketch, region span) (drafts []*draft) {
	if !k.table().declarable() {
		return nil
	}
	for _, r := range []rounding{toNearest, towardsZero} {
		// Cutting a result short spoils tight bounds, unless the exponent is known and the curve can add half a step.
		if r == towardsZero && (!s.rounded || s.slack < 0.2 && k.of == "") {
			break
		}
		near := slices.Clone(k.k[:k.terms()])
		for i, st := range s.styles(k.plan, region, r) {
			t := s.newTuning(k, region, st)
			tuned := s.tune(t, near, formats(len(near), minimax.FP32))
			if tuned == nil && i == 0 {
				break
			} else if tuned == nil {
				continue
			}
			end := func(c []float64) *draft { return s.end(t.result(c), t.words(), region, r, k.odd) }
			d := end(tuned)
			d.shorter = func() *draft {
				if short := s.shorten(t, tuned); short != nil {
					return end(short)
				}
				return d
			}
			drafts, near = append(drafts, d), tuned
		}
	}
	return drafts
}

var longNumber = regexp.MustCompile(`(\d\.\d{5})\d+`)

// words describes a tuned method.
func (t *tuning) words() string {
	v := "x"
	if t.folded {
		v = "v"
	}
	brief := func(n *node) string {
		return longNumber.ReplaceAllString(letterX.ReplaceAllLiteralString(parsed("%s", n.ideal).Text(), v), "$1")
	}
	g := t.form.words
	if g == "" {
		factor := brief(t.factor)
		if t.factor.op == opAdd {
			factor = "(" + factor + ")"
		}
		if g = t.outer.words(factor); !t.offset.is(0) {
			g += " + " + brief(t.offset)
		}
		g += ", where u = " + brief(t.argument)
	}
	if g = fmt.Sprintf("%s, and P is %v", g, t.chain); t.folded {
		return fmt.Sprintf("%s, with g(v) = %s", t.fold.words, g)
	}
	return g
}

// end tries the ways to round a method's result and to sign it, and patches each where it is wrong.
func (s *search) end(method *node, words string, region span, r rounding, needsSign bool) *draft {
	finishes := []*node{inputY}
	if s.rounded && r == towardsZero {
		finishes = []*node{opCut.of(inputY)}
	} else if s.rounded {
		finishes = []*node{opRoundBF16.of(inputY)}
	}
	if s.rounded && !s.eitherZero { // these keep a NaN: see dsl/kernels/rounding.go
		round, marked := opRoundArithmetic, opMul.of(inputY, kernels.AlmostOne)
		if r == towardsZero {
			round = opCut
		}
		finishes = distinct(append(finishes, round.of(inputY), round.of(marked), round.of(opAbs.of(marked)))...)
	}
	sign := inputX
	if probe := 0x3d00; s.exact[probe] < 0 && s.exact[sizes+probe] > 0 || math.Signbit(s.exact[0]) && !math.Signbit(s.exact[sizes]) {
		sign = opNeg.of(inputX)
	}
	unsigned := len(finishes)
	for _, finish := range finishes {
		if needsSign || !s.eitherZero && math.Signbit(s.exact[0]) != math.Signbit(s.exact[sizes]) {
			finishes = append(finishes, opCopySign.of(finish, sign))
		}
	}
	if needsSign {
		finishes = finishes[unsigned:]
	}
	d := &draft{words: words}
	for _, m := range s.menders {
		var endings []ending
		values := evaluate(method, m.chip, everyWord())
		for _, finish := range finishes {
			wrong := s.wrongOf(evaluate(finish, m.chip, everyWord(), values))
			endings = append(endings, m.mend(finish.fill(inputY, method.on(m.chip).as("near", "")), wrong, region)...)
		}
		slices.SortStableFunc(endings, compareEndings)
		d.endings = append(d.endings, endings[:min(len(endings), 3)])
	}
	return d
}
