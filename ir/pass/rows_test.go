package pass_test

import (
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/asm"
)

func TestEveryRowIsStoredOnceAndTheCounterEndsPastThem(t *testing.T) {
	body := func(x Float) Float { return Horner(x, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) }
	for _, allowed := range []Shared{0, Replay} {
		r := compiled(t, Kernel{Body: body, MayUse: []Allowance{{Blackhole: allowed}}}, arch.Blackhole)
		if replays := r.Bodies[0].Replayed() > 0; replays != (allowed == Replay) || r.Bodies[0].StepsOnce != replays {
			t.Errorf("allowed %#x, it replays %d instructions", allowed, r.Bodies[0].Replayed())
		}
		for _, rows := range []int{1, 2, 3, 7, 8, 15, 32} {
			stream, _ := r.Stream(asm.Call{Rows: rows})
			counter, stored := 0, 0
			for _, issued := range stream {
				switch in := issued.Instr; in.Op {
				case arch.INCRWC:
					counter += int(in.Imm)
				case arch.SFPSTORE:
					if at := counter + int(in.Imm); at != stored*arch.RowStride || in.AddrMode != arch.Blackhole.AddrModeKeep {
						t.Fatalf("row %d of %d is stored at %d in address mode %d", stored, rows, at, in.AddrMode)
					}
					stored++
				}
			}
			if stored != rows || counter != rows*arch.RowStride {
				t.Errorf("%d rows: %d stores, and the counter ends at %d", rows, stored, counter)
			}
		}
	}
}

func TestOnlyAllowedRegistersAreProgrammed(t *testing.T) {
	k := Kernel{Body: func(x Float) Float { return Horner(x, 0.1, 0.2, 0.3) }, MayUse: []Allowance{{Dst: FP32, WormholeB0: L12 | L14}}}
	for chip, want := range map[*arch.Chip]Shared{arch.WormholeB0: L12 | L14, arch.Blackhole: 0} {
		var set arch.RegSet
		for _, held := range compiled(t, k, chip).Programmable {
			set |= held.Reg.Set()
		}
		if set != want.Registers() {
			t.Errorf("%s: the init sets %#x, not %#x", chip, set, want)
		}
	}
}
