package probe

import (
	"math/bits"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A Line is one instruction of a call, and what it did to one input.
type Line struct {
	Text   string `json:"text"`
	Stall  bool   `json:"stall,omitempty"`
	Hazard bool   `json:"hazard,omitempty"`
	// Live counts the general registers that a later instruction reads.
	Live int `json:"live"`
	// Disabled says that the input's lane was switched off when the instruction ran.
	Disabled bool    `json:"disabled,omitempty"`
	Wrote    []Write `json:"wrote,omitempty"`
}

// A Write is a value put in a register, or in Dst.
type Write struct {
	To   string   `json:"to"`
	Bits ulp.Bits `json:"bits"`
}

// FirstRow lists a call up to its first store, for one input. y is the second operand or the run-time scalar.
func (k *Kernel) FirstRow(x, y uint32) ([]Line, error) {
	stream, err := k.Stream(ArgsFor(y))
	if err != nil {
		return nil, err
	}
	machine := NewMachine(k.Chip, k.Call.Dst, arch.Lanes)
	if err := machine.Run(stream.Init); err != nil {
		return nil, err
	}
	for address := 0; address < arch.TileStride; address += arch.RowStride {
		copy(machine.Row(address), slices.Repeat([]uint32{x}, arch.Lanes))
		copy(machine.Row(arch.TileStride+address), slices.Repeat([]uint32{y}, arch.Lanes))
	}
	instrs := Decode(k.Chip, stream.Call.Words)
	live := liveAfter(k.Chip, instrs)
	var lines []Line
	for i, in := range instrs {
		flags := machine.Flags()
		line := Line{Text: Spell(k.Chip, stream.Call.Words[i]), Live: live[i], Disabled: flags.Predication && flags.Lanes[0]&1 == 0}
		if i > 0 {
			gap := k.Chip.Gap(instrs[i-1], in)
			line.Stall, line.Hazard = gap == arch.Stall, gap == arch.Hazard
		}
		if err := machine.ExecWord(stream.Call.Words[i]); err != nil {
			return nil, err
		}
		for reg := range arch.Reg(arch.Registers) {
			if k.Chip.Writes(in).Has(reg) && !line.Disabled {
				line.Wrote = append(line.Wrote, Write{reg.String(), ulp.Bits(machine.Reg(reg)[0])})
			}
		}
		if stored := machine.Written(); len(stored) > 0 && !line.Disabled {
			line.Wrote = []Write{{"Dst", ulp.Bits(machine.Row(stored[0])[0])}}
			return append(lines, line), nil
		}
		machine.ClearWritten()
		lines = append(lines, line)
	}
	return lines, nil
}

// liveAfter counts the live registers after each instruction. A write under a
// test keeps a register's old value alive only if something wrote one.
func liveAfter(chip *arch.Chip, instrs []arch.Instr) []int {
	predicated, written := make([]bool, len(instrs)), make([]arch.RegSet, len(instrs))
	var tested bool
	var stack []bool
	var sofar arch.RegSet
	for i, in := range instrs {
		sofar |= chip.Writes(in)
		predicated[i], written[i] = tested, sofar
		switch spec := chip.Spec(in.Op, in.Mod); {
		case in.Op == arch.SFPPUSHC:
			stack = append(stack, tested)
		case in.Op == arch.SFPPOPC && len(stack) > 0:
			tested, stack = stack[len(stack)-1], stack[:len(stack)-1]
		case in.Op == arch.SFPENCC:
			tested = false
		case spec != nil && spec.SetsFlag:
			tested = true
		}
	}
	counts := make([]int, len(instrs))
	var live arch.RegSet
	for i, in := range slices.Backward(instrs) {
		counts[i] = bits.OnesCount8(uint8(live & written[i]))
		if !predicated[i] {
			live &^= chip.Writes(in)
		}
		live |= chip.Reads(in)
	}
	return counts
}
