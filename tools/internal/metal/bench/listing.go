package bench

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// A Listing is what the compiler made of a header for one chip and format.
type Listing struct {
	Arch string `json:"arch"`
	Dst  string `json:"dst"`
	Cost
	Lines []Line `json:"lines"`
}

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

// List lists a call up to its first store. If read is not nil, it also traces the values of the input that read gives.
func (h *Foreign) List(ctx context.Context, model *dsl.Kernel, target dsl.Target, read func(sweep.Subject) (ulp.Point, error)) (Listing, error) {
	listing := Listing{Arch: target.Chip.Name, Dst: target.Dst.String()}
	k, err := h.Compile(ctx, model, target)
	if err != nil {
		return listing, err
	}
	var input ulp.Point
	operands, scalars := len(k.Subject.Signature.Operands), PlainScalars(k.Subject.Signature)
	if read != nil {
		if input, err = read(k.Subject); err != nil {
			return listing, err
		}
		scalars = input[operands:][:len(scalars)]
	}
	if listing.Cost, err = k.Cost(scalars); err != nil {
		return listing, err
	}
	listing.Lines, err = k.firstRow(input[:operands], scalars)
	for i := 0; i < len(listing.Lines) && read == nil; i++ {
		listing.Lines[i].Wrote, listing.Lines[i].Disabled = nil, false
	}
	return listing, err
}

func (k *ForeignKernel) firstRow(operands, scalars []uint32) ([]Line, error) {
	stream, err := k.issue(scalars)
	if err != nil {
		return nil, err
	}
	trial := Trial{Signature: k.Subject.Signature, Layout: Usual(len(operands)), Operands: slices.Collect(slices.Chunk(operands, 1))}
	machine, err := k.Ready(trial, stream.Init)
	if err != nil {
		return nil, err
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

func (l Listing) String() string {
	text := fmt.Sprintf("%.4g vector cycles (modelled) and %.3g scalar instructions per row over %d rows; %d bytes of code\n",
		l.CyclesPerRow, l.ScalarsPerRow, arch.RowsPerCall, l.CodeBytes)
	if len(l.SoftFloat) > 0 {
		text += fmt.Sprintf("soft-float calls: %s\n", strings.Join(l.SoftFloat, ", "))
	}
	lines := table.New("#", "live", "instruction, up to the first result", "")
	for i, line := range l.Lines {
		var remarks []string
		for _, remark := range []struct {
			text  string
			holds bool
		}{{"stalls", line.Stall}, {"HAZARD", line.Hazard}, {"lane disabled", line.Disabled}} {
			if remark.holds {
				remarks = append(remarks, remark.text)
			}
		}
		for _, write := range line.Wrote {
			remarks = append(remarks, fmt.Sprintf("%s = %s (%s)", write.To, write.Bits, write.Bits.Hex()))
		}
		lines.Add(fmt.Sprint(i), fmt.Sprint(line.Live), line.Text, strings.Join(remarks, ", "))
	}
	return text + "\n" + lines.Text()
}
