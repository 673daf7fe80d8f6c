package pow

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
)

const highHalf = 0xffff0000

// step follows one instruction. scalar, if set, supplies a load's immediate.
func (l *lifter) step(in arch.Instr, scalar *Node) error {
	spec := l.routine.Program.Chip.Spec(in.Op, in.Mod)
	switch {
	case spec == nil:
	case l.control(in) || l.memory(in):
		return nil
	case in.Op == arch.SFPLOADI:
		loaded, err := l.load(in, scalar)
		l.write(in.D, loaded)
		return err
	case in.Op == arch.SFPSWAP && (in.Mod == arch.MinToVD || in.Mod == arch.MaxToVD):
		low, high := l.Op(ir.Min, l.read(in.C), l.read(in.D)), l.Op(ir.Max, l.read(in.C), l.read(in.D))
		if in.Mod == arch.MaxToVD {
			low, high = high, low
		}
		l.write(in.D, low)
		l.write(in.C, high)
		return nil
	default:
		if result := l.compute(in); result != nil {
			if l.write(in.D, result); spec.SetsFlag {
				l.narrow(l.Op(ir.Negative, result), in.Mod&arch.InvertFlag != 0)
			}
			return nil
		}
	}
	return fmt.Errorf("the proof does not model %s in mode %d here", in.Op, in.Mod)
}

// control follows the instructions that work on the lane flags or on nothing, and reports whether this was one.
func (l *lifter) control(in arch.Instr) bool {
	top := len(l.stack) - 1
	switch {
	case in.Op == arch.SFPNOP:
	case in.Op == arch.SFPSETCC:
		test := ir.Negative
		if in.Mod&arch.IfNonzero != 0 {
			test = ir.Zero
		}
		l.narrow(l.Op(test, l.read(in.C)), in.Mod == arch.IfNotNegative || in.Mod == arch.IfNonzero)
	case (in.Op == arch.SFPGT || in.Op == arch.SFPLE) && in.Mod == arch.CompareToFlags:
		l.narrow(l.Op(ir.Greater, l.read(in.D), l.read(in.C)), in.Op == arch.SFPLE)
	case in.Op == arch.SFPENCC && in.Mod == arch.Plain:
		l.mask = nil
	case in.Op == arch.SFPPUSHC:
		l.stack = append(l.stack, l.mask)
	case in.Op == arch.SFPPOPC && top >= 0:
		l.mask, l.stack = l.stack[top], l.stack[:top]
	case in.Op == arch.SFPCOMPC && l.mask != nil:
		before := l.mask
		if l.mask = nil; top >= 0 {
			l.mask = l.stack[top]
		}
		l.narrow(before, true)
	default:
		return false
	}
	return true
}

// memory follows the instructions that move whole words, and reports whether this was one.
func (l *lifter) memory(in arch.Instr) bool {
	address := l.counter + int(in.Imm)
	plain := in.Mod == arch.DstFloat && in.AddrMode == l.routine.Program.Chip.AddrModeKeep
	switch {
	case in.Op == arch.INCRWC && in.Mod == arch.Plain:
		l.counter = address
	case in.Op == arch.SFPLOAD && plain && l.stored[address] == nil:
		l.write(in.D, l.operand(address/arch.TileStride, address%arch.TileStride/arch.RowStride))
	case in.Op == arch.SFPSTORE && plain && l.mask == nil:
		l.stored[address] = l.regs[in.D]
	case in.Op == arch.SFPMOV && in.Mod == arch.MoveAllLanes:
		l.regs[in.D] = l.regs[in.C]
	case in.Op == arch.SFPCONFIG && in.Mod == arch.Plain && l.mask == nil && l.regs[0].Op == ir.Const:
		l.regs[in.D] = l.regs[0]
	default:
		return false
	}
	return true
}

// load returns what an SFPLOADI leaves in its register.
func (l *lifter) load(in arch.Instr, scalar *Node) (*Node, error) {
	old, partial := l.read(in.D), in.Mod == arch.LoadLowHalf || in.Mod == arch.LoadHighHalf
	switch {
	case scalar == nil && (!partial || old.Op == ir.Const):
		m := interp.New(l.routine.Program.Chip, arch.FP32, arch.Lanes)
		m.Reg(in.D)[0] = old.Aux
		err := m.Exec(in)
		return l.Const(m.Reg(in.D)[0]), err
	case scalar == nil:
	case in.Mod == arch.LoadBF16:
		return l.Op(ir.And, scalar, l.Const(highHalf)), nil
	case in.Mod == arch.LoadUnsigned:
		return l.Op(ir.And, scalar, l.Const(^uint32(highHalf))), nil
	case in.Mod == arch.LoadLowHalf && old == l.Op(ir.And, scalar, l.Const(highHalf)):
		return scalar, nil
	}
	return old, fmt.Errorf("the proof does not model half a load into %s, whose other half is no constant", in.D)
}

// compute returns the result of a lanewise instruction, or nil if it is not modelled.
func (l *lifter) compute(in arch.Instr) *Node {
	b, c, d := l.read(in.B), l.read(in.C), l.read(in.D)
	immediate := in.Mod&arch.Immediate != 0
	signed := l.Const(uint32(int16(in.Imm<<4) >> 4))
	switch {
	case in.Op == arch.SFPMAD || in.Op == arch.SFPADD || in.Op == arch.SFPMUL:
		a := l.read(in.A)
		if a.Op == ir.Const {
			a, b = b, a
		}
		return l.Op(ir.Mad, a, l.negatedIf(in.Mod&arch.NegateProduct != 0, b), l.negatedIf(in.Mod&arch.NegateAddend != 0, c))
	case in.Op == arch.SFPADDI:
		return l.Op(ir.Mad, l.Const(uint32(in.Imm)<<16), l.regs[arch.RegOne], d)
	case in.Op == arch.SFPMULI:
		return l.Op(ir.Mad, l.Const(uint32(in.Imm)<<16), d, l.regs[arch.RegZero])
	case in.Op == arch.SFPMOV:
		return l.negatedIf(in.Mod == arch.MoveNegated, c)
	case in.Op == arch.SFPIADD && immediate:
		return l.Op(ir.IAdd, c, signed)
	case in.Op == arch.SFPIADD:
		in.Mod = in.Mod&arch.Subtract | arch.KeepFlags
	case in.Op == arch.SFPEXEXP:
		in.Mod &= arch.KeepBias
	case in.Op == arch.SFPDIVP2 && in.Mod == arch.AddToExponent:
		return l.AddExponent(c, signed.Aux)
	case in.Op == arch.SFPSETEXP && immediate:
		return l.Op(ir.WithExponent, c, l.Const(uint32(in.Imm)))
	case in.Op == arch.SFPSETMAN && immediate && in.Imm == 0:
		return l.Op(ir.WithMantissa, c, l.Const(0))
	case in.Op == arch.SFPSETSGN && immediate && in.Imm != 0:
		return l.Op(ir.Or, c, l.Const(Sign))
	case (in.Op == arch.SFPAND || in.Op == arch.SFPOR) && in.Mod == arch.FromVB:
		in.Mod, in.D = arch.Plain, in.B
	case in.Op == arch.SFPSHFT:
		return l.shift(in.Mod, c, d, signed)
	}
	return l.asDefined(in)
}

func (l *lifter) shift(mod uint8, c, d, immediate *Node) *Node {
	op, shifted, distance := ir.Shift, d, c
	if mod&arch.ShiftArithmetic != 0 {
		op = ir.ShiftSigned
	}
	if mod&arch.Immediate != 0 {
		distance = immediate
	}
	if mod&arch.ShiftFromVC != 0 {
		shifted = c
	}
	return l.Op(op, shifted, distance)
}

// asDefined finds the operation that the instruction defines, in the IR's table.
func (l *lifter) asDefined(in arch.Instr) *Node {
	for op := ir.Mad; op < ir.Negative; op++ {
		if info := op.Info(); info.Fields != nil && info.Instr.Op == in.Op && info.Instr.Mod == in.Mod {
			var args []*Node
			for _, field := range info.Fields {
				args = append(args, l.read(arch.Reg(in.Get(field))))
			}
			return l.Op(op, args...)
		}
	}
	return nil
}

func (l *lifter) negatedIf(negated bool, n *Node) *Node {
	switch {
	case !negated:
		return n
	case n.Op == ir.Const:
		return l.Const(n.Aux ^ Sign)
	}
	return l.Op(ir.Neg, n)
}
