package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

const (
	arrow     = " → "
	maxBroken = 8 // so that the rest still shows on a first screen
)

// Markdown describes the change for a pull request.
func (c *Change) Markdown() string {
	var sections strings.Builder
	var changed, unchanged []string
	kernels := slices.Concat(c.Before.Kernels(), c.After.Kernels())
	slices.Sort(kernels)
	for _, kernel := range slices.Compact(kernels) {
		if section := c.section(kernel); section != "" {
			changed = append(changed, table.Code(kernel))
			sections.WriteString(section)
		} else {
			unchanged = append(unchanged, table.Code(kernel))
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "## Kernel changes since %s (%s)\n\n", table.Escape(c.Revision), c.Commit)
	for i, broken := range c.Broken {
		if i == maxBroken {
			fmt.Fprintf(&text, "- **%d more broken promises**, which `sfpugen check` lists.\n", len(c.Broken)-i)
			break
		}
		fmt.Fprintf(&text, "- **Contract broken:** %s\n", table.Escape(broken))
	}
	for _, symbol := range c.Symbols {
		fmt.Fprintf(&text, "- %s\n", symbol.markdown())
	}
	fmt.Fprintf(&text, "- %s\n", c.verdict())
	if changed != nil {
		fmt.Fprintf(&text, "- Changed: %s.\n", strings.Join(changed, ", "))
	}
	if unchanged != nil {
		fmt.Fprintf(&text, "- Same operations and figures: %s.\n", strings.Join(unchanged, ", "))
	}
	text.WriteString(sections.String() + c.chipSection())
	text.WriteString("\nResults come from the bit-exact interpreter, and cycles are modelled. " + table.Code(measure.SummaryFile) + " defines each figure.\n")
	return text.String()
}

func (c *Change) verdict() string {
	switch {
	case c.BitsChanged:
		return "**Result bits changed.**"
	case c.Bits == nil || slices.ContainsFunc(c.Bits, func(b Comparison) bool { return b.Inputs == 0 }):
		return "Not every kernel has an earlier form with the same operands to compare its results with."
	case slices.ContainsFunc(c.Bits, func(b Comparison) bool { return !b.SameOperations && !b.Exhaustive }):
		return "**No result bit changed on the sampled inputs**, though the operations did."
	}
	return "**No result bit changed.**"
}

// section returns "" for a kernel that has not changed.
func (c *Change) section(kernel string) string {
	costs, costsChanged := sideBySide(kernel, c.Before.Costs, c.After.Costs)
	accuracies, accuraciesChanged := sideBySide(kernel, c.Before.Accuracies, c.After.Accuracies)
	var bits [][]string
	operationsChanged := false
	for _, b := range c.Bits {
		if b.Kernel == kernel {
			bits, operationsChanged = append(bits, append(b.Cells(), b.summary(), b.example(arrow))), operationsChanged || !b.SameOperations
		}
	}
	if !costsChanged && !accuraciesChanged && !operationsChanged {
		return ""
	}
	text := "\n### " + table.Code(kernel)
	if !slices.Contains(c.Before.Kernels(), kernel) {
		text += " (new)"
	} else if !slices.Contains(c.After.Kernels(), kernel) {
		text += " (removed)"
	}
	text += "\n"
	for _, part := range []struct {
		changed   bool
		heads     []string
		rows      [][]string
		otherwise string
	}{
		{costsChanged, measure.CostHeads, costs, "Registers, cycles and size are as before."},
		{accuraciesChanged, measure.AccuracyHeads, accuracies, "The accuracy figures are as before."},
		{operationsChanged, []string{"Results that changed", "Largest change"}, bits, "The operations are the same, so no result changed."},
	} {
		if part.changed {
			text += "\n" + measure.RoutineTable(part.heads, part.rows)
		} else if part.rows != nil {
			text += "\n" + part.otherwise + "\n"
		}
	}
	return text
}

// sideBySide pairs a kernel's rows, and shows both figures where they differ.
func sideBySide[R measure.Row](kernel string, before, after []R) (rows [][]string, changed bool) {
	add := func(row R, old, now []string) {
		cells := append(row.Of().Cells(), row.Figures()...)
		for i := 1; i < len(row.Figures()); i++ {
			if old[i] != now[i] {
				cells[len(measure.RoutineHeads)+i], changed = cmp.Or(old[i], "none")+arrow+"**"+cmp.Or(now[i], "none")+"**", true
			}
		}
		rows = append(rows, cells)
	}
	ofKernel := func(all []R) []R {
		return slices.DeleteFunc(slices.Clone(all), func(row R) bool { return row.Of().Kernel != kernel })
	}
	before = ofKernel(before)
	for _, row := range ofKernel(after) {
		now := row.Figures()
		old := make([]string, len(now))
		if i := slices.IndexFunc(before, func(r R) bool { return r.Of() == row.Of() && r.Figures()[0] == now[0] }); i >= 0 {
			old, before = before[i].Figures(), slices.Delete(before, i, i+1)
		}
		add(row, old, now)
	}
	for _, row := range before {
		add(row, row.Figures(), make([]string, len(row.Figures())))
	}
	return rows, changed
}

func (c Comparison) inputs() string {
	if c.Exhaustive {
		return fmt.Sprintf("all %d", c.Inputs)
	}
	return fmt.Sprintf("%d sampled", c.Inputs)
}

func (c Comparison) summary() string {
	switch {
	case c.Inputs == 0:
		return "not compared: its operands changed"
	case c.SameOperations:
		return "none: same operations"
	case c.differing() == 0:
		return "none of " + c.inputs()
	case c.Encodings > 0:
		return fmt.Sprintf("**%d** of %s; %d only in a NaN's bits or a zero's sign", c.differing(), c.inputs(), c.Encodings)
	}
	return fmt.Sprintf("**%d** of %s", c.differing(), c.inputs())
}

func (c Comparison) example(between string) string {
	e := c.Widest
	if e == nil {
		return ""
	}
	result := c.signature.Result
	return e.input.Describe(c.signature.Inputs()) + ": " + ulp.Text(result, uint32(e.First)) + between + ulp.Text(result, uint32(e.Second))
}

func (c *Change) chipSection() string {
	if c.Chips == nil {
		return ""
	}
	var rows [][]string
	for _, now := range c.Chips {
		old := now
		if i := slices.IndexFunc(c.ChipsBefore, func(b Comparison) bool { return b.Routine == now.Routine }); i >= 0 {
			old = c.ChipsBefore[i]
		}
		if old.differing() > 0 || now.differing() > 0 {
			rows = append(rows, slices.Concat([]string{table.Code(now.Kernel)}, now.Cells(),
				[]string{now.inputs(), counts(old.Values, now.Values), counts(old.Encodings, now.Encodings), now.example(" against ")}))
		}
	}
	const title = "\n### Where Wormhole and Blackhole disagree\n\n"
	if rows == nil {
		return title + "They give the same bits on every input tried.\n"
	}
	heads := []string{"Inputs", "In value", "Only in a NaN's bits or a zero's sign", "Widest, Wormhole first"}
	return title + (&table.Table{Heads: slices.Concat([]string{"Kernel"}, measure.RoutineHeads, heads), Rows: rows}).Markdown()
}

func counts(old, now int) string {
	if old == now {
		return fmt.Sprint(now)
	}
	return fmt.Sprintf("%d%s**%d**", old, arrow, now)
}
