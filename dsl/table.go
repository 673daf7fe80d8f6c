package dsl

import (
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/ir"
)

// MaxTerms is the most coefficients that a Polynomial may have.
const MaxTerms = fitting.MaxTerms

// A Polynomial is the recipe for a table of coefficients. sfpugen fit starts from the p that
// minimises the largest |Weight * (p(x) - Of(x))| for x in On, and tunes it on the kernels that use it.
type Polynomial struct {
	// Name tells the table from the others of its package.
	Name string
	Of   func(x float64) float64
	On   Range
	// Weight multiplies the error at x, where y is Of(x). Without it the error is absolute.
	Weight func(x, y float64) float64

	// Degree makes p the sum of c[i] * x^i, for i from 0 to Degree.
	Degree int
	// Steps, in place of Degree, makes p any expression in Mad, Mul, Add, Sub and Neg, which can save a constant or
	// an operation. ApproxRecip counts as an exact 1/x. The fit is the best one near Start.
	Steps func(x Float, c []float64) Float
	// Form, in place of Steps, is any smooth expression in float64. The body has to write it out again.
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
type Term struct{ asked fitting.Term }

// The formats of a coefficient. LoadFP32 takes two instructions and the others
// one. A bf16 can also be the immediate operand of an Add or a Mul.
var (
	LoadBF16 = Term{fitting.Term{Precision: 8}}
	LoadFP16 = Term{fitting.Term{Precision: 11}}
	LoadFP32 = Term{fitting.Term{Precision: 24}}
)

// Pinned settles a coefficient's value, which is rounded to fp32 like any constant.
func Pinned(value float64) Term {
	return Term{fitting.Term{Pinned: true, Value: float64(float32(value))}}
}

// SharedWith makes a coefficient equal to one of another table, so that one register can serve both.
func SharedWith(source *Table, index int) Term {
	return Term{fitting.Term{Pinned: true, Source: (*fitting.Table)(source), Index: index}}
}

// A Table is a Polynomial's coefficients.
type Table fitting.Table

// Fit makes a table. For one in a package-level variable, sfpugen fit writes the coefficients to a Go file
// beside this one. Until then, and whenever the declaration has changed, a kernel that uses it is refused.
// One that is made later has only the coefficients that Kernel.With gives it.
func Fit(p Polynomial) *Table {
	stack := callers()
	recipe := fitting.Recipe{
		Name: p.Name, Of: p.Of, On: p.On, Weight: p.Weight, Degree: p.Degree, Form: p.Form, Start: p.Start,
		Terms: map[int]fitting.Term{}, Pos: ir.Author(stack).Pos,
	}
	for i, term := range p.Terms {
		recipe.Terms[i] = term.asked
	}
	if p.Steps != nil {
		recipe.Steps = p.Steps
		recipe.Form, recipe.Mistake = p.exactForm()
	}
	if frame, ok := initialiser(stack); ok {
		recipe.Package, recipe.Pos = frame.Package(), frame.Pos
		return (*Table)(fitting.Declare(recipe))
	}
	return (*Table)(fitting.New(recipe))
}

// At returns the polynomial's value, by its Steps or else by Horner's rule.
func (t *Table) At(x Float) Float {
	recipe := (*fitting.Table)(t).Recipe()
	if steps, ok := recipe.Steps.(func(Float, []float64) Float); ok {
		return steps(x, t.Coefficients(x))
	} else if recipe.Form != nil {
		fail("table %s has a Form, which At cannot evaluate: give it Steps instead, or write it out with Coefficients", recipe.Name)
	}
	return Horner(x, t.Coefficients(x)...)
}

// Coefficients returns the table's numbers, for a body that evaluates the polynomial its own
// way. x must be the polynomial's argument: the fit reads it to learn where each input falls.
func (t *Table) Coefficients(x Float) []float64 {
	argument, trial := x.owner().use(x.handle), x.owner().kernel.trial
	if trial.Used != nil {
		trial.Used((*fitting.Table)(t), argument)
	}
	coefficients, err := trial.Coefficients.Of((*fitting.Table)(t))
	if err != nil {
		panic(err)
	}
	x.builder.nameCoefficients((*fitting.Table)(t).Recipe().Name, coefficients)
	return coefficients
}

// With returns a copy of the kernel that is built with a trial's coefficients.
func (k *Kernel) With(trial fitting.Trial) *Kernel {
	tried := *k
	tried.trial = trial
	return &tried
}

// A FitRecord is what sfpugen fit writes down for one table.
type FitRecord = fitting.Record

// Fitted is called by the files that sfpugen fit writes.
func Fitted(record FitRecord) {
	if frame, ok := initialiser(callers()); ok {
		fitting.Store(frame.Package(), record)
	}
}

// initialiser finds the call that a package's initialisation is making.
func initialiser(stack []ir.Frame) (ir.Frame, bool) {
	i := slices.IndexFunc(stack, func(f ir.Frame) bool { return strings.HasPrefix(f.Function, "runtime.doInit") })
	if i < 1 {
		return ir.Frame{}, false
	}
	return stack[i-1], true
}
