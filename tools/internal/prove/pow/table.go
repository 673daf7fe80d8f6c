package pow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sort"
	"sync/atomic"

	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
)

// A format as short as bf16 needs no tail, so its exponential is a function of one word.
// That is run on all 2^32 words, and kept as a table of runs of equal results.

// A run is its first argument and its result, as stored. It lasts until the next run.
type run [2]uint32

const (
	tableParts = 16
	mostRuns   = 1 << 18 // in a part
	anyNaN     = 0x7fc00000
)

func (p *Proof) planTable(list *parts.List, b *body) {
	power := Cut(b.power, b.argument)
	for i := range uint32(tableParts) {
		b.tableParts = append(b.tableParts, parts.Add(list, &parts.Part[[]run]{
			Key: store.KeyOf("table", p.program.Chip.Name, p.claim.Routine.Program.Dst, power.Hash, i), Size: 1 << 32 / tableParts,
			Run: func(ctx context.Context, done *atomic.Uint64) []run {
				return p.tabulate(ctx, power, i*(1<<32/tableParts), done)
			},
		}))
	}
}

// tabulate returns the runs of one part of the arguments, or nil if there are too many.
func (p *Proof) tabulate(ctx context.Context, power *Node, first uint32, done *atomic.Uint64) (runs []run) {
	const width = 2048
	runner, block, mask := NewRunner(p.program.Chip, width, power), make([]uint32, width), p.claim.Routine.Program.Dst.Mask()
	level := false // the last block was all in one run
	for start := first; start-first < 1<<32/tableParts && len(runs) <= mostRuns && ctx.Err() == nil; start += width {
		for i := range block {
			block[i] = start + uint32(i)
		}
		runner.Run(block)
		if done.Add(width); level && !runner.Changed(power) {
			continue
		}
		before := len(runs)
		for i, word := range runner.Lanes(power) {
			if word &= mask; word&^Sign > Infinity {
				word = anyNaN
			}
			if len(runs) == 0 || runs[len(runs)-1][1] != word {
				runs = append(runs, run{block[i], word})
			}
		}
		level = len(runs) == before
	}
	if len(runs) > mostRuns {
		return nil
	}
	return runs
}

// gatherTable reports whether all parts have run. It leaves the table empty if one had too many runs.
func (b *body) gatherTable() bool {
	results, whole := parts.Results(b.tableParts)
	for _, runs := range results {
		if b.table = append(b.table, runs...); runs == nil {
			b.table = nil
			break
		}
	}
	return whole
}

// runsOf returns the runs that some arguments meet.
func (b *body) runsOf(first, last uint32) []run {
	after := func(word uint32) int {
		return sort.Search(len(b.table), func(i int) bool { return b.table[i][0] > word })
	}
	return b.table[after(first)-1 : after(last)]
}

// tabulated returns the words that the exponential can give, before the store drops its low bits.
func (b *body) tabulated(arguments Piece, mask uint32) (set Set) {
	runs := b.runsOf(arguments.Lo, arguments.Hi)
	if len(runs) > 16 { // so many can only be ordinary results, of which nothing need be known here
		return SetFrom(Piece{Hi: math.MaxUint32})
	}
	for _, r := range runs {
		if r[1] == anyNaN {
			set.Add(Piece{Lo: Infinity + -mask, Hi: Sign - 1})
			set.Add(Piece{Lo: Sign + Infinity + -mask, Hi: math.MaxUint32})
		} else {
			set.Add(Piece{Lo: r[1], Hi: r[1] | ^mask})
		}
	}
	return set
}

// tableError returns the largest error of any result for a t within argumentError of its argument's.
// Within a binade the error is convex in the true value, so the ends of each stretch decide.
func (p *Proof) tableError(b *body, argumentError float64) (worst float64, err error) {
	if b.shifter < largeT || argumentError > 0x1p-6 {
		return 0, errors.New("the exponential's argument is too far off")
	}
	subject := p.claim.Subject()
	subject.Bounds = []ulp.Bound{{MaxULP: p.claim.Bound.MaxULP}}
	const reach = beyondT + 1
	for _, side := range [][2]uint32{{0, b.word(reach)}, {Sign, Sign | math.Float32bits(float32(max(reach-b.shifter, 0)))}} {
		runs := b.runsOf(side[0], side[1])
		for i, r := range runs {
			last := side[1]
			if i+1 < len(runs) {
				last = runs[i+1][0] - 1
			}
			one, other := ValueOf(max(r[0], side[0])), ValueOf(last)
			lo := math.Exp2(min(one, other)-b.shifter-argumentError) * (1 - referenceError)
			hi := math.Exp2(max(one, other)-b.shifter+argumentError) * (1 + referenceError)
			for _, exact := range []float64{lo, hi, max(lo, Binade(hi)*(1-referenceError)), min(hi, 2*Binade(lo)*(1-referenceError))} {
				o := subject.Score(0, 0, ulp.Bits(r[1]), exact)
				if worst = max(worst, o.ULP); o.Fault != sweep.NoFault {
					return 0, fmt.Errorf("the exponential may give %v for %s", o.Got, sweep.ResultText(exact))
				}
			}
		}
	}
	return Up(worst), nil
}
