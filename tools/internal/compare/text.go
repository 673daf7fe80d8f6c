package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

const maxLines = 8 // of one expression, in text

// String is the result as sfpugen parity prints it.
func (r *Result) String() string {
	var text strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "  %-9s %s\n", label, fmt.Sprintf(format, args...))
	}
	target := strings.TrimSuffix(fmt.Sprintf("%s, %s, %s", r.Chip, r.Dst, r.Variant), ", ")
	fmt.Fprintf(&text, "%s against %s on %s: %d of %d inputs differ\n", r.A.Name, r.B.Name, target, r.Differ, r.Cases)
	row("a", "%s", strings.Join(r.A.abridged(r.B), "\n            "))
	row("b", "%s", strings.Join(r.B.abridged(r.A), "\n            "))
	if r.With != "" {
		row("with", "%s", r.With)
	}
	row("inputs", "%s", r.Inputs)
	if r.Largest != nil {
		row("largest", "%s, at %s", ulp.BitsOf(r.Largest.Size), r.Largest.Sample)
		row("relative", "%.3g%%, at %s", 100*r.LargestRelative.Size, r.LargestRelative.Sample)
	}
	if r.NotFinite > 0 {
		row("others", "%d with an infinity or a NaN on one side", r.NotFinite)
	}
	label := "examples"
	for _, e := range r.Examples {
		row(label, "%s", e)
		label = ""
	}
	return text.String()
}

func (e Sample) String() string {
	return fmt.Sprintf("x = %s (%s): %s against %s", ulp.Text(e.operand, uint32(e.X)), e.X.Hex(), ulp.Text(e.result, uint32(e.A)), ulp.Text(e.result, uint32(e.B)))
}

// abridged cuts a long expression down to the first lines that the other lacks.
func (f Formula) abridged(other Formula) []string {
	if len(f.Expression) <= maxLines {
		return f.Expression
	}
	lines := slices.DeleteFunc(slices.Clone(f.Expression), func(line string) bool { return slices.Contains(other.Expression, line) })
	lines = lines[:min(len(lines), maxLines)]
	return append(lines, fmt.Sprintf("... and %d lines that -json shows", len(f.Expression)-len(lines)))
}
