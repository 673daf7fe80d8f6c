package compile

import (
	"errors"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/pass"
	"github.com/sfpugen/sfpugen/regalloc"
)

// compile fills in the routine's bodies. One that does not fit is left as its nearest schedule, without registers.
func (r *Routine) compile() error {
	r.Program, r.Bodies = r.Program.Clone(), make([]*asm.Body, len(r.Program.Bodies))
	failures, targets := make([]error, len(r.Bodies)), r.targets()
	var running sync.WaitGroup
	for i, body := range r.Program.Bodies {
		running.Go(func() {
			best := r.bestAttempt(body, targets[i])
			r.Bodies[i], r.Program.Bodies[i], failures[i] = best.Body, best.Body.IR, best.Err
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

func (r *Routine) bestAttempt(body *ir.Body, target float64) *pass.Attempt {
	nearest := r.bestKnown(body, target)
	// A function keeps its arguments, so one that lacks a single register may fit if it computes a value a second time.
	if r.Function && lacksOneRegister(nearest) {
		for _, changed := range pass.Recomputations(nearest.Body.IR) {
			if other := r.bestKnown(changed, target); other.Err == nil {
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

// The scheduler's luck is worth a few cycles. So a body that misses its target, or narrowly its registers, is
// tried again with other seeds, and no other body pays for that. The first few seeds find most of the gain, and
// any miss gets those: a kernel that is installed with fewer constant registers cannot reach its budget.
const (
	seedsForTarget    = 48
	seedsForAnyMiss   = 8
	seedsForRegisters = 4
	narrowMiss        = 1.03
)

func (r *Routine) bestSeed(body *ir.Body, target float64) *pass.Attempt {
	best, seed := r.bestStyle(body, 0), uint64(1)
	for ; seed < seedsForRegisters && lacksOneRegister(best); seed++ {
		best = r.bestStyle(body, seed)
	}
	for ; seed < seedsForTarget && best.Err == nil; seed++ {
		cycles := r.Cost(best.Body).Cycles
		if cycles <= target || target == 0 || seed >= seedsForAnyMiss && cycles > target*narrowMiss {
			break
		}
		if other := r.bestStyle(body, seed); other.Err == nil && r.Cost(other.Body).Cycles < cycles {
			best = other
		}
	}
	return best
}

// Two rows share their constants and fill each other's waits, but nearly double the code. So they are
// interleaved only if they fit Wormhole's instruction cache, and save a fiftieth of the cycles.
const (
	longestInterleaved = 128
	leastGain          = 50
	// leastWaste is the share of the cycles, one in so many, that must go to waits and constants for another style to be tried.
	leastWaste = 20
)

// bestStyle runs the pipeline in each style that could pay.
func (r *Routine) bestStyle(body *ir.Body, seed uint64) *pass.Attempt {
	try := func(style pass.Style) *pass.Attempt {
		style.Seed = seed
		return runThrough("check", pass.NewAttempt(r.Routine, body, style))
	}
	best := try(pass.Style{Rows: 1, Setup: !r.Function})
	// What the setup computes holds registers throughout, which the row loop may have a better use for.
	if best.SetupResults > 0 && wasteful(best) {
		best = better(best, try(pass.Style{Rows: 1}))
	}
	if best.Excess > 0 {
		return better(best, try(pass.Style{Rows: 1, Plain: true}))
	}
	secondRow := best.Useful / arch.RowsPerCall
	if !r.Function && !best.Body.IR.HasLoop() && best.Instructions+secondRow <= longestInterleaved && wasteful(best) {
		pair := try(pass.Style{Rows: 2, Setup: best.SetupResults > 0})
		// Later seeds are tried only for a body that has missed its target, and then any gain counts.
		fits := pair.Excess == 0 && pair.Instructions <= longestInterleaved
		if gain := best.Cycles - pair.Cycles; fits && (gain*leastGain >= best.Cycles || gain > 0 && seed > 0) {
			return pair
		}
	}
	return best
}

func better(a, b *pass.Attempt) *pass.Attempt {
	if b.Excess < a.Excess || b.Excess == 0 && b.Cycles < a.Cycles {
		return b
	}
	return a
}

// wasteful reports whether enough cycles go to waits and constants for another style to pay.
func wasteful(a *pass.Attempt) bool {
	return a.Excess > 0 || (a.Cycles-a.Useful)*leastWaste >= a.Cycles
}
