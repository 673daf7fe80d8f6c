package measure

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// A figure is one line of the table. It is left out if it is empty in every column.
type figure struct {
	label string
	cell  func(r *Report) string
}

func figures() []figure {
	all := []figure{
		{"kernel", func(r *Report) string { return r.Kernel }},
		{"chip", func(r *Report) string { return r.Arch }},
		{"Dst", func(r *Report) string { return r.Dst }},
		{"variant", func(r *Report) string { return string(r.Variant) }},
		{"coverage", func(r *Report) string {
			if r.Cases < r.Planned {
				return fmt.Sprintf("PARTIAL %.1f%%", math.Floor(1000*float64(r.Cases)/float64(r.Planned))/10)
			}
			return r.Coverage
		}},
		{"cases", func(r *Report) string { return table.Count(r.Cases) }},
		{"max ULP", func(r *Report) string { return r.measure(r.MaxULP) }},
		{"mean ULP", func(r *Report) string { return r.measure(r.MeanULP) }},
		{"p99 ULP", func(r *Report) string { return r.measure(r.P99ULP) }},
		{"max integer distance", func(r *Report) string { return table.Count(uint64(r.MaxDistance)) }},
	}
	for i, threshold := range Thresholds {
		all = append(all, figure{fmt.Sprintf("over %v ULP", threshold), func(r *Report) string { return table.Count(r.Over[i].Count) }})
	}
	for _, fault := range sweep.Faults {
		all = append(all, figure{fault.Title(), func(r *Report) string { return table.Count(r.Wrong[fault.String()].Count) }})
	}
	return append(all,
		figure{"max absolute error", func(r *Report) string { return size(r.MaxAbs) }},
		figure{"max relative error", func(r *Report) string { return size(r.MaxRel) }},
		figure{"not correctly rounded", func(r *Report) string {
			if r.Misrounded == nil {
				return ""
			}
			return table.Count(*r.Misrounded)
		}},
		figure{"reversals", func(r *Report) string {
			if r.Reversals == nil {
				return ""
			}
			return table.Count(r.Reversals.Count)
		}},
		figure{"exact results missed", func(r *Report) string { return share(r.Inexact.Count, r.Representable) }},
		figure{"expected results missed", func(r *Report) string { return share(r.Unexpected.Count, r.Expected) }},
		figure{"rows that disagree with the reference", func(r *Report) string {
			if r.Disputed.Count == 0 {
				return ""
			}
			return share(r.Disputed.Count, r.Expected)
		}},
		figure{"cycles per row (modelled)", func(r *Report) string {
			if r.CyclesPerRow == 0 {
				return ""
			}
			return table.Cycles(r.CyclesPerRow)
		}},
		figure{"contract", func(r *Report) string {
			switch {
			case r.Broken.Count > 0:
				return "BROKEN on " + table.Count(r.Broken.Count)
			case r.Promised && r.Cases < r.Planned:
				return "unfinished"
			case r.Promised:
				return "holds"
			}
			return ""
		}})
}

// measure keeps a sweep that measured nothing from looking perfect.
func (r *Report) measure(err float64) string {
	if r.Measured == 0 {
		return "-"
	}
	return table.ULP(err)
}

func size(err float64) string {
	if err == 0 {
		return ""
	}
	return fmt.Sprintf("%.3g", err)
}

func share(part, whole uint64) string {
	if whole == 0 {
		return ""
	}
	return table.Count(part) + " of " + table.Count(whole)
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
	for _, line := range figures() {
		row := []string{line.label}
		for _, r := range columns {
			row = append(row, line.cell(r))
		}
		if strings.Join(row[1:], "") != "" {
			t.Add(row...)
		}
	}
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
