package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

// FormatULP prints an error to the 0.001 ULP that references vouch for.
func FormatULP(err float64) string {
	if err >= 1e6 {
		return strconv.FormatFloat(err, 'e', 2, 64)
	}
	return strconv.FormatFloat(err, 'f', 3, 64)
}

// FormatCycles prints cycles per row, which come in eighths.
func FormatCycles(cycles float64) string {
	return strconv.FormatFloat(math.Round(1000*cycles)/1000, 'f', -1, 64)
}

// FormatCount prints a count with thousands marks.
func FormatCount(n uint64) string { return message.NewPrinter(language.English).Sprint(n) }

// A figure is one line of the table. It is left out if it is empty in every column.
type figure struct {
	label string
	cell  func(r *Report) string
}

func figures() []figure {
	all := []figure{
		{"coverage", func(r *Report) string {
			if r.Cases < r.Planned {
				return fmt.Sprintf("PARTIAL %.1f%%", math.Floor(1000*float64(r.Cases)/float64(r.Planned))/10)
			}
			return r.Coverage
		}},
		{"cases", func(r *Report) string { return FormatCount(r.Cases) }},
		{"max ULP", func(r *Report) string { return r.measure(r.MaxULP) }},
		{"mean ULP", func(r *Report) string { return r.measure(r.MeanULP) }},
		{"p99 ULP", func(r *Report) string { return r.measure(r.P99ULP) }},
		{"max integer distance", func(r *Report) string { return FormatCount(uint64(r.MaxDistance)) }},
	}
	for i, threshold := range Thresholds {
		all = append(all, figure{fmt.Sprintf("over %v ULP", threshold), func(r *Report) string { return FormatCount(r.Over[i].Count) }})
	}
	for _, fault := range ulp.Faults {
		all = append(all, figure{FaultTitle(fault), func(r *Report) string { return FormatCount(r.Wrong[fault.String()].Count) }})
	}
	return append(all,
		figure{"exact results missed", func(r *Report) string { return share(r.Inexact.Count, r.Representable) }},
		figure{"expected results missed", func(r *Report) string { return share(r.Unexpected.Count, r.Expected) }},
		figure{"cycles per row (modelled)", func(r *Report) string {
			if r.CyclesPerRow == 0 {
				return ""
			}
			return FormatCycles(r.CyclesPerRow)
		}},
		figure{"contract", func(r *Report) string {
			switch {
			case r.Broken.Count > 0:
				return "BROKEN on " + FormatCount(r.Broken.Count)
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
	return FormatULP(err)
}

// FaultTitle names a fault in a table or a message.
func FaultTitle(fault ulp.Fault) string {
	if fault == ulp.WrongNaN {
		return "wrong NaN"
	}
	return "wrong " + fault.String()
}

func share(part, whole uint64) string {
	if whole == 0 {
		return ""
	}
	return FormatCount(part) + " of " + FormatCount(whole)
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
	if len(inputs) == 1 {
		fmt.Fprintf(&out, "Inputs: %s\n\n", inputs[0])
	}
	out.WriteString(table(columns))
	for _, r := range columns {
		details := r.details(examples)
		if len(inputs) > 1 {
			details = "  inputs: " + r.Inputs + "\n" + details
		}
		if details != "" {
			fmt.Fprintf(&out, "\n%s, %s, %s\n%s", r.Kernel, r.Arch, r.Dst, details)
		}
	}
	return out.String()
}

func table(columns []*Report) string {
	lines := append([]figure{
		{"kernel", func(r *Report) string { return r.Kernel }},
		{"chip", func(r *Report) string { return r.Arch }},
		{"Dst", func(r *Report) string { return r.Dst }},
	}, figures()...)
	var labels []string
	var cells strings.Builder
	aligned := tabwriter.NewWriter(&cells, 0, 0, 3, ' ', tabwriter.AlignRight)
	width := 0
	for _, line := range lines {
		var row []string
		for _, r := range columns {
			row = append(row, line.cell(r))
		}
		if strings.Join(row, "") != "" {
			labels, width = append(labels, line.label), max(width, len(line.label))
			_, _ = fmt.Fprintln(aligned, strings.Join(row, "\t")+"\t") // a Builder never fails
		}
	}
	_ = aligned.Flush()
	var out strings.Builder
	for i, row := range strings.Split(cells.String(), "\n")[:len(labels)] {
		fmt.Fprintf(&out, "%-*s%s\n", width, labels[i], strings.TrimRight(row, " "))
	}
	return out.String()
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
			fmt.Fprintf(&out, "    %v\n", in)
		}
		if traced && inputs[0].Explain != "" {
			fmt.Fprintf(&out, "    $ %s\n", inputs[0].Explain)
		}
	}
	list("largest errors", r.Worst, examples, true)
	for _, fault := range ulp.Faults {
		list(FaultTitle(fault), r.Wrong[fault.String()].Examples, examples, true)
	}
	list("exact results missed", r.Inexact.Examples, examples, false)
	list("expected results missed", r.Unexpected.Examples, ulp.Kept, true)
	list("outside the contract", r.Broken.Examples, examples, true)
	return out.String()
}
