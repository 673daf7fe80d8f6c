package pow

import (
	"errors"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// A normal result is 2^t for a t from leastPower to before overflowPower.
const (
	leastPower    = -126
	overflowPower = 128
)

// divide cuts the exponential's arguments where its treatment of them changes:
// at both ends of the normal range, and where the exponent field, 0 or 255, wraps.
func (b *body) divide(arguments *Set) (pieces []Piece) {
	starts := [...]uint32{b.word(leastPower-1) + 1, b.word(leastPower), b.word(overflowPower), b.word(overflowPower + 1)}
	for piece := range arguments.Pieces() {
		for _, start := range starts {
			if before := piece; b.tail != nil && piece.Lo < start && start <= piece.Hi {
				before.Hi, piece.Lo = start-1, start
				pieces = append(pieces, before)
			}
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

func (b *body) word(t float64) uint32 { return math.Float32bits(float32(b.shifter + t)) }

// An exponential is the third stage in fp32, which gives 2^(n + r) as a significand times 2^n.
// It has a line for each r of the rounded t, and one for all those beside a power of two.
type exponential struct {
	lines       []line
	besidePower line
	besideOne   line // the part of besidePower with a significand near 1
}

// A line bounds the error of the significand before its last rounding, in ULPs of the true
// result. That is own, plus slope times the relative error that comes from the argument.
type line struct{ own, slope float64 }

func (l line) at(argumentError float64) float64 {
	return Up(l.own + l.slope*math.Expm1(argumentError*math.Ln2)*(1+referenceError))
}

// reach returns an argument error at which the line is still below a limit.
func (l line) reach(limit float64) float64 {
	return math.Log1p((limit-l.own)/l.slope)/math.Ln2 - 0x1p-50
}

func (e *exponential) at(argumentError float64) (worst float64) {
	relative := math.Expm1(argumentError*math.Ln2) * (1 + referenceError)
	for _, l := range e.lines {
		worst = max(worst, l.own+l.slope*relative)
	}
	return Up(worst)
}

const (
	// tailStep is the spacing of the rounded t, and the width of a cell of tails. The analysis loses about its square.
	tailStep  = 1.0 / fractions
	fractions = 1 << 15
	// mostArgumentError, which is 88 ULPs, keeps the true value within the next cell.
	mostArgumentError = tailStep / 4
)

// analyse bounds the exponential's error for every rounded t of a normal result, and every tail up to a size.
// What depends on the rounded t alone is run on all of its values. The rest is a running error analysis.
func analyse(chip *arch.Chip, b *body, tail float64) (*exponential, error) {
	if !(tail < 0x1p-9) {
		return nil, errors.New("the product's tail is too large")
	}
	a := analysis{chip: chip}
	power := Cut(b.power, b.shifted, b.tail)
	significand, scale := power.Args[0], power.Args[1]
	if scale.Reads != 1 {
		significand, scale = scale, significand
	}
	sign, err := a.runExactly(b, significand, scale)
	if err != nil {
		return nil, err
	}
	for ; significand.Op == ir.Neg; significand = significand.Args[0] {
		sign = -sign
	}
	e := &exponential{lines: make([]line, fractions)}
	steps := math.Floor(tail/tailStep) + 1
	for a.fraction = range e.lines {
		for step := -steps; step < steps; step++ {
			if err := a.addCell(e, significand, sign, step*tailStep); err != nil {
				return nil, err
			}
		}
	}
	return e, nil
}

type analysis struct {
	chip     *arch.Chip
	exact    *Runner // has the nodes that do not depend on the tail, a lane for each fraction
	nodes    []*Node // those, and the ones that are computed from them
	fraction int
	floats   []Float // by ID
}

// runExactly shows that the scale is 2^n or -2^n, and that the significand does not depend on n. It returns the scale's sign.
func (a *analysis) runExactly(b *body, significand, scale *Node) (sign float64, err error) {
	first, end := b.word(leastPower), b.word(overflowPower)
	if first>>23 != end>>23 || b.word(leastPower+1)-first != fractions || b.shifter != math.Trunc(b.shifter) {
		return 0, errors.New("t is not rounded to 15 bits of fraction")
	}
	var leaves []*Node
	for _, n := range Needed(significand) {
		for _, arg := range n.Args {
			if n.Reads&2 != 0 && arg.Reads&2 == 0 && !slices.Contains(leaves, arg) {
				leaves = append(leaves, arg)
			}
		}
	}
	a.nodes = slices.DeleteFunc(Needed(significand), func(n *Node) bool { return n.Reads&2 == 0 && !slices.Contains(leaves, n) })
	a.floats = make([]Float, significand.ID+1)
	a.exact = NewRunner(a.chip, fractions, append(leaves, scale)...)
	block, signBit := make([]uint32, fractions), uint32(0)
	for n := range overflowPower - leastPower {
		for i := range block {
			block[i] = first + uint32(n*fractions+i)
		}
		a.exact.Run(block)
		if n == 0 {
			signBit = a.exact.Lanes(scale)[0] & Sign
		} else if slices.ContainsFunc(leaves, a.exact.Changed) {
			return 0, errors.New("the exponential's significand depends on the whole part of t")
		}
		want := signBit | uint32(n+1)<<23
		if slices.ContainsFunc(a.exact.Lanes(scale), func(word uint32) bool { return word != want }) {
			return 0, errors.New("the exponential's scale is not 2 to the whole part of t")
		}
	}
	return ValueOf(signBit | one), nil
}

// addCell takes one fraction, with the tails from least to the next step.
func (a *analysis) addCell(e *exponential, significand *Node, sign, least float64) error {
	var space Space
	var unrounded Form
	tail := space.Between(least, least+tailStep)
	for _, n := range a.nodes {
		switch f := &a.floats[n.ID]; {
		case n.Reads&2 == 0:
			*f = Known(ValueOf(a.exact.Lanes(n)[a.fraction]))
		case n.Op == ir.Input:
			*f = Float{Form: tail}
		case n.Op == ir.Neg:
			*f = a.floats[n.Args[0].ID].Negated()
		case n.Op != ir.Mad:
			return errors.New("the exponential has an instruction that the analysis does not know: " + n.Op.String())
		case n == significand:
			unrounded = Unrounded(a.chip, Multiply(a.floats[n.Args[0].ID], a.floats[n.Args[1].ID]), a.floats[n.Args[2].ID])
		default:
			*f = space.Mad(a.chip, Multiply(a.floats[n.Args[0].ID], a.floats[n.Args[1].ID]), a.floats[n.Args[2].ID])
		}
	}
	// 2^r is its tangent at the middle of the cell, and a remainder of second order.
	middle := least + tailStep/2
	atMiddle := math.Exp2(float64(a.fraction)/fractions + middle)
	exact := Exactly(atMiddle).Plus(atMiddle*math.Ln2, tail.Plus(-1, Exactly(middle))).Widen(atMiddle * (tailStep*tailStep/16 + referenceError))

	own := exact.Plus(-sign, unrounded).Size()
	if !(own < 1) {
		return errors.New("the exponential is far from 2^r")
	}
	// The cells end at whole r, so each lies in one binade. Only the argument's error can take the true value out of it.
	first := float64(a.fraction)/fractions + least
	perULP := math.Ldexp(0x1p23, -int(math.Floor(first)))
	found := line{own * perULP, exact.Size() * perULP}
	e.lines[a.fraction].include(found)
	switch last := first + tailStep; {
	case last == math.Floor(last):
	case first == math.Floor(first):
		// Here the true value may lie below the power, where ULPs are half as large. While own is below
		// half of one, the result is the power or above it: no further off than the cell before allows, or besidePower's case.
		if found = (line{2 * found.own, 2 * found.slope}); found.own >= 0.5 {
			e.lines[a.fraction].include(found)
		}
	default:
		return nil
	}
	if e.besidePower.include(found); first < 0.5 {
		e.besideOne.include(found)
	}
	return nil
}

func (l *line) include(other line) { l.own, l.slope = max(l.own, other.own), max(l.slope, other.slope) }
