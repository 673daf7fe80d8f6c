// Package pass turns the IR into scheduled, allocated instructions for one chip.
// No pass changes a result bit.
package pass

import (
	"errors"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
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
		checker.Body,
	}
)

// forStore drops a final truncation to bf16, which is just what a store to a bf16 Dst does.
func forStore(program *ir.Program) *ir.Program {
	program = program.Clone()
	for _, body := range program.Bodies {
		if result := body.Result; program.Dst == arch.BF16 && result.Op == ir.And && result.Args[1].IsConst(0xffff0000) {
			body.Result = result.Args[0]
		}
	}
	return program
}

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

// Compile fills in the bodies of a routine, whose other fields say what is wanted.
func Compile(r *asm.Routine) (err error) {
	if !r.Function {
		r.Program = forStore(r.Program)
	}
	if r.Program, err = Optimize(r.Program); err != nil {
		return err
	}
	r.Bodies = make([]*asm.Body, len(r.Program.Bodies))
	failures := make([]error, len(r.Bodies))
	var running sync.WaitGroup
	for i, body := range r.Program.Bodies {
		running.Go(func() {
			r.Bodies[i] = arrange(r, body)
			for _, pass := range asmPasses {
				if failures[i] = pass(r, r.Bodies[i]); failures[i] != nil {
					return
				}
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}
