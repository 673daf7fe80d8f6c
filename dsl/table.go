package dsl

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// MaxTerms is the most coefficients that a Polynomial may have.
const MaxTerms = 16

// A Polynomial is the recipe for a table of coefficients. sfpugen fit starts from the p that
// minimises the largest |Weight * (p(x) - Of(x))| for x in On, and tunes it on the kernels that use it.
type Polynomial struct {
	// Name tells the table from the others of its package.
	Name string
	Of   func(x float64) float64
	On   ulp.Range
	// Weight multiplies the error at x, where y is Of(x). Without it the error is absolute.
	Weight func(x, y float64) float64

	// Degree makes p the sum of c[i] * x^i, for i from 0 to Degree.
	Degree int
	// Form, in place of Degree, makes p any smooth expression in x and the coefficients,
	// which can save a constant or an operation. The fit is the best one near Start.
	Form  func(x float64, c []float64) float64
	Start []float64

	// Terms settles some coefficients' values or formats, by index. Each of
	// the others gets the cheapest format to load that the contracts allow.
	Terms map[int]Term
}

// RelativeError is a Weight that counts the error as a share of the function's value.
func RelativeError(_, y float64) float64 { return 1 / y }

// ULPError is a Weight that counts the error in fp32 ULPs of the function's value.
func ULPError(_, y float64) float64 { return math.Ldexp(1, FP32.Precision()-1-math.Ilogb(y)) }

// A Term settles the value or the format of one coefficient.
type Term struct {
	precision int // of the format; zero if the value is settled, or nothing is
	pinned    bool
	value     float64
	source    *Table
	index     int
}

// The formats of a coefficient. LoadFP32 takes two instructions and the others
// one. A bf16 can also be the immediate operand of an Add or a Mul.
var (
	LoadBF16 = Term{precision: 8}
	LoadFP16 = Term{precision: 11}
	LoadFP32 = Term{precision: 24}
)

// Pinned settles a coefficient's value, which is rounded to fp32 like any constant.
func Pinned(value float64) Term { return Term{pinned: true, value: float64(float32(value))} }

// SharedWith makes a coefficient equal to one of another table, so that one register can serve both.
func SharedWith(source *Table, index int) Term {
	return Term{pinned: true, source: source, index: index}
}

// A Table is a Polynomial's coefficients.
type Table struct {
	recipe Polynomial
	// declaredIn is the package that was being initialised, and empty if none was.
	declaredIn string
	pos        ir.Pos
	state      tableState
}

// Fit declares a table, as a package-level variable. sfpugen fit writes its coefficients to a Go file
// beside this one. Until then, and whenever the declaration has changed, a kernel that uses it is refused.
func Fit(p Polynomial) *Table {
	stack := callers()
	t := &Table{recipe: p, pos: ir.Author(stack).Pos}
	if frame, ok := initialiser(stack); ok {
		t.declaredIn, t.pos = frame.Package(), frame.Pos
		declaredTables = append(declaredTables, t)
	}
	return t
}

// At returns the polynomial's value by Horner's rule.
func (t *Table) At(x Float) Float {
	if t.recipe.Form != nil {
		fail("table %s has a Form, which At cannot evaluate: write it out with Coefficients", t.recipe.Name)
	}
	return Horner(x, t.Coefficients(x)...)
}

// Coefficients returns the table's numbers, for a body that evaluates the polynomial its own
// way. x must be the polynomial's argument: the fit reads it to learn where each input falls.
func (t *Table) Coefficients(x Float) []float64 {
	argument := x.owner().use(x.handle)
	if trial := t.state.trial.Load(); trial != nil && trial.used != nil {
		trial.used(argument)
	}
	coefficients, err := Fitting{t}.Coefficients()
	if err != nil {
		panic(err)
	}
	x.builder.nameCoefficients(t.recipe.Name, coefficients)
	return coefficients
}

func (p Polynomial) size() int {
	if p.Form != nil {
		return len(p.Start)
	}
	return p.Degree + 1
}

// problem says what is wrong with the declaration, or returns "".
func (p Polynomial) problem() string {
	switch {
	case p.Name == "":
		return "give it a Name"
	case p.Of == nil:
		return "set Of to the function that it stands for"
	case !(p.On.Lo < p.On.Hi) || math.IsInf(p.On.Hi-p.On.Lo, 0):
		return fmt.Sprintf("On is [%g, %g]: give a finite interval with Lo below Hi", p.On.Lo, p.On.Hi)
	case (p.Form == nil) != (p.Start == nil):
		return "give Form and Start together"
	case (p.Form == nil) == (p.Degree == 0):
		return "give either a Degree or a Form"
	case p.size() < 1 || p.size() > MaxTerms:
		return fmt.Sprintf("it has %d coefficients: give 1 to %d", p.size(), MaxTerms)
	}
	for _, i := range slices.Sorted(maps.Keys(p.Terms)) {
		switch term := p.Terms[i]; {
		case i < 0 || i >= p.size():
			return fmt.Sprintf("Terms names coefficient %d, but they run from 0 to %d", i, p.size()-1)
		case !finite(term.value):
			return fmt.Sprintf("Terms pins coefficient %d to %g, which is not a finite fp32", i, term.value)
		case term.source != nil && (term.index < 0 || term.index >= term.source.recipe.size()):
			return fmt.Sprintf("Terms shares coefficient %d of table %s, which has no such one", term.index, term.source.recipe.Name)
		}
	}
	return ""
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
