package interp

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp/internal/lanes"
)

type operands = lanes.Operands

// A step is one loop over the lanes.
type step struct {
	kernel lanes.Kernel
	operands
}

// run executes the pending steps on the first n lanes.
func (m *Machine) run(n int) error {
	m.fault = nil
	for i := range m.steps {
		s := &m.steps[i]
		s.kernel(&s.operands, n)
		if m.fault != nil {
			break
		}
	}
	return m.fault
}

// emit adds a step that writes every lane, and returns where it writes.
func (m *Machine) emit(kernel lanes.Kernel, o operands) []uint32 {
	m.steps = append(m.steps, step{kernel, o})
	return o.D
}

// write is emit for the enabled lanes only.
func (m *Machine) write(kernel lanes.Kernel, o operands) {
	if !m.predicate.masks() {
		m.emit(kernel, o)
		return
	}
	to := o.D
	o.D = m.temp(tempResult)
	m.move(to, m.emit(kernel, o))
}

// move copies the enabled lanes.
func (m *Machine) move(to, from []uint32) {
	if m.predicate.masks() {
		m.choose(to, m.predicate.flags, from, to)
	} else {
		m.copyAll(to, from)
	}
}

func (m *Machine) copyAll(to, from []uint32) []uint32 {
	return m.emit(m.kernels.Bits, operands{D: to, A: from, K: lanes.AllBits})
}

func (m *Machine) choose(to, mask, ifSet, ifClear []uint32) {
	m.emit(m.kernels.Select, operands{D: to, A: ifClear, B: ifSet, C: mask})
}

// A temp names scratch space that, but for the flags, lives no longer than one instruction.
type temp uint8

const (
	tempResult temp = iota // a result on its way to the enabled lanes
	tempX
	tempY
	tempZ
	tempPadded // has arch.Lanes more lanes at each end
	tempCopies // the first of one per general register

	tempFlags = tempCopies + arch.Registers // the first of one per depth of the flag stack
	tempCount = tempFlags + arch.FlagStackDepth + 1
)

func (m *Machine) temp(t temp) []uint32 {
	if m.temps[t] == nil {
		size := m.width
		if t == tempPadded {
			size += 2 * arch.Lanes
		}
		m.temps[t] = make([]uint32, size)
	}
	return m.temps[t]
}

// pattern returns the mask that selects lane i of every copy if bit i is set.
func (m *Machine) pattern(bits uint32) []uint32 {
	if m.patterns[bits] == nil {
		mask := make([]uint32, m.width)
		for lane := range mask {
			mask[lane] = -(bits >> (lane % arch.Lanes) & 1)
		}
		m.patterns[bits] = mask
	}
	return m.patterns[bits]
}

// maskIf is all ones or all zeros.
func maskIf(set bool) uint32 {
	if set {
		return lanes.AllBits
	}
	return 0
}
