package measure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// A figure is one cell of the table, with the label of its line. A line that is empty in every column is left out.
type figure struct{ label, cell string }

// figures returns a report's column.
func (r *Report) figures() []figure {
	coverage, contract := r.Coverage, when(r.Promised, "holds")
	if r.Cases < r.Planned {
		coverage = fmt.Sprintf("PARTIAL %.1f%%", math.Floor(1000*float64(r.Cases)/float64(r.Planned))/10)
		contract = when(r.Promised, "unfinished")
	}
	if r.Broken.Count > 0 {
		contract = "BROKEN on " + table.Count(r.Broken.Count)
	}
	// A sweep that measured nothing must not look perfect.
	measured := func(err float64) string { return cmp.Or(when(r.Measured > 0, table.ULP(err)), "-") }
	all := []figure{
		{"kernel", r.Kernel},
		{"chip", r.Arch},
		{"Dst", r.Dst},
		{"variant", string(r.Variant)},
		{"coverage", coverage},
		{"cases", table.Count(r.Cases)},
		{"max ULP", measured(r.MaxULP)},
		{"mean ULP", measured(r.MeanULP)},
		{"p99 ULP", measured(r.P99ULP)},
		{"max integer distance", table.Count(uint64(r.MaxDistance))},
	}
	for _, over := range r.Over {
		all = append(all, figure{fmt.Sprintf("over %v ULP", over.ULP), table.Count(over.Count)})
	}
	for _, fault := range sweep.Faults {
		all = append(all, figure{fault.Title(), table.Count(r.Wrong[fault.String()].Count)})
	}
	var misrounded, reversals string
	if r.Reversals != nil {
		misrounded, reversals = table.Count(*r.Misrounded), table.Count(r.Reversals.Count)
	}
	return append(all,
		figure{"max absolute error", when(r.MaxAbs > 0, fmt.Sprintf("%.3g", r.MaxAbs))},
		figure{"max relative error", when(r.MaxRel > 0, fmt.Sprintf("%.3g", r.MaxRel))},
		figure{"not correctly rounded", misrounded},
		figure{"reversals", reversals},
		figure{"exact results missed", share(r.Inexact.Count, r.Representable)},
		figure{"expected results missed", share(r.Unexpected.Count, r.Expected)},
		figure{"rows that disagree with the reference", when(r.Disputed.Count > 0, share(r.Disputed.Count, r.Expected))},
		figure{"cycles per row (modelled)", when(r.CyclesPerRow > 0, table.Cycles(r.CyclesPerRow))},
		figure{"contract", contract})
}

func when(shown bool, cell string) string {
	if !shown {
		return ""
	}
	return cell
}

func share(part, whole uint64) string {
	return when(whole > 0, table.Count(part)+" of "+table.Count(whole))
}

// Text returns a table with a column for each report, and then up to examples inputs of each kind.
func Text(reports []*Report, examples int) string {
	var columns []*Report
	var inputs []string
	for _, r := range reports {
		columns = append(columns, r.Sides()...)
		if !slices.Contains(inputs, r.Inputs) {
			inputs = append(inputs, r.Inputs)
		}
	}
	var out strings.Builder
	if at := slices.IndexFunc(columns, func(r *Report) bool { return r.Toolchain != "" }); at >= 0 {
		fmt.Fprintf(&out, "Header compiled by: %s\n", columns[at].Toolchain)
	}
	if len(inputs) == 1 {
		fmt.Fprintf(&out, "Inputs: %s\n\n", inputs[0])
	}
	out.WriteString(sideBySide(columns))
	for _, r := range columns {
		details := r.details(examples)
		if len(inputs) > 1 {
			details = "  inputs: " + r.Inputs + "\n" + details
		}
		if details != "" {
			fmt.Fprintf(&out, "\n%s\n%s", r, details)
		}
	}
	return out.String()
}

func sideBySide(columns []*Report) string {
	t := table.Table{Figures: true}
	for column, r := range columns {
		for line, f := range r.figures() {
			if column == 0 {
				t.Add(f.label)
			}
			t.Rows[line] = append(t.Rows[line], f.cell)
		}
	}
	t.Rows = slices.DeleteFunc(t.Rows, func(row []string) bool { return strings.Join(row[1:], "") == "" })
	return t.Text()
}

func (r *Report) details(examples int) string {
	var out strings.Builder
	list := func(title string, inputs []Input, limit int, traced bool) {
		inputs = inputs[:min(len(inputs), limit)]
		if len(inputs) == 0 {
			return
		}
		fmt.Fprintf(&out, "  %s:\n", title)
		for _, in := range inputs {
			fmt.Fprintf(&out, "    %s\n", in.Text)
		}
		if traced && inputs[0].Explain != "" {
			fmt.Fprintf(&out, "    $ %s\n", inputs[0].Explain)
		}
	}
	list("largest errors", r.Worst, examples, true)
	for _, fault := range sweep.Faults {
		list(fault.Title(), r.Wrong[fault.String()].Examples, examples, true)
	}
	if r.Reversals != nil {
		list("reversals", r.Reversals.Examples, examples, false)
	}
	list("exact results missed", r.Inexact.Examples, examples, false)
	list("expected results missed", r.Unexpected.Examples, sweep.Kept, true)
	list("rows that disagree with the reference", r.Disputed.Examples, sweep.Kept, false)
	list("outside the contract", r.Broken.Examples, examples, true)
	return out.String()
}
