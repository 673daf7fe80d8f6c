package listing

import (
	"fmt"
	"strings"

	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// costliestLines is how many source lines the summary names.
const costliestLines = 6

// String gives the summary and then the schedule.
func (l *Listing) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n", l.Title)
	if l.OverBudget {
		fmt.Fprintf(&text, "  registers    %d are needed after instruction %d, and %d available; this order came nearest\n\n", l.Peak, l.PeakLine, l.Budget)
	} else {
		l.summarize(&text)
	}
	rows := columns("#", "instruction", "does", "source", "live after it (* at the peak)")
	for _, line := range l.Lines {
		row := []string{"", strings.Repeat("  ", line.Depth) + line.Text, line.Note, line.Source, ""}
		if line.Stalls {
			row[2] += " (after a stall)"
		}
		if line.Number > 0 {
			row[0], row[4] = fmt.Sprint(line.Number), l.liveText(line)
		}
		rows.Add(row...)
	}
	return text.String() + rows.Text()
}

func (l *Listing) summarize(text *strings.Builder) {
	fmt.Fprintf(text, "  cycles       %g per row (modelled): %s\n", l.Cycles, joinShares(l.ByRole))
	fmt.Fprintf(text, "  costliest    %s\n", joinShares(l.BySource[:min(len(l.BySource), costliestLines)]))
	fmt.Fprintf(text, "  registers    %d of %d; pressure peaks at %d, first after instruction %d\n", l.Registers, l.Budget, l.Peak, l.PeakLine)
	fmt.Fprintf(text, "  reads        %s\n", listOf(l.State.Reads))
	fmt.Fprintf(text, "  writes       %s\n", listOf(l.State.Writes))
	fmt.Fprintf(text, "  init writes  %s\n\n", listOf(l.State.InitWrites))
}

func (l *Listing) liveText(line Line) string {
	words := []string{fmt.Sprintf("%d ", len(line.Live))}
	if len(line.Live) == l.Peak {
		words[0] = fmt.Sprintf("%d*", l.Peak)
	}
	for _, live := range line.Live {
		words = append(words, live.Name)
	}
	return strings.Join(words, " ")
}

func joinShares(shares []Share) string {
	parts := make([]string, len(shares))
	for i, share := range shares {
		parts[i] = fmt.Sprintf("%s %g", share.Name, share.Cycles)
	}
	return listOf(parts)
}

func listOf(items []string) string {
	if len(items) == 0 {
		return "nothing"
	}
	return strings.Join(items, ", ")
}

func columns(heads ...string) *table.Table { return &table.Table{Heads: heads, Indent: "  "} }
