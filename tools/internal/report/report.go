// Package report holds the figures that a reviewer wants of each kernel, and writes them as Markdown.
package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
)

// FileName is the report's name beside the headers.
const FileName = "REPORT.md"

// A Routine names a kernel's entry point, or one of its vFloat functions, for one chip and format.
type Routine struct {
	Kernel   string `json:"kernel"`
	Function string `json:"function,omitempty"`
	Chip     string `json:"arch"`
	Dst      string `json:"dst"`
}

// A Cost is the price of one branch.
type Cost struct {
	Routine
	Branch    string  `json:"branch,omitempty"`
	Registers int     `json:"registers"`
	Cycles    float64 `json:"cycles_per_row"`
	Bytes     int     `json:"bytes"`
}

// An Accuracy is the error found on the domain of one bound.
type Accuracy struct {
	Routine
	Domain   string   `json:"domain"`
	Bound    ulp.Real `json:"bound"`
	MaxULP   ulp.Real `json:"max_ulp"`
	Wrong    uint64   `json:"wrong_classes"`
	Cases    uint64   `json:"cases"`
	Coverage string   `json:"coverage"`
}

// A Report is the figures of some kernels.
type Report struct {
	Costs      []Cost     `json:"costs"`
	Accuracies []Accuracy `json:"accuracies"`
}

const instructionBytes = 4

// AddCosts prices each branch of a routine.
func (r *Report) AddCosts(name Routine, routine *asm.Routine) {
	for _, body := range routine.Bodies {
		r.Costs = append(r.Costs, Cost{name, body.IR.Label, routine.Registers(body), routine.Cost(body).Cycles, body.Instructions() * instructionBytes})
	}
}

// Kernels lists the kernels' names in order.
func (r *Report) Kernels() []string {
	var names []string
	for _, cost := range r.Costs {
		names = append(names, cost.Kernel)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// RoutineHeads names the columns that Routine.Cells fills.
var RoutineHeads = []string{"Routine", "Chip", "Dst"}

// Cells returns the routine as table cells.
func (r Routine) Cells() []string {
	if r.Function == "" {
		return []string{"entry point", r.Chip, r.Dst}
	}
	return []string{Code(r.Function), r.Chip, r.Dst}
}

// The columns of the two tables, after the routine's. The first tells a routine's rows apart.
var (
	CostHeads     = []string{"Branch", "Registers", "Cycles per row", "Bytes"}
	AccuracyHeads = []string{"Domain", "Bound", "Max ULP", "Wrong class", "Inputs"}
)

// A Row is a Cost or an Accuracy.
type Row interface {
	Of() Routine
	// Figures returns the cells that follow the routine's.
	Figures() []string
}

// Of returns the routine itself.
func (r Routine) Of() Routine { return r }

// Figures fills the columns of CostHeads.
func (c Cost) Figures() []string {
	return []string{Escape(c.Branch), fmt.Sprint(c.Registers), fmt.Sprint(c.Cycles), fmt.Sprint(c.Bytes)}
}

// Figures fills the columns of AccuracyHeads. The error is rounded up, so that it is never understated.
func (a Accuracy) Figures() []string {
	maxULP := fmt.Sprintf("%.3f", math.Ceil(float64(a.MaxULP)*1000)/1000)
	if a.MaxULP >= 1e6 {
		maxULP = fmt.Sprintf("%.3g", float64(a.MaxULP))
	}
	return []string{a.Domain, fmt.Sprint(float64(a.Bound)), maxULP, fmt.Sprint(a.Wrong), fmt.Sprintf("%d, %s", a.Cases, a.Coverage)}
}

const method = `# Kernel report

- **Registers** is how many of the eight general vector registers the code uses.
- **Cycles per row** is modelled from the ISA manual, and not measured on hardware: instructions issued plus stalls, for
  one call of 8 rows, divided by 8. A run-time loop counts as one trip, and a ` + "`vFloat`" + ` function has no loads or stores.
- **Bytes** is four for each vector instruction as written. ` + "`sfpugen verify`" + ` gives the compiled size, with the scalar code.
- **Max ULP** is the largest error that the bit-exact interpreter found on the domain of one bound of the contract.
  A sampled figure comes from a small seeded sweep, so it is a lower bound: ` + "`sfpugen check`" + ` and ` + "`sfpugen ulp`" + ` look harder.
- **Wrong class** counts the results with a NaN, infinity, zero or sign that should not be there, or is missing.
`

// File returns the report as it is committed. Each kernel's section depends on that kernel alone.
func (r *Report) File() folder.File {
	var text strings.Builder
	fmt.Fprintf(&text, "<!-- %s -->\n\n%s", folder.Marker, method)
	for _, kernel := range r.Kernels() {
		fmt.Fprintf(&text, "\n## %s\n\n%s\n", Code(kernel), Table(slices.Concat(RoutineHeads, CostHeads), rowsOf(kernel, r.Costs)))
		if rows := rowsOf(kernel, r.Accuracies); rows != nil {
			text.WriteString(Table(slices.Concat(RoutineHeads, AccuracyHeads), rows))
		} else {
			text.WriteString("Its contract promises no accuracy.\n")
		}
	}
	return folder.File{Path: FileName, Text: []byte(text.String())}
}

func rowsOf[R Row](kernel string, all []R) (rows [][]string) {
	for _, row := range all {
		if row.Of().Kernel == kernel {
			rows = append(rows, append(row.Of().Cells(), row.Figures()...))
		}
	}
	return rows
}
