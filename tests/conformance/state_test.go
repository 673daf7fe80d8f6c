package conformance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
)

// A state maps the keys of a case to their words. L0 to L14, FP32 and BF16 have 32 words,
// F and E have one, and S has a pair for each entry of the flag stack.
type state map[string][]uint32

func parseState(text string) (state, error) {
	s := state{}
	for item := range strings.FieldsSeq(text) {
		key, values, _ := strings.Cut(item, "=")
		words := []uint32{}
		for value := range strings.FieldsFuncSeq(values, func(r rune) bool { return r == ',' || r == '/' }) {
			word, err := strconv.ParseUint(value, 16, 32)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
			if key == "BF16" {
				word <<= 16
			}
			words = append(words, uint32(word))
		}
		if len(key) > 1 && len(words) == 1 {
			words = slices.Repeat(words, arch.Lanes)
		}
		s[key] = words
	}
	return s, nil
}

func (s state) format() arch.Format {
	if s["BF16"] != nil {
		return arch.BF16
	}
	return arch.FP32
}

// vectors returns the machine's registers and one Dst row, under the keys that cases use.
func (s state) vectors(m *interp.Machine, address int) state {
	views := state{strings.ToUpper(s.format().String()): m.Row(address)}
	for r := range arch.FirstProgrammable + arch.Programmable {
		views[r.String()] = m.Reg(r)
	}
	return views
}

// apply sets up a machine. What the case leaves open gets junk.
func (s state) apply(m *interp.Machine, address int) error {
	for r := range arch.Reg(arch.Registers) {
		for lane := range m.Reg(r) {
			m.Reg(r)[lane] = uint32(int(r)*arch.Lanes+lane+1) * 0x9e3779b9
		}
	}
	for key, view := range s.vectors(m, address) {
		copy(view, s[key])
	}
	for entry := range slices.Chunk(s["S"], 2) {
		m.SetFlags(interp.Flags{Lanes: entry[:1], Predication: entry[1] != 0})
		if err := m.Exec(arch.Instr{Op: arch.SFPPUSHC}); err != nil {
			return err
		}
	}
	m.SetFlags(interp.Flags{Lanes: s["F"], Predication: !slices.Equal(s["E"], []uint32{0})})
	return nil
}

// snapshot copies all the state of a machine that a case can speak of.
func (s state) snapshot(m *interp.Machine, address int) state {
	words := func(f interp.Flags) []uint32 {
		if f.Predication {
			return []uint32{f.Lanes[0], 1}
		}
		return []uint32{f.Lanes[0], 0}
	}
	now := words(m.Flags())
	shot := state{"F": now[:1], "E": now[1:], "S": nil}
	for _, saved := range m.FlagStack() {
		shot["S"] = append(shot["S"], words(saved)...)
	}
	for key, view := range s.vectors(m, address) {
		shot[key] = slices.Clone(view)
	}
	return shot
}
