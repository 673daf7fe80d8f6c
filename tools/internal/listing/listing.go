// Package listing lays a kernel's schedule open for its author: as text, as JSON and as a picture.
package listing

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/regalloc"
)

// A Heading names one branch of one routine.
type Heading struct {
	Title   string     `json:"title"`
	Chip    string     `json:"arch"`
	Dst     string     `json:"dst"`
	Variant ir.Variant `json:"variant,omitempty"`
	Branch  string     `json:"branch,omitempty"`
}

func headingOf(title string, p *ir.Program, body *ir.Body) Heading {
	return Heading{title, p.Chip.Name, p.Dst.String(), p.Variant, body.Label}
}

// A Listing is a branch's schedule.
type Listing struct {
	Heading
	Cycles     float64 `json:"cycles_per_row"`
	ByRole     []Share `json:"cycles_by_role"`
	BySource   []Share `json:"cycles_by_source"`
	Interleave int     `json:"rows_per_trip"`

	Registers int `json:"registers"`
	Budget    int `json:"budget"`
	// OverBudget says that this is only the order that came nearest. It has no cycles, and its registers are mere columns.
	OverBudget bool `json:"over_budget,omitempty"`
	// Peak is the most values live at once, and PeakLine the first line after which they are.
	Peak     int `json:"peak"`
	PeakLine int `json:"peak_line"`

	State State  `json:"state"`
	Lines []Line `json:"lines"`
}

// A Share is a part of the cycles per row.
type Share struct {
	Name   string  `json:"name"`
	Cycles float64 `json:"cycles"`
}

// State is what the routine shares with other kernels.
type State struct {
	Reads      []string `json:"reads"`
	Writes     []string `json:"writes"`
	InitWrites []string `json:"init_writes"`
}

// A Line is an instruction, which has a Number, or the start or end of a block.
type Line struct {
	Number int    `json:"number,omitempty"`
	Depth  int    `json:"depth"`
	Text   string `json:"text"`
	Role   string `json:"role,omitempty"`
	Stalls bool   `json:"stalls,omitempty"` // the chip waits a cycle before it
	Note   string `json:"note,omitempty"`
	Source string `json:"source,omitempty"`
	Live   []Live `json:"live,omitempty"`
}

// Live is a value that holds a register after a line.
type Live struct {
	Register arch.Reg `json:"register"`
	Name     string   `json:"name"`
	// Role is that of the line that wrote it.
	Role string `json:"role"`

	temp *asm.Temp
}

func newListing(r *asm.Routine, body *asm.Body) *Listing {
	l := &Listing{Heading: headingOf(r.Title(body), r.Program, body.IR), Interleave: body.Interleave, Budget: body.Budget, OverBudget: !regalloc.Fits(body)}
	l.Lines = linesOf(r.Program.Chip, body, l.OverBudget)
	for _, line := range l.Lines {
		if len(line.Live) > l.Peak {
			l.Peak, l.PeakLine = len(line.Live), line.Number
		}
	}
	if l.OverBudget {
		return l
	}
	cost := r.Cost(body)
	l.Cycles, l.Registers, l.State, l.BySource = cost.Cycles, r.Registers(body), stateOf(r, body), bySource(r, body)
	for role, cycles := range cost.ByRole {
		if cycles > 0 {
			l.ByRole = append(l.ByRole, Share{asm.Role(role).String(), cycles})
		}
	}
	return l
}

func linesOf(chip *arch.Chip, body *asm.Body, overBudget bool) []Line {
	var lines []Line
	var previous *asm.Line
	number, depth := 0, 0
	roles := map[*asm.Temp]asm.Role{}
	column := map[*asm.Temp]arch.Reg{}
	for i, live := range regalloc.Live(body) {
		for _, t := range live {
			if _, placed := column[t]; !placed {
				column[t] = columnFor(t, live, column, overBudget)
			}
		}
		switch line := &body.Lines[i]; {
		case line.Kind.Opens():
			lines = append(lines, Line{Depth: depth, Text: opening(line, body) + " {"})
			depth++
		case line.Kind == asm.End:
			depth--
			lines = append(lines, Line{Depth: depth, Text: "}"})
		case line.Kind == asm.Instruction:
			number++
			roles[line.Def] = line.Role
			listed := Line{
				Number: number, Depth: depth, Text: chip.Macro(line.Instr, runTimeField(line)), Role: line.Role.String(),
				Stalls: previous != nil && chip.Gap(previous.Instr, line.Instr) == arch.Stall, Note: line.Note, Source: sourceOf(line),
			}
			if overBudget {
				listed.Text, listed.Stalls = line.Instr.Op.String(), false
			}
			if line.Row > 0 && line.Note != "" {
				listed.Note += " (second row)"
			}
			for _, t := range live {
				listed.Live = append(listed.Live, Live{column[t], t.Name(), roles[t].String(), t})
			}
			slices.SortFunc(listed.Live, func(a, b Live) int { return cmp.Compare(a.Register, b.Register) })
			lines, previous = append(lines, listed), line
		}
	}
	return lines
}

// columnFor is a temp's register or, where none were given out, the first column that no live temp has.
func columnFor(t *asm.Temp, live []*asm.Temp, columns map[*asm.Temp]arch.Reg, overBudget bool) (column arch.Reg) {
	if !overBudget {
		return t.Reg
	}
	for slices.ContainsFunc(live, func(other *asm.Temp) bool { at, placed := columns[other]; return placed && at == column }) {
		column++
	}
	return column
}

func opening(line *asm.Line, body *asm.Body) string {
	switch {
	case line.Kind == asm.SecondRow:
		return "if there is a second row"
	case line.Kind == asm.If:
		return "if " + line.Scalar.Label()
	case line.Kind == asm.Loop:
		return "while " + line.Scalar.Args[0].Label()
	case body.Interleave > 1:
		return "for each two rows (' marks the second)"
	}
	return "for each row"
}

func runTimeField(line *asm.Line) string {
	if line.Scalar == nil {
		return ""
	}
	return line.Scalar.Label()
}

func sourceOf(line *asm.Line) string {
	if line.Value == nil || line.Value.Pos() == (ir.Pos{}) {
		return ""
	}
	return line.Value.Pos().String()
}

// bySource charges each instruction to the author's line that it comes from, costliest first.
func bySource(r *asm.Routine, body *asm.Body) []Share {
	var shares []Share
	weight, rowsEnd := 1.0/arch.RowsPerCall, -1
	if r.Function {
		weight = 1
	}
	for i := range body.Lines {
		line := &body.Lines[i]
		if line.Kind == asm.Rows {
			weight, rowsEnd = 1/float64(body.Interleave), asm.Match(body.Lines, i)
		} else if i == rowsEnd {
			weight = 1.0 / arch.RowsPerCall
		}
		source := sourceOf(line)
		if line.Kind != asm.Instruction || source == "" {
			continue
		}
		at := slices.IndexFunc(shares, func(s Share) bool { return s.Name == source })
		if at < 0 {
			at, shares = len(shares), append(shares, Share{Name: source})
		}
		shares[at].Cycles += weight
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Cycles, a.Cycles) })
	return shares
}

func stateOf(r *asm.Routine, body *asm.Body) State {
	var s State
	reads, writes := body.Touches(r.Program.Chip)
	for reg := range arch.FirstProgrammable {
		if writes.Has(reg) {
			s.Writes = append(s.Writes, reg.String())
		} else if !reg.General() && reads.Has(reg) {
			s.Reads = append(s.Reads, fmt.Sprintf("%s = %g", reg, math.Float32frombits(arch.FixedConstants[reg])))
		}
	}
	for _, held := range r.Programmable {
		text := fmt.Sprintf("%s = %g (0x%08x)", held.Reg, math.Float32frombits(held.Bits), held.Bits)
		if held.IsArgument {
			text = fmt.Sprintf("%s = the init's argument %s", held.Reg, ir.InputName(len(r.Program.Operands)+held.Scalar))
		}
		if s.InitWrites = append(s.InitWrites, text); reads.Has(held.Reg) {
			s.Reads = append(s.Reads, text)
		}
	}
	if slices.ContainsFunc(body.Lines, func(line asm.Line) bool { return line.Kind == asm.Instruction && line.Role == asm.Flag }) {
		s.Writes = append(s.Writes, "lane flags (restored)")
	}
	if r.Function {
		return s
	}
	if count := body.Replayed(); count > 0 {
		s.Writes = append(s.Writes, fmt.Sprintf("replay slots 0 to %d", count-1))
	}
	s.Reads = append(s.Reads, "ADDR_MOD_7")
	s.Writes = append(s.Writes, "the output tile", "the Dst counter")
	s.InitWrites = append(s.InitWrites, "the counters")
	return s
}
