package interp

import "github.com/sfpugen/sfpugen/arch"

// The 32 lanes form four groups of eight.
const (
	groupLanes = 8
	groups     = arch.Lanes / groupLanes
)

// target is where a result for r goes: an instruction that may name a constant leaves it unchanged.
func (m *Machine) target(r arch.Reg) []uint32 {
	if r.General() {
		return m.regs[r]
	}
	return m.temp(tempCopies)
}

func (m *Machine) swap(in arch.Instr) {
	c, d := m.regs[in.C], m.regs[in.D]
	toC, toD := m.target(in.C), m.target(in.D)
	if in.Mod == arch.MaxToVD {
		in.Mod, toC, toD = arch.MinToVD, toD, toC
	}
	if in.Mod == arch.MinToVD && !m.predicate.masks() {
		m.emit(m.kernels.Sort, operands{D: toD, C: toC, A: c, B: d})
		return
	}
	forC, forD := m.temp(tempX), m.temp(tempY)
	if in.Mod == arch.Plain {
		m.copyAll(forC, d)
		m.copyAll(forD, c)
	} else {
		lesserInVD := m.pattern([...]uint32{arch.MinToVD: 0xffffffff, arch.MinToVDInHalf: 0x0000ffff, arch.MinToVDInAlternate: 0x00ff00ff}[in.Mod])
		lesser := m.emit(m.kernels.Sort, operands{D: m.temp(tempZ), C: forC, A: c, B: d})
		m.choose(forD, lesserInVD, lesser, forC)
		m.choose(forC, lesserInVD, forC, lesser)
	}
	m.move(toC, forC)
	m.move(toD, forD)
}

// neighbours copies a register, and returns views in which each lane sees the one at some distance.
func (m *Machine) neighbours(r arch.Reg) func(distance int) []uint32 {
	padded := m.temp(tempPadded)
	m.copyAll(padded[arch.Lanes:], m.regs[r])
	return func(distance int) []uint32 { return padded[arch.Lanes+distance:] }
}

func (m *Machine) shiftLanes(in arch.Instr) {
	if in.Mod == arch.ShiftBits {
		m.write(m.kernels.Shift, operands{D: m.regs[in.D], A: m.regs[in.B], B: m.regs[in.C]})
		return
	}
	at := m.neighbours(in.C)
	entering := m.regs[arch.RegZero]
	if in.Mod == arch.RotateLanes {
		entering = at(groupLanes - 1)
	}
	m.write(m.kernels.Select, operands{D: m.regs[in.D], A: at(-1), B: entering, C: m.pattern(0x01010101)})
}

// transpose exchanges group j of register i with group i of register j, within L0 to L3 and L4 to L7.
func (m *Machine) transpose() {
	for r := range arch.Registers {
		at, i := m.neighbours(arch.Reg(r)), r%groups
		for j := range groups {
			to := m.temp(tempCopies + temp(r-i+j))
			m.choose(to, m.pattern(0xff<<(i*groupLanes)), at((j-i)*groupLanes), to)
		}
	}
	for r := range arch.Registers {
		m.move(m.regs[r], m.temp(tempCopies+temp(r)))
	}
}
