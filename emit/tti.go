package emit

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// tti writes each instruction as its macro: the very stream that the interpreter runs.
type tti struct{}

func (tti) preamble(w *writer, f *File) {
	oldestForTTI.require(w)
	w.comment("For " + f.Chip.Title + ". Beside each instruction stand the register that it writes and the Go source's name\n" +
		"for the value. Where two rows are interleaved, a prime (') marks the second one's lines.")
}

func (tti) program(w *writer, r *compile.Routine) {
	for i, bits := range r.Programmable {
		for _, in := range asm.Program(i, bits) {
			note := ""
			if in.Op == arch.SFPCONFIG {
				note = fmt.Sprintf("%s = %#08x, as a float %s", in.D, bits, ir.FormatBits(bits, ir.Float))
			}
			w.annotated(r.Program.Chip.Macro(in, "")+";", note)
		}
	}
}

func (tti) body(w *writer, r *compile.Routine, body *asm.Body, scalars *scalarNames) {
	if r.Function {
		passArguments(w, body)
	}
	commented := map[*ir.Value]bool{}
	for i := range body.Lines {
		line := &body.Lines[i]
		if line.Kind != asm.Instruction {
			structure(w, body, line, scalars)
			continue
		}
		if v := line.Value; v != nil && !commented[v] && line.Role != asm.Copy {
			commented[v] = true
			w.comment(v.Comment)
		}
		w.annotated(r.Program.Chip.Macro(line.Instr, runTimeField(r, line, scalars))+";", note(line))
	}
	if r.Function {
		returnResult(w, r, body)
	}
}

// runTimeField returns C++ for an instruction's immediate or address, or "" if that is a constant.
func runTimeField(r *compile.Routine, line *asm.Line, scalars *scalarNames) string {
	op := line.Instr.Op
	switch {
	case line.Scalar != nil && line.ScalarShift() > 0:
		return fmt.Sprintf("%s >> %d", scalars.operand(line.Scalar), line.ScalarShift())
	case line.Scalar != nil:
		return scalars.operand(line.Scalar) + " & 0xffff"
	case (op == arch.SFPLOAD || op == arch.SFPSTORE) && !r.Program.InPlace():
		address := fmt.Sprintf("%s * %d", tileParams[line.Tile], arch.TileStride)
		if line.Instr.Imm != 0 {
			address += fmt.Sprintf(" + %d", line.Instr.Imm)
		}
		return address
	}
	return ""
}

func note(line *asm.Line) string {
	target, mark := "", ""
	if line.Def != nil {
		target = line.Def.Reg.String()
	}
	if line.Row > 0 {
		mark = "'"
	}
	return fmt.Sprintf("%-3s %s", target+mark, line.Note)
}
