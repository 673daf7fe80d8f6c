package design

import (
	"fmt"
	"math"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A test takes some inputs off the ends of a span.
type test struct {
	kind testKind
	side int
	size int
}

type testKind uint8

const (
	large       testKind = iota // from the size up, on both sides
	small                       // below the size, on both sides
	beyond                      // from the size up, on one side
	beyondOrNaN                 // that, and NaN of either sign
	across                      // all of one side, and the other below the size
	abnormal                    // zeros, subnormals, infinities and NaN
	noRoot                      // negative numbers and NaN
)

// leaves returns the inputs that the test does not take.
func (t test) leaves(s span) span {
	switch t.kind {
	case large:
		return s.within(0, t.size, 0, 1)
	case small:
		return s.within(t.size, sizes, 0, 1)
	case beyond:
		return s.within(0, t.size, t.side)
	case beyondOrNaN:
		return s.within(0, t.size, t.side).within(0, firstNaN, 0, 1)
	case across:
		return s.within(0, 0, t.side).within(t.size, sizes, 1-t.side)
	case abnormal:
		return s.within(firstNormal, infinite, 0, 1)
	}
	return s.within(0, firstNaN, 0).within(0, firstNormal, 1)
}

// widestTests returns each kind of test, taking as much as a value is right for.
func widestTests(wrong tally, s span, chip *arch.Chip) (tests []test) {
	lo, hi := wrong.reach(s, 0, 1)
	if hi <= firstNaN {
		tests = append(tests, test{large, 0, max(hi, firstNormal)}, test{large, 0, firstNaN})
	}
	if lo >= firstNormal && lo <= infinite {
		tests = append(tests, test{small, 0, lo})
	}
	for side := range 2 {
		otherLo, _ := wrong.reach(s, 1-side)
		if _, hi := wrong.reach(s, side); hi == 0 && otherLo > firstNormal && otherLo < infinite {
			tests = append(tests, test{beyond, side, 0}, test{across, side, otherLo})
		} else if hi == 0 {
			tests = append(tests, test{beyond, side, 0})
		} else if hi <= infinite {
			tests = append(tests, test{beyond, side, max(hi, firstNormal)})
		}
		// Where arithmetic makes every NaN positive, the sign of a difference takes them all.
		if _, hi := wrong.reach(s.within(0, firstNaN, side), side); hi > 16*firstNormal && hi < infinite && (dsl.Target{Chip: chip}).IEEESpecials() {
			if t := (test{beyondOrNaN, side, hi}); wrong.count(t.leaves(s)) == wrong.count(s) {
				tests = append(tests, t)
			}
		}
	}
	for _, t := range []test{{kind: abnormal}, {kind: noRoot}} {
		if wrong.count(t.leaves(s)) == wrong.count(s) {
			tests = append(tests, t)
		}
	}
	return tests
}

// passes returns the condition that holds for the inputs that the test leaves, and says in words which it takes.
func (t test) passes(chip *arch.Chip) (cond *node, taken string) {
	edge, before := ulp.Bits(t.size<<16), ulp.Bits(t.size<<16-1<<16).Float()
	switch {
	case t.kind == large && t.size == firstNaN:
		return opNot.of(opIsNaN.of(inputX)).as("number", ""), "NaN"
	case t.kind == large:
		return opAtMost.of(sizeOfX, before).as("inside", ""), fmt.Sprintf("|x| >= %v", edge)
	case t.kind == small:
		return opNot.of(opAtMost.of(sizeOfX, before)).as("sizable", ""), fmt.Sprintf("|x| < %v", edge)
	case t.kind == abnormal:
		return opIsNormal.of(inputX).as("normal", ""), "zeros, infinities and NaN"
	case t.kind == noRoot:
		return opHasRoot.of(opFlush.of(inputX)).as("defined", ""), "negative numbers and NaN"
	case t.size == 0 && t.side == 0:
		return opNegative.of(inputX).as("negative", ""), "a positive x"
	case t.size == 0:
		return opNot.of(opNegative.of(inputX)).as("positive", ""), "a negative x"
	}
	// The limit is the number nearest to those that are left, of those that are taken.
	limit := edge.Float()
	if t.kind == across {
		limit = -before
	}
	quick := dsl.Target{Chip: chip}.HasGreater() && t.kind != beyondOrNaN
	switch {
	case t.side == 0 && (quick || math.IsInf(limit, 1)):
		cond = opLess.of(inputX, limit)
	case t.side == 0:
		cond = opNegative.of(opMad.of(inputX, 1, -limit))
	case quick:
		cond = opLess.of(-limit, inputX)
	default:
		cond = opNegative.of(opMad.of(inputX, -1, -limit))
	}
	if t.kind == beyondOrNaN {
		taken = "NaN and for "
	}
	if t.side == 0 {
		return cond.as("below", ""), fmt.Sprintf("%sx >= %v", taken, ulp.BitsOf(limit))
	}
	return cond.as("above", ""), fmt.Sprintf("%sx <= %v", taken, ulp.BitsOf(-limit))
}

// A patch gives a simple value to the inputs that its test takes, of those that earlier patches left.
type patch struct {
	test
	*simple
}

// patched puts patches round a method's result. Each select overwrites the one before, under one more condition.
func patched(result *node, patches []patch, chip *arch.Chip) *node {
	if len(patches) == 0 {
		return result
	}
	var conds []*node
	var notes []string
	for i, p := range patches {
		cond, taken := p.passes(chip)
		// A test of size is cheaper if it goes on from the test for NaN.
		if i == 1 && patches[0].test == (test{large, 0, firstNaN}) && p.kind == large {
			both := opClassify.of(sizeOfX, cond.args[1]).parts("number", "inside")
			conds[0], cond = both[0], both[1]
		}
		conds, notes = append(conds, cond), append(notes, p.text+" for "+taken)
	}
	y, reached := patches[0].value, conds[0]
	for i := 1; i < len(patches); i++ {
		if patches[i].simple != patches[i-1].simple {
			y = opSelect.of(reached, patches[i].value, y).as("edge", notes[i-1])
		} else {
			notes[i] = notes[i-1] + " and" + strings.TrimPrefix(notes[i], patches[i].text)
		}
		reached = opAll.of(reached, conds[i]).called("reached")
	}
	return opSelect.of(reached, result, y).as("result", notes[len(notes)-1])
}
