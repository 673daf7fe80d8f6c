// Package fitting is the side of a dsl.Table that sfpugen fit works on: its recipe, and the record that
// ties coefficients to it. Kernels have no use for it. A *dsl.Table converts to a *Table.
package fitting

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// MaxTerms is the most coefficients that a table may have.
const MaxTerms = 16

// A Recipe is a dsl.Polynomial in the form that a fit needs.
type Recipe struct {
	Name   string
	Of     func(x float64) float64
	On     ulp.Range
	Weight func(x, y float64) float64
	Degree int
	Form   func(x float64, c []float64) float64
	Start  []float64
	Terms  map[int]Term
	// Steps is the function that Form was derived from, if any. Only package dsl can name its type.
	Steps any

	// Mistake is why the declaration could not be put in this form.
	Mistake error
	Pos     ir.Pos
	// Package is the import path of the package that declares the table. It is empty for one made at run time.
	Package string
}

// A Term is what a recipe asks of one coefficient.
type Term struct {
	Pinned bool
	Value  float64
	// Precision is the bits of the format's significand, or zero for the fit to choose.
	Precision int
	// Source, if set, is the table whose coefficient of this Index gives the Value.
	Source *Table
	Index  int
}

// A Table never changes, so any number of goroutines may fit it and build kernels with it.
type Table struct {
	recipe    Recipe
	checksums func() (checksums, error)
}

// New returns the table of a recipe.
func New(recipe Recipe) *Table {
	t := &Table{recipe: recipe}
	t.checksums = sync.OnceValues(func() (checksums, error) {
		if problem := recipe.problem(); problem != "" {
			return checksums{}, t.Errorf("%s", problem)
		}
		sums, err := recipe.checksums(0)
		if err != nil {
			return sums, t.Errorf("%v", err)
		}
		return sums, nil
	})
	return t
}

// Recipe returns the declaration.
func (t *Table) Recipe() Recipe { return t.recipe }

// Errorf returns an error at the declaration.
func (t *Table) Errorf(format string, args ...any) error {
	return ir.Errorf(t.recipe.Pos, "%s: %s", strings.TrimSpace("table "+t.recipe.Name), fmt.Sprintf(format, args...))
}

// Coefficients stand in for the stored ones of some tables.
type Coefficients map[*Table][]float64

// Of returns a table's coefficients: those in c, or else the stored ones, unless they are stale.
func (c Coefficients) Of(t *Table) ([]float64, error) {
	if tried, ok := c[t]; ok {
		return slices.Clone(tried), nil
	}
	return slices.Clone(t.Stored().Coefficients), t.Stale(c)
}

// With returns a copy of c in which a table has other coefficients.
func (c Coefficients) With(t *Table, coefficients []float64) Coefficients {
	changed := Coefficients{}
	maps.Copy(changed, c)
	changed[t] = coefficients
	return changed
}

// A Trial is a way to build a kernel with coefficients that are not stored: see dsl.Kernel.With.
type Trial struct {
	Coefficients Coefficients
	// Used, if set, is told of each evaluation of a table.
	Used func(table *Table, argument *ir.Value)
	// Draft leaves out the source lines of values, which are most of the cost of a build.
	Draft bool
}

// A Record is what sfpugen fit writes down for one table.
type Record struct {
	Name         string
	Coefficients []float64
	// Provisional says that no kernel's contract vouched for the coefficients, so the next fit tries again.
	Provisional bool
	// Digest covers the declaration's numbers and the coefficients. Checksums cover its Go functions.
	Digest    string
	Checksums []float64
}

// Stale says why the stored coefficients do not belong to the declaration, or returns nil. It fits nothing.
func (t *Table) Stale(others Coefficients) error {
	old := t.Stored()
	now, err := t.Record(old.Coefficients, others)
	switch {
	case err != nil:
		return err
	case t.recipe.Package == "":
		return t.Errorf("declare it as a package-level variable, where sfpugen fit can find it")
	case old.Name == "":
		return t.Errorf("it has not been fitted: run sfpugen fit on its package")
	case now.Digest != old.Digest || !t.sameFunctions(old.Checksums):
		return t.Errorf("its declaration or its generated coefficients have changed since its fit: run sfpugen fit on its package")
	}
	return nil
}

// Record ties coefficients to the declaration as it is now.
func (t *Table) Record(coefficients []float64, others Coefficients) (Record, error) {
	terms, err := t.Terms(others)
	if err != nil {
		return Record{}, err
	}
	var asked []string
	for _, term := range terms {
		asked = append(asked, fmt.Sprintf("{%v %v %v}", term.Pinned, term.Value, term.Precision))
	}
	p := t.recipe
	// Users' files hold digests of this text. An end such as math.Log(2) may differ in its last bit between processors.
	digest := sha256.Sum256(fmt.Appendf(nil, "%.12g %.12g %d %.12g %v %v\n", p.On.Lo, p.On.Hi, p.Degree, p.Start, asked, coefficients))
	sums, err := t.checksums()
	return Record{Name: p.Name, Coefficients: coefficients, Digest: fmt.Sprintf("%x", digest[:8]), Checksums: []float64{sums[0].sum, sums[1].sum, sums[2].sum}}, err
}

// Terms describes every coefficient, with shared ones at their sources' values, or says what is wrong with the declaration.
func (t *Table) Terms(others Coefficients) ([]Term, error) {
	if _, err := t.checksums(); err != nil {
		return nil, err
	}
	terms := make([]Term, t.recipe.size())
	for i := range terms {
		if terms[i] = t.recipe.Terms[i]; terms[i].Source != nil {
			shared, err := others.Of(terms[i].Source)
			if err != nil {
				return nil, err
			}
			terms[i].Value = shared[terms[i].Index]
		}
	}
	return terms, nil
}

func (p Recipe) size() int {
	if p.Form != nil {
		return len(p.Start)
	}
	return p.Degree + 1
}

// problem says what is wrong with the declaration, or returns "".
func (p Recipe) problem() string {
	switch {
	case p.Mistake != nil:
		return p.Mistake.Error()
	case p.Name == "":
		return "give it a Name"
	case p.Of == nil:
		return "set Of to the function that it stands for"
	case !(p.On.Lo < p.On.Hi) || math.IsInf(p.On.Hi-p.On.Lo, 0):
		return fmt.Sprintf("On is [%g, %g]: give a finite interval with Lo below Hi", p.On.Lo, p.On.Hi)
	case (p.Form == nil) != (p.Start == nil):
		return "give Start with a Form or Steps, and only with those"
	case (p.Form == nil) == (p.Degree == 0):
		return "give one of Degree, Steps and Form"
	case p.size() < 1 || p.size() > MaxTerms:
		return fmt.Sprintf("it has %d coefficients: give 1 to %d", p.size(), MaxTerms)
	}
	for _, i := range slices.Sorted(maps.Keys(p.Terms)) {
		switch term := p.Terms[i]; {
		case i < 0 || i >= p.size():
			return fmt.Sprintf("Terms names coefficient %d, but they run from 0 to %d", i, p.size()-1)
		case !finite(term.Value):
			return fmt.Sprintf("Terms pins coefficient %d to %g, which is not a finite fp32", i, term.Value)
		case term.Source != nil && (term.Index < 0 || term.Index >= term.Source.recipe.size()):
			return fmt.Sprintf("Terms shares coefficient %d of table %s, which has no such one", term.Index, term.Source.recipe.Name)
		}
	}
	return ""
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
