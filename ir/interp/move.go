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

func (m *Machine) loadImmediate(in arch.Instr) {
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
}

func (m *Machine) moveRegister(in arch.Instr) {
	switch in.Mod {
	case arch.MoveNegated:
		m.write(m.kernels.Bits, operands{D: m.regs[in.D], A: m.regs[in.C], K: lanes.AllBits, L: lanes.SignBit})
	case arch.MoveAllLanes:
		m.copyAll(m.regs[in.D], m.regs[in.C])
	default:
		m.move(m.regs[in.D], m.regs[in.C])
	}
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

func (m *Machine) shift(in arch.Instr) {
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
}

func signIf(set bool) uint32 { return maskIf(set) & lanes.SignBit }
