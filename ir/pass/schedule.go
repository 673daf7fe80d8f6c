package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/pass/internal/schedule"
)

// An Estimate is the scheduler's own account of a body, by which styles are compared.
type Estimate struct {
	// Cycles is for a whole call, and Useful is those of them that are not spent on waits and constants.
	Cycles, Useful int
	// Excess is zero if the body fits its budget, and grows with the shortfall.
	Excess       int
	Instructions int
	RowWork      int // the useful instructions of one row
	SetupResults int // values that the setup leaves in registers for the row loop
}

// An Outcome is where one search of the scheduler ended.
type Outcome = schedule.Outcome

// Schedule puts the lowered lines in order, and adds the loads of constants and inputs, and the copies.
func Schedule(a *Attempt) {
	l, body := a.lowered, a.Body
	if lacking := l.lackingInstruction(); lacking != nil {
		p := a.Routine.Program
		a.Err = ir.Errorf(p.Pos, "kernel %s: %s has no %v in mode %d", p.Name, l.chip.Title, lacking.Op, lacking.Mod)
		return
	}
	problem := schedule.Problem{Chip: l.chip, Sources: l.sources, Units: l.units, Budget: body.Budget - len(body.Args), Trips: 1, Seed: a.Seed}
	if a.Routine.Function {
		body.Lines = endWithCallersLanes(a.solve(problem).Lines)
		a.Useful = useful(body.Lines)
	} else {
		results, setup := l.setupResults(), problem
		setup.Units, setup.Seed = append(l.setupUnits, schedule.Unit{Lines: keep(results...), Barrier: true}), 0
		problem.Budget, problem.Trips = body.Budget-len(results), arch.RowsPerCall/a.Rows
		loop, first := a.solve(problem), a.solve(setup)
		a.Useful, a.RowWork = useful(first.Lines)+problem.Trips*useful(loop.Lines), useful(loop.Lines)/a.Rows
		body.Lines, a.SetupResults = slices.Concat(
			first.Lines, loop.Setup,
			[]asm.Line{{Kind: asm.Rows}}, loop.Lines, keep(results...), keep(loop.Resident...), []asm.Line{{Kind: asm.End}},
		), len(results)
	}
	a.Instructions = body.Instructions()
}

func useful(lines []asm.Line) int {
	return (&asm.Body{Lines: lines}).Count(func(line *asm.Line) bool { return line.Kind == asm.Instruction && line.Role != asm.Constant })
}

// lackingInstruction finds an instruction that the chip has no row for, and so no timing.
func (l *lowering) lackingInstruction() *arch.Instr {
	var lines []asm.Line
	for _, u := range slices.Concat(l.setupUnits, l.units) {
		lines = append(lines, u.Lines...)
	}
	for _, source := range l.sources {
		lines = append(lines, source.Load...)
	}
	for _, line := range lines {
		if line.Kind == asm.Instruction && !l.chip.Has(line.Instr.Op, line.Instr.Mod) {
			return &line.Instr
		}
	}
	return nil
}

func (a *Attempt) solve(problem schedule.Problem) schedule.Schedule {
	solved := schedule.Solve(problem, a.Earlier...)
	a.Outcomes = append(a.Outcomes, solved.Outcome)
	a.Cycles, a.Excess = a.Cycles+solved.Cycles, a.Excess+solved.Excess
	return solved
}

// setupResults returns the temps that the setup computes and the row loop reads.
func (l *lowering) setupResults() (results []*asm.Temp) {
	for _, u := range l.units {
		for _, line := range u.Lines {
			for _, t := range line.In {
				if t != nil && !loaded(t.Value) && l.node(t.Value).zone == setupZone &&
					t == l.temps[0][t.Value.ID] && !slices.Contains(results, t) {
					results = append(results, t)
				}
			}
		}
	}
	return results
}

// endWithCallersLanes drops the end of a region that comes last in a function, as restoring the caller's lanes ends it too.
func endWithCallersLanes(lines []asm.Line) []asm.Line {
	// Between the two is the line that names the result.
	if at := slices.IndexFunc(lines, func(line asm.Line) bool { return line.Instr.Op == arch.SFPPOPC }) - 2; at >= 0 && lines[at].Instr.Op == arch.SFPENCC {
		return slices.Delete(lines, at, at+1)
	}
	return lines
}
