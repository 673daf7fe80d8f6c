package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// InsertNops adds an SFPNOP wherever an instruction could read a result too
// early: in straight code, round a loop, past a skipped block, or at either end of a function.
func InsertNops(a *Attempt) {
	r, body := a.Routine, a.Body
	n := nopInserter{chip: r.Program.Chip}
	// The caller's compiler cannot see these instructions, and may have just computed an argument.
	var previous []*asm.Line
	for _, arg := range body.Args {
		previous = append(previous, &asm.Line{Instr: arch.Instr{Op: arch.SFPMAD, D: arg.Reg}})
	}
	previous = n.block(body.Lines, previous)
	if r.Function && slices.ContainsFunc(previous, n.slow) {
		n.wait(&asm.Line{})
	}
	body.Lines = n.lines
}

type nopInserter struct {
	chip  *arch.Chip
	lines []asm.Line
}

func (n *nopInserter) slow(line *asm.Line) bool {
	return n.chip.Spec(line.Instr.Op, line.Instr.Mod).Slow
}

func (n *nopInserter) wait(before *asm.Line) {
	n.lines = append(n.lines, asm.Line{Role: asm.Wait, Instr: arch.Instr{Op: arch.SFPNOP}, Row: before.Row, Note: "wait for the result"})
}

// block appends lines that may follow any of previous, and returns the instructions that may come last.
func (n *nopInserter) block(lines []asm.Line, previous []*asm.Line) []*asm.Line {
	for i := 0; i < len(lines); i++ {
		line := &lines[i]
		if line.Kind == asm.Instruction {
			if slices.ContainsFunc(previous, func(first *asm.Line) bool { return asm.Gap(n.chip, first, line) == arch.Hazard }) {
				n.wait(line)
			}
			previous = []*asm.Line{line}
		}
		n.lines = append(n.lines, *line)
		if !line.Kind.Opens() {
			continue
		}
		end := asm.Match(lines, i)
		entering := previous
		if line.Kind == asm.Rows || line.Kind == asm.Loop {
			entering = asm.Union(previous, lastOf(lines[i+1:end]))
		}
		leaving := n.block(lines[i+1:end], entering)
		previous, i = asm.Union(previous, leaving), end-1
	}
	return previous
}

// lastOf returns the instructions that a block can end with.
func lastOf(lines []asm.Line) (last []*asm.Line) {
	depth, skipTo := 0, -1
	for i, line := range slices.Backward(lines) {
		switch {
		case line.Kind == asm.End:
			depth++
		case line.Kind.Opens():
			if depth--; depth < skipTo {
				skipTo = -1
			}
		case line.Kind == asm.Instruction && skipTo < 0:
			last, skipTo = append(last, &lines[i]), depth
		}
	}
	return last
}
