package parity

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

const (
	signBit       = 1 << 31
	maxExhaustive = 1 << 20 // a range with no more inputs than this is tried whole
	gridSize      = 1 << 16
)

// around lists the inputs to try at each boundary, in steps from the first one past it.
var around = []int64{-4096, -256, -16, -2, -1, 0, 1, 16, 256, 4096}

// A rank numbers the fp32 bit patterns in order, from -NaN to +NaN.
type rank = int64

func rankOf(bits ulp.Bits) rank {
	if bits&signBit != 0 {
		return rank(^bits)
	}
	return rank(bits) + signBit
}

func patterns(ranks []rank) []uint32 {
	bits := make([]uint32, len(ranks))
	for i, r := range ranks {
		if bits[i] = uint32(r - signBit); r < signBit {
			bits[i] = ^uint32(r)
		}
	}
	return bits
}

func (c Comparison) inputs(ctx context.Context, sides ...*runnable) (inputs []uint32, description string, err error) {
	if len(c.X.List) > 0 {
		for _, x := range c.X.List {
			inputs = append(inputs, uint32(ulp.Round(x, c.Target.Dst)))
		}
		return inputs, "the listed inputs", nil
	}
	lo, hi, where := rank(0), rank(math.MaxUint32), ""
	if r := c.X.Range; !r.All() {
		lo, hi, where = rankOf(ulp.Round(r.Lo, c.Target.Dst)), rankOf(ulp.Round(r.Hi, c.Target.Dst)), " in "+r.String()
	}
	if c.Target.Dst == dsl.BF16 {
		inputs = patterns(steps(lo, hi, 1<<16))
		for i := range inputs {
			inputs[i] &^= 0xffff
		}
		return slices.Compact(inputs), "every bf16 input" + where, nil
	}
	if hi-lo < maxExhaustive {
		return patterns(steps(lo, hi, 1)), "every fp32 input" + where, nil
	}
	grid := steps(lo, hi, (hi-lo)/gridSize+1)
	ranks := slices.Clone(grid)
	for _, side := range sides {
		found, err := side.boundaries(grid)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, "", err
		}
		for _, boundary := range found {
			for _, offset := range around {
				ranks = append(ranks, min(max(boundary+offset, lo), hi))
			}
		}
	}
	slices.Sort(ranks)
	return patterns(slices.Compact(ranks)), fmt.Sprintf("inputs%s at the rounding boundaries of either result, and on a grid", where), nil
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
func (r *runnable) boundaries(grid []rank) ([]rank, error) {
	type bracket struct {
		lo, hi     rank
		atLo, atHi uint32
	}
	results, err := r.results(patterns(grid))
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
			middles[i] = (b.lo + b.hi) / 2
		}
		if results, err = r.results(patterns(middles)); err != nil {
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
