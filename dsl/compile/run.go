package compile

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/internal/guide"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// Job returns the routine's instructions as the interpreter runs them: one trip
// of the row loop, or a function between loads of its arguments and a store of its result.
func (r *Routine) Job() interp.Job {
	job := interp.Job{Chip: r.Program.Chip, Dst: r.Program.Dst, Rows: 1, Signature: r.Program.Signature}
	for _, body := range r.Bodies {
		job.Rows = max(job.Rows, body.Interleave)
	}
	job.Init = func(scalars []uint32) ([]uint32, error) { return encode(job.Chip, r.Init(scalars...)) }
	job.Call = func(scalars []uint32) ([]uint32, error) {
		call := asm.Call{Rows: job.Rows, Scalars: scalars}
		for operand := range r.Program.Operands {
			call.Tiles[operand] = operand
		}
		instrs, err := r.instructions(call)
		if err != nil {
			return nil, err
		}
		return encode(job.Chip, instrs)
	}
	return job
}

func (r *Routine) instructions(call asm.Call) ([]arch.Instr, error) {
	stream, err := r.Stream(call)
	index := 0
	if r.Function {
		index, _ = r.Program.Choose(call.Scalars...)
	}
	body, keep := r.Bodies[index], r.Program.Chip.AddrModeKeep
	instrs := make([]arch.Instr, 0, len(stream)+len(body.Args)+1)
	for i, arg := range body.Args {
		instrs = append(instrs, arch.Instr{Op: arch.SFPLOAD, D: arg.Reg, AddrMode: keep, Imm: uint16(call.Tiles[i] * arch.TileStride)})
	}
	for _, issued := range stream {
		instrs = append(instrs, issued.Instr)
	}
	if r.Function {
		instrs = append(instrs, arch.Instr{Op: arch.SFPSTORE, D: body.Result.Reg, AddrMode: keep})
	}
	return instrs, err
}

func encode(chip *arch.Chip, instrs []arch.Instr) (words []uint32, err error) {
	words = make([]uint32, len(instrs))
	for i, in := range instrs {
		if words[i], err = chip.Encode(in); err != nil {
			return nil, err
		}
	}
	return words, nil
}

// Subject returns the routine, ready to have its accuracy measured.
func (r *Routine) Subject() sweep.Subject {
	return sweep.Subject{
		Name: r.Name(), Chip: r.Program.Chip, Dst: r.Program.Dst, Variant: r.Program.Variant, Signature: r.Program.Signature,
		Reference: r.Kernel.Contract.Reference, Bounds: r.Kernel.Contract.Accuracy, NewEvaluator: r.Job().NewEvaluator,
		NewGuide: func() sweep.Guide { return guide.New(r.Program) },
	}
}

// WideSubject is Subject for a vFloat function that is given fp32 arguments whatever Dst is, as its callers may.
func (r *Routine) WideSubject() sweep.Subject {
	subject, job := r.Subject(), r.Job()
	job.Dst = arch.FP32
	subject.NewEvaluator = job.NewEvaluator
	return subject.Widened()
}
