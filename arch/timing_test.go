package arch

import (
	"slices"
	"testing"
)

// The expectations are the "Instruction scheduling" sections of the ISA manual.
func TestGap(t *testing.T) {
	var (
		madToL0  = Instr{Op: SFPMAD, A: 1, B: 2, C: 3}
		moveToL0 = Instr{Op: SFPMOV, C: 1}
		swap     = Instr{Op: SFPSWAP, Mod: 1, C: 1, D: 2}
		rotate   = Instr{Op: SFPSHFT2, Mod: 3, C: 1, D: 2}
	)
	const absent = Gap(255) // Wormhole lacks the mode
	for _, c := range []struct {
		name                string
		first, second       Instr
		wormhole, blackhole Gap
	}{
		{"a quick result", moveToL0, Instr{Op: SFPMAD, D: 1}, NoGap, NoGap},
		{"a slow result", madToL0, Instr{Op: SFPMAD, A: 1, B: 1, D: 1}, Hazard, Stall},
		{"an unrelated read", madToL0, Instr{Op: SFPMAD, A: 1, B: 1, C: 1, D: 1}, NoGap, NoGap},
		{"an overwrite", madToL0, moveToL0, NoGap, NoGap},
		{"a store", madToL0, Instr{Op: SFPSTORE}, Hazard, Stall},
		{"half a load", madToL0, Instr{Op: SFPLOADI, Mod: 8}, Hazard, Stall},
		{"an immediate multiply", Instr{Op: SFPMULI}, Instr{Op: SFPADDI}, Hazard, Stall},
		{"a table's fixed registers", madToL0, Instr{Op: SFPLUT, Mod: 4, D: 5}, Hazard, Stall},
		{"IADD through VC", madToL0, Instr{Op: SFPIADD, Mod: 4, D: 1}, Hazard, Stall},
		{"IADD through VD", madToL0, Instr{Op: SFPIADD, Mod: 4, C: 1}, Hazard, Hazard},
		{"SHFT through VD", madToL0, Instr{Op: SFPSHFT, C: 1}, Hazard, Hazard},
		{"AND through VD", madToL0, Instr{Op: SFPAND, C: 1}, Hazard, Stall},
		{"AND through VB", madToL0, Instr{Op: SFPAND, Mod: 1, C: 1, D: 2}, absent, Hazard},
		{"OR's VD, seen but not read", madToL0, Instr{Op: SFPOR, Mod: 1, B: 1, C: 2}, absent, Stall},
		{"SHFT2 through VB", madToL0, Instr{Op: SFPSHFT2, Mod: 5, C: 1, D: 2}, Hazard, Hazard},
		{"a rounding's VB, seen but not read", madToL0, Instr{Op: SFPSTOCHRND, Mod: 1, C: 1, D: 2}, NoGap, Stall},
		{"CONFIG's L0", madToL0, Instr{Op: SFPCONFIG, D: 12}, Hazard, Hazard},
		{"a plain SWAP", madToL0, Instr{Op: SFPSWAP, D: 1}, Hazard, Stall},
		{"a sorting SWAP", madToL0, Instr{Op: SFPSWAP, Mod: 1, D: 1}, Hazard, Hazard},
		{"into a shuffle", madToL0, Instr{Op: SFPSHFT2, Mod: 3, D: 1}, Hazard, Hazard},
		{"anything after SWAP", swap, Instr{Op: SFPLOADI, D: 5}, Stall, Stall},
		{"a NOP after SWAP", swap, Instr{Op: SFPNOP}, NoGap, NoGap},
		{"a counter after SWAP", swap, Instr{Op: INCRWC}, NoGap, NoGap},
		{"a move after a shuffle", rotate, moveToL0, Hazard, Stall},
		{"a load after a shuffle", rotate, Instr{Op: SFPLOAD}, NoGap, Stall},
		{"a shuffle after a shuffle", rotate, rotate, NoGap, Stall},
	} {
		for chip, want := range map[*Chip]Gap{WormholeB0: c.wormhole, Blackhole: c.blackhole} {
			if got := chip.Gap(c.first, c.second); want != absent && got != want {
				t.Errorf("%s on %s: gap %d, want %d", c.name, chip, got, want)
			}
		}
	}
}

func TestTime(t *testing.T) {
	square := Instr{Op: SFPMUL, C: RegZero}
	stream := []Instr{square, square, {Op: SFPNOP}, square}
	if got := WormholeB0.Time(stream); got.Cycles() != 4 || !slices.Equal(got.Hazards, []int{1}) {
		t.Errorf("Wormhole: %+v, want 4 cycles and a hazard at 1", got)
	}
	if got := Blackhole.Time(stream); got.Cycles() != 5 || got.Hazards != nil {
		t.Errorf("Blackhole: %+v, want 5 cycles and no hazard", got)
	}
}
