package regalloc

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// lastUses gives the last line that reads each temp. Keep lines stand for the reads of a loop's next trip.
func lastUses(body *asm.Body) map[*asm.Temp]int {
	last := map[*asm.Temp]int{}
	for i, line := range body.Lines {
		for _, t := range line.In {
			if t != nil {
				last[t] = i
			}
		}
	}
	return last
}

// Live returns, for each line, the temps that hold a general register once it
// has run: its result, those with a later use, and a function's arguments.
func Live(body *asm.Body) [][]*asm.Temp {
	last := lastUses(body)
	live := make([][]*asm.Temp, len(body.Lines))
	current := body.Args
	for i, line := range body.Lines {
		current = slices.DeleteFunc(slices.Clone(current), func(t *asm.Temp) bool { return !t.Fixed && last[t] <= i })
		for _, result := range []*asm.Temp{line.Def, line.Displaced} {
			if result != nil {
				current = append(current, result)
			}
		}
		live[i] = current
	}
	return live
}

// A BudgetError says where a kernel needs more registers than it may use.
type BudgetError struct {
	Title             string
	Pos               ir.Pos
	Needed, Available int
	// HeldBack gives the reasons why fewer than eight are available.
	HeldBack []string
	Live     []LiveValue
}

// A LiveValue is one of the values that do not fit.
type LiveValue struct {
	Name, Operation  string
	Defined, NextUse string
}

func (e *BudgetError) Error() string { return e.Unwrap().Error() }

// Unwrap gives the error as a mistake at a line of the author's source.
func (e *BudgetError) Unwrap() error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: needs %d vector registers here, but %d are available", e.Title, e.Needed, e.Available)
	if e.HeldBack != nil {
		fmt.Fprintf(&text, " (%s)", strings.Join(e.HeldBack, "; "))
	}
	text.WriteString("\n")
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\tlive value\tdefined\tnext use\toperation")
	for _, v := range e.Live {
		_, _ = fmt.Fprintf(table, "\t%s\t%s\t%s\t%s\n", v.Name, v.Defined, v.NextUse, v.Operation)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	text.WriteString("  Reordering, and loading constants and inputs again, did not help. Use one of these sooner, or compute it again later.")
	return &ir.Error{Pos: e.Pos, Message: text.String()}
}

// peakOf returns the first line after which the most temps are live, and those.
func peakOf(body *asm.Body) (peak int, temps []*asm.Temp) {
	for i, live := range Live(body) {
		if len(live) > len(temps) {
			peak, temps = i, live
		}
	}
	return peak, temps
}

// Fits reports whether a body is within its budget.
func Fits(body *asm.Body) bool {
	_, live := peakOf(body)
	return len(live) <= body.Budget
}

func budgetError(r *asm.Routine, body *asm.Body) error {
	peak, live := peakOf(body)
	e := &BudgetError{Title: r.Title(body), Pos: r.Program.Pos, Needed: len(live), Available: body.Budget, HeldBack: body.HeldBack}
	// A load or a copy is there for the sake of the operation that follows it.
	if at := slices.IndexFunc(body.Lines[peak:], isOperation); at >= 0 {
		e.Pos = body.Lines[peak+at].Value.Pos()
	}
	for _, t := range live {
		e.Live = append(e.Live, describe(t, body.Lines, peak))
	}
	return e
}

func isOperation(line asm.Line) bool {
	return line.Kind == asm.Instruction && line.Value != nil && (line.Role == asm.Compute || line.Role == asm.Flag)
}

func describe(t *asm.Temp, lines []asm.Line, at int) LiveValue {
	v := LiveValue{Name: t.Name(), Operation: t.Value.Expr(), Defined: t.Value.Pos().String(), NextUse: "the next trip of the loop"}
	if t.Fixed {
		v.Defined, v.NextUse = "argument", "kept for the caller"
	}
	if slices.ContainsFunc(lines, func(line asm.Line) bool { return line.Def == t && line.Role == asm.Copy }) {
		v.Name = "copy of " + v.Name
	}
	for _, line := range lines[at+1:] {
		if line.Value != nil && slices.Contains(line.In[:], t) {
			if line.Role != asm.Copy && line.Role != asm.Constant {
				v.NextUse = line.Value.Pos().String()
				break
			}
			t = line.Def // follow it to the operation that it is for
		}
	}
	return v
}
