package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/pass/internal/schedule"
)

// A table lookup names none of its operands, and reads them from registers of its own choosing.
// It is lowered as one unit: a line that pins each entry of the table to its register, and then the instruction.

// A tableEntry is a constant in one such register. It shares no load with the same constant elsewhere.
type tableEntry struct {
	reg  arch.Reg
	bits uint32
}

func (l *lowering) lookUp(v *ir.Value, row int) (units []schedule.Unit) {
	x := l.temp(v.Args[0], row)
	if x.Fixed {
		copied := rename(x, x.Value, row)
		units, x = append(units, schedule.Unit{Lines: []asm.Line{copied}}), copied.Def
	}
	var lines []asm.Line
	pinned := v.Op.Info().Pinned
	for i, reg := range pinned[1:] {
		entry := l.tableEntry(reg, v.Args[1+i])
		lines = append(lines, asm.Line{Kind: asm.Keep, In: [4]*asm.Temp{asm.C: entry}, Pin: reg.Set(), Value: v, Row: row})
	}
	line := l.compute(v, form{instr: v.Instr()}, row)
	line.In[asm.C], line.Pin, line.Note = x, pinned[0].Set(), v.Label()+" = "+v.Op.String()+"("+v.Args[0].Label()+")"
	return append(units, schedule.Unit{Lines: append(lines, line)})
}

func (l *lowering) tableEntry(reg arch.Reg, constant *ir.Value) *asm.Temp {
	key := tableEntry{reg, constant.Aux}
	if l.tableEntries[key] == nil {
		named := *constant
		named.Written = ir.Phrase{Format: "table_" + reg.String()}
		l.tableEntries[key] = &asm.Temp{Value: &named}
		l.addSource(l.tableEntries[key])
		load := l.sources[len(l.sources)-1].Load
		load[len(load)-1].Note += ": " + constant.Label()
	}
	return l.tableEntries[key]
}

// registersForArguments lists the general registers, with those that a lookup needs last.
func registersForArguments(body *ir.Body) []arch.Reg {
	var pinned arch.RegSet
	for _, v := range body.Values {
		for _, reg := range v.Op.Info().Pinned {
			pinned |= reg.Set()
		}
	}
	return slices.AppendSeq(slices.Collect((arch.GeneralRegisters &^ pinned).All()), pinned.All())
}
