package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

// DefaultSeed is the seed that commands and contracts use unless told another.
const DefaultSeed = 1

// Sampled is the usual test of a domain: n different inputs, or all of them if there are no more. They are
//
//   - the turning points: the neighbours of each constant of the kernel, of each input at which one of its comparisons
//     flips, and of each at which the reference overflows, flushes or changes sign, with scalars for every branch;
//   - [Edges] and [ExactCases], unless they would take more than half of n;
//   - seeded samples, aimed where kernels tend to fail. The last eighth of each chunk of them is a local search around its worst cases.
func Sampled(d ulp.Domain, n, seed uint64) Inputs {
	return overDomain(d, func(s Subject, axes []axis) (plan, error) {
		if n == 0 || n > MaxInputs {
			return plan{}, fmt.Errorf("the number of samples must be from 1 to %d, not %d", uint64(MaxInputs), n)
		}
		if combinations(axes) <= float64(n) {
			return everyInput(d, axes), nil
		}
		set := &sampling{subject: s, domain: axes, n: n, seed: seed}
		return plan{name: fmt.Sprintf("turning points, edges and aimed samples with seed %d", seed), part: set.part()}, nil
	})
}

// A sampling is n inputs, no two alike, in chunks that need know nothing of each other.
//
// First comes the sharp list: the turning points, the edges, and samples whose aim needs exact values.
// It is short enough for every shard to make whole. Each further chunk draws broad samples
// from its own class of inputs (see space), and passes over those that the sharp list has.
type sampling struct {
	subject Subject
	domain  []axis
	n, seed uint64

	space      space
	sharp      []cell
	sharpLanes uint64
	taken      ledger             // of the sharp list, while that is being made
	byClass    map[uint64][]int32 // indices in that list, so that each chunk can pass over its own
}

const (
	sharpChunks   = 16
	mostSharp     = 1 << 17 // cells
	searchedShare = 8       // one part in this many of a chunk is its local search
)

func (set *sampling) part() part {
	// Large sweeps get large chunks, in which the search can climb further. A chunk's ledger limits its size.
	whole := newSpace(set.subject, set.domain)
	chunkLanes := min(max(set.n/64, 1<<16), min(whole.axes[whole.along].size, cellLanes)<<16)
	chunks := min((set.n+chunkLanes-1)/chunkLanes, whole.units(whole.split))
	prepare := sync.OnceFunc(func() { set.prepare(chunks) })
	return part{set.n, sharpChunks + chunks, func(w *worker, chunk uint64) error {
		prepare()
		if chunk >= sharpChunks {
			rest, class := set.n-set.sharpLanes, chunk-sharpChunks
			return set.runBroad(w, class, (rest+class)/chunks)
		}
		cells := uint64(len(set.sharp))
		for _, c := range set.sharp[cells*chunk/sharpChunks : cells*(chunk+1)/sharpChunks] {
			if err := set.space.add(w, c); err != nil {
				return err
			}
		}
		return w.flush()
	}}
}

// prepare makes the sharp list.
func (set *sampling) prepare(chunks uint64) {
	finder := newFinder(set.subject, set.domain, set.n, set.seed)
	sharp, _ := aimsFor(set.subject)
	set.space = newSpace(set.subject, set.domain)
	cells := min(set.n/4/cellLanes, mostSharp) * 5 / 4
	set.sharp, set.taken = make([]cell, 0, cells), make(ledger, cells)
	settings := finder.settings()
	for _, p := range finder.turningPoints(settings) {
		set.list(p, set.n/4)
	}
	for _, fixed := range []part{product(edgeGrid(finder.cheap)), exactCases(set.subject, finder.cheap)} {
		if set.sharpLanes+fixed.lanes > set.n/2 {
			continue
		}
		_ = fixed.each(set.subject, Shard{}, func(in [][]uint32) error { // which fails only if this does
			for lane := range in[0] {
				set.list(ulp.PointOf(in, lane), set.n)
			}
			return nil
		})
	}
	if settings = slices.DeleteFunc(settings, finder.slow); len(settings) > 1 {
		sharp = append(slices.Clone(sharp), atScalars(settings, sharp[0]), atScalars(settings, generalSpot))
	}
	set.space.narrow(finder.cheap)
	s := &sampler{space: set.space, random: newRandom(set.seed, MaxInputs), taken: set.taken}
	quota := min(set.n/4, mostSharp*min(s.axes[s.along].size, cellLanes))
	lanes, _ := s.fill(quota, func(step, _ uint64) aim { return sharp[step%uint64(len(sharp))] }, func(c cell) error {
		set.sharp = append(set.sharp, c)
		return nil
	})
	set.sharpLanes += lanes
	set.space.classes = chunks
	if newScorer(set.subject).ordered {
		set.sortSharp()
	}
	set.taken, set.byClass = nil, map[uint64][]int32{}
	for i, c := range set.sharp {
		class := set.space.classOf(c)
		set.byClass[class] = append(set.byClass[class], int32(i))
	}
}

// sortSharp puts x in rising order wherever the other inputs agree. A Monotonic bound is judged between
// consecutive lanes, and must see both sides of a turning point, though they were listed at different times.
func (set *sampling) sortSharp() {
	slices.SortFunc(set.sharp, func(a, b cell) int {
		slices.Reverse(a.at[:]) // so that x decides last
		slices.Reverse(b.at[:])
		return slices.Compare(a.at[:], b.at[:])
	})
	unmerged := set.sharp
	set.sharp = set.sharp[:0]
	for _, c := range unmerged {
		set.appendSharp(c)
	}
}

func (set *sampling) appendSharp(c cell) {
	if last := len(set.sharp) - 1; last >= 0 && set.sharp[last].at == c.at {
		set.sharp[last].lanes |= c.lanes
	} else {
		set.sharp = append(set.sharp, c)
	}
}

// list adds a point to the sharp list, unless that has it, or has so many lanes already.
func (set *sampling) list(p ulp.Point, most uint64) {
	if c := set.space.cellOf(p); set.sharpLanes < most && set.taken[set.space.key(&c)]&c.lanes == 0 {
		set.taken[set.space.key(&c)] |= c.lanes
		set.sharpLanes++
		set.appendSharp(c)
	}
}

func (set *sampling) runBroad(w *worker, class, quota uint64) (err error) {
	w.floor = 0 // the search starts from this chunk's own worst, whatever other chunks have found
	clear(w.ledger)
	for _, i := range set.byClass[class] {
		w.ledger[set.space.key(&set.sharp[i])] |= set.sharp[i].lanes
	}
	s := &sampler{space: set.space, class: class, random: newRandom(set.seed, class), taken: w.ledger}
	_, aims := aimsFor(set.subject)
	lanes, fillErr := s.fill(quota, func(step, left uint64) aim {
		err = cmp.Or(err, w.flush())
		if w.searching = left <= quota/searchedShare && len(w.tally.Worst) > 0; w.searching {
			return climb(w.tally.Worst)
		}
		return aims[(class+step)%uint64(len(aims))]
	}, func(c cell) error { return cmp.Or(err, s.add(w, c)) })
	if err = cmp.Or(fillErr, w.flush()); err == nil {
		w.tally.Lacking += quota - lanes
	}
	return err
}
