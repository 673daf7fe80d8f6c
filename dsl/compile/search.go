package compile

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/pass"
	"github.com/sfpugen/sfpugen/regalloc"
)

// compile fills in the routine's bodies. One that does not fit is left as its nearest schedule, without registers.
func (r *Routine) compile() error {
	r.Program, r.Bodies = r.Program.Clone(), make([]*asm.Body, len(r.Program.Bodies))
	failures := make([]error, len(r.Bodies))
	var running sync.WaitGroup
	for i, body := range r.Program.Bodies {
		running.Go(func() {
			best := r.bestAttempt(body)
			r.Bodies[i], r.Program.Bodies[i], failures[i] = best.Body, best.Body.IR, best.Err
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

func (r *Routine) bestAttempt(body *ir.Body) *pass.Attempt {
	nearest := r.bestKnown(body)
	// A function keeps its arguments, so one that lacks a single register may fit if it computes a value a second time.
	if r.Function && lacksOneRegister(nearest) {
		for _, changed := range pass.Recomputations(nearest.Body.IR) {
			if other := r.bestKnown(changed); other.Err == nil {
				return other
			}
		}
	}
	return nearest
}

func lacksOneRegister(a *pass.Attempt) bool {
	over, isOver := errors.AsType[*regalloc.BudgetError](a.Err)
	return isOver && over.Needed == over.Available+1
}

// search returns the quickest attempt that fits or, failing that, the one that comes nearest. The scheduler's
// luck is worth a few cycles, so each style that could still win is tried again with other seeds.
func (r *Routine) search(body *ir.Body) *pass.Attempt {
	attempts, best := r.eachStyle(body)
	for seed := uint64(1); seed <= best.Seed+r.patience(best) && wasteful(best); seed++ {
		for i, a := range attempts {
			if style := a.Style; mayBeat(a, best) {
				style.Seed = seed
				attempts[i] = r.better(a, r.try(body, style))
				best = r.better(best, attempts[i])
			}
		}
	}
	return best
}

// patience is how many seeds in a row may gain nothing. Luck counts for more in a long row, and a huge one has no time for it.
func (r *Routine) patience(best *pass.Attempt) uint64 {
	const least, workPerSeed = 4, 6
	switch {
	case best.Err != nil:
		return least
	case r.options.Throwaway || !r.Dialect.Abilities().Exact || best.Instructions > 4*longestInterleaved:
		return 0
	}
	return uint64(max(least, min(best.Instructions/best.Rows, longestInterleaved)/workPerSeed-least))
}

func mayBeat(a, best *pass.Attempt) bool {
	const closeBy = 1.05
	return (a.Err == nil || lacksOneRegister(a)) && (best.Err != nil || float64(a.Cycles) <= closeBy*float64(best.Cycles))
}

func (r *Routine) try(body *ir.Body, style pass.Style) *pass.Attempt {
	return runThrough("check", pass.NewAttempt(r.Routine, body, style))
}

const (
	// Two rows share their constants and fill each other's waits, but nearly double the code.
	// So they are interleaved only if they fit Wormhole's instruction cache.
	longestInterleaved = 128
	// leastWaste is the share of the cycles, one in so many, that must go to waits and constants for more search to pay.
	leastWaste = 20
)

// eachStyle runs the pipeline once in each style that could pay, and returns the best attempt too.
func (r *Routine) eachStyle(body *ir.Body) (attempts []*pass.Attempt, best *pass.Attempt) {
	best = r.try(body, pass.Style{Rows: 1, Setup: !r.Function})
	attempts = append(attempts, best)
	add := func(style pass.Style) {
		a := r.try(body, style)
		attempts, best = append(attempts, a), r.better(best, a)
	}
	// What the setup computes holds registers throughout, which the row loop may have a better use for.
	if best.SetupResults > 0 && wasteful(best) {
		add(pass.Style{Rows: 1})
	}
	if best.Excess > 0 {
		add(pass.Style{Rows: 1, Plain: true})
	} else if !r.Function && !best.Body.IR.HasLoop() && best.Instructions+best.RowWork <= longestInterleaved && wasteful(best) {
		add(pass.Style{Rows: 2, Setup: best.SetupResults > 0})
	}
	return attempts, best
}

// better returns b if it is nearer to fitting than a or, where both fit, quicker.
func (r *Routine) better(a, b *pass.Attempt) *pass.Attempt {
	rank := func(a *pass.Attempt) []float64 {
		switch {
		case a.Rows > 1 && (a.Excess > 0 || a.Instructions > longestInterleaved):
			return []float64{math.Inf(1), float64(a.Excess)}
		case a.Err != nil:
			return []float64{1 + float64(a.Excess)}
		}
		return []float64{0, r.Cost(a.Body).Cycles}
	}
	if slices.Compare(rank(b), rank(a)) < 0 {
		return b
	}
	return a
}

// wasteful reports whether enough cycles go to waits and constants for another style to pay.
func wasteful(a *pass.Attempt) bool {
	return a.Excess > 0 || (a.Cycles-a.Useful)*leastWaste >= a.Cycles
}
