package pow

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

const (
	one         = 0x3f800000
	leastNormal = 0x00800000
	// From this exponent on, 1 + 1/32, a power of 2^-127 is out of range. So a kernel may take zero for that base.
	justAboveOne = one + 1<<18
)

// A cell is a set of values of x, or of y, that C99's special cases all treat alike.
type cell struct {
	Piece
	// An ordinary cell holds normal numbers, and no x of magnitude 1. Its factor of
	// t = y * log2 |x| has the sign of sign, and a magnitude from least to most.
	ordinary          bool
	sign, least, most float64
}

// baseCells divides the words of a format. Within an ordinary cell, log2 |x| varies by about sqrt(2) at most.
func baseCells(format arch.Format, within ulp.Range) (cells []cell) {
	step := uint32(1) << format.Dropped()
	starts := []uint32{0, step, leastNormal, one, one + step, Infinity, Infinity + step, Sign}
	for power := -24.0; power < 7; power += 0.5 {
		for _, sign := range []float64{-1, 1} {
			starts = append(starts, math.Float32bits(float32(math.Exp2(sign*math.Exp2(power))))&-step)
		}
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	for i, lo := range starts[:len(starts)-1] {
		c := cell{Piece: Piece{Lo: lo, Hi: starts[i+1] - step, Zeros: step - 1}}
		if c.ordinary = ClassOf(lo) == Normal && lo != one; c.ordinary {
			first, last := log2(c.Lo), log2(c.Hi)
			c.sign = math.Copysign(1, first)
			c.least, c.most = min(c.sign*first, c.sign*last)*(1-referenceError), max(c.sign*first, c.sign*last)*(1+referenceError)
		}
		cells = append(cells, c)
	}
	return withBothSigns(cells, 1, within)
}

// exponentCells divides all fp32 words by their exponent and, where y may or may not be an
// integer, by their lowest set bit. So a cell's numbers are all odd, all even or all fractions.
func exponentCells(within ulp.Range) (cells []cell) {
	for field := range uint32(256) {
		first, last := field<<23, field<<23|Mantissa
		pieces := []Piece{{Lo: first, Hi: first, Zeros: Mantissa}, {Lo: first + 1, Hi: last}}
		if field >= 127 && field <= 127+23 {
			pieces = pieces[:1]
			for bit := uint32(1); bit < leastNormal; bit *= 2 {
				p := Piece{Lo: first + bit, Hi: last &^ (bit - 1), Zeros: bit - 1, Ones: bit}
				if first == one && p.Lo < justAboveOne {
					below := p
					below.Hi, p.Lo = justAboveOne-bit, justAboveOne+bit
					pieces = append(pieces, below)
				}
				pieces = append(pieces, p)
			}
		}
		for _, p := range pieces {
			cells = append(cells, cell{p, ClassOf(p.Lo) == Normal, 1, ValueOf(p.Lo), ValueOf(p.Hi)})
		}
	}
	return withBothSigns(cells, -1, within)
}

// withBothSigns adds the negative cells, whose factor of t has the sign times flip, and keeps the cells that meet a range.
func withBothSigns(cells []cell, flip float64, within ulp.Range) []cell {
	for _, c := range cells {
		c.Lo, c.Hi, c.sign = c.Lo|Sign, c.Hi|Sign, c.sign*flip
		cells = append(cells, c)
	}
	return slices.DeleteFunc(cells, func(c cell) bool {
		lo, hi := ulp.Bits(c.Lo).Float(), ulp.Bits(c.Hi).Float()
		return !within.All() && !(max(lo, hi) >= within.Lo && min(lo, hi) <= within.Hi)
	})
}
