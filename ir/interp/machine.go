// Package interp executes SFPU instructions bit for bit as each chip does, and refuses
// those that it does not model. It has no notion of time: arch judges hazards.
//
// An instruction is translated into steps, each a loop over every lane of a register.
// What decides the steps (the Dst counter, the depth of the flag stack, whether any test
// has narrowed the flags) never depends on data, so a [Runner] translates a call once and
// then repeats its steps.
package interp

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp/internal/lanes"
)

const (
	registerCount = 16
	regLaneNumber = 15 // holds twice the lane's number
)

// A Machine is one SFPU with its Dst. One wider than 32 lanes is several
// independent copies that run the same instructions.
type Machine struct {
	chip    *arch.Chip
	format  arch.Format
	width   int
	kernels *lanes.Kernels

	regs [registerCount][]uint32
	rows map[int][]uint32
	control

	allOnes  []uint32
	temps    [tempCount][]uint32
	patterns map[uint32][]uint32

	steps []step
	fault error // set by a step that meets data it does not model
}

// control is the state that never depends on data.
type control struct {
	predicate predicate
	stack     [arch.FlagStackDepth]predicate
	depth     int
	addressing
}

// New returns a machine in the state that a kernel's init meets: predication on, every lane
// enabled, the fixed constants set, and address modes 4 to 7 in reach, none of which increments.
// It panics unless width, the number of lanes, is a positive multiple of 32.
func New(chip *arch.Chip, dst arch.Format, width int) *Machine {
	if width <= 0 || width%arch.Lanes != 0 {
		panic(fmt.Sprintf("interp: %d lanes is not a positive multiple of %d", width, arch.Lanes))
	}
	m := &Machine{
		chip: chip, format: dst, width: width, kernels: lanes.Engines[0].Kernels,
		rows: map[int][]uint32{}, patterns: map[uint32][]uint32{},
	}
	for r := range m.regs {
		m.regs[r] = slices.Repeat([]uint32{arch.FixedConstants[arch.Reg(r)]}, width)
	}
	for lane := range width {
		m.regs[regLaneNumber][lane] = uint32(lane % arch.Lanes * 2)
	}
	m.allOnes = slices.Repeat([]uint32{lanes.AllBits}, width)
	m.predicate.on = true
	m.upperModes = chip.Thread.AddrModeBase >= 0
	return m
}

// An Engine is a way to run the lanes: in portable Go, or with the host's vector instructions.
// All engines give the same bits.
type Engine = lanes.Engine

// Engines lists the engines that this processor runs, from the fastest, which is the default, to [Portable].
func Engines() []Engine { return slices.Clone(lanes.Engines) }

// Portable returns the engine written in plain Go.
func Portable() Engine { return lanes.Engines[len(lanes.Engines)-1] }

// Use makes the machine run on one of [Engines].
func (m *Machine) Use(e Engine) { m.kernels = e.Kernels }

// Reg returns a live view of a register. L8 to L10 are for reading only.
func (m *Machine) Reg(r arch.Reg) []uint32 { return m.regs[r] }

// Exec runs one instruction.
func (m *Machine) Exec(in arch.Instr) error {
	if _, err := m.chip.Encode(in); err != nil {
		return err
	}
	return m.finish(m.translate(in))
}

// ExecWord runs one instruction word. Besides the table's instructions it takes
// those that inits and wrappers use to set up Dst addressing and to wait.
func (m *Machine) ExecWord(word uint32) error { return m.finish(m.translateWord(word)) }

func (m *Machine) finish(err error) error {
	if err == nil {
		err = m.run(m.width)
	}
	m.steps = m.steps[:0]
	return err
}

// Mad returns a*b + c as the chip computes it in one lane.
func Mad(chip *arch.Chip, a, b, c uint32) uint32 {
	if chip.IEEESpecials {
		return lanes.MadIEEE(a, b, c)
	}
	return lanes.MadLeaky(a, b, c)
}
