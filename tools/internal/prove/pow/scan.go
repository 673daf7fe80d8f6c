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

// log2Significand subtracts 1 exactly, so it is accurate beside 1 too.
func log2Significand(word uint32, carry float64) float64 {
	return math.Log1p(ValueOf(word&Mantissa|one)/(1+carry)-1) / math.Ln2
}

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

// scan visits the x of some cells whose mantissas lie from first to before end, until ctx ends.
func (p *Proof) scan(ctx context.Context, log *logarithm, cells []int, first, end uint32, visit func(*segment)) {
	step := p.xStep()
	width := min(2048, leastNormal/2/step)
	s := scanner{p, log, cells, NewRunner(p.program.Chip, int(width), log.hi, log.lo), make([]uint32, width), make([]float64, width), visit}
	for mantissa := first; mantissa < end && ctx.Err() == nil; mantissa += width * step {
		s.fraction = s.fraction[:0]
		for field := range uint32(256) {
			twins := s.block(field<<23|mantissa, nil)
			s.block(Sign|field<<23|mantissa, twins)
		}
	}
}

// block visits the block that starts at a word, and returns its cells. twins are those of the block before.
func (s *scanner) block(start uint32, twins []int) (met []int) {
	step := s.xStep()
	last := start + uint32(len(s.x)-1)*step
	met = s.cells[sort.Search(len(s.cells), func(i int) bool { return s.xCells[s.cells[i]].Hi >= start }):]
	met = met[:sort.Search(len(met), func(i int) bool { return s.xCells[met[i]].Lo > last })]
	if len(met) == 0 {
		return nil
	}
	for i, word := 0, start; i < len(s.x); i, word = i+1, word+step {
		s.x[i] = word
	}
	for _, word := range s.x[len(s.fraction):] {
		s.fraction = append(s.fraction, log2Significand(word, carryOf(start)))
	}
	s.runner.Run(s.x, s.x)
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
	return met
}
