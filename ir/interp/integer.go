package interp

import (
	"errors"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp/internal/lanes"
)

const (
	lowHalf  = 0x0000ffff
	highHalf = 0xffff0000
)

// unary writes a function of VC to VD.
func (m *Machine) unary(kernel lanes.Kernel, in arch.Instr, k, l uint32) error {
	m.write(kernel, operands{D: m.regs[in.D], A: m.regs[in.C], K: k, L: l})
	return nil
}

// binary writes a function of VC and VD to VD.
func (m *Machine) binary(kernel lanes.Kernel, in arch.Instr, k uint32) error {
	m.write(kernel, operands{D: m.regs[in.D], A: m.regs[in.C], B: m.regs[in.D], K: k})
	return nil
}

func (m *Machine) loadImmediate(in arch.Instr) error {
	value, keep := uint32(in.Imm), uint32(0)
	switch in.Mod {
	case arch.LoadBF16:
		value <<= 16
	case arch.LoadFP16:
		value = lanes.WidenFP16(value)
	case arch.LoadSigned:
		value = uint32(int16(value))
	case arch.LoadHighHalf:
		value, keep = value<<16, lowHalf
	case arch.LoadLowHalf:
		keep = highHalf
	}
	if keep == 0 {
		m.write(m.kernels.Fill, operands{D: m.regs[in.D], K: value})
	} else {
		m.write(m.kernels.Bits, operands{D: m.regs[in.D], A: m.regs[in.D], K: keep, L: value})
	}
	return nil
}

func (m *Machine) moveRegister(in arch.Instr) error {
	switch in.Mod {
	case arch.MoveNegated:
		return m.unary(m.kernels.Bits, in, lanes.AllBits, lanes.SignBit)
	case arch.MoveAllLanes:
		m.copyAll(m.regs[in.D], m.regs[in.C])
	default:
		m.move(m.regs[in.D], m.regs[in.C])
	}
	return nil
}

// laneConfig is how SFPCONFIG names the LaneConfig register, which is modelled as always zero.
const laneConfig arch.Reg = 15

func (m *Machine) configure(in arch.Instr) error {
	fromL0 := in.Mod == arch.Plain
	switch {
	case in.D < arch.RegMinusOne:
		return errors.New("only L11 to L14 and LaneConfig can be set")
	case !fromL0 && in.D != arch.RegMinusOne && in.D != laneConfig:
		return errors.New("only L11 has a default value")
	}
	m.require(in, m.enabled(), "a lane is disabled", func(row []uint32) bool { return slices.Min(row) != 0 })
	switch {
	case fromL0 && in.D == laneConfig:
		m.require(in, m.regs[0], "LaneConfig must stay zero", func(row []uint32) bool { return slices.Max(row) == 0 })
	case fromL0:
		m.require(in, m.regs[0], "L0 differs between lanes", func(row []uint32) bool { return slices.Min(row) == slices.Max(row) })
		m.copyAll(m.regs[in.D], m.regs[0])
	case in.D != laneConfig:
		m.emit(m.kernels.Fill, operands{D: m.regs[in.D], K: arch.FixedConstants[in.D]})
	}
	return nil
}

// require adds a step that refuses the instruction unless every copy's 32 lanes of data pass.
func (m *Machine) require(in arch.Instr, data []uint32, otherwise string, passes func(row []uint32) bool) {
	m.emit(func(_ *operands, n int) {
		for row := range slices.Chunk(data[:n], arch.Lanes) {
			if !passes(row) {
				m.fault = m.refuse(in, errors.New(otherwise))
				return
			}
		}
	}, operands{})
}

func (m *Machine) addIntegers(in arch.Instr) error {
	kernel := m.kernels.Add
	switch {
	case in.Mod&arch.Immediate != 0:
		kernel = m.kernels.AddConst
	case in.Mod&arch.Subtract != 0:
		kernel = m.kernels.Sub
	}
	m.write(kernel, operands{D: m.regs[in.D], A: m.regs[in.C], B: m.regs[in.D], K: uint32(signed12(in.Imm))})
	m.testResult(in, m.kernels.Negative, 0, in.Mod&arch.InvertFlag != 0)
	return nil
}

// testResult sets the flags from VD, in the modes that the table says do so.
func (m *Machine) testResult(in arch.Instr, kernel lanes.Kernel, k uint32, invert bool) {
	if m.chip.Spec(in.Op, in.Mod).SetsFlag {
		m.test(kernel, operands{A: m.regs[in.D], K: k, L: maskIf(invert)})
	}
}

func (m *Machine) multiplyIntegers(in arch.Instr) error {
	kernel := m.kernels.MulLow
	if in.Mod == arch.HighProduct {
		kernel = m.kernels.MulHigh
	}
	m.write(kernel, operands{D: m.regs[in.D], A: m.regs[in.A], B: m.regs[in.B]})
	return nil
}

func (m *Machine) bitwise(in arch.Instr) error {
	kernel, other := m.kernels.Xor, in.D
	if in.Op == arch.SFPAND {
		kernel = m.kernels.And
	}
	if in.Op == arch.SFPOR {
		kernel = m.kernels.Or
	}
	if in.Mod == arch.FromVB {
		other = in.B
	}
	m.write(kernel, operands{D: m.regs[in.D], A: m.regs[in.C], B: m.regs[other]})
	return nil
}

func (m *Machine) invert(in arch.Instr) error {
	return m.unary(m.kernels.Bits, in, lanes.AllBits, lanes.AllBits)
}

func (m *Machine) countLeadingZeros(in arch.Instr) error {
	m.write(m.kernels.LeadingZeros, operands{D: m.regs[in.D], A: m.regs[in.C], K: ^signIf(in.Mod&arch.IgnoreSign != 0)})
	m.testResult(in, m.kernels.Equal, 32, true)
	return nil
}

func (m *Machine) shift(in arch.Instr) error {
	variable, right := m.kernels.Shift, m.kernels.ShiftRight
	if in.Mod&arch.ShiftArithmetic != 0 {
		variable, right = m.kernels.ShiftSigned, m.kernels.ShiftRightSigned
	}
	o := operands{D: m.regs[in.D], A: m.regs[in.D], B: m.regs[in.C]}
	if in.Mod&arch.ShiftFromVC != 0 {
		o.A = m.regs[in.C]
	}
	by := signed12(in.Imm)
	o.K = uint32(max(by, -by)) % 32
	switch {
	case in.Mod&arch.Immediate == 0:
		m.write(variable, o)
	case by < 0:
		m.write(right, o)
	default:
		m.write(m.kernels.ShiftLeft, o)
	}
	return nil
}

func (m *Machine) absolute(in arch.Instr) error {
	if in.Mod == arch.AbsFloat {
		return m.unary(m.kernels.AbsFloat, in, 0, 0)
	}
	return m.unary(m.kernels.AbsInt, in, 0, 0)
}

func signIf(set bool) uint32 { return maskIf(set) & lanes.SignBit }
