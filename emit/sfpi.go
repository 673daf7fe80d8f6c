package emit

import (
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

func (sfpi) preamble(w *writer, f *File) {
	oldestForTTI.require(w)
	w.WriteString(adapter + "\n")
	w.comment("For " + f.Chip.Title + ". Variables are the Go source's, with an underscore that keeps them clear of\n" +
		"C++'s own names. Where two rows are interleaved, the second one's end in _b_.")
}

func (sfpi) program(w *writer, r *compile.Routine) {
	for _, held := range r.Programmable {
		i, bits := held.Reg-arch.FirstProgrammable, held.Bits
		w.annotated(fmt.Sprintf("sfpi::vConstIntPrgm%d = int(%#08xu);", i, bits), "as a float "+ir.FormatBits(bits, ir.Float))
	}
}

func (sfpi) body(w *writer, r *compile.Routine, body *asm.Body, scalars *scalarNames) {
	v := newVectorCode(w, r, body, scalars)
	w.line("namespace op = ::sfpugen_1;")
	for i := range body.Lines {
		v.write(i)
	}
	if r.Function {
		w.line("return %s;", v.text[body.Result])
	}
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
	assignedBy map[*asm.Temp]*asm.Line
	tested     map[*asm.Temp]bool
	commented  map[*ir.Value]bool
	inRegion   bool
}

func newVectorCode(w *writer, r *compile.Routine, body *asm.Body, scalars *scalarNames) *vectorCode {
	v := &vectorCode{
		writer: w, routine: r, body: body, scalars: scalars,
		text: map[*asm.Temp]string{}, taken: map[string]bool{}, uses: map[*asm.Temp]int{},
		assignedBy: map[*asm.Temp]*asm.Line{}, tested: map[*asm.Temp]bool{}, commented: map[*ir.Value]bool{},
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
		if line.Instr.Op == arch.SFPSETCC {
			v.tested[line.In[asm.C]] = true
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

// ownValue moves an argument that may reach an asm. SFPI 6 crashes if one reads a variable that the caller has assigned to.
func ownValue(operand string) string {
	if slices.Contains(vectorParams[:], operand) {
		return "op::move(" + operand + ")"
	}
	return operand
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
	switch line.Kind {
	case asm.Instruction:
		v.instruction(at)
	case asm.Rename:
		if v.uses[line.Def] > 0 {
			v.line("vFloat %s = %s;", v.name(line.Def, true), ownValue(v.operand(line.In[asm.D])))
		}
	default:
		for _, carry := range line.Carries {
			v.line("op::replace(%s, %s);", v.text[carry.Phi], v.text[carry.Next])
			v.text[carry.Next] = v.text[carry.Phi]
		}
		structure(v.writer, v.body, line, v.scalars)
	}
}

func (v *vectorCode) instruction(at int) {
	line := &v.body.Lines[at]
	var operands [4]string
	for field, t := range line.In {
		operands[field] = v.operand(t)
		if line.Instr.Op == arch.SFPSWAP && line.Role != asm.Copy || line.Instr.Op == arch.SFPMOV && line.Instr.Mod == 1 {
			operands[field] = ownValue(operands[field])
		}
	}
	switch in := line.Instr; {
	case line.Role == asm.Copy:
		v.copy(line, operands)
	case in.Op == arch.SFPPUSHC || in.Op == arch.SFPPOPC: // v_if sees to the caller's lanes
	case line.Partial:
		v.text[line.Def] = operands[asm.D]
	case in.Op == arch.SFPNOP:
		v.line("op::nop();")
	case in.Op == arch.INCRWC:
		stepRows(v.writer, v.body, "sfpi::dst_reg += %s;")
	case in.Op == arch.SFPSTORE:
		v.line("%s, %s);", v.access(line, "op::store", "_to"), operands[asm.D])
	case in.Op == arch.SFPLOAD:
		v.define(line, v.access(line, "op::load", "_from")+")")
	case in.Op == arch.SFPLOADI:
		v.constant(at)
	case in.Op == arch.SFPCOMPC:
		v.depth--
		v.open("} v_else")
	case in.Op == arch.SFPENCC:
		v.close()
		v.line("v_endif;")
		v.inRegion = false
	case in.Op == arch.SFPSETCC:
		v.test(at, spell(in, operands))
	case v.routine.Program.Chip.Spec(in.Op, in.Mod).SetsFlag:
		plain, test := withoutFlag(in)
		v.define(line, spell(plain, operands))
		v.test(at, spell(test, [4]string{asm.C: v.text[line.Def]}))
	default:
		v.define(line, spell(in, operands))
		// The compiler would move these down to their test, which keeps the operands live for longer.
		if v.tested[line.Def] && (in.Op == arch.SFPIADD || in.Op == arch.SFPEXEXP) {
			v.line("op::pin(%s);", v.text[line.Def])
		}
	}
}

// copy writes nothing for the copy that saves an operand, which the compiler makes by itself.
func (v *vectorCode) copy(line *asm.Line, operands [4]string) {
	if line.Displaced != nil {
		v.text[line.Displaced] = operands[asm.D]
	}
	if v.assignedBy[line.Def] == nil {
		v.text[line.Def] = operands[asm.C]
	} else {
		v.line("op::replace(%s, %s);", v.text[line.Def], operands[asm.C])
	}
}

func (v *vectorCode) define(line *asm.Line, expr string) {
	old := line.In[asm.D]
	if v.assignedBy[old] != line {
		v.line("vFloat %s = %s;", v.name(line.Def, false), expr)
		return
	}
	if v.text[line.Def] = v.text[old]; line.Predicated {
		v.line("%s = %s;", v.text[old], expr)
	} else {
		v.line("op::replace(%s, %s);", v.text[old], expr) // assignment under a scalar if can crash SFPI 6
	}
}

// access starts the call for a load or a store, which has another name for a run-time address.
func (v *vectorCode) access(line *asm.Line, function, runTimeSuffix string) string {
	if address := runTimeField(v.routine, line, v.scalars); address != "" {
		return fmt.Sprintf("%s%s<%d>(%s", function, runTimeSuffix, line.Instr.AddrMode, address)
	}
	return fmt.Sprintf("%s<%d>(%d", function, line.Instr.AddrMode, line.Instr.Imm)
}

func (v *vectorCode) constant(at int) {
	line := &v.body.Lines[at]
	var expr string
	switch mod := line.Instr.Mod; {
	case line.Scalar == nil:
		expr = literal(loadedBits(line))
	case mod == asm.LoadBF16:
		expr = "op::scalar_high(" + v.scalars.expr(line.Scalar) + ")"
	case mod == asm.LoadUnsigned:
		expr = "op::scalar_low(" + v.scalars.expr(line.Scalar) + ")"
	default:
		expr = "op::scalar(" + v.scalars.expr(line.Scalar) + ")"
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

func loadedBits(line *asm.Line) uint32 {
	if line.Value.Op == ir.Select {
		return line.Value.Args[1].Aux
	}
	return line.Value.Aux
}

func (v *vectorCode) test(at int, condition string) {
	if v.inRegion {
		v.line("v_and(%s);", condition)
		return
	}
	// What the region copies, and then assigns to, must outlast its braces.
	for _, line := range v.body.Lines[at:] {
		if line.Instr.Op == arch.SFPENCC {
			break
		}
		if line.Role == asm.Copy && v.assignedBy[line.Def] != nil {
			v.line("vFloat %s;", v.name(line.Def, true))
		}
	}
	v.open("v_if (%s)", condition)
	v.inRegion = true
}
