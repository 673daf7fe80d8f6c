package probe

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
)

// A Kernel is a compiled Call. It is safe for concurrent use.
type Kernel struct {
	Chip    *arch.Chip
	Call    Call
	Program *toolchain.Program

	initSymbol, callSymbol string
}

// Args are the run-time values of a call.
type Args struct{ In0, In1, Out, Param uint32 }

// ArgsFor returns the tiles that a Job uses, with x in tile 0, y in tile 1 and the result over x.
func ArgsFor(param uint32) Args { return Args{In1: 1, Param: param} }

// A Stream is the Tensix instructions of an init and one call, with replays expanded.
type Stream struct {
	Init, Call []uint32
	Scalars    int // RISC-V instructions in the call
	BytesRun   int // of the call's code, how much ran
}

// Stream runs the scalar code of the init and then of the call.
func (k *Kernel) Stream(args Args) (Stream, error) {
	var stream Stream
	var replay interp.Replay
	core := k.Program.NewCore()
	trace, err := core.Call(k.initSymbol)
	if err == nil {
		stream.Init, err = replay.Expand(trace.Words)
	}
	if err != nil {
		return stream, fmt.Errorf("the init: %w", err)
	}
	if trace, err = core.Call(k.callSymbol, args.In0, args.In1, args.Out, args.Param); err == nil {
		stream.Call, err = replay.Expand(trace.Words)
	}
	if err != nil {
		return stream, fmt.Errorf("the call: %w", err)
	}
	stream.Scalars, stream.BytesRun = trace.Scalars, trace.BytesRun
	return stream, nil
}

// Job describes the kernel to the interpreter.
func (k *Kernel) Job(shape ulp.Shape) (interp.Job, error) {
	first, err := k.Stream(ArgsFor(0))
	job := interp.Job{Chip: k.Chip, Dst: k.Call.Dst, Init: first.Init, Rows: k.Call.Rows, Tiles: []int{0}}
	if shape == ulp.Binary {
		job.Tiles = []int{0, 1}
	}
	job.Call = func(scalar uint32) ([]uint32, error) {
		stream, err := k.Stream(ArgsFor(scalar))
		return stream.Call, err
	}
	return job, err
}

// Subject makes the kernel ready for ulp.Sweep.
func (k *Kernel) Subject(name string, shape ulp.Shape, reference ulp.Reference) (ulp.Subject, error) {
	job, err := k.Job(shape)
	return ulp.Subject{
		Name: name, Chip: k.Chip, Dst: k.Call.Dst, Shape: shape, Reference: reference,
		NewEvaluator: func() ulp.Evaluator { return job.NewRunner().Run },
	}, err
}
