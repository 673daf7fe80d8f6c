package pow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// A pair is the words of x and y.
type pair [2]uint32

// try scores the routine itself, on the interpreter, on those of the pairs that the claim covers.
func (p *Proof) try(ctx context.Context, pairs []pair) contract.Finding {
	var cases []sweep.Case
	subject := p.claim.Subject()
	covered := func(input *Node, r ulp.Range, word uint32) bool {
		return word&^subject.Format(int(input.Aux)).Mask() == 0 && r.Contains(ulp.Bits(word).Float())
	}
	for _, pair := range pairs {
		if covered(p.x, p.xRange, pair[0]) && covered(p.y, p.yRange, pair[1]) {
			cases = append(cases, sweep.Case{X: ulp.Bits(pair[p.x.Aux]).Float(), Y: ulp.Bits(pair[p.y.Aux]).Float()})
		}
	}
	if cases == nil {
		return contract.Finding{}
	}
	return contract.Try(ctx, subject, sweep.Listed("pairs", cases), sweep.Options{Workers: 1})
}

// corners returns the pairs that most likely show why a box failed.
func (e *boxError) corners() []pair {
	return []pair{{e.x.Lo, e.y.Lo}, {e.x.Lo, e.y.Hi}, {e.x.Hi, e.y.Lo}, {e.x.Hi, e.y.Hi}}
}

// thresholdNeighbours is how many numbers beside each threshold exactAtThresholds covers.
const thresholdNeighbours = 8

// exactAtThresholds returns every pair whose result is exactly one of the least or greatest normal numbers.
// An error within the bound must not make those flush or overflow. Apart from 2^-126
// they are no perfect powers, and their squares are out of range, so their y is 1.
func exactAtThresholds(format arch.Format) (pairs []pair) {
	step := -format.Mask()
	for _, sign := range []uint32{0, Sign} {
		for i := range uint32(thresholdNeighbours + 1) {
			pairs = append(pairs, pair{sign | (leastNormal + i*step), one}, pair{sign | (Infinity - (i+1)*step), one})
		}
		for field := uint32(1); field < 255; field++ {
			pairs = append(pairs, pair{sign | field<<23, math.Float32bits(leastPower / (float32(field) - 127))})
		}
	}
	return pairs
}

// besidePowers returns the pairs of a cell whose logarithm has more than a relative
// error, whose |t| is large, and whose true result is at most d ULPs below a power of two.
func (p *Proof) besidePowers(ctx context.Context, log *logarithm, cell int, relError, d float64) (pairs []pair, err error) {
	const mostBases = 1 << 22
	window, bases := (d+1)*0x1p-24/math.Ln2, 0 // in t; the extra ULP covers all that is rounded here
	p.scan(ctx, log, []int{cell}, 0, leastNormal, func(s *segment) {
		for i := 0; i < len(s.x) && bases <= mostBases; i++ {
			if err, _, size := errorOf(s.hi[i], s.lo[i], s.whole, s.fraction[i]); err < size*(relError-2*referenceError) {
				continue
			}
			bases++
			exact := s.whole + s.fraction[i]
			for size := float64(largeT); size <= overflowPower; size++ {
				// Neighbouring y are at least 2^-18 apart in t, so only the nearest can lie in the window.
				y := float32(size / exact)
				if miss := float64(y)*exact - size; math.Abs(miss) <= window {
					pairs = append(pairs, pair{s.x[i], math.Float32bits(y)}, pair{s.x[i], math.Float32bits(-y)})
				}
			}
		}
	})
	if bases > mostBases || window > 0x1p-20 {
		return nil, errors.New("too many results beside a power of two may be rounded the wrong way")
	}
	return pairs, nil
}

// witnesses searches for the pairs with the largest errors. It takes the x whose
// logarithms are worst in the worst box's cell, each with many y near its largest.
func (p *Proof) witnesses(ctx context.Context, worst *box) []pair {
	const exponents = 1 << 14
	largestY := func(log float64) float64 {
		if r := p.yRange; !r.All() {
			return min(overflowPower/log, max(-r.Lo, r.Hi))
		} else if worst.y.most*worst.x.most < edgeT || worst.y.most <= 16 {
			return min(overflowPower/log, worst.y.most) // the branch may end here
		}
		return overflowPower / log
	}
	var rough ranking
	p.scan(ctx, worst.body.log, []int{worst.xIndex}, 0, leastNormal, func(s *segment) {
		for i, x := range s.x {
			err, _, size := errorOf(s.hi[i], s.lo[i], s.whole, s.fraction[i])
			rough.offer(pair{x}, err*largestY(size))
		}
	})
	var found ranking
	format := p.claim.Subject().Format(int(p.y.Aux))
	runner := NewRunner(p.program.Chip, exponents, p.program.Result)
	in, exact := [2][]uint32{make([]uint32, exponents), make([]uint32, exponents)}, make([]float64, exponents)
	xs, ys, dst := in[p.x.Aux], in[p.y.Aux], p.claim.Routine.Program.Dst
	for _, base := range rough.pairs {
		largest := largestY(math.Abs(log2(base[0] &^ Sign)))
		for i := range xs {
			xs[i] = base[0] &^ Sign
			ys[i] = uint32(ulp.Round(largest*(1-float64(i)/(16*exponents)), format)) | uint32(i)<<31
		}
		runner.Run(in[:]...)
		ulp.Pow.Exact(xs, ys, exact)
		for i, word := range runner.Lanes(p.program.Result) {
			if ClassOf(word) == Normal {
				found.offer(pair{xs[i], ys[i]}, math.Abs(ValueOf(word&dst.Mask())-exact[i])/Binade(exact[i]))
			}
		}
	}
	return found.pairs
}

// A ranking keeps the few pairs with the highest scores, the highest first.
type ranking struct {
	pairs  []pair
	scores []float64
}

func (r *ranking) offer(p pair, score float64) {
	const kept = 48
	place := len(r.scores)
	for place > 0 && score > r.scores[place-1] {
		place--
	}
	if place < kept {
		r.pairs = slices.Insert(r.pairs[:min(len(r.pairs), kept-1)], place, p)
		r.scores = slices.Insert(r.scores[:min(len(r.scores), kept-1)], place, score)
	}
}

// compareWithInterpreter guards against a mistake in reading the instructions: the graph must give their bits.
func (p *Proof) compareWithInterpreter() error {
	const width = 8 * arch.Lanes
	subject := p.claim.Subject()
	batches, err := sweep.Sampled(p.claim.Bound.Domain(), 1<<14, sweep.DefaultSeed).Batches(subject)
	if err != nil {
		return err
	}
	evaluate, runner := subject.NewEvaluator(), NewRunner(p.program.Chip, width, p.program.Result)
	xs, ys := make([]uint32, width), make([]uint32, width)
	for _, in := range batches {
		want := make([]uint32, len(in[0]))
		if err := evaluate(in, want); err != nil {
			return err
		}
		for first := 0; first < len(want); first += width {
			lanes := copy(xs, in[0][first:])
			for i := range lanes {
				ys[i] = in[1][min(first+i, len(in[1])-1)]
			}
			runner.Run(xs, ys)
			for i, got := range runner.Lanes(p.program.Result)[:lanes] {
				if got&subject.Dst.Mask() != want[first+i] {
					return fmt.Errorf("the proof misreads the instructions: for %v and %v it has %v, and the interpreter %v",
						ulp.Bits(xs[i]), ulp.Bits(ys[i]), ulp.Bits(got), ulp.Bits(want[first+i]))
				}
			}
		}
	}
	return nil
}
