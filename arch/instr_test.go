package arch

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEveryRowSurvivesEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, chip := range Chips {
		for i := range chip.rows {
			spec := &chip.rows[i]
			for _, mod := range spec.Mods {
				if chip.Spec(spec.Op, mod) != spec {
					t.Errorf("%s mode %d has two rows", spec.Name, mod)
				}
				for range 20 {
					in := Instr{Op: spec.Op}
					for _, s := range spec.layout {
						in.Set(s.field, random.Uint32N(1<<s.on(chip).width))
					}
					in.Mod = mod
					word, err := chip.Encode(in)
					back, decodeErr := chip.Decode(word)
					if err != nil || decodeErr != nil || back != in {
						t.Fatalf("%s: %+v became %#08x, then %+v (%v, %v)", chip, in, word, back, err, decodeErr)
					}
				}
			}
		}
	}
}

func TestEveryOperandHasASlot(t *testing.T) {
	for _, spec := range Blackhole.rows {
		var slots Field
		for _, s := range spec.layout {
			slots |= s.field
		}
		if missing := (spec.Reads | spec.Writes | spec.missed | spec.phantom) &^ slots; missing != 0 {
			t.Errorf("%s modes %v: fields %b are not in the word", spec.Name, spec.Mods, missing)
		}
	}
}

func TestWordsAndMacros(t *testing.T) {
	for _, c := range []struct {
		chip  *Chip
		in    Instr
		word  uint32
		macro string
	}{
		{WormholeB0, Instr{Op: SFPNOP}, 0x8f000000, "TTI_SFPNOP"},
		{WormholeB0, Instr{Op: SFPMAD, A: 1, B: 2, C: 3, D: 4}, 0x84012340, "TTI_SFPMAD(1, 2, 3, 4, 0)"},
		{WormholeB0, Instr{Op: SFPLOAD, D: 1, AddrMode: 3, Imm: 64}, 0x7010c040, "TTI_SFPLOAD(1, 0, 3, 64)"},
		{Blackhole, Instr{Op: SFPSTORE, D: 1, AddrMode: 6, Imm: 2}, 0x7210c002, "TTI_SFPSTORE(1, 0, 6, 2)"},
		{WormholeB0, Instr{Op: SFPLOADI, D: 7, Mod: 8, Imm: 0x3f80}, 0x71783f80, "TTI_SFPLOADI(7, 8, 0x3f80)"},
		{WormholeB0, Instr{Op: SFPIADD, C: 1, D: 2, Mod: 5, Imm: 0xfff}, 0x79fff125, "TTI_SFPIADD(0x0fff, 1, 2, 5)"},
		{Blackhole, Instr{Op: SFPAND, B: 12, C: 1, D: 2, Mod: 1}, 0x7e00c121, "TTI_SFPAND(12, 1, 2, 1)"},
		{Blackhole, Instr{Op: SFPSTOCHRND, B: 1, C: 1, D: 2, Mod: 7}, 0x8e001127, "TTI_SFP_STOCH_RND(0, 0, 1, 1, 2, 7)"},
		{WormholeB0, Instr{Op: INCRWC, Imm: 2}, 0x38008000, "TTI_INCRWC(0, 2, 0, 0)"},
	} {
		if word, err := c.chip.Encode(c.in); err != nil || word != c.word {
			t.Errorf("%s encodes as %#08x (%v), want %#08x", c.macro, word, err, c.word)
		}
		if macro := c.chip.Macro(c.in, ""); macro != c.macro {
			t.Errorf("got %s, want %s", macro, c.macro)
		}
	}
	const want = "TT_SFPLOAD(1, 0, 7, base + 2)"
	if got := Blackhole.Macro(Instr{Op: SFPLOAD, D: 1, AddrMode: 7}, "base + 2"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEncodeRefuses(t *testing.T) {
	for in, want := range map[Instr]string{
		{Op: SFPIADD, Mod: 5, Imm: 0xffff}: "does not fit a 12-bit field",
		{Op: SFPLOAD, AddrMode: 7}:         "does not fit a 2-bit field",
		{Op: SFPMAD, Mod: 1}:               "SFPMAD with mode 1 is not modelled on Wormhole B0",
		{Op: SFPMAD, Mod: 200}:             "mode 200",
	} {
		if _, err := WormholeB0.Encode(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", in, err, want)
		}
	}
}

func TestDecodeRefuses(t *testing.T) {
	for word, want := range map[uint32]string{
		0x93000000: "opcode 0x93 is not modelled",
		0x99000120: "SFPARECIP with mode 0 is not modelled on Wormhole B0",
		0x8e200121: "sets bits that are not modelled", // stochastic rounding
	} {
		if _, err := WormholeB0.Decode(word); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%#08x: got %v, want %q", word, err, want)
		}
	}
}

func TestARowOfOneChipLeavesTheOthersAlone(t *testing.T) {
	quick := *WormholeB0.Spec(SFPMAD, Plain)
	quick.Slow = false
	third := NewChip(Chip{Name: "third"}, append(WormholeB0.Rows(), quick)...)
	if third.Spec(SFPMAD, Plain).Slow || !WormholeB0.Spec(SFPMAD, Plain).Slow || third.Has(SFPGT, CompareToFlags) {
		t.Error("the chips share rows")
	}
}

func TestAModeNameMeansOneNumber(t *testing.T) {
	numbers := map[string]uint8{}
	for op, names := range modeNames {
		for mod, name := range names {
			if earlier, named := numbers[name]; named && earlier != mod || !Blackhole.Has(op, mod) {
				t.Errorf("%s is mode %d of %s, which is not a row, or also mode %d", name, mod, op, earlier)
			}
			numbers[name] = mod
		}
	}
}
