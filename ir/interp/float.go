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

func (m *Machine) multiplyAdd(in arch.Instr) error {
	if in.A == arch.RegOne {
		in.A, in.B = in.B, in.A
	}
	kernel, sum, product := m.madKernels()
	switch {
	case in.B == arch.RegOne:
		kernel = sum
	case in.C == arch.RegZero:
		kernel = product
	}
	m.write(kernel, operands{
		D: m.regs[in.D], A: m.regs[in.A], B: m.regs[in.B], C: m.regs[in.C],
		K: signIf(in.Mod&arch.NegateProduct != 0), L: signIf(in.Mod&arch.NegateAddend != 0),
	})
	return nil
}

func (m *Machine) bf16Immediate(in arch.Instr) []uint32 {
	return m.emit(m.kernels.Fill, operands{D: m.temp(tempX), K: uint32(in.Imm) << 16})
}

func (m *Machine) addImmediate(in arch.Instr) error {
	_, sum, _ := m.madKernels()
	m.write(sum, operands{D: m.regs[in.D], A: m.bf16Immediate(in), B: m.regs[arch.RegOne], C: m.regs[in.D]})
	return nil
}

func (m *Machine) multiplyImmediate(in arch.Instr) error {
	_, _, product := m.madKernels()
	m.write(product, operands{D: m.regs[in.D], A: m.bf16Immediate(in), B: m.regs[in.D], C: m.regs[arch.RegZero]})
	return nil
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
func (m *Machine) lookUp8(in arch.Instr) error {
	piece := m.copyAll(m.temp(tempX), m.regs[0])
	m.pickAbove(piece, m.regs[1], 1)
	m.pickAbove(piece, m.regs[2], 2)
	slope := m.emit(m.kernels.ShiftRight, operands{D: m.temp(tempY), A: piece, K: 8})
	m.emit(m.kernels.Widen8, operands{D: slope, A: slope})
	intercept := m.emit(m.kernels.Widen8, operands{D: piece, A: piece})
	mad, _, _ := m.madKernels()
	value := m.emit(mad, m.line(slope, slope, intercept))
	m.write(m.kernels.Merge, operands{D: m.regs[in.D], A: value, B: m.regs[lookUpInput], K: lanes.SignBit})
	return nil
}

// lookUp16 has six pieces, two to a register: slopes in L0 to L2 and intercepts in L4 to L6.
func (m *Machine) lookUp16(in arch.Instr) error {
	coefficient := func(to []uint32, first int) []uint32 {
		for piece, bound := range [...]float32{0, 0.5, 1, 1.5, 2, 3} {
			half := m.emit(m.kernels.ShiftRight, operands{D: m.temp(tempZ), A: m.regs[first+piece/2], K: uint32(piece % 2 * 16)})
			m.pickAbove(to, half, bound)
		}
		return m.emit(m.kernels.Widen16, operands{D: to, A: to})
	}
	mad, _, _ := m.madKernels()
	m.write(mad, m.line(m.regs[in.D], coefficient(m.temp(tempX), 0), coefficient(m.temp(tempY), 4)))
	return nil
}

func (m *Machine) reciprocal(in arch.Instr) error { return m.unary(m.kernels.Reciprocal, in, 0, 0) }

// setField writes VC to VD with one field replaced by a constant.
func (m *Machine) setField(in arch.Instr, field, value uint32) error {
	return m.unary(m.kernels.Bits, in, ^field, value&field)
}

func (m *Machine) scaleByImmediate(in arch.Instr) error {
	if in.Mod == arch.AddToExponent {
		return m.unary(m.kernels.AddExponent, in, uint32(in.Imm), 0)
	}
	return m.setField(in, lanes.ExponentBits, uint32(in.Imm)<<23)
}

func (m *Machine) extractExponent(in arch.Instr) error {
	m.write(m.kernels.Exponent, operands{D: m.regs[in.D], A: m.regs[in.C], K: lanes.Bias & maskIf(in.Mod&arch.KeepBias == 0)})
	m.testResult(in, m.kernels.Negative, 0, in.Mod&arch.InvertFlag != 0)
	return nil
}

func (m *Machine) extractMantissa(in arch.Instr) error {
	return m.unary(m.kernels.Bits, in, lanes.MantissaBits, lanes.HiddenBit&maskIf(in.Mod != arch.NoHiddenBit))
}

func (m *Machine) setExponent(in arch.Instr) error {
	switch in.Mod {
	case arch.Immediate:
		return m.setField(in, lanes.ExponentBits, uint32(in.Imm)<<23)
	case arch.ExponentFromVD:
		return m.binary(m.kernels.Merge, in, lanes.ExponentBits)
	}
	return m.binary(m.kernels.SetExponent, in, 0)
}

func (m *Machine) setMantissa(in arch.Instr) error {
	if in.Mod == arch.Immediate {
		return m.setField(in, lanes.MantissaBits, 0)
	}
	return m.binary(m.kernels.Merge, in, lanes.MantissaBits)
}

func (m *Machine) setSign(in arch.Instr) error {
	if in.Mod == arch.Immediate {
		return m.setField(in, lanes.SignBit, signIf(in.Imm != 0))
	}
	return m.binary(m.kernels.Merge, in, lanes.SignBit)
}

func (m *Machine) round(in arch.Instr) error {
	if in.Mod == arch.ToBF16 {
		return m.unary(m.kernels.ToBF16, in, 0, 0)
	}
	limits := [...]uint32{arch.ToUint8: math.MaxUint8, arch.ToInt8: math.MaxInt8, arch.ToUint16: math.MaxUint16, arch.ToInt16: math.MaxInt16}
	return m.unary(m.kernels.ToInt, in, limits[in.Mod], signIf(in.Mod == arch.ToInt8 || in.Mod == arch.ToInt16))
}

func (m *Machine) cast(in arch.Instr) error {
	if in.Mod == arch.Plain {
		return m.unary(m.kernels.ToFloat, in, 0, 0)
	}
	return m.unary(m.kernels.FlipEncoding, in, lanes.SignBit, 0)
}
