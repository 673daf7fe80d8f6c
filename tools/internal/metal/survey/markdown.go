package survey

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// Markdown gives the report as a page that also reads well in a terminal.
func (r *Report) Markdown() string {
	var text strings.Builder
	for _, tree := range r.Trees {
		label := map[string]string{"": "Tree", "before": "Before", "after": "After"}[tree.Side]
		fmt.Fprintf(&text, "- %s: %s, compiled by SFPI %s\n", label, table.Escape(tree.Name), table.Escape(tree.SFPI))
	}
	for i, rows := range r.sections() {
		fmt.Fprintf(&text, "\n### %s, %s\n\n%s", rows[0].Arch, rows[0].Dst, figures(rows).Markdown())
		if len(r.Trees) > 1 {
			fmt.Fprintf(&text, "\n%s\n", r.SpeedUps[i])
		}
	}
	if len(r.SpeedUps) > 2 {
		fmt.Fprintf(&text, "\n### All tables together\n\n%s\n", r.SpeedUps[len(r.SpeedUps)-1])
	}
	if len(r.rows)+len(r.Skipped) == 0 {
		text.WriteString("\nNo op has changed.\n")
	}
	var skipped, faults notes
	for _, s := range r.Skipped {
		skipped.add(s.Place, s.Reason)
	}
	for _, e := range r.Ops {
		if e.Fault != "" {
			faults.add(e.Place, e.Fault)
		}
	}
	skipped.write(&text, "Not run")
	faults.write(&text, "Hazards and other faults")
	if len(r.rows) > 0 {
		text.WriteString("\nThese figures are modelled: each op was compiled through the tree's compute API and run on a bit-exact interpreter, not on a card.\n" +
			"Tile cycles are per row of a tile, for the slower of the vector unit and the scalar core that feeds it. A sampled maximum is a lower bound.\n" +
			"Results are read in Dst. After that the bf16 packer turns NaN into infinity and -0 into +0, which hides some wrong classes from ttnn.\n")
	}
	return text.String()
}

func (s SpeedUp) String() string {
	switch {
	case s.All.Count == 0:
		return "No op has a speed-up."
	case s.Changed.Count == 0:
		return "No op has changed."
	case s.Changed.Count == s.All.Count:
		return fmt.Sprintf("Geometric mean of the %d speed-up(s): **%.2f**.", s.All.Count, s.All.Mean)
	}
	return fmt.Sprintf("Geometric mean of the speed-ups: **%.2f** for the %d that changed, and %.2f for all %d.", s.Changed.Mean, s.Changed.Count, s.All.Mean, s.All.Count)
}

// figures lays out one chip and format. With two trees, a cell that differs reads "before → after".
func figures(rows []row) *table.Table {
	t := table.New("op", "tile cycles", "speed-up", "max ULP", "worst input", "not correctly rounded", "wrong classes", "inputs", "code bytes", "shared state")
	for _, row := range rows {
		cell := func(spell func(*Entry) string) string {
			cells := make([]string, len(row.sides))
			for side, e := range row.sides {
				if cells[side] = "not run"; e != nil {
					cells[side] = spell(e)
				}
			}
			return strings.Join(slices.Compact(cells), " → ")
		}
		speedUp := ""
		if last := row.sides[len(row.sides)-1]; last != nil && last.Unchanged {
			speedUp = "unchanged"
		} else if last != nil && last.SpeedUp > 0 {
			speedUp = fmt.Sprintf("%.2f", last.SpeedUp)
		}
		t.Add(table.Code(row.Op),
			cell((*Entry).cycles), speedUp,
			cell(func(e *Entry) string { return table.ULP(e.MaxULP) }), cell((*Entry).worstInput),
			cell(func(e *Entry) string { return table.Count(e.Misrounded) }), cell((*Entry).wrongClasses),
			cell((*Entry).inputs), cell(func(e *Entry) string { return table.Count(uint64(e.CodeBytes)) }), cell((*Entry).sharedState))
	}
	return t
}

func (e *Entry) cycles() string {
	if e.LoadMacro {
		return fmt.Sprintf("%.1f (a card uses SFPLOADMACRO)", e.CyclesPerRow)
	}
	return fmt.Sprintf("%.1f", e.CyclesPerRow)
}

func (e *Entry) worstInput() string {
	switch {
	case e.Worst == nil:
		return "none"
	case e.Worst.Y == "":
		return e.Worst.X
	}
	return "(" + strings.Join(append([]string{e.Worst.X, e.Worst.Y}, e.Worst.More...), ", ") + ")"
}

func (e *Entry) wrongClasses() string {
	var kinds []string
	for _, fault := range sweep.Faults {
		if count := e.Wrong[fault.String()].Count; count > 0 {
			kinds = append(kinds, table.Count(count)+strings.TrimPrefix(fault.Title(), "wrong"))
		}
	}
	if kinds == nil {
		return "0"
	}
	return strings.Join(kinds, ", ")
}

func (e *Entry) inputs() string {
	text := "all"
	if e.Coverage != "exhaustive" {
		text = table.Count(e.Cases) + " sampled"
	}
	if e.limits != "" {
		text += " with " + table.Escape(e.limits)
	}
	return text
}

func (e *Entry) sharedState() string {
	var parts []string
	for _, part := range [][2]string{{"init: ", e.Shared.InitWrites}, {"call: ", e.Shared.CallWrites}} {
		if part[1] != "none" {
			parts = append(parts, part[0]+part[1])
		}
	}
	if parts == nil {
		return "none"
	}
	return strings.Join(parts, "; ")
}

// notes says each thing once for an op, with all the places where it holds.
type notes []note

type note struct {
	op, text string
	places   []string
}

func (n *notes) add(place Place, text string) {
	i := slices.IndexFunc(*n, func(old note) bool { return old.op == place.Op && old.text == text })
	if i < 0 {
		i, *n = len(*n), append(*n, note{op: place.Op, text: text})
	}
	(*n)[i].places = append((*n)[i].places, strings.TrimSpace(place.Side+" "+place.Arch+" "+place.Dst))
}

func (n notes) write(text *strings.Builder, title string) {
	if len(n) > 0 {
		fmt.Fprintf(text, "\n### %s\n\n", title)
	}
	for _, note := range n {
		fmt.Fprintf(text, "- %s (%s): %s\n", table.Code(note.op), strings.Join(note.places, ", "), table.Escape(note.text))
	}
}

// List shows a table of ops.
func List(ops []*Op) string {
	t := table.New("op", "reference", "call")
	for _, op := range ops {
		t.Add(op.Name, op.Formula, op.described())
	}
	return t.Text()
}
