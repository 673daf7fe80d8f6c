// Package checker validates allocated instructions, sharing no code with the
// allocator or the scheduler.
//
// It walks every path through a body, tracking which temp each register holds.
// What an instruction reads and writes comes from its encoded fields and the
// chip's table, never from what the compiler meant by it.
package checker

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// A state is what is certain at one point, whichever path led there.
type state struct {
	holds    [arch.Registers]*asm.Temp
	previous []*asm.Line // the instructions that may have just issued
	narrowed bool        // some lanes may be off
	partial  arch.RegSet // written only in the lanes that are enabled
	pinned   arch.RegSet // known to hold what the next instruction reads without naming
	depth    int         // of the flag stack
}

type walker struct {
	routine *asm.Routine
	body    *asm.Body
	chip    *arch.Chip
	err     error
}

// Body checks operands, ties, the budget, encodings, hazards and the flags.
func Body(r *asm.Routine, body *asm.Body) error {
	w := walker{routine: r, body: body, chip: r.Program.Chip}
	var s state
	for _, arg := range body.Args {
		s.holds[arg.Reg] = arg
		s.previous = append(s.previous, &asm.Line{Instr: arch.Instr{Op: arch.SFPMAD, D: arg.Reg}})
	}
	s = w.block(body.Lines, s)
	end := &asm.Line{Note: "the end"}
	if s.narrowed || s.depth != 0 {
		w.fail(end, "the flags are not restored")
	}
	if r.Function {
		for _, t := range append(slices.Clone(body.Args), body.Result) {
			w.expect(end, &s, t.Reg, t)
		}
		end.Instr = arch.Instr{Op: arch.SFPIADD, Mod: arch.KeepFlags, C: arch.RegZero, D: body.Result.Reg} // a read that no interlock sees
		w.checkHazard(end, &s)
	}
	return w.err
}

func (w *walker) fail(line *asm.Line, format string, args ...any) {
	if w.err != nil {
		return
	}
	pos := w.routine.Program.Pos
	if line.Value != nil {
		pos = line.Value.Pos()
	}
	w.err = ir.Errorf(pos, "%s: sfpugen made wrong code, which is its own fault: at %q, %s",
		w.routine.Title(w.body), line.Note, fmt.Sprintf(format, args...))
}

func (w *walker) block(lines []asm.Line, s state) state {
	for i := 0; i < len(lines); i++ {
		line := &lines[i]
		for reg := range line.Pin.All() {
			w.expect(line, &s, reg, line.In[asm.C])
			s.pinned |= reg.Set()
		}
		switch line.Kind {
		case asm.Instruction:
			w.instruction(line, &s)
		case asm.Rename:
			w.expect(line, &s, line.Def.Reg, line.In[asm.D])
			w.write(line, &s, line.Def.Reg, line.Def)
		case asm.Keep:
		default:
			end := asm.Match(lines, i)
			s = w.structure(line, lines[i+1:end], &lines[end], s)
			i = end
		}
	}
	return s
}

func (w *walker) structure(open *asm.Line, inside []asm.Line, end *asm.Line, entry state) state {
	exit := w.block(inside, entry)
	if open.Kind == asm.If || open.Kind == asm.SecondRow {
		// A skipped assignment leaves the old value standing for the new.
		for _, line := range inside {
			if old := line.In[asm.D]; line.Def != nil && old != nil && old.Reg.General() && entry.holds[old.Reg] == old {
				entry.holds[old.Reg] = line.Def
			}
		}
		return w.meet(open, entry, exit)
	}
	for _, carry := range end.Carries {
		w.expect(open, &entry, carry.Phi.Reg, carry.Phi)
		w.expect(open, &exit, carry.Phi.Reg, carry.Next)
		exit.holds[carry.Phi.Reg] = carry.Phi
	}
	// A second trip starts from only what both the entry and the first trip leave.
	again := w.meet(open, entry, exit)
	w.block(inside, again)
	for _, carry := range end.Carries {
		again.holds[carry.Phi.Reg] = carry.Next
	}
	return again
}

func (w *walker) meet(at *asm.Line, a, b state) state {
	if a.depth != b.depth || a.narrowed != b.narrowed {
		w.fail(at, "two paths leave different flags")
	}
	for reg := range a.holds {
		if a.holds[reg] != b.holds[reg] {
			a.holds[reg] = nil
		}
	}
	a.previous = asm.Union(a.previous, b.previous)
	return a
}

func (w *walker) instruction(line *asm.Line, s *state) {
	in := line.Instr
	if _, err := w.chip.Encode(in); err != nil {
		w.fail(line, "%v", err)
		return
	}
	spec := w.chip.Spec(in.Op, in.Mod)
	reads := spec.Reads
	if line.Predicated {
		reads |= spec.Writes & arch.VD
	}
	for index, field := range arch.RegisterFields {
		if reads&field != 0 && (line.In[index] != nil || arch.Reg(in.Get(field)) != arch.RegZero) {
			w.expect(line, s, arch.Reg(in.Get(field)), line.In[index])
		}
	}
	if spec.FixedReads&^s.pinned != 0 {
		w.fail(line, "the registers that it reads without naming were not set for it")
	}
	if in.Op != arch.SFPNOP {
		s.pinned = 0
	}
	w.checkHazard(line, s)
	copiesAllLanes := in.Op == arch.SFPMOV && in.Mod == arch.MoveAllLanes
	if line.Predicated && (!s.narrowed || s.partial.Has(in.D)) {
		w.fail(line, "it has no mask to write under, or no whole value to write over")
	}
	if spec.Writes&arch.VD != 0 {
		partial := s.narrowed && !line.Predicated && (!copiesAllLanes || s.partial.Has(in.C))
		if s.partial &^= in.D.Set(); partial {
			s.partial |= in.D.Set()
		}
	}
	if spec.Writes&arch.VC != 0 && in.C.General() {
		w.write(line, s, in.C, line.Displaced)
	}
	if spec.Writes&arch.VD != 0 {
		w.write(line, s, in.D, line.Def)
	}
	w.flags(line, spec, s)
	s.previous = []*asm.Line{line}
}

func (w *walker) flags(line *asm.Line, spec *arch.Spec, s *state) {
	if op := line.Instr.Op; op == arch.SFPENCC || op == arch.SFPCOMPC || op == arch.SFPPOPC {
		// Lanes come back on that these values were never computed for.
		for reg := range arch.Reg(arch.Registers) {
			if s.partial.Has(reg) {
				s.holds[reg] = nil
			}
		}
		s.partial = 0
	}
	switch line.Instr.Op {
	case arch.SFPENCC:
		s.narrowed = false
	case arch.SFPPUSHC:
		s.depth++
	case arch.SFPPOPC:
		s.depth, s.narrowed = s.depth-1, false
	case arch.SFPSTORE:
		if s.narrowed || line.Instr.D >= arch.FirstProgrammable {
			w.fail(line, "the store does not write the whole row")
		}
	}
	s.narrowed = s.narrowed || spec.SetsFlag
	if s.depth < 0 || w.routine.Function && s.narrowed && s.depth == 0 {
		w.fail(line, "the caller's flags are lost")
	}
}

func (w *walker) checkHazard(line *asm.Line, s *state) {
	for _, first := range s.previous {
		if asm.Gap(w.chip, first, line) == arch.Hazard {
			w.fail(line, "it reads %s before %s has written it", first.Instr.D, first.Instr.Op)
		}
	}
}

func (w *walker) expect(line *asm.Line, s *state, reg arch.Reg, want *asm.Temp) {
	switch {
	case want == nil:
		w.fail(line, "it reads %s, which holds nothing for it", reg)
	case reg.General() && s.holds[reg] != want, !reg.General() && !w.holdsConstant(reg, want.Value):
		w.fail(line, "%s does not hold %s", reg, want.Name())
	}
}

func (w *walker) holdsConstant(reg arch.Reg, v *ir.Value) bool {
	if reg < arch.FirstProgrammable {
		return v.IsConst(arch.FixedConstants[reg])
	}
	return slices.ContainsFunc(w.routine.Programmable, func(held asm.Held) bool { return held.Reg == reg && held.Holds(v) })
}

func (w *walker) write(line *asm.Line, s *state, reg arch.Reg, t *asm.Temp) {
	if int(reg) >= w.routine.Budget || !reg.General() {
		w.fail(line, "it writes %s, outside the budget of %d", reg, w.routine.Budget)
		return
	}
	s.holds[reg] = t
}
