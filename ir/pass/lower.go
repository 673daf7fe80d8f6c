package pass

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/pass/internal/schedule"
)

// A lowering writes a plan out as units for the scheduler.
type lowering struct {
	*plan
	args         []*asm.Temp
	temps        [2][]*asm.Temp // by row and ID
	constants    map[uint32]*asm.Temp
	tableEntries map[tableEntry]*asm.Temp
	done         []bool // by ID

	sources           []schedule.Source
	setupUnits, units []schedule.Unit
}

// Lower writes the chosen instructions out as lines over temps, once for each interleaved row.
func Lower(a *Attempt) {
	p, count := a.plan, len(a.Body.IR.Values)
	l := &lowering{plan: p, constants: map[uint32]*asm.Temp{}, tableEntries: map[tableEntry]*asm.Temp{}, done: make([]bool, count)}
	l.temps = [2][]*asm.Temp{make([]*asm.Temp, count), make([]*asm.Temp, count)}
	if a.Routine.Function {
		l.args = l.arguments()
	}
	for _, v := range p.body.Values {
		n := p.node(v)
		switch {
		case v.Op == ir.Loop:
			l.openLoop(v)
		case v.Op == ir.EndLoop:
			l.closeLoop(v)
		case n.uses > 0 && n.onto == nil && !n.sunk && (n.region == nil || v == lastSelect(n.region)):
			l.value(v)
		}
	}
	if a.lowered = l; a.Routine.Function {
		a.Body.Args, a.Body.Result = l.args, l.result()
	} else {
		l.store()
	}
}

func lastSelect(r *region) *ir.Value { return r.actions[len(r.actions)-1].assign }

// value lowers v, after whatever it needs. For a sunk value it lowers only that: its region does the rest.
func (l *lowering) value(v *ir.Value) {
	if l.done[v.ID] || !v.Type.Vector() || loaded(v) || v.Op == ir.Phi || v.Op == ir.Exit {
		return
	}
	n, members := l.node(v), []*ir.Value{v}
	if n.region != nil {
		members = n.region.members
	} else if v.Op == ir.Select && l.node(v.Args[1]).onto != nil {
		members = append(members, v.Args[1])
	}
	for _, member := range members {
		l.done[member.ID] = true
	}
	for _, member := range members {
		for _, operand := range l.reads(member) {
			l.value(operand)
		}
	}
	switch {
	case n.sunk:
	case n.zone == setupZone:
		l.setupUnits = append(l.setupUnits, l.unitsOf(v, 0)...)
	default:
		for row := range l.Rows {
			l.units = append(l.units, l.unitsOf(v, row)...)
		}
	}
}

func (l *lowering) unitsOf(v *ir.Value, row int) []schedule.Unit {
	switch n := l.node(v); {
	case n.region != nil:
		return l.region(n.region, row)
	case v.Op.Info().Pinned != nil:
		return l.lookUp(v, row)
	case v.Op == ir.Select:
		return []schedule.Unit{l.scalarAssignment(v, row)}
	default:
		var units []schedule.Unit
		line := l.compute(v, n.form, row)
		if v.Op == ir.Max && l.GeneralMax && line.In[asm.C].Reg >= arch.FirstProgrammable {
			copied := rename(line.In[asm.C], line.In[asm.C].Value, row)
			units, line.In[asm.C] = append(units, schedule.Unit{Lines: []asm.Line{copied}}), copied.Def
		}
		return append(units, schedule.Unit{Lines: []asm.Line{line}})
	}
}

// temp returns the temp that holds v for a row.
func (l *lowering) temp(v *ir.Value, row int) *asm.Temp {
	switch {
	case v == nil:
		return nil
	case v.Op == ir.Const:
		return l.constant(v)
	case v.Op == ir.Input && l.args != nil:
		l.args[v.Aux].Value = v
		return l.args[v.Aux]
	case v.Op == ir.InitArgument && l.temps[0][v.ID] == nil:
		l.temps[0][v.ID] = &asm.Temp{Value: v, Reg: l.initArguments[v.Aux], Fixed: true}
		row = 0
	case v.Op == ir.Broadcast || v.Op == ir.InitArgument || l.node(v).zone == setupZone:
		row = 0
	}
	if l.temps[row][v.ID] == nil {
		l.temps[row][v.ID] = &asm.Temp{Value: v, Row: row}
		if loaded(v) {
			l.addSource(l.temps[row][v.ID])
		}
	}
	return l.temps[row][v.ID]
}

func (l *lowering) constant(v *ir.Value) *asm.Temp {
	if l.constants[v.Aux] == nil {
		reg, held := l.held[v.Aux]
		l.constants[v.Aux] = &asm.Temp{Value: v, Reg: reg, Fixed: held}
		if !held {
			l.addSource(l.constants[v.Aux])
		}
	}
	return l.constants[v.Aux]
}

func (l *lowering) addSource(t *asm.Temp) {
	invariant := t.Value.Op == ir.Const || l.node(t.Value).invariant
	l.sources = append(l.sources, schedule.Source{Temp: t, Load: l.load(t.Value, t.Row), Invariant: invariant, Whole: !l.Exact})
}

// load returns the lines that load an input, a constant or a scalar, without their temps.
func (l *lowering) load(v *ir.Value, row int) []asm.Line {
	line := asm.Line{Role: asm.Constant, Value: v, Row: row, Note: v.Definition()}
	var instrs []arch.Instr
	switch v.Op {
	case ir.Input:
		line.Role, line.Tile, line.Note = asm.Memory, int(v.Aux), "load "+v.Label()
		instrs = []arch.Instr{l.access(arch.SFPLOAD, l.signature.Operands[v.Aux], row)}
	case ir.Broadcast:
		line.Scalar = v.Args[0]
		instrs = loadScalar(v.Args[0])
	default:
		instrs = asm.LoadConstant(v.Aux)
	}
	lines := make([]asm.Line, len(instrs))
	for i, in := range instrs {
		lines[i] = line
		lines[i].Instr, lines[i].Partial = in, i < len(instrs)-1
	}
	if len(lines) == 2 {
		lines[0].Note += ", high half"
		lines[1].Note += ", low half"
	}
	return lines
}

func (l *lowering) instruction(f form, row int) asm.Line {
	line := asm.Line{Instr: f.instr, Commutes: f.commutes, Row: row}
	for field, operand := range f.in {
		line.In[field] = l.temp(operand, row)
	}
	return line
}

func (l *lowering) compute(v *ir.Value, f form, row int) asm.Line {
	line := l.instruction(f, row)
	line.Def, line.Value, line.Note = l.temp(v, row), v, v.Label()+" = "+v.Expr()
	return line
}

func rename(from *asm.Temp, v *ir.Value, row int) asm.Line {
	return asm.Line{Kind: asm.Rename, In: [4]*asm.Temp{asm.D: from}, Def: &asm.Temp{Value: v, Row: row}, Value: v, Row: row}
}

// viaGeneralRegister has a line read a copy, where field D cannot name a register this high.
func viaGeneralRegister(line asm.Line, limit arch.Reg) []asm.Line {
	if t := line.In[asm.D]; line.Def == nil && t != nil && t.Reg >= limit {
		copied := rename(t, t.Value, line.Row)
		line.In[asm.D] = copied.Def
		return []asm.Line{copied, line}
	}
	return []asm.Line{line}
}

func keep(temps ...*asm.Temp) (lines []asm.Line) {
	for _, t := range temps {
		lines = append(lines, asm.Line{Kind: asm.Keep, In: [4]*asm.Temp{asm.C: t}})
	}
	return lines
}

func (l *lowering) region(r *region, row int) (units []schedule.Unit) {
	placed := map[*ir.Value]bool{}
	var sink func(values []*ir.Value)
	sink = func(values []*ir.Value) {
		for _, v := range values {
			if !loaded(v) && l.node(v).sunk && !placed[v] {
				placed[v] = true
				sink(l.operands(v))
				units = append(units, l.unitsOf(v, row)...)
			}
		}
	}
	for i, a := range r.actions {
		operands, _ := l.operandsOf(a)
		sink(operands)
		var lines []asm.Line
		if a.assign == nil {
			lines = viaGeneralRegister(l.check(a, row, i > 0), arch.Registers)
		} else {
			lines = l.assignment(a.assign, l.temp(a.assign.Args[2], row), row)
			for i := range lines {
				lines[i].Predicated = true
			}
		}
		units = append(units, schedule.Unit{Lines: lines, InRegion: true})
	}
	end := asm.Line{Role: asm.Flag, Instr: arch.Instr{Op: arch.SFPENCC}, Value: lastSelect(r), Row: row, Note: "all lanes"}
	return append(units, schedule.Unit{Lines: []asm.Line{end}, InRegion: true})
}

func (l *lowering) check(a action, row int, narrowed bool) asm.Line {
	if a.byProduct {
		tested := a.test.Args[0]
		f := l.node(tested).form
		f.instr.Mod, _ = settingFlag(f, a.negated)
		line := l.compute(tested, f, row)
		line.Note += "; " + a.describe()
		line.Masked = narrowed
		return line
	}
	line := l.instruction(l.flagInstr(a.check), row)
	line.Role, line.Value, line.Note = asm.Flag, a.test, a.describe()
	return line
}

func (ch check) describe() string {
	switch {
	case ch == complement:
		return "the other lanes"
	case ch.negated:
		return "unless " + ch.test.Expr()
	}
	return "where " + ch.test.Expr()
}

// scalarAssignment is a Select on a scalar: a branch round the write.
func (l *lowering) scalarAssignment(sel *ir.Value, row int) schedule.Unit {
	// Any copy of the old value has to come before the branch. The write reads it under its new name, so that it need not last.
	old := l.temp(sel.Args[2], row)
	taken := rename(old, sel.Args[2], row)
	write := l.assignment(sel, taken.Def, row)
	for field, t := range write[0].In {
		if t == old && !old.Fixed {
			write[0].In[field] = taken.Def
		}
	}
	return schedule.Unit{Lines: slices.Concat([]asm.Line{taken, {Kind: asm.If, Scalar: sel.Args[0], Value: sel}}, write, []asm.Line{{Kind: asm.End}})}
}

// assignment returns the lines that write a Select's first choice over old.
func (l *lowering) assignment(sel *ir.Value, old *asm.Temp, row int) []asm.Line {
	then := sel.Args[1]
	var lines []asm.Line
	expr := then.Label()
	switch {
	case then.Op == ir.Const && !l.isHeld(then) && !l.Plain:
		lines = l.load(then, row)
	case !loaded(then) && l.node(then).onto != nil:
		lines, expr = []asm.Line{l.instruction(l.node(then).form, row)}, then.Expr()
	default:
		lines = []asm.Line{l.instruction(form{instr: arch.Instr{Op: arch.SFPMOV}, in: [4]*ir.Value{asm.C: then}}, row)}
	}
	for i := range lines {
		line := &lines[i]
		line.In[asm.D], line.Def = old, l.temp(sel, row)
		if line.Partial {
			line.Def = &asm.Temp{Value: sel, Row: row}
		}
		line.Value, line.Note, old = sel, fmt.Sprintf("%s = %s", sel.Label(), expr), line.Def
	}
	return lines
}
