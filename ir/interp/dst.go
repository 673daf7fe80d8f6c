package interp

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp/internal/lanes"
)

// Row returns a live view of the Dst row at an even address, as fp32 bits.
// A bf16 value fills the high half. A row holds zeros until it is written.
func (m *Machine) Row(addr int) []uint32 {
	addr = wrap(addr) &^ 1
	if m.rows[addr] == nil {
		m.rows[addr] = make([]uint32, m.width)
	}
	return m.rows[addr]
}

// Written returns the addresses of the rows that SFPSTORE has named, in order of address.
func (m *Machine) Written() []int {
	var addresses []int
	for row, written := range &m.written {
		if written {
			addresses = append(addresses, row*arch.RowStride)
		}
	}
	return addresses
}

// ClearWritten empties the list that Written returns.
func (m *Machine) ClearWritten() { clear(m.written[:]) }

// locate returns the address of a load or store, and its mode with arch.DstFloat resolved.
func (m *Machine) locate(in arch.Instr) (address int, mode uint8, err error) {
	mode, needs := in.Mod, 32
	switch mode {
	case arch.DstFloat:
		if mode = arch.DstFP32; m.format.Width() == 16 {
			mode, needs = arch.DstBF16, 16
		}
	case arch.DstBF16, arch.DstUint16, arch.DstLowHalf, arch.DstHighHalf:
		needs = 16
	}
	if needs != m.format.Width() || m.format.Dropped() < 32-needs {
		return 0, 0, fmt.Errorf("the mode needs a Dst that keeps the top %d bits of a float, not one of %s", needs, m.format)
	}
	address, err = m.access(in)
	return address, mode, err
}

func (m *Machine) load(in arch.Instr) error {
	address, mode, err := m.locate(in)
	if err != nil {
		return err
	}
	to, row := m.target(in.D), m.Row(address)
	switch {
	case mode == arch.DstBF16:
		m.write(m.kernels.Bits, operands{D: to, A: row, K: highHalf})
	case mode == arch.DstSignMagnitude && m.chip.SignMagnitudeDst:
		m.write(m.kernels.FlipEncoding, operands{D: to, A: row})
	case mode == arch.DstHighHalf:
		m.write(m.kernels.Merge, operands{D: to, A: to, B: m.toDstOrder(row), K: highHalf})
	case mode == arch.DstLowHalf, mode == arch.DstUint16:
		raw := m.toDstOrder(row)
		m.emit(m.kernels.ShiftRight, operands{D: raw, A: raw, K: 16})
		m.write(m.kernels.Merge, operands{D: to, A: raw, B: to, K: highHalf & maskIf(mode == arch.DstLowHalf)})
	default:
		m.move(to, row)
	}
	return nil
}

func (m *Machine) store(in arch.Instr) error {
	address, mode, err := m.locate(in)
	if err != nil {
		return err
	}
	m.written[address/arch.RowStride] = true
	row, value := m.Row(address), m.regs[in.D]
	width := highHalf | maskIf(m.format.Width() == 32)
	switch {
	case mode == arch.DstBF16, mode == arch.DstFP32:
		m.write(m.kernels.Flush, operands{D: row, A: value, K: m.format.Mask()})
	case mode == arch.DstSignMagnitude && m.chip.SignMagnitudeDst:
		m.write(m.kernels.FlipEncoding, operands{D: row, A: value, K: lanes.SignBit})
	case mode == arch.DstSignMagnitude, mode == arch.DstInt32:
		m.move(row, value)
	default:
		if mode != arch.DstRaw32 && mode != arch.DstHighHalf {
			value = m.rotateField(m.temp(tempZ), value, 0, 32, 16)
		}
		m.write(m.kernels.Bits, operands{D: row, A: m.fromDstOrder(value), K: width})
	}
	return nil
}

// Dst keeps the top 16 bits of a float as sign, mantissa, exponent, which the untyped modes show.
// Rows here are in IEEE order, so those modes convert.

// ToRow changes numbers into what a [Machine.Row] holds for them, and FromRow changes them back.
func ToRow(number ir.Number, words []uint32) {
	for i := 0; i < len(words) && number == ir.Uint16; i++ {
		words[i] = (words[i]&0x8000 | words[i]&0xff<<7 | words[i]>>8&0x7f) << 16
	}
}

// FromRow undoes ToRow.
func FromRow(number ir.Number, words []uint32) {
	for i := 0; i < len(words) && number == ir.Uint16; i++ {
		words[i] = words[i]>>16&0x8000 | words[i]>>23&0xff | words[i]>>16&0x7f<<8
	}
}

func (m *Machine) toDstOrder(x []uint32) []uint32 { return m.rotateField(m.temp(tempZ), x, 16, 15, 8) }
func (m *Machine) fromDstOrder(x []uint32) []uint32 {
	return m.rotateField(m.temp(tempZ), x, 16, 15, 7)
}

// rotateField rotates size bits of x, from bit low upwards, to the left.
func (m *Machine) rotateField(to, x []uint32, low, size, by uint32) []uint32 {
	field := func(size uint32) uint32 { return (1<<size - 1) << low }
	raised := m.emit(m.kernels.ShiftLeft, operands{D: m.temp(tempX), A: x, K: by})
	wrapped := m.emit(m.kernels.ShiftRight, operands{D: m.temp(tempY), A: x, K: size - by})
	m.emit(m.kernels.Merge, operands{D: raised, A: raised, B: wrapped, K: field(by)})
	return m.emit(m.kernels.Merge, operands{D: to, A: x, B: raised, K: field(size)})
}
