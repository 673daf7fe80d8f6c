package regalloc

import (
	"math/bits"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// steering says which register would spare each temp a later move.
type steering struct {
	budget arch.RegSet
	// becomes gives the carried value whose register a temp goes round a loop in.
	becomes map[*asm.Temp]*asm.Temp
	// wants gives the register that a temp is pinned to, and avoids those that others want while it is live.
	wants, avoids map[*asm.Temp]arch.RegSet
}

// steer works backwards, since a two-address instruction's result inherits its operand's register.
func steer(body *asm.Body) steering {
	s := steering{
		budget: 1<<body.Budget - 1, becomes: map[*asm.Temp]*asm.Temp{},
		wants: map[*asm.Temp]arch.RegSet{}, avoids: map[*asm.Temp]arch.RegSet{},
	}
	for _, line := range slices.Backward(body.Lines) {
		for _, carry := range line.Carries {
			s.becomes[carry.Next] = carry.Phi
		}
		if line.Pin != 0 {
			s.wants[line.In[asm.C]] = line.Pin
		}
		tied := line.In[asm.D]
		if phi := s.becomes[line.Def]; phi != nil && phi != line.Def && tied != nil {
			s.becomes[tied] = phi
		}
		if want := s.wants[line.Def]; want != 0 && tied != nil {
			s.wants[tied] = want
		}
	}
	if len(s.wants) > 0 {
		s.findConflicts(body)
	}
	return s
}

func (s steering) findConflicts(body *asm.Body) {
	for i, live := range slices.Backward(Live(body)) {
		var wanted arch.RegSet
		for _, t := range live {
			wanted |= s.wants[t]
		}
		for _, t := range live {
			s.avoids[t] |= wanted
		}
		if line := &body.Lines[i]; line.Def != nil && line.In[asm.D] != nil {
			s.avoids[line.In[asm.D]] |= s.avoids[line.Def]
		}
	}
}

func (s steering) pick(t *asm.Temp, free arch.RegSet) arch.Reg {
	var carried arch.RegSet
	if phi := s.becomes[t]; phi != nil {
		carried = phi.Reg.Set()
	}
	for _, choice := range [...]arch.RegSet{s.wants[t], carried, s.budget &^ s.avoids[t]} {
		if choice&free != 0 {
			return lowest(choice & free)
		}
	}
	return lowest(free)
}

func lowest(set arch.RegSet) arch.Reg { return arch.Reg(bits.TrailingZeros16(uint16(set))) }
