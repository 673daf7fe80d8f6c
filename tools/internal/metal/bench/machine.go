package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
)

// A Machine is one math thread with its vector unit and Dst. It runs any sequence of
// inits and calls, of kernels from any number of programs for its chip.
type Machine struct {
	*interp.Machine
	Thread
	chip   *arch.Chip
	random *rand.Rand
}

// NewMachine returns a machine as a compute kernel's startup leaves it, with junk in all that startup does not set.
// Its rows have width lanes, a multiple of 32: each 32 are a copy of the chip that runs the same instructions.
func NewMachine(chip *arch.Chip, dst arch.Format, width int) *Machine {
	m := &Machine{Machine: interp.New(chip, dst, width), chip: chip, random: rand.New(rand.NewPCG(1, 2))}
	m.Scramble(Everything)
	return m
}

// Init runs a kernel's init.
func (m *Machine) Init(k *Kernel, args Args) (Step, error) { return m.perform(k, "init", args) }

// Call runs a kernel's call.
func (m *Machine) Call(k *Kernel, args Args) (Step, error) { return m.perform(k, "call", args) }

func (m *Machine) perform(k *Kernel, part string, args Args) (Step, error) {
	step, err := m.issue(k, part, args)
	if err == nil {
		err = m.Run(step)
	}
	return step, err
}

// Run executes the instructions of a step that was issued earlier, and says which one it refused.
func (m *Machine) Run(step Step) error {
	for i, word := range step.Words {
		if err := m.ExecWord(word); err != nil {
			if step.tree != nil { // the interpreter knows only the number of an opcode that it does not model
				if name := step.tree.InstructionName(m.chip, word); !strings.Contains(err.Error(), name) {
					err = fmt.Errorf("%s: %w", name, err)
				}
			}
			return fmt.Errorf("instruction %d of the %s: %w", i, step.Part, err)
		}
	}
	return nil
}

// Scramble puts junk in some places, as another kernel might. Naming any replay slot empties them all.
func (m *Machine) Scramble(places Shared) {
	for reg := range arch.FirstProgrammable + arch.Programmable {
		if (places.Registers & changeable).Has(reg) {
			lanes := m.Reg(reg)
			for i := range lanes {
				if lanes[i] = lanes[0]; i == 0 || reg.General() { // a constant is the same in every lane
					lanes[i] = m.random.Uint32()
				}
			}
		}
	}
	for mode := range addrModes {
		if places.AddrModes>>mode&1 != 0 {
			m.SetAddrMode(mode, 5*arch.RowStride)
		}
	}
	if places.Replay != 0 {
		m.replay = interp.Replay{}
	}
}

// TileRows is the number of rows in a tile of Dst.
const TileRows = arch.TileStride / arch.RowStride

// SetTile fills a tile of Dst row by row, and repeats the values if they are too few.
func (m *Machine) SetTile(tile int, values []uint32) {
	at := 0
	for row := range TileRows {
		for lanes := m.Row(tile*arch.TileStride + row*arch.RowStride); len(lanes) > 0; {
			n := copy(lanes, values[at:])
			lanes, at = lanes[n:], (at+n)%len(values)
		}
	}
}

// Tile returns a copy of a tile of Dst, in SetTile's order.
func (m *Machine) Tile(tile int) []uint32 {
	rows := make([][]uint32, TileRows)
	for row := range rows {
		rows[row] = m.Row(tile*arch.TileStride + row*arch.RowStride)
	}
	return slices.Concat(rows...)
}
