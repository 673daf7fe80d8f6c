package interp

import (
	"math"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp/internal/lanes"
)

// madKernels returns the chip's multiply-add, and its shortcuts for B = 1 and for C = 0.
func (m *Machine) madKernels() (mad, sum, product lanes.Kernel) {
	if m.chip.IEEESpecials {
		return m.kernels.MadIEEE, m.kernels.SumIEEE, m.kernels.ProductIEEE
	}
	return m.kernels.MadLeaky, m.kernels.SumLeaky, m.kernels.ProductLeaky
}

func (m *Machine) multiplyAdd(in arch.Instr) {
	switch {
	case in.Op == arch.SFPADDI:
		in.B, in.C = arch.RegOne, in.D
	case in.Op == arch.SFPMULI:
		in.B, in.C = in.D, arch.RegZero
	case in.A == arch.RegOne:
		in.A, in.B = in.B, in.A
	}
	kernel, sum, product := m.madKernels()
	switch {
	case in.B == arch.RegOne:
		kernel = sum
	case in.C == arch.RegZero:
		kernel = product
	}
	o := operands{D: m.regs[in.D], A: m.regs[in.A], B: m.regs[in.B], C: m.regs[in.C]}
	if in.Op == arch.SFPADDI || in.Op == arch.SFPMULI {
		o.A = m.emit(m.kernels.Fill, operands{D: m.temp(tempX), K: uint32(in.Imm) << 16})
	} else {
		o.K, o.L = signIf(in.Mod&arch.NegateProduct != 0), signIf(in.Mod&arch.NegateAddend != 0)
	}
	m.write(kernel, o)
}

// lookUpInput is the register whose magnitude a table instruction maps to slope*|x| + intercept.
const lookUpInput = 3

// pickAbove replaces the lanes of to by those of from where the table's input reaches bound.
func (m *Machine) pickAbove(to, from []uint32, bound float32) {
	reaches := m.emit(m.kernels.Reaches, operands{D: m.temp(tempResult), A: m.regs[lookUpInput], K: math.Float32bits(bound)})
	m.choose(to, reaches, from, to)
}

// line returns the operands of slope*|x| + intercept.
func (m *Machine) line(to, slope, intercept []uint32) operands {
	magnitude := m.emit(m.kernels.Bits, operands{D: m.temp(tempZ), A: m.regs[lookUpInput], K: ^uint32(lanes.SignBit)})
	return operands{D: to, A: slope, B: magnitude, C: intercept}
}

// lookUp8 has three pieces, in L0 to L2, and keeps the input's sign.
func (m *Machine) lookUp8(in arch.Instr) {
	piece := m.copyAll(m.temp(tempX), m.regs[0])
	m.pickAbove(piece, m.regs[1], 1)
	m.pickAbove(piece, m.regs[2], 2)
	slope := m.emit(m.kernels.ShiftRight, operands{D: m.temp(tempY), A: piece, K: 8})
	m.emit(m.kernels.Widen8, operands{D: slope, A: slope})
	intercept := m.emit(m.kernels.Widen8, operands{D: piece, A: piece})
	mad, _, _ := m.madKernels()
	value := m.emit(mad, m.line(slope, slope, intercept))
	m.write(m.kernels.Merge, operands{D: m.regs[in.D], A: value, B: m.regs[lookUpInput], K: lanes.SignBit})
}

// lookUp16 has six pieces, two to a register: slopes in L0 to L2 and intercepts in L4 to L6.
func (m *Machine) lookUp16(in arch.Instr) {
	coefficient := func(to []uint32, first int) []uint32 {
		for piece, bound := range [...]float32{0, 0.5, 1, 1.5, 2, 3} {
			half := m.emit(m.kernels.ShiftRight, operands{D: m.temp(tempZ), A: m.regs[first+piece/2], K: uint32(piece % 2 * 16)})
			m.pickAbove(to, half, bound)
		}
		return m.emit(m.kernels.Widen16, operands{D: to, A: to})
	}
	mad, _, _ := m.madKernels()
	m.write(mad, m.line(m.regs[in.D], coefficient(m.temp(tempX), 0), coefficient(m.temp(tempY), 4)))
}
