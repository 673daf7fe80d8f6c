package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

const (
	maxExhaustive = 1 << 20 // a range with no more inputs than this is tried whole
	gridSize      = 1 << 16
)

// around lists the inputs to try at each boundary, in steps from the first one past it.
var around = []int64{-4096, -256, -16, -2, -1, 0, 1, 16, 256, 4096}

// A rank is a word's place in the order of arch.Rank. That order serves for integers too, as it keeps neighbours together.
type rank = int64

func patterns(ranks []rank) []uint32 {
	words := make([]uint32, len(ranks))
	for i, r := range ranks {
		words[i] = arch.Ranked(int32(r))
	}
	return words
}

func (p Pair) inputs(ctx context.Context, sides ...*runnable) (inputs []uint32, description string, err error) {
	// x alone varies, so the inputs are those of a kernel that takes nothing else.
	alone := sweep.Subject{Name: sides[0].Name, Dst: p.Target.Dst, Signature: ir.Signature{Operands: sides[0].Numbers()[:1]}}
	kind, where := p.Target.Dst.String(), ""
	if number := alone.Numbers()[0]; number != ir.Real {
		kind = number.String()
	}
	if !p.Inputs.X.All() {
		where = " in " + p.Inputs.X.String()
	}
	every, description := sweep.Exhaustive(ulp.Domain{X: p.Inputs.X}), "every "+kind+" input"+where
	size, err := every.Size(alone)
	switch {
	case len(p.Inputs.X.List) > 0:
		description = "the listed inputs"
	case size > maxExhaustive:
		every, description = sweep.Edges(ulp.Domain{X: p.Inputs.X}), ""
	}
	batches, batchErr := every.Batches(alone)
	for _, in := range batches {
		inputs = append(inputs, in[0]...)
	}
	if err = cmp.Or(err, batchErr); err != nil || description != "" {
		return inputs, description, err
	}
	lo, hi := rank(math.MaxInt32), rank(math.MinInt32)
	for _, edge := range inputs {
		lo, hi = min(lo, rank(arch.Rank(edge))), max(hi, rank(arch.Rank(edge)))
	}
	grid := steps(lo, hi, (hi-lo)/gridSize+1)
	ranks := slices.Clone(grid)
	for _, side := range sides {
		found, err := side.boundaries(ctx, grid)
		if err != nil {
			return nil, "", err
		}
		for _, boundary := range found {
			for _, offset := range around {
				ranks = append(ranks, min(max(boundary+offset, lo), hi))
			}
		}
	}
	slices.Sort(ranks)
	inputs = slices.DeleteFunc(patterns(slices.Compact(ranks)), func(x uint32) bool { return !p.Inputs.X.Range.Contains(ulp.Value(alone.Numbers()[0], x)) })
	return inputs, fmt.Sprintf("inputs%s at the rounding boundaries of either result, and on a grid", where), nil
}

// steps runs from lo to hi, and includes both.
func steps(lo, hi, stride rank) []rank {
	var ranks []rank
	for r := lo; r < hi; r += stride {
		ranks = append(ranks, r)
	}
	return append(ranks, hi)
}

// boundaries bisects each step of the grid over which the result changes, down
// to an input whose result is not its predecessor's. So it needs no knowledge of the final format.
func (r *runnable) boundaries(ctx context.Context, grid []rank) ([]rank, error) {
	type bracket struct {
		lo, hi     rank
		atLo, atHi uint32
	}
	results, err := r.results(ctx, patterns(grid))
	if err != nil {
		return nil, err
	}
	var open []bracket
	for i := 1; i < len(grid); i++ {
		if results[i-1] != results[i] {
			open = append(open, bracket{grid[i-1], grid[i], results[i-1], results[i]})
		}
	}
	coin := rand.New(rand.NewPCG(1, 1)) // picks among several boundaries, the same way on every run
	middles := make([]rank, len(open))
	for slices.ContainsFunc(open, func(b bracket) bool { return b.hi-b.lo > 1 }) {
		for i, b := range open {
			middles[i] = (b.lo + b.hi) >> 1
		}
		if results, err = r.results(ctx, patterns(middles)); err != nil {
			return nil, err
		}
		for i, got := range results {
			if b := &open[i]; got == b.atLo || got != b.atHi && coin.IntN(2) == 0 {
				b.lo, b.atLo = middles[i], got
			} else {
				b.hi, b.atHi = middles[i], got
			}
		}
	}
	found := make([]rank, len(open))
	for i, b := range open {
		found[i] = b.hi
	}
	return found, nil
}
