package emit

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

//go:embed sfpi_adapter.txt
var adapter string

// sfpi writes vFloat code in the scheduled order. The C++ compiler picks the registers and makes the copies.
type sfpi struct{}

func (sfpi) preamble(w *writer, chip *arch.Chip) {
	oldestForSFPI.require(w)
	w.WriteString(adapter + "\n")
	w.comment("For " + chip.Title + ". Variables are the Go source's, with an underscore that keeps them clear of\n" +
		"C++'s own names. Where two rows are interleaved, the second one's end in _b_.")
}

func (sfpi) program(w *writer, r *compile.Routine) {
	for _, held := range r.Programmable {
		i, bits := held.Reg-arch.FirstProgrammable, held.Bits
		if held.IsArgument {
			w.line("sfpi::vConstIntPrgm%d = int(%s);", i, scalarParam(held.Scalar))
			continue
		}
		w.annotated(fmt.Sprintf("sfpi::vConstIntPrgm%d = int(%#08xu);", i, bits), held.Label)
	}
}

func (sfpi) body(w *writer, r *compile.Routine, body *asm.Body, scalars *scalarNames) {
	if crowdsLookUp(r, body) {
		w.comment("Written as instructions: the compiler cannot be relied on to fit so many values round a table lookup.")
		tti{}.body(w, r, body, scalars)
		return
	}
	v := newVectorCode(w, r, body, scalars)
	w.line("namespace op = ::sfpugen_3;")
	if r.MayReplay {
		w.line("op::spare_replay_slots<%d>();", arch.ReplaySlots)
	} else if !r.Function {
		w.line("op::spare_replay_slots<0>();")
	}
	for i := range body.Lines {
		v.write(i)
	}
	if r.Function {
		w.line("return %s;", v.text[body.Result])
	}
}

// crowdsLookUp reports whether a body has a table lookup, and fewer than two registers to spare. A lookup's
// operands have fixed registers, and the compiler gives up on about a third of such bodies though they fit.
func crowdsLookUp(r *compile.Routine, body *asm.Body) bool {
	crowded := r.Function || r.Registers(body) > arch.Registers-2 // a function's caller may take all the others
	return crowded && slices.ContainsFunc(body.Lines, func(line asm.Line) bool { return line.Pin != 0 })
}

// vectorCode writes one body. Temps that a conditional write joins share a variable.
type vectorCode struct {
	*writer
	routine *compile.Routine
	body    *asm.Body
	scalars *scalarNames

	text       map[*asm.Temp]string // a variable, or the expression of a constant written in place
	taken      map[string]bool
	uses       map[*asm.Temp]int
	assignedBy map[*asm.Temp]*asm.Line // the conditional write over each temp
	commented  map[*ir.Value]bool
	pinned     []string // for the next instruction: each register as a spelling has it, and its operand
	regionEnd  string   // closes the open region, if there is one
	mayElse    bool
}

func newVectorCode(w *writer, r *compile.Routine, body *asm.Body, scalars *scalarNames) *vectorCode {
	v := &vectorCode{
		writer: w, routine: r, body: body, scalars: scalars,
		text: map[*asm.Temp]string{}, taken: map[string]bool{}, uses: map[*asm.Temp]int{},
		assignedBy: map[*asm.Temp]*asm.Line{}, commented: map[*ir.Value]bool{},
	}
	for i, arg := range body.Args {
		v.text[arg] = vectorParams[i]
	}
	for _, value := range body.IR.Values {
		v.taken[variable(value)] = true
	}
	inIf := false
	for i := range body.Lines {
		line := &body.Lines[i]
		inIf = line.Kind == asm.If || inIf && line.Kind != asm.End
		for _, t := range line.In {
			v.uses[t]++
		}
		if line.Predicated || inIf && line.Kind == asm.Instruction && line.Def != nil && line.Role != asm.Copy {
			v.assignedBy[line.In[asm.D]] = line
		}
	}
	return v
}

func (v *vectorCode) operand(t *asm.Temp) string {
	if t != nil && !t.Reg.General() {
		return constantRegister(t.Reg)
	}
	return v.text[t]
}

// name makes a variable for a temp. A constant or a copy is named after what it is about to become.
func (v *vectorCode) name(t *asm.Temp, copied bool) string {
	value := t.Value
	if line := v.assignedBy[t]; line != nil && (copied || value.Op == ir.Const) {
		value = line.Value
	}
	base := strings.TrimLeft(value.Label(), "_")
	if value.Op == ir.Const || base == "" || base[0] <= '9' {
		base = "k"
	}
	suffix := []string{"_", "_b_"}[t.Row]
	name := base + suffix
	for n := 2; v.taken[name]; n++ {
		name = fmt.Sprint(base, n, suffix)
	}
	v.taken[name], v.text[t] = true, name
	return name
}

func (v *vectorCode) write(at int) {
	line := &v.body.Lines[at]
	if value := line.Value; value != nil && !v.commented[value] && line.Role != asm.Copy && line.Kind == asm.Instruction {
		v.commented[value] = true
		v.comment(value.Comment)
	}
	for reg := range line.Pin.All() {
		v.pinned = append(v.pinned, "{"+reg.String()+"}", v.operand(line.In[asm.C]))
	}
	switch line.Kind {
	case asm.Instruction:
		v.instruction(at)
	case asm.Rename:
		v.rename(at)
	default:
		for _, carry := range line.Carries {
			if v.text[carry.Phi] != v.text[carry.Next] {
				v.line("op::replace(%s, %s);", v.text[carry.Phi], v.text[carry.Next])
			}
			v.text[carry.Next] = v.text[carry.Phi]
		}
		structure(v.writer, v.body, line, v.scalars)
	}
}

func (v *vectorCode) rename(at int) {
	line := &v.body.Lines[at]
	old := v.operand(line.In[asm.D])
	if before := &v.body.Lines[max(at-1, 0)]; before.Role == asm.Copy && !before.In[asm.C].Reg.General() {
		old = "op::general(" + old + ")"
	}
	if line.Def == v.body.Result {
		v.text[line.Def] = old
	} else if v.uses[line.Def] > 0 {
		v.line("vFloat %s = %s;", v.name(line.Def, true), old)
	}
}

func (v *vectorCode) instruction(at int) {
	line := &v.body.Lines[at]
	switch in := line.Instr; {
	case line.Role == asm.Copy:
		v.copy(line)
	case in.Op == arch.SFPNOP || in.Op == arch.SFPPUSHC: // the compiler's job, and v_if's
	case in.Op == arch.INCRWC:
		stepRows(v.writer, v.body, "sfpi::dst_reg += %s;")
	case in.Op == arch.SFPSTORE && v.body.Unmasked:
		v.line("op::store%s, op::cut_unless<%s>(%s));", v.access(line), KnownBF16, v.operand(line.In[asm.D]))
	case in.Op == arch.SFPSTORE:
		v.line("op::store%s, %s);", v.access(line), v.operand(line.In[asm.D]))
	case in.Op == arch.SFPLOAD:
		v.define(line, "op::load"+v.access(line)+")")
	case in.Op == arch.SFPLOADI && !line.Predicated:
		v.constant(at)
	case in.Op == arch.SFPCOMPC:
		v.otherLanes()
	case in.Op == arch.SFPENCC || in.Op == arch.SFPPOPC:
		v.endRegion()
	case line.Def == nil:
		v.test(at, v.spell(line, in))
	case v.routine.Program.Chip.Spec(in.Op, in.Mod).SetsFlag:
		v.computeAndTest(at)
	default:
		v.define(line, v.spell(line, in))
	}
}

// spell writes an instruction over the operands of a line.
func (v *vectorCode) spell(line *asm.Line, in arch.Instr) string {
	var operands [4]string
	for field, t := range line.In {
		operands[field] = v.operand(t)
	}
	expr, err := spell(in, operands, runTimeField(v.routine, line, v.scalars))
	expr, v.pinned = strings.NewReplacer(v.pinned...).Replace(expr), nil
	if err != nil {
		v.fail(ir.Errorf(v.routine.Program.Pos, "%s: %v", v.routine.Title(v.body), err))
	}
	return expr
}

// copy writes nothing for a copy that saves an operand or changes its register, which the compiler makes by itself.
func (v *vectorCode) copy(line *asm.Line) {
	from := v.operand(line.In[asm.C])
	if line.Displaced != nil {
		v.text[line.Displaced] = v.operand(line.In[asm.D])
	}
	switch {
	case v.assignedBy[line.Def] == nil || v.regionEnd == "":
		v.text[line.Def] = from
	case line.In[asm.C].Reg.General():
		v.line("op::replace(%s, %s);", v.text[line.Def], from)
	}
}

func (v *vectorCode) define(line *asm.Line, expr string) {
	old := line.In[asm.D]
	if v.assignedBy[old] != line {
		v.line("vFloat %s = %s;", v.name(line.Def, false), expr)
		return
	}
	// The load of a low half keeps the other lanes by itself.
	if v.text[line.Def] = v.text[old]; line.Predicated && (line.Instr.Op != arch.SFPLOADI || line.Instr.Mod != arch.LoadLowHalf) {
		v.line("%s = %s;", v.text[old], expr)
	} else {
		v.line("op::replace(%s, %s);", v.text[old], expr)
	}
}

// access starts the arguments of a load or a store.
func (v *vectorCode) access(line *asm.Line) string {
	address := cmp.Or(runTimeField(v.routine, line, v.scalars), fmt.Sprint(line.Instr.Imm))
	return fmt.Sprintf("<%d, %d>(%s", line.Instr.Mod, line.Instr.AddrMode, address)
}

// constant writes a constant or a scalar whole, though it may take two instructions.
func (v *vectorCode) constant(at int) {
	line := &v.body.Lines[at]
	var expr string
	switch {
	case line.Partial:
		v.text[line.Def] = v.operand(line.In[asm.D])
		return
	case line.Scalar == nil && line.Value.Op == ir.Select:
		expr = literal(line.Value.Args[1].Aux)
	case line.Scalar == nil:
		expr = literal(line.Value.Aux)
	case line.Instr.Mod == arch.LoadLowHalf:
		expr = "op::bits(" + v.scalars.expr(line.Scalar) + ")"
	default:
		expr = v.spell(line, line.Instr)
	}
	// A constant whose one use comes next is written in place.
	rest := v.body.Lines[at+1:]
	user := &rest[slices.IndexFunc(rest, func(next asm.Line) bool { return next.Instr.Op != arch.SFPLOADI || next.Predicated })]
	usedNext := user.Kind == asm.Instruction && user.Role == asm.Compute && slices.Contains(user.In[:], line.Def)
	if usedNext && v.uses[line.Def] == 1 && v.assignedBy[line.Def] == nil && v.assignedBy[line.In[asm.D]] != line {
		v.text[line.Def] = expr
	} else {
		v.define(line, expr)
	}
}

func (v *vectorCode) test(at int, condition string) {
	if v.regionEnd != "" {
		v.line("v_and(%s);", condition)
		return
	}
	v.declareCopies(at)
	v.open("v_if (%s)", condition)
	v.regionEnd, v.mayElse = "v_endif;", true
}

// computeAndTest writes an instruction that tests its own result, which no condition of a v_if can do.
func (v *vectorCode) computeAndTest(at int) {
	line := &v.body.Lines[at]
	plain, test := withoutTest(line.Instr)
	expr, used := strings.Replace(v.spell(line, plain), "(", test+"(", 1), v.uses[line.Def] > 0
	if used {
		v.line("vFloat %s;", v.name(line.Def, false))
		expr = fmt.Sprintf("op::replace(%s, %s)", v.text[line.Def], expr)
	}
	if v.regionEnd == "" {
		v.declareCopies(at)
		v.open("v_block")
		v.regionEnd = "v_endblock;"
	}
	v.line("%s;", expr)
}

// declareCopies declares what the region that starts at a line copies and then assigns to, which must outlast its braces.
// A constant register is read out here too, or the compiler would take its other lanes for unused.
func (v *vectorCode) declareCopies(at int) {
	for _, line := range v.body.Lines[at:] {
		if line.Instr.Op == arch.SFPENCC {
			break
		}
		if line.Role != asm.Copy || v.assignedBy[line.Def] == nil {
			continue
		}
		if from := line.In[asm.C].Reg; from.General() {
			v.line("vFloat %s;", v.name(line.Def, true))
		} else {
			v.line("vFloat %s = %s;", v.name(line.Def, true), constantRegister(from))
		}
	}
}

func (v *vectorCode) otherLanes() {
	if !v.mayElse {
		v.line("op::other_lanes();")
		return
	}
	v.depth--
	v.open("} v_else")
	v.mayElse = false
}

func (v *vectorCode) endRegion() {
	if v.regionEnd != "" {
		v.close()
		v.line("%s", v.regionEnd)
	}
	v.regionEnd, v.mayElse = "", false
}
