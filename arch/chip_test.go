package arch

import "testing"

func TestNamesIgnoreCase(t *testing.T) {
	for name, want := range map[string]*Chip{"Wormhole_B0": WormholeB0, "BH": Blackhole, "grayskull": nil} {
		if got, err := ChipNamed(name); got != want || (err != nil) != (want == nil) {
			t.Errorf("ChipNamed(%q) = %v, %v", name, got, err)
		}
	}
	for name, want := range map[string]Format{"FP32": FP32, "bf16": BF16, "any": 0} {
		if got, err := FormatNamed(name); got != want || (err != nil) != (want == 0) {
			t.Errorf("FormatNamed(%q) = %v, %v", name, got, err)
		}
	}
}
