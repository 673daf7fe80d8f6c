package schedule

import "github.com/sfpugen/sfpugen/ir/asm"

// writeOut turns the state into lines, with a temp for each load and each copy.
func (s *search) writeOut() Schedule {
	out := Schedule{Cycles: s.cycles(), Excess: int(s.total.excess)}
	resident := map[*asm.Temp]*asm.Temp{}
	for _, index := range s.hoisted {
		src := &s.sources[index]
		var loaded *asm.Temp
		for _, line := range src.Load {
			line.In[asm.D], loaded = loaded, &asm.Temp{Value: src.Temp.Value}
			line.Def = loaded
			out.Setup = append(out.Setup, line)
		}
		resident[src.Temp] = loaded
		out.Resident = append(out.Resident, loaded)
	}
	temps := make([]*asm.Temp, len(s.values))
	for _, u := range s.order {
		for at := s.units[u].first; at < s.units[u].end; at++ {
			st, line := &s.steps[at], *s.lines[at]
			for field, v := range st.in {
				if v >= 0 {
					line.In[field] = temps[v]
				} else if hoisted := resident[line.In[field]]; hoisted != nil {
					line.In[field] = hoisted
				}
			}
			line.Masked = s.masked(u)
			if s.units[u].loader {
				line.Def = &asm.Temp{Value: line.Value, Row: line.Row}
			}
			if st.def != none {
				temps[st.def] = line.Def
			}
			out.Lines = appendProtected(out.Lines, line, s.overwrites(at))
		}
	}
	return out
}

// appendProtected appends a line, after copies of the live operands that it would destroy.
func appendProtected(lines []asm.Line, line asm.Line, o overwritten) []asm.Line {
	protect := func(field int) {
		copied := asm.CopyOf(line.In[field])
		copied.Row = line.Row
		lines, line.In[field] = append(lines, copied), copied.Def
	}
	if o.exchange {
		line.In[asm.C], line.In[asm.D] = line.In[asm.D], line.In[asm.C]
	}
	if o.copyD {
		protect(asm.D)
	}
	if o.copyC {
		protect(asm.C)
	}
	return append(lines, line)
}
