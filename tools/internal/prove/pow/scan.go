package pow

import (
	"context"
	"math"
	"slices"
	"sort"
)

// referenceError bounds the relative error of log2, of math.Exp2, and of a few float64 operations on either.
const referenceError = 0x1p-44

// log2 returns the logarithm of a positive normal fp32.
func log2(word uint32) float64 {
	carry := carryOf(word)
	return float64(word>>23) - 127 + carry + log2Significand(word, carry)
}

// carryOf is 1 for a significand above 1.5, which is halved so that no logarithm is a difference of near numbers.
func carryOf(word uint32) float64 { return float64(word >> 22 & 1) }

// log2Significand sums the atanh series. |s| is at most 1/5, so the terms left out are below 2^-55 of the sum.
func log2Significand(word uint32, carry float64) float64 {
	m := ValueOf(word&Mantissa|one) / (1 + carry)
	s, sum := (m-1)/(m+1), 0.0
	for _, c := range oddReciprocals {
		sum = sum*(s*s) + c
	}
	return 2 / math.Ln2 * s * sum
}

var oddReciprocals = [...]float64{1. / 21, 1. / 19, 1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3, 1}

// A segment is consecutive x of one cell, with their hi and lo. The true log2 |x| is whole + fraction.
type segment struct {
	cell      int
	x, hi, lo []uint32
	whole     float64
	fraction  []float64
	// twin is the cell in which -x has just given the same hi and lo, or -1.
	twin int
}

// A scanner runs a logarithm on one block of mantissas at a time. It steps through the
// exponents and signs while it keeps the block, so that most nodes need not be computed again.
type scanner struct {
	*Proof
	log      *logarithm
	cells    []int
	runner   *Runner
	x        []uint32
	fraction []float64
	visit    func(*segment)
}

// scan visits the x of some cells whose mantissas lie from first to before end.
func (p *Proof) scan(ctx context.Context, log *logarithm, cells []int, first, end uint32, visit func(*segment)) error {
	step := p.xStep()
	width := min(2048, leastNormal/2/step)
	s := scanner{p, log, cells, NewRunner(p.program.Chip, int(width), log.hi, log.lo), make([]uint32, width), make([]float64, width), visit}
	for mantissa := first; mantissa < end && ctx.Err() == nil; mantissa += width * step {
		s.fraction = s.fraction[:0]
		for field := range uint32(256) {
			twins, err := s.block(field<<23|mantissa, nil)
			if err == nil {
				_, err = s.block(Sign|field<<23|mantissa, twins)
			}
			if err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// block visits the block that starts at a word, and returns its cells. twins are those of the block before.
func (s *scanner) block(start uint32, twins []int) (met []int, err error) {
	step := s.xStep()
	last := start + uint32(len(s.x)-1)*step
	met = s.cells[sort.Search(len(s.cells), func(i int) bool { return s.xCells[s.cells[i]].Hi >= start }):]
	met = met[:sort.Search(len(met), func(i int) bool { return s.xCells[met[i]].Lo > last })]
	if len(met) == 0 {
		return nil, nil
	}
	for i, word := 0, start; i < len(s.x); i, word = i+1, word+step {
		s.x[i] = word
	}
	for _, word := range s.x[len(s.fraction):] {
		s.fraction = append(s.fraction, log2Significand(word, carryOf(start)))
	}
	if err := s.runner.Run(s.x, s.x); err != nil {
		return nil, err
	}
	if s.runner.Changed(s.log.hi) || s.runner.Changed(s.log.lo) {
		twins = nil
	}
	for _, index := range met {
		c := &s.xCells[index]
		from, to := (max(c.Lo, start)-start)/step, (min(c.Hi, last)-start)/step+1
		g := segment{
			cell: index, x: s.x[from:to], hi: s.runner.Lanes(s.log.hi)[from:to], lo: s.runner.Lanes(s.log.lo)[from:to],
			whole: float64(start>>23&0xff) - 127 + carryOf(start), fraction: s.fraction[from:to], twin: -1,
		}
		if i := slices.IndexFunc(twins, func(twin int) bool { return s.xCells[twin].Lo^c.Lo == Sign }); i >= 0 {
			g.twin = twins[i]
		}
		s.visit(&g)
	}
	return met, nil
}
