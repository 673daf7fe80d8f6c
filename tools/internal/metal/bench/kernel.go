package bench

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// A Kernel is a compiled Call. It is safe for concurrent use.
type Kernel struct {
	Chip    *arch.Chip
	Call    Call
	Program *metal.Program

	tree  *metal.Tree
	index int // among the program's kernels
}

func (k *Kernel) symbol(part string) string { return fmt.Sprint("sfpugen_", part, "_", k.index) }

// A Stream is an init and then one call.
type Stream struct{ Init, Call Step }

// Stream runs the scalar code of the init and then of the call.
func (k *Kernel) Stream(args Args) (stream Stream, err error) {
	var thread Thread
	if stream.Init, err = thread.IssueInit(k, args); err == nil {
		stream.Call, err = thread.IssueCall(k, args)
	}
	return stream, err
}

// Job describes the kernel to the interpreter.
func (k *Kernel) Job(signature ir.Signature) interp.Job {
	return interp.Job{
		Chip: k.Chip, Dst: k.Call.Dst, Signature: signature, Rows: k.Call.Rows,
		Init: func(scalars []uint32) ([]uint32, error) {
			stream, err := k.Stream(ArgsFor(scalars...))
			return stream.Init.Words, err
		},
		Call: func(scalars []uint32) ([]uint32, error) {
			stream, err := k.Stream(ArgsFor(scalars...))
			return stream.Call.Words, err
		},
	}
}

// Subject makes the kernel ready for ulp.Sweep.
func (k *Kernel) Subject(name string, signature ir.Signature, reference ulp.Reference) sweep.Subject {
	return sweep.Subject{Name: name, Chip: k.Chip, Dst: k.Call.Dst, Signature: signature, Reference: reference, NewEvaluator: k.Job(signature).NewEvaluator}
}
