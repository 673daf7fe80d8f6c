package bench

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/rv32"
)

// A Kernel is a compiled Op. It is safe for concurrent use.
type Kernel struct {
	Op
	Chip    *arch.Chip
	Dst     arch.Format
	Program *metal.Program
	// Refusal says why there is no Program. Every way to run the kernel then returns it.
	Refusal error

	tools   *metal.Toolchain
	index   int  // in its translation unit
	wrapped bool // by the compute API, which moves the Dst counters and offset as it likes
}

func (k *Kernel) symbol(part string) string { return fmt.Sprint("sfpugen_", part, "_", k.index) }

// A Stream is an init and then one call.
type Stream struct{ Init, Call Step }

// Stream runs the scalar code of the init and then of the call.
func (k *Kernel) Stream(args Args) (stream Stream, err error) {
	var thread Thread
	if stream.Init, err = thread.issue(k, "init", args); err == nil {
		stream.Call, err = thread.issue(k, "call", args)
	}
	return stream, err
}

// Same reports whether two streams have the same instructions, and so the same results.
func (s Stream) Same(other Stream) bool {
	return slices.Equal(s.Init.Words, other.Init.Words) && slices.Equal(s.Call.Words, other.Call.Words)
}

// UsesLoadMacro reports whether the call issues SFPLOADMACRO, whose results and timing are not modelled.
func (s Stream) UsesLoadMacro() bool {
	return slices.ContainsFunc(s.Call.Words, func(word uint32) bool { return word>>24 == opLoadMacro })
}

// Constants returns what the init puts in L12 to L14, where all lanes are alike.
func (k *Kernel) Constants(args Args) (map[arch.Reg]uint32, error) {
	m, values := NewMachine(k.Chip, k.Dst, arch.Lanes), map[arch.Reg]uint32{}
	init, err := m.Init(k, args)
	if err != nil {
		return nil, err
	}
	for reg := range (init.Effects().Writes.Registers & Programmable).All() {
		if lanes := m.Reg(reg); slices.Min(lanes) == slices.Max(lanes) {
			values[reg] = lanes[0]
		}
	}
	return values, nil
}

// Job describes the kernel to the interpreter, for sweeps.
func (k *Kernel) Job(signature ir.Signature) interp.Job {
	return interp.Job{
		Chip: k.Chip, Dst: k.Dst, Signature: signature, Rows: k.Rows,
		Init: func(scalars []uint32) ([]uint32, error) {
			step, err := new(Thread).issue(k, "init", ArgsFor(scalars...))
			return step.Words, err
		},
		Call: func(scalars []uint32) ([]uint32, error) {
			stream, err := k.Stream(ArgsFor(scalars...))
			return stream.Call.Words, err
		},
	}
}

// Subject makes the kernel ready for ulp.Sweep.
func (k *Kernel) Subject(name string, signature ir.Signature, reference ulp.Reference) sweep.Subject {
	return sweep.Subject{Name: name, Chip: k.Chip, Dst: k.Dst, Signature: signature, Reference: reference, NewEvaluator: k.Job(signature).NewEvaluator}
}

// Footprint is the code that the call needs.
func (k *Kernel) Footprint() rv32.Footprint { return k.Program.Footprint(k.symbol("call")) }

// A Cost is what one call takes. Cycles are modelled, as arch does it.
type Cost struct {
	// TileCycles is per row too, and counts the slower of the vector unit and the scalar core.
	TileCycles    float64  `json:"tile_cycles"`
	CyclesPerRow  float64  `json:"cycles_per_row"` // vector cycles
	ScalarsPerRow float64  `json:"scalars_per_row"`
	CodeBytes     int      `json:"code_bytes"`
	SoftFloat     []string `json:"soft_float,omitempty"` // floating-point routines that the call links
	Hazards       []string `json:"hazards,omitempty"`
}

// Cost measures a call. It refuses one with an instruction that the interpreter does not model.
func (k *Kernel) Cost(args Args) (Cost, error) {
	stream, err := k.Stream(args)
	if err != nil {
		return Cost{}, err
	}
	machine := NewMachine(k.Chip, k.Dst, arch.Lanes)
	footprint, rows := k.Footprint(), float64(k.Rows)
	return Cost{
		TileCycles:    float64(stream.Call.Cycles()) / rows,
		CyclesPerRow:  float64(stream.Call.VectorCycles()) / rows,
		ScalarsPerRow: float64(stream.Call.Scalars) / rows,
		CodeBytes:     footprint.Bytes,
		SoftFloat:     footprint.SoftFloat,
		Hazards:       stream.Hazards(),
	}, cmp.Or(machine.Run(stream.Init), machine.Run(stream.Call))
}
