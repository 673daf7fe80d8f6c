package eval

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
)

// A Unit computes one operation at a time, on a block of lanes. A scalar may differ between them.
// It serves one goroutine.
type Unit struct{ machine *interp.Machine }

// NewUnit returns a unit for blocks of width lanes, a multiple of 32.
func NewUnit(chip *arch.Chip, width int) Unit { return Unit{interp.New(chip, arch.FP32, width)} }

// Compute fills out from a block of each argument. A Cond holds 0 or 1.
func (u Unit) Compute(op ir.Op, aux uint32, out []uint32, args ...[]uint32) error {
	switch {
	case op == ir.Select, op == ir.ScalarSelect:
		choose(out, args[0], args[1], args[2])
	case op.Info().Eval != nil:
		for i, scalar := 0, op.Info().Eval; i < len(out); i++ {
			out[i] = scalar(args[0][i], args[1][i])
		}
	case op.Info().Result == ir.Cond:
		test(op, out, args[0], args[len(args)-1])
	default:
		return u.lanewise(&ir.Value{Op: op, Aux: aux}, out, args)
	}
	return nil
}

// lanewise runs the instruction that defines the operation.
func (u Unit) lanewise(v *ir.Value, out []uint32, args [][]uint32) error {
	in := v.Instr()
	in.D = arch.Registers - 1
	for i, field := range v.Op.Info().Fields {
		in.Set(field, uint32(i))
		copy(u.machine.Reg(arch.Reg(i)), args[i])
	}
	for i, reg := range v.Op.Info().Pinned {
		copy(u.machine.Reg(reg), args[i])
	}
	err := u.machine.Exec(in)
	copy(out, u.machine.Reg(in.D))
	return err
}

func choose(out, cond, then, otherwise []uint32) {
	for i := range out {
		if out[i] = otherwise[i]; cond[i] != 0 {
			out[i] = then[i]
		}
	}
}

func test(op ir.Op, out, a, b []uint32) {
	for i := range out {
		var holds bool
		switch op {
		case ir.Negative:
			holds = int32(a[i]) < 0
		case ir.Zero, ir.CondNot:
			holds = a[i] == 0
		case ir.Greater:
			holds = arch.Rank(a[i]) > arch.Rank(b[i])
		case ir.CondAnd:
			holds = a[i]&b[i] != 0
		}
		if out[i] = 0; holds {
			out[i] = 1
		}
	}
}
