package schedule

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir/asm"
)

// Some instructions want an operand in one particular register. The search gives out no registers, but it
// charges a move wherever a value is made while another that wants the same register is live.

// claims counts, in four bits for each register, the live values that want it.
type claims uint32

func (c claims) meets(one claims) bool { return c&(one*0xf) != 0 }

// markClaims finds the register that each value is wanted in, if there is one.
func (s *search) markClaims() {
	for at, line := range slices.Backward(s.lines) {
		st := &s.steps[at]
		for reg := range line.Pin.All() {
			s.claim(st.in[asm.C], 1<<(4*reg))
		}
		if st.tied && st.def != none && s.values[st.def].claim != 0 && line.Kind != asm.Rename {
			s.claim(st.in[asm.D], s.values[st.def].claim)
		}
	}
}

func (s *search) claim(v int32, c claims) {
	if v < 0 {
		return
	}
	s.values[v].claim = c
	// Any load of a source may come to serve this use.
	if source := s.values[v].source; source != none {
		for _, instance := range s.sources[source].instances {
			s.values[instance].claim = c
		}
	}
}

// contested reports whether another value wants the register of a source, which then cannot stay there for the whole loop.
func (s *search) contested(source int) bool {
	c := s.values[s.sources[source].instances[0]].claim
	return c != 0 && slices.ContainsFunc(s.values, func(v value) bool {
		firstHalf := v.source == none && s.units[v.unit].loader
		return v.claim == c && v.source != int32(source) && !firstHalf
	})
}
