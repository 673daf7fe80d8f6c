package emit

import (
	"fmt"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// tti writes each instruction as its macro: the very stream that the interpreter runs.
type tti struct{}

func (tti) preamble(w *writer, chip *arch.Chip) {
	oldestForTTI.require(w)
	w.comment("For " + chip.Title + ". Beside or above each instruction stands what it computes, in the Go source's names.\n" +
		"Where two rows are interleaved, a prime (') marks the second one's lines.")
}

func (tti) program(w *writer, r *compile.Routine) {
	declareModes(w, r.Init())
	for _, held := range r.Programmable {
		for i, in := range held.Set(nil) {
			note, immediate := "", ""
			switch {
			case in.Op == arch.SFPCONFIG:
				note = fmt.Sprintf("%s = %s", in.D, describe(held))
			case held.IsArgument:
				immediate = scalarParam(held.Scalar) + [...]string{" >> 16", " & 0xffff"}[i]
			}
			w.annotated(macro(w, r.Program.Chip, in, immediate), note)
		}
	}
}

func describe(held asm.Held) string {
	if held.IsArgument {
		return scalarParam(held.Scalar)
	}
	return held.Label
}

func (tti) body(w *writer, r *compile.Routine, body *asm.Body, scalars *scalarNames) {
	var instrs []arch.Instr
	for _, line := range body.Lines {
		instrs = append(instrs, line.Instr)
	}
	chip := r.Program.Chip
	if body.Unmasked {
		instrs = append(instrs, asm.Cut(chip, 0)...)
	}
	declareModes(w, instrs)
	if r.Function {
		passArguments(w, body)
	}
	commented, replayed := map[*ir.Value]bool{}, false
	for i := range body.Lines {
		line := &body.Lines[i]
		if line.Kind == asm.Rename || line.Kind == asm.Keep {
			continue
		}
		replay(w, chip, body, replayed, line.Replayed)
		if replayed = line.Replayed; line.Kind != asm.Instruction {
			structure(w, body, line, scalars)
			continue
		}
		if line.Instr.Op == arch.INCRWC {
			stepRows(w, body, fmt.Sprintf("TTI_INCRWC(0, %%s * %d, 0, 0);", arch.RowStride))
			continue
		}
		if v := line.Value; v != nil && !commented[v] && line.Role != asm.Copy {
			commented[v] = true
			w.comment(v.Comment)
		}
		if body.Unmasked && line.Instr.Op == arch.SFPSTORE {
			w.annotated("if constexpr (!"+KnownBF16+") {", "only a bf16 store drops the low half by itself")
			w.depth++
			for _, in := range asm.Cut(chip, line.Instr.D) {
				w.line("%s", macro(w, chip, in, ""))
			}
			w.close()
		}
		text := macro(w, chip, line.Instr, runTimeField(r, line, scalars))
		if line.Role == asm.Memory && r.Program.InPlace() && !body.StepsOnce {
			text = strings.Replace(text, "TT_", "TTI_", 1) // the address is a constant once the rows are written out
		}
		w.annotated(text, note(line))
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
		return fmt.Sprintf("%s >> %d", scalars.number(line.Scalar), line.ScalarShift())
	case line.Scalar != nil:
		return scalars.number(line.Scalar) + " & 0xffff"
	case op == arch.SFPLOAD || op == arch.SFPSTORE:
		var terms []string
		if !r.Program.InPlace() {
			terms = append(terms, fmt.Sprintf("%s * %d", tileParams[line.Tile], arch.TileStride))
		}
		if scalars.stepsOnce {
			terms = append(terms, fmt.Sprintf("row * %d", arch.RowStride))
		} else if scalars.looksAhead {
			terms = append(terms, fmt.Sprintf("ahead * %d", arch.RowStride))
		}
		if terms != nil && line.Instr.Imm != 0 {
			terms = append(terms, fmt.Sprint(line.Instr.Imm))
		}
		return strings.Join(terms, " + ")
	}
	return ""
}

func note(line *asm.Line) string {
	if line.Row > 0 {
		return "' " + line.Note
	}
	return line.Note
}
