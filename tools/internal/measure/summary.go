package measure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// SummaryFile is the summary's name beside the headers.
const SummaryFile = "REPORT.md"

// A Routine is an ir.ID in words, as JSON and other revisions of this program know it.
type Routine struct {
	Kernel   string `json:"kernel"`
	Function string `json:"function,omitempty"`
	Chip     string `json:"arch"`
	Dst      string `json:"dst"`
	Variant  string `json:"variant,omitempty"`
}

// RoutineOf spells an identity.
func RoutineOf(id ir.ID) Routine {
	return Routine{id.Kernel, id.Function, id.Chip.Name, id.Dst.String(), string(id.Variant)}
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
	Limits   string   `json:"limits,omitempty"` // what the bound promises, unless that is just so many ULPs
	MaxULP   ulp.Real `json:"max_ulp"`
	Wrong    uint64   `json:"wrong_classes"`
	Cases    uint64   `json:"cases"`
	Coverage string   `json:"coverage"`
}

// A Summary is the figures that a reviewer wants of each kernel.
type Summary struct {
	Costs      []Cost     `json:"costs"`
	Accuracies []Accuracy `json:"accuracies"`
}

const instructionBytes = 4

// Summarize prices each branch of the kernels, and takes a quick look at their accuracy. It also returns the breaches of contract that it happens on.
func Summarize(ctx context.Context, kernels []*compile.Kernel) (r Summary, _ []contract.Failure, _ error) {
	verdict, err := contract.Check(ctx, kernels, contract.Quick)
	for _, k := range kernels {
		for _, routine := range k.Routines {
			for _, body := range routine.Bodies {
				r.Costs = append(r.Costs, Cost{RoutineOf(routine.ID()), body.IR.Label, routine.Registers(body), routine.Cost(body).Cycles, body.Instructions() * instructionBytes})
			}
		}
	}
	for _, f := range verdict.Figures {
		limits := f.Bound.Promise()
		if limits == (ulp.Bound{MaxULP: f.Bound.MaxULP}).Promise() && f.Bound.MaxULP > 0 {
			limits = ""
		}
		r.Accuracies = append(r.Accuracies, Accuracy{
			Routine: RoutineOf(f.Routine.ID()), Domain: f.Bound.Domain().String(), Bound: ulp.Real(f.Bound.MaxULP), Limits: limits,
			MaxULP: ulp.Real(f.MaxULP), Wrong: f.WrongClasses, Cases: f.Cases, Coverage: f.Coverage,
		})
	}
	return r, verdict.Failures, err
}

// Kernels lists the kernels' names in order.
func (r *Summary) Kernels() []string {
	var names []string
	for _, cost := range r.Costs {
		names = append(names, cost.Kernel)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// RoutineHeads names the columns that Routine.Cells fills.
var RoutineHeads = []string{"Routine", "Chip", "Dst", "Variant"}

// Cells returns the routine as table cells.
func (r Routine) Cells() []string {
	name := "entry point"
	if r.Function != "" {
		name = table.Code(r.Function)
	}
	return []string{name, r.Chip, r.Dst, table.Escape(r.Variant)}
}

// RoutineTable is Markdown for rows that start with a routine's cells.
func RoutineTable(heads []string, rows [][]string) string {
	return (&table.Table{Heads: slices.Concat(RoutineHeads, heads), Rows: rows}).Markdown()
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
	return []string{table.Escape(c.Branch), fmt.Sprint(c.Registers), fmt.Sprint(c.Cycles), fmt.Sprint(c.Bytes)}
}

// Figures fills the columns of AccuracyHeads. The error is rounded up, so that it is never understated.
func (a Accuracy) Figures() []string {
	maxULP := fmt.Sprintf("%.3f", math.Ceil(float64(a.MaxULP)*1000)/1000)
	if a.MaxULP >= 1e6 {
		maxULP = fmt.Sprintf("%.3g", float64(a.MaxULP))
	}
	return []string{a.Domain, cmp.Or(a.Limits, fmt.Sprint(float64(a.Bound))), maxULP, fmt.Sprint(a.Wrong), fmt.Sprintf("%d, %s", a.Cases, a.Coverage)}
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

// Markdown returns the summary as it is committed, below a comment that marks it as generated.
// Each kernel's section depends on that kernel alone.
func (r *Summary) Markdown(marker string) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, "<!-- %s -->\n\n%s", marker, method)
	for _, kernel := range r.Kernels() {
		fmt.Fprintf(&text, "\n## %s\n\n%s\n", table.Code(kernel), RoutineTable(CostHeads, rowsOf(kernel, r.Costs)))
		if rows := rowsOf(kernel, r.Accuracies); rows != nil {
			text.WriteString(RoutineTable(AccuracyHeads, rows))
		} else {
			text.WriteString("Its contract promises no accuracy.\n")
		}
	}
	return []byte(text.String())
}

func rowsOf[R Row](kernel string, all []R) (rows [][]string) {
	for _, row := range all {
		if row.Of().Kernel == kernel {
			rows = append(rows, append(row.Of().Cells(), row.Figures()...))
		}
	}
	return rows
}
