// Package pass turns the IR into scheduled, allocated instructions for one chip.
// No pass changes a result bit.
package pass

import (
	"errors"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/regalloc"
	"github.com/sfpugen/sfpugen/regalloc/checker"
)

// The pipeline: passes over the IR, verified after each, then arrange, then passes over instructions.
var (
	irPasses = []func(*ir.Body){
		removeDeadCode,
		simplify,
		removeDeadCode,
	}
	asmPasses = []func(*asm.Routine, *asm.Body) error{
		regalloc.Allocate,
		func(r *asm.Routine, body *asm.Body) error { insertNops(r, body); return nil },
		finishRows,
		checker.Body,
	}
)

// Optimize returns a copy of the program after the passes over the IR.
func Optimize(program *ir.Program) (*ir.Program, error) {
	program = program.Clone()
	for _, pass := range irPasses {
		for _, body := range program.Bodies {
			pass(body)
		}
		if err := program.Verify(); err != nil {
			return nil, err
		}
	}
	return program, nil
}

func hasScalarControl(body *ir.Body) bool {
	return slices.ContainsFunc(body.Values, func(v *ir.Value) bool {
		return v.Op == ir.Loop || v.Op == ir.Select && v.Args[0].Type == ir.Scalar
	})
}

// Compile fills in the bodies of a routine, whose other fields say what is wanted.
// A body that does not fit is left as its nearest schedule, without registers.
func Compile(r *asm.Routine) (err error) {
	if r.Program, err = Optimize(r.Program); err != nil {
		return err
	}
	if slices.ContainsFunc(r.Program.Bodies, hasScalarControl) {
		r.Budget -= min(r.Budget-1, r.Dialect.Abilities().Margin)
	}
	r.Bodies = make([]*asm.Body, len(r.Program.Bodies))
	failures := make([]error, len(r.Bodies))
	var running sync.WaitGroup
	for i := range r.Program.Bodies {
		running.Go(func() { r.Bodies[i], failures[i] = searchOrRecompute(r, i) })
	}
	running.Wait()
	return errors.Join(failures...)
}

// The scheduler's luck is worth a few cycles. So a body that narrowly misses its
// target, or its registers, is tried again with other seeds, and no other body pays for that.
const (
	seedsForTarget    = 48
	seedsForRegisters = 4
	narrowMiss        = 1.12
)

func search(r *asm.Routine, body *ir.Body, target float64) (*asm.Body, error) {
	best, err := compileBody(r, body, 0)
	for seed := uint64(1); seed < seedsForTarget; seed++ {
		if err != nil {
			over, isBudget := errors.AsType[*regalloc.BudgetError](err)
			if !isBudget || over.Needed > over.Available+1 || seed >= seedsForRegisters {
				break
			}
			best, err = compileBody(r, body, seed)
			continue
		}
		cycles := r.Cost(best).Cycles
		if cycles <= target || cycles > target*narrowMiss {
			break
		}
		if other, err := compileBody(r, body, seed); err == nil && r.Cost(other).Cycles < cycles {
			best = other
		}
	}
	return best, err
}

func compileBody(r *asm.Routine, body *ir.Body, seed uint64) (*asm.Body, error) {
	arranged := arrange(r, body, seed)
	for _, pass := range asmPasses {
		if err := pass(r, arranged); err != nil {
			return arranged, err
		}
	}
	return arranged, nil
}
