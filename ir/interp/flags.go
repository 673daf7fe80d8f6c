package interp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp/internal/lanes"
)

type predicate struct {
	flags []uint32 // a mask; nil when every flag is known to be set
	on    bool
}

// masks reports whether some lane may be disabled.
func (p predicate) masks() bool { return p.on && p.flags != nil }

// Flags is the predication state, now or as the flag stack saved it.
type Flags struct {
	Lanes       []uint32 // one word per 32 lanes, bit i for lane i
	Predication bool     // the flags decide which lanes execute
}

// AllEnabled reports whether predication is on with every flag set, as a kernel must leave it.
func (f Flags) AllEnabled() bool {
	return f.Predication && !slices.ContainsFunc(f.Lanes, func(word uint32) bool { return word != lanes.AllBits })
}

// Flags returns a copy of the current flags.
func (m *Machine) Flags() Flags { return m.pack(m.predicate) }

// FlagStack returns a copy of the flag stack, bottom first.
func (m *Machine) FlagStack() []Flags {
	var stack []Flags
	for _, saved := range m.stack[:m.depth] {
		stack = append(stack, m.pack(saved))
	}
	return stack
}

// SetFlags replaces the current flags. Lanes repeats if it is too short, and sets every flag if empty.
// To fill the stack, set each entry and execute SFPPUSHC.
func (m *Machine) SetFlags(f Flags) {
	m.predicate = predicate{on: f.Predication}
	if (Flags{f.Lanes, true}).AllEnabled() {
		return
	}
	m.predicate.flags = m.flagBuffer()
	for lane := range m.width {
		m.predicate.flags[lane] = -(f.Lanes[lane/arch.Lanes%len(f.Lanes)] >> (lane % arch.Lanes) & 1)
	}
}

func (m *Machine) pack(p predicate) Flags {
	f := Flags{make([]uint32, m.width/arch.Lanes), p.on}
	for lane, mask := range m.flagsOf(p) {
		f.Lanes[lane/arch.Lanes] |= mask & 1 << (lane % arch.Lanes)
	}
	return f
}

func (m *Machine) flagsOf(p predicate) []uint32 {
	if p.flags == nil {
		return m.allOnes
	}
	return p.flags
}

// flagBuffer is one for each depth of the flag stack, so a push need copy nothing.
func (m *Machine) flagBuffer() []uint32 { return m.temp(tempFlags + temp(m.depth)) }

// enabled returns the mask of the lanes that execute.
func (m *Machine) enabled() []uint32 {
	if m.predicate.masks() {
		return m.predicate.flags
	}
	return m.allOnes
}

// test sets the flags of the enabled lanes with a kernel that stays within the mask B.
func (m *Machine) test(kernel lanes.Kernel, o operands) {
	o.D, o.B = m.flagBuffer(), m.enabled()
	m.predicate.flags = m.emit(kernel, o)
}

func (m *Machine) compare(in arch.Instr) {
	o := operands{D: m.regs[in.D], A: m.regs[in.D], B: m.regs[in.C], L: maskIf(in.Op == arch.SFPLE)}
	if !m.chip.Spec(in.Op, in.Mod).SetsFlag {
		m.write(m.kernels.Greater, o)
		return
	}
	o.D = m.temp(tempX)
	m.test(m.kernels.And, operands{A: m.emit(m.kernels.Greater, o)})
}

// changeFlags translates the instructions that write nothing but the flags and their stack.
func (m *Machine) changeFlags(in arch.Instr) error {
	outer := predicate{on: true}
	if m.depth > 0 {
		outer = m.stack[m.depth-1]
	}
	switch op := in.Op; {
	case op == arch.SFPSETCC && !m.predicate.on, op == arch.SFPCOMPC && (!m.predicate.on || !outer.on):
		return errors.New("predication is off")
	case op == arch.SFPPUSHC && m.depth == arch.FlagStackDepth:
		return fmt.Errorf("the flag stack already holds %d entries", m.depth)
	case op == arch.SFPPOPC && m.depth == 0:
		return errors.New("the flag stack is empty")

	case op == arch.SFPSETCC && in.Mod&arch.IfNonzero != 0:
		m.test(m.kernels.Equal, operands{A: m.regs[in.C], L: maskIf(in.Mod&arch.OppositeTest == 0)})
	case op == arch.SFPSETCC:
		m.test(m.kernels.Negative, operands{A: m.regs[in.C], L: maskIf(in.Mod&arch.OppositeTest != 0)})
	case op == arch.SFPCOMPC:
		m.predicate.flags = m.emit(m.kernels.Equal, operands{D: m.flagBuffer(), A: m.flagsOf(m.predicate), B: m.flagsOf(outer)})
	case op == arch.SFPPUSHC:
		m.stack[m.depth] = m.predicate
		m.depth++
	case op == arch.SFPPOPC:
		m.predicate = outer
		m.depth--
	case op == arch.SFPENCC && in.Mod == arch.EnableFromImm:
		m.predicate = predicate{on: in.Imm&1 != 0}
		if in.Imm&2 == 0 {
			m.predicate.flags = m.pattern(0)
		}
	case op == arch.SFPENCC:
		m.predicate.flags = nil
	}
	return nil
}
