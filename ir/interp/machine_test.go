package interp_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestMadDiffersFromIEEEAndBetweenChips(t *testing.T) {
	for name, c := range map[string]struct{ a, b, c, wormhole, blackhole uint32 }{
		"ordinary":                 {0x40000000, 0x40400000, 0x3f800000, 0x40e00000, 0x40e00000},
		"residual is a sticky bit": {0x3f800001, 0x3f800001, 0xbf800002, 0x32800000, 0x32800000},
		"subnormal factor":         {0x00400000, 0x7f000000, 0, 0, 0},
		"negative zero":            {0x80000000, 0x3f800000, 0x80000000, 0, 0x80000000},
		"overflow before the add":  {0x7f000000, 0x40000000, 0xff7fffff, 0x7f800000, 0x7f800000},
		"infinity times zero":      {0xff800000, 0, 0x3fc00000, 0xffc00001, 0x7fc00000},
	} {
		for chip, want := range map[*arch.Chip]uint32{arch.WormholeB0: c.wormhole, arch.Blackhole: c.blackhole} {
			if got := interp.Mad(chip, c.a, c.b, c.c); got != want {
				t.Errorf("%s on %s: %08x, want %08x", name, chip, got, want)
			}
		}
	}
}

func TestNestedConditions(t *testing.T) {
	const notNegative, zero = 4, 6
	set := func(value uint16) arch.Instr { return arch.Instr{Op: arch.SFPLOADI, Mod: 2, D: 1, Imm: value} }
	m := interp.New(arch.WormholeB0, arch.FP32, arch.Lanes)
	copy(m.Reg(0), []uint32{0, 5, 0x80000000})
	for _, in := range []arch.Instr{
		{Op: arch.SFPSETCC, Mod: notNegative},
		{Op: arch.SFPPUSHC},
		{Op: arch.SFPSETCC, Mod: zero}, set(1),
		{Op: arch.SFPCOMPC}, set(2),
		{Op: arch.SFPPOPC},
		{Op: arch.SFPCOMPC}, set(3),
	} {
		must(t, m.Exec(in))
	}
	if got := m.Reg(1)[:3]; !slices.Equal(got, []uint32{1, 2, 3}) || m.Flags().Lanes[0] != 1<<2 {
		t.Errorf("got %v with flags %+v, want 1 2 3 with only lane 2 enabled", got, m.Flags())
	}
	must(t, m.Exec(arch.Instr{Op: arch.SFPENCC}))
	if !m.Flags().AllEnabled() || m.FlagStack() != nil {
		t.Errorf("left flags %+v and stack %+v", m.Flags(), m.FlagStack())
	}
}

func TestRefusals(t *testing.T) {
	push, off := arch.Instr{Op: arch.SFPPUSHC}, arch.Instr{Op: arch.SFPENCC, Mod: 10}
	for want, program := range map[string][]arch.Instr{
		"SFPARECIP with mode 0 is not modelled":   {{Op: arch.SFPARECIP}},
		"TTI_SFPMOV(0, 0, 9, 0) is not modelled":  {{Op: arch.SFPMOV, D: 9}},
		"VD must be at most 11":                   {{Op: arch.SFPSTORE, D: 12}},
		"VC must be L9":                           {{Op: arch.SFPMUL}},
		"VA or VB must be L10":                    {{Op: arch.SFPADD}},
		"sign-extended":                           {{Op: arch.SFPDIVP2, Imm: 0xff}},
		"immediate must be at most 0":             {{Op: arch.SFPSETMAN, Mod: 1, Imm: 1}},
		"must be even":                            {{Op: arch.SFPLOAD, Imm: 1}},
		"top 16 bits of a float, not one of fp32": {{Op: arch.SFPLOAD, Mod: 2}},
		"flag stack is empty":                     {{Op: arch.SFPPOPC}},
		"flag stack already holds 8":              slices.Repeat([]arch.Instr{push}, arch.FlagStackDepth+1),
		"predication is off":                      {off, {Op: arch.SFPSETCC}},
		"a lane is disabled":                      {{Op: arch.SFPSETCC}, {Op: arch.SFPCONFIG, D: 12}},
		"L0 differs between lanes":                {{Op: arch.SFPMOV, C: 15}, {Op: arch.SFPCONFIG, D: 12}},
		"LaneConfig must stay zero":               {{Op: arch.SFPMOV, C: 10}, {Op: arch.SFPCONFIG, D: 15}},
		"only L11 to L14 and LaneConfig":          {{Op: arch.SFPCONFIG, D: 4}},
	} {
		m := interp.New(arch.WormholeB0, arch.FP32, arch.Lanes)
		last := len(program) - 1
		for _, in := range program[:last] {
			must(t, m.Exec(in))
		}
		wantError(t, m.Exec(program[last]), want)
	}
	for word, want := range map[uint32]string{
		0x04000010: "must be expanded", 0xb2030001: "SETC16 of register 3", 0x37200004: "SETRWC", 0x26000000: "opcode 0x26",
	} {
		wantError(t, interp.New(arch.WormholeB0, arch.FP32, arch.Lanes).ExecWord(word), want)
	}
}

func TestDstAddressing(t *testing.T) {
	for chip, addrMod6 := range map[*arch.Chip]uint32{arch.WormholeB0: 29, arch.Blackhole: 34} {
		m := interp.New(chip, arch.FP32, arch.Lanes)
		store := func(mode uint8) uint32 {
			return encode(t, chip, arch.Instr{Op: arch.SFPSTORE, D: arch.RegOne, AddrMode: mode})[0]
		}
		for _, word := range []uint32{
			0xb2000002 | addrMod6<<16, // ADDR_MOD_6 adds 2
			0xb2010040,                // the Dst offset is one tile
			0x910000f1,                // LaneConfig is zero
			0xa2800080,                // STALLWAIT
			store(chip.AddrModeKeep - 1), store(chip.AddrModeKeep),
			0x38010000, // INCRWC by 4
			store(chip.AddrModeKeep - 1),
			0x37120004, 0x37120004, // SETRWC twice, each 8 past the saved counter
			store(chip.AddrModeKeep - 1),
		} {
			must(t, m.ExecWord(word))
		}
		current, saved := m.Counter()
		if !slices.Equal(m.Written(), []int{64, 66, 70, 80}) || current != 18 || saved != 16 || m.Row(70)[31] != 0x3f800000 {
			t.Errorf("%s: wrote rows %v, counter %d, saved %d", chip, m.Written(), current, saved)
		}
	}
}

func randomInstr(random *rand.Rand, chip *arch.Chip) arch.Instr {
	for {
		in := arch.Instr{Op: arch.SFPLOAD + arch.Opcode(random.IntN(int(arch.SFPARECIP-arch.SFPLOAD)+1)), Mod: uint8(random.IntN(16))}
		spec := chip.Spec(in.Op, in.Mod)
		if spec == nil || in.Op == arch.SFPCONFIG {
			continue
		}
		for _, field := range arch.RegisterFields {
			if (spec.Reads|spec.Writes)&field != 0 {
				in.Set(field, random.Uint32N(11))
			}
		}
		in.Imm = uint16(random.Uint32() >> (16 + random.IntN(32)))
		return in
	}
}

// A wide machine on any engine must do what narrow portable ones do side by side.
func TestRandomProgramsAgreeAcrossEnginesAndWidths(t *testing.T) {
	const copies = 3
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 300 {
		chip, format := arch.Chips[trial%2], arch.Formats[trial/2%2]
		engines := interp.Engines()
		wide := interp.New(chip, format, copies*arch.Lanes)
		wide.Use(engines[trial/4%len(engines)])
		narrow := interp.New(chip, format, arch.Lanes)
		narrow.Use(interp.Portable())
		index := random.IntN(copies)
		part := func(all []uint32) []uint32 { return all[index*arch.Lanes:][:arch.Lanes] }
		for r := range arch.Reg(arch.Registers) {
			for lane := range wide.Reg(r) {
				wide.Reg(r)[lane] = random.Uint32()
			}
			copy(narrow.Reg(r), part(wide.Reg(r)))
		}
		for range 60 {
			in := randomInstr(random, chip)
			same := (wide.Exec(in) == nil) == (narrow.Exec(in) == nil) &&
				wide.Flags().Lanes[index] == narrow.Flags().Lanes[0] &&
				slices.Equal(part(wide.Row(int(in.Imm))), narrow.Row(int(in.Imm)))
			for r := range arch.Reg(arch.Registers) {
				same = same && slices.Equal(part(wide.Reg(r)), narrow.Reg(r))
			}
			if !same {
				t.Fatalf("trial %d: the machines differ after %s", trial, chip.Macro(in, ""))
			}
		}
	}
}
