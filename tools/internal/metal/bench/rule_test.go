package bench

import (
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

func word(t *testing.T, chip *arch.Chip, in arch.Instr) []uint32 {
	t.Helper()
	encoded, err := chip.Encode(in)
	if err != nil {
		t.Fatal(err)
	}
	return []uint32{encoded}
}

func TestRunUnderNamesWhatAStepBreaks(t *testing.T) {
	for _, chip := range arch.Chips {
		program := func(to arch.Reg) []uint32 {
			return slices.Concat(word(t, chip, arch.Instr{Op: arch.SFPLOADI, Imm: 0x4000}), word(t, chip, arch.Instr{Op: arch.SFPCONFIG, D: to}))
		}
		copyFrom := func(from arch.Reg) []uint32 { return word(t, chip, arch.Instr{Op: arch.SFPMOV, C: from}) }
		for _, c := range []struct {
			words         []uint32
			reads, writes string
			fault         string
		}{
			{slices.Concat(program(12), copyFrom(12)), "none", "L0, L12", ""},
			{slices.Concat(program(13), program(14)), "none", "L0, L13-14", "changes L13-14"},
			{program(11), "none", "L0, L11", "leaves 2 in L11"},
			{word(t, chip, arch.Instr{Op: arch.SFPSWAP, Mod: arch.MinToVD, C: 11}), "L0, L11", "L0", ""},
			{copyFrom(14), "L14", "L0", "relies on L14"},
			{word(t, chip, arch.Instr{Op: arch.SFPLOAD, AddrMode: chip.AddrModeKeep - 1}), "ADDR_MOD_6", "L0", "relies on ADDR_MOD_6"},
			{word(t, chip, arch.Instr{Op: arch.SFPSTORE, D: 2, AddrMode: chip.AddrModeKeep, Imm: 66}), "L2, ADDR_MOD_7", "none", "writes row 1 of tile 1"},
			{[]uint32{opSetC16<<24 | uint32(chip.Thread.AddrModeDst+6)<<16}, "none", "ADDR_MOD_6", "changes ADDR_MOD_6"},
			{append([]uint32{opReplay<<24 | 31<<14 | 2<<4 | 1}, program(12)...), "none", "replay slot 0, replay slot 31", "changes replay slot 0"},
		} {
			executed, err := new(interp.Replay).Expand(c.words)
			if err != nil {
				t.Fatal(err)
			}
			effects := effectsOf(chip, c.words, executed)
			step := Step{Part: "call", Words: executed, effects: func() Effects { return effects }}
			r := rig{Machine: NewMachine(chip, arch.FP32, arch.Lanes)}
			fault, err := r.runUnder(Shared{}, Shared{Registers: 1 << 12}, step)
			fault += r.strayed(nil)
			if err != nil || effects.Reads.String() != c.reads || effects.Writes.String() != c.writes || (fault == "") != (c.fault == "") || !strings.Contains(fault, c.fault) {
				t.Errorf("%s, %x: got %+v, %q, %v; want %+v", chip, c.words, effects, fault, err, c)
			}
		}
	}
}

func TestBlameFindsEachRefusal(t *testing.T) {
	for _, bad := range [][]int{nil, {0}, {2, 4}} {
		kernels := []*Kernel{{index: 0}, {index: 1}, {index: 2}, {index: 3}, {index: 4}}
		err := blame(kernels, true, func(some []*Kernel) error {
			if slices.ContainsFunc(some, func(k *Kernel) bool { return slices.Contains(bad, k.index) }) {
				return &metal.CompileError{}
			}
			for _, k := range some {
				k.Program = new(metal.Program)
			}
			return nil
		})
		for i, k := range kernels {
			if refused := slices.Contains(bad, i); err != nil || refused != (k.Refusal != nil) || refused != (k.Program == nil) {
				t.Errorf("with %v refused, kernel %d is %+v; %v", bad, i, k, err)
			}
		}
	}
}
