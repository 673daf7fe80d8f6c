package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// ReportVersion is the version of the JSON form of a Report.
const ReportVersion = 1

// A Report is what Run found.
type Report struct {
	Version    int         `json:"version"`
	OK         bool        `json:"ok"`
	Toolchains []Toolchain `json:"toolchains"`
	Rows       []Row       `json:"rows"`
}

// A Toolchain records what one column was compiled with.
type Toolchain struct {
	Name      string              `json:"name"`
	SFPI      string              `json:"sfpi"`
	GCC       string              `json:"gcc"`
	LLK       string              `json:"llk"`
	Precision []string            `json:"precision"`
	Flags     map[string][]string `json:"flags"` // by chip
}

// A Row is one C++ symbol for one chip, format, variant and dialect.
type Row struct {
	Kernel  string   `json:"kernel"`
	Symbol  string   `json:"symbol"`
	Arch    string   `json:"arch"`
	Dst     string   `json:"dst"`
	Variant string   `json:"variant,omitempty"`
	Dialect string   `json:"dialect"`
	Results []Result `json:"results"` // one for each toolchain
}

// A Result is what one toolchain made of a Row. The costs of a vFloat function
// are those of an unrolled loop that calls it, loads and stores included.
type Result struct {
	Compared  int       `json:"compared"` // results compared with the IR's
	Branches  []Branch  `json:"branches"`
	CodeBytes int       `json:"code_bytes"`
	Tile      *Tile     `json:"tile,omitempty"`
	Failures  []Failure `json:"failures,omitempty"`
	Notes     []string  `json:"notes,omitempty"`
}

// A Tile is the cost of one call of the compute API, in tile cycles: the cycles of the
// vector unit or of the scalar core that feeds it, whichever are more, for each row of a tile.
type Tile struct {
	Call     string  `json:"call"`
	Cycles   float64 `json:"cycles_per_row"`
	Upstream float64 `json:"upstream_cycles_per_row"` // with the tree's own kernel
}

// A Branch is the cost of one body of a kernel, in a call of eight rows, for the worst scalar tried.
type Branch struct {
	Label         string  `json:"label,omitempty"`
	Scalar        string  `json:"scalar,omitempty"` // set for a body with a loop, which is priced for one scalar
	CyclesPerRow  float64 `json:"cycles_per_row"`
	ScalarsPerRow float64 `json:"scalars_per_row"`
}

// A Failure is one broken promise. A Result keeps the first of each kind.
type Failure struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
}

// A Kind sorts failures.
type Kind string

// The kinds.
const (
	Compile   Kind = "compile"    // the compiler refused the header
	Refused   Kind = "refused"    // the code does something that is not modelled
	Bits      Kind = "bits"       // a result differs from the IR's
	Hazard    Kind = "hazard"     // a result is read before it is ready
	State     Kind = "state"      // something that belongs to the caller has changed
	Cycles    Kind = "cycles"     // a declared cycle budget is exceeded
	Flow      Kind = "flow"       // a loop does not end, or a branch was never run
	SoftFloat Kind = "soft-float" // the scalar code needs floating-point routines
)

func (r *Result) fail(kind Kind, format string, args ...any) {
	if !r.failed(kind) {
		r.Failures = append(r.Failures, Failure{kind, fmt.Sprintf(format, args...)})
	}
}

func (r *Result) failed(kind Kind) bool {
	return slices.ContainsFunc(r.Failures, func(f Failure) bool { return f.Kind == kind })
}

func (r *Result) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

func newReport(symbols []*symbol, options Options) *Report {
	report := &Report{Version: ReportVersion, OK: true}
	var chips []*arch.Chip
	for _, s := range symbols {
		report.Rows, chips = append(report.Rows, s.rows...), append(chips, s.program.Chip)
	}
	for _, row := range report.Rows {
		report.OK = report.OK && !slices.ContainsFunc(row.Results, func(r Result) bool { return len(r.Failures) > 0 })
	}
	for _, tools := range options.Toolchains {
		report.Toolchains = append(report.Toolchains, describe(tools, chips))
	}
	return report
}

func describe(tools *metal.Toolchain, chips []*arch.Chip) Toolchain {
	described := Toolchain{
		Name: tools.String(), SFPI: tools.Compiler.Version, GCC: tools.Compiler.GCC, LLK: tools.Tree.String(),
		Precision: metal.Precision, Flags: map[string][]string{},
	}
	for _, chip := range chips {
		described.Flags[chip.Name] = tools.Compiler.Flags(chip)
	}
	return described
}

// String gives the toolchains, a table with a column for each, and then every failure and note.
func (r *Report) String() string {
	var text, findings strings.Builder
	builds, tiles := table.New("symbol", "chip", "dst", "variant", "dialect"), table.New("call", "chip", "dst", "dialect")
	for i, tools := range r.Toolchains {
		tools.writeText(&text, i+1)
		builds.Heads = append(builds.Heads, fmt.Sprintf("| [%d]", i+1), "cycles", "scalar", "bytes")
		tiles.Heads = append(tiles.Heads, fmt.Sprintf("| [%d] upstream", i+1), "ours", "speed-up")
	}
	compared, failed := 0, 0
	for _, row := range r.Rows {
		build, tile := []string{row.Symbol, row.Arch, row.Dst, row.Variant, row.Dialect}, []string{"", row.Arch, row.Dst, row.Dialect}
		for i, result := range row.Results {
			build, tile = append(build, result.cells()...), append(tile, result.Tile.cells()...)
			if result.Tile != nil {
				tile[0] = result.Tile.Call
			}
			where := fmt.Sprintf("%s, %s, %s, %s [%d]", row.Symbol, row.Arch, strings.TrimSpace(row.Dst+" "+row.Variant), row.Dialect, i+1)
			for _, failure := range result.Failures {
				fmt.Fprintf(&findings, "FAIL %s: %s: %s\n", where, failure.Kind, failure.Message)
			}
			for _, note := range result.Notes {
				fmt.Fprintf(&findings, "note %s: %s\n", where, note)
			}
			compared, failed = compared+result.Compared, failed+min(1, len(result.Failures))
		}
		if builds.Add(build...); tile[0] != "" {
			tiles.Add(tile...)
		}
	}
	text.WriteString(builds.Text() + "\nVector cycles are modelled. They and the scalar instructions are per row, over a call of 8 rows; a range spans a kernel's branches.\n")
	if len(tiles.Rows) > 0 {
		text.WriteString("\n" + tiles.Text() + "\nTile cycles are modelled too: per row of a whole tile, for the slower of the vector unit and the scalar core that feeds it.\n")
	}
	text.WriteString(findings.String())
	if total := len(r.Rows) * len(r.Toolchains); r.OK {
		fmt.Fprintf(&text, "ok: all %d builds match the IR on %d results, and keep the rules of the call\n", total, compared)
	} else {
		fmt.Fprintf(&text, "%d of %d builds failed\n", failed, total)
	}
	return text.String()
}

func (t Toolchain) writeText(text *strings.Builder, column int) {
	fmt.Fprintf(text, "[%d] SFPI %s (GCC %s) with the LLK headers of %s\n", column, t.SFPI, t.GCC, t.LLK)
	fmt.Fprintf(text, "    precision: %s\n", strings.Join(t.Precision, " "))
	for _, chip := range arch.Chips {
		flags := slices.DeleteFunc(slices.Clone(t.Flags[chip.Name]), func(flag string) bool {
			return strings.HasPrefix(flag, "-D") || strings.HasPrefix(flag, "-Wno") || slices.Contains(t.Precision, flag)
		})
		if len(flags) > 0 {
			fmt.Fprintf(text, "    %s: %s\n", chip, strings.Join(flags, " "))
		}
	}
	text.WriteString("\n")
}

func (r *Result) cells() []string {
	verdict := "| ok"
	if len(r.Failures) > 0 {
		verdict = "| FAIL"
	}
	if len(r.Branches) == 0 {
		return []string{verdict, "-", "-", "-"}
	}
	var cycles, scalars []float64
	for _, branch := range r.Branches {
		cycles, scalars = append(cycles, branch.CyclesPerRow), append(scalars, branch.ScalarsPerRow)
	}
	return []string{verdict, span(cycles), span(scalars), fmt.Sprint(r.CodeBytes)}
}

func (t *Tile) cells() []string {
	if t == nil {
		return []string{"| -", "-", "-"}
	}
	return []string{fmt.Sprintf("| %.1f", t.Upstream), fmt.Sprintf("%.1f", t.Cycles), fmt.Sprintf("%.2f", t.Upstream/t.Cycles)}
}

func span(values []float64) string {
	low, high := fmt.Sprintf("%.1f", slices.Min(values)), fmt.Sprintf("%.1f", slices.Max(values))
	if low == high {
		return low
	}
	return low + "-" + high
}
