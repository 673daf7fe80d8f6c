// Package eval runs the IR itself, bit for bit, with no registers and no
// schedule. It is the meaning that the allocated instructions must keep.
package eval

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
)

// MostLanes is how many lanes are computed at once, and so how many Values and Spread cover.
const MostLanes = 16 * arch.Lanes

// An Evaluator runs one program. It serves one goroutine.
type Evaluator struct {
	// Raw leaves out the store to Dst, which flushes subnormals and truncates to
	// bf16, and so gives what a vFloat function returns.
	Raw bool

	program *ir.Program
	machine *interp.Machine
	body    *ir.Body
	scalars ir.Scalars
	inputs  [ir.MaxOperands][]uint32
	lanes   [][]uint32 // by ID; a Cond holds 0 or 1
	args    [][]uint32
}

// New returns an evaluator for the program.
func New(program *ir.Program) *Evaluator {
	e := &Evaluator{program: program, machine: interp.New(program.Chip, program.Dst, MostLanes)}
	for _, body := range program.Bodies {
		for len(e.lanes) < len(body.Values) {
			e.lanes = append(e.lanes, make([]uint32, MostLanes))
		}
	}
	return e
}

// Run computes len(out) lanes. It takes its inputs as a sweep.Evaluator does.
func (e *Evaluator) Run(in [][]uint32, out []uint32) error {
	var arguments ir.Arguments
	for _, scalar := range in[len(e.program.Operands):][:len(e.program.Scalars)] {
		arguments = append(arguments, scalar[0])
	}
	index, scalars := e.program.Choose(arguments...)
	e.body, e.scalars = e.program.Bodies[index], scalars
	for start := 0; start < len(out); start += MostLanes {
		for i := range e.program.Operands {
			e.inputs[i] = in[i][start:]
		}
		if err := e.run(e.body.Values); err != nil {
			return err
		}
		result, err := e.stored(e.lanes[e.body.Result.ID])
		if err != nil {
			return err
		}
		copy(out[start:], result)
	}
	return nil
}

// Spread computes some values of one body, whether or not its guards hold, where each lane has scalars of its own.
// They must be in order, include their arguments, and depend on no operand and no loop.
func (e *Evaluator) Spread(values []*ir.Value, scalars [][]uint32) error {
	for _, v := range values {
		switch out := e.lanes[v.ID]; v.Op {
		case ir.Param, ir.InitArgument:
			copy(out, scalars[v.Aux])
		case ir.Const, ir.ScalarConst:
			fill(out, v.Aux)
		case ir.Broadcast:
			copy(out, e.lanes[v.Args[0].ID])
		default:
			if err := e.apply(v); err != nil {
				return err
			}
		}
	}
	return nil
}

// Values returns, by ID, the lanes of each vector value of the last run.
func (e *Evaluator) Values() [][]uint32 { return e.lanes }

// A Trace is what every value of a body held for one input. A value inside a loop shows its last trip.
type Trace struct {
	Body   *ir.Body
	Bits   []uint32 // by ID; a Cond holds 0 or 1
	Result uint32
}

// Trace runs one lane, given a word for each of the kernel's inputs. Further words are ignored.
func (e *Evaluator) Trace(words ...uint32) (Trace, error) {
	in := make([][]uint32, len(words))
	for i := range words {
		in[i] = words[i : i+1]
	}
	var out [1]uint32
	if err := e.Run(in, out[:]); err != nil {
		return Trace{}, err
	}
	trace := Trace{Body: e.body, Bits: e.scalars, Result: out[0]}
	for _, v := range e.body.Values {
		if v.Type != ir.Scalar {
			trace.Bits[v.ID] = e.lanes[v.ID][0]
		}
	}
	return trace, nil
}

func (e *Evaluator) stored(result []uint32) ([]uint32, error) {
	if e.Raw {
		return result, nil
	}
	copy(e.machine.Reg(0), result)
	access := arch.Instr{Op: arch.SFPSTORE, Mod: e.program.Result.DstMode(), AddrMode: e.program.Chip.AddrModeKeep}
	if err := e.machine.Exec(access); err != nil {
		return nil, err
	}
	access.Op = arch.SFPLOAD
	return e.machine.Reg(0), e.machine.Exec(access)
}

func (e *Evaluator) run(values []*ir.Value) error {
	for i := 0; i < len(values); i++ {
		v := values[i]
		if v.Op == ir.Loop {
			end := i
			for values[end].Op != ir.EndLoop || values[end].Args[0] != v {
				end++
			}
			if err := e.loop(values[i+1:end], values[end]); err != nil {
				return err
			}
			i = end
		} else if err := e.compute(v); err != nil {
			return fmt.Errorf("%s: %w", v.Pos(), err)
		}
	}
	return nil
}

func (e *Evaluator) loop(inside []*ir.Value, end *ir.Value) error {
	var carries []*ir.Value
	for _, v := range inside {
		if v.Op == ir.Carry && v.Args[0].Args[0] == end.Args[0] {
			carries = append(carries, v)
			phi := v.Args[0]
			copy(e.lanes[phi.ID], e.lanes[phi.Args[1].ID])
		}
	}
	return e.scalars.Repeat(e.body, end, func() error {
		err := e.run(inside)
		for _, carry := range carries {
			copy(e.lanes[carry.Args[0].ID], e.lanes[carry.ID])
		}
		return err
	})
}

func (e *Evaluator) compute(v *ir.Value) error {
	out := e.lanes[v.ID]
	arg := func(i int) []uint32 { return e.lanes[v.Args[i].ID] }
	switch {
	case v.Type == ir.Scalar, v.Op == ir.Phi:
	case v.Op == ir.Input:
		copy(out, e.inputs[v.Aux])
	case v.Op == ir.Const:
		fill(out, v.Aux)
	case v.Op == ir.Broadcast:
		fill(out, e.scalars[v.Args[0].ID])
	case v.Op == ir.InitArgument:
		fill(out, e.scalars[v.ID])
	case v.Op == ir.Carry:
		copy(out, arg(1))
	case v.Op == ir.Exit:
		copy(out, arg(0))
	default:
		if v.Op == ir.Select && v.Args[0].Type == ir.Scalar {
			fill(arg(0), e.scalars[v.Args[0].ID])
		}
		return e.apply(v)
	}
	return nil
}

// apply computes a value from the lanes of its arguments.
func (e *Evaluator) apply(v *ir.Value) error {
	e.args = e.args[:0]
	for _, arg := range v.Args {
		e.args = append(e.args, e.lanes[arg.ID])
	}
	return Unit{e.machine}.Compute(v.Op, v.Aux, e.lanes[v.ID], e.args...)
}

func fill(lanes []uint32, bits uint32) {
	for i := range lanes {
		lanes[i] = bits
	}
}
