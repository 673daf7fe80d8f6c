package ulp_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]ulp.Bits{
		"1.5": 0x3fc00000, " +1.5f ": 0x3fc00000, "0x1.8p0": 0x3fc00000, "0X3FC00000": 0x3fc00000, "0x3fc0": 0x3fc00000,
		"-0.0": 0x80000000, "0x0": 0, "−2": 0xc0000000, "-Infinity": 0xff800000, "1e999": 0x7f800000,
		"NaN": 0x7fc00000, "-nan": 0xffc00000, "0x7f800001": 0x7f800001,
		"7.038531e-26": 0x15ae43fd, // float64 rounds this one onto a tie
	} {
		if got, err := ulp.ParseNumber(text); err != nil || ulp.BitsOf(got) != want {
			t.Errorf("%q is %s (%v), want %s", text, ulp.BitsOf(got).Hex(), err, want.Hex())
		}
	}
}

func TestPrintedNumbersReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bits := ulp.Bits(rapid.Uint32().Draw(t, "bits"))
		if got, err := ulp.ParseNumber(bits.String()); err != nil || ulp.BitsOf(got) != bits {
			t.Fatalf("%s prints as %v and reads back as %v (%v)", bits.Hex(), bits, got, err)
		}
	})
}

func TestParseValues(t *testing.T) {
	for text, want := range map[string]ulp.Values{
		"all": {}, "-16:16": between(-16, 16), "1..2": between(1, 2), "0:0": ulp.Only(0, 0), "0.5, 2,": ulp.Only(0.5, 2),
		"0:1:3": ulp.Only(0, 0.5, 1), "1:100:log3,7": ulp.Only(1, 10, 100, 7),
	} {
		got, err := ulp.ParseValues(text)
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-15, 0)); err != nil || diff != "" {
			t.Errorf("%q: %v %s", text, err, diff)
		}
	}
	for text, want := range map[string]string{
		"2:1": "2:1 is reversed", "1:two": `"two" is not a number`, "0x123": "not a bit pattern", "1:nan": "cannot end at NaN",
		"1:2,3": "cannot be part of a list", "1:2:0.1": "number of points", "0:2:log5": "cannot reach zero",
		"0:inf:5": "finite ends", "1:2:3:4": "too many parts", "": "not a number", "1:2:99999999": "number of points",
	} {
		if _, err := ulp.ParseValues(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func between(lo, hi float64) ulp.Values { return ulp.Values{Range: ulp.Range{Lo: lo, Hi: hi}} }
