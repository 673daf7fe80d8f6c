package dsl

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sfpugen/sfpugen/ir"
)

// A FitRecord is what sfpugen fit writes down for one table.
type FitRecord struct {
	Name         string
	Coefficients []float64
	// Provisional says that no kernel's contract vouched for the coefficients, so the next fit tries again.
	Provisional bool
	// Digest covers the declaration's numbers and the coefficients. Checksums cover its Go functions.
	Digest    string
	Checksums []float64
}

type tableKey struct{ pkg, name string }

// Both are written only while packages are initialised.
var (
	declaredTables []*Table
	fitRecords     = map[tableKey]FitRecord{}
)

// Fitted is called by the files that sfpugen fit writes. They name a table rather
// than its variable, so that a package compiles whatever has become of its tables.
func Fitted(record FitRecord) {
	if frame, ok := initialiser(callers()); ok {
		fitRecords[tableKey{frame.Package(), record.Name}] = record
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

// A Fitting is the side of a Table that sfpugen fit works on. Kernels have no use for it.
type Fitting struct{ table *Table }

// Fittings lists the program's tables in the order of declaration, so each follows those that it shares with.
func Fittings() []Fitting {
	all := make([]Fitting, len(declaredTables))
	for i, t := range declaredTables {
		all[i] = t.Fitting()
	}
	return all
}

// Fitting returns the side of the table that sfpugen fit works on.
func (t *Table) Fitting() Fitting { return Fitting{t} }

type tableState struct {
	trial atomic.Pointer[tableTrial]

	once      sync.Once
	grid      []FitPoint
	checksums []checksum
	err       error
}

type tableTrial struct {
	coefficients []float64
	used         func(argument *ir.Value)
}

// Recipe returns the declaration.
func (f Fitting) Recipe() Polynomial { return f.table.recipe }

// Package returns the import path of the package that declares the table.
func (f Fitting) Package() string { return f.table.declaredIn }

// Pos returns the line of the declaration.
func (f Fitting) Pos() ir.Pos { return f.table.pos }

// Errorf returns an error at the declaration.
func (f Fitting) Errorf(format string, args ...any) error {
	return ir.Errorf(f.Pos(), "%s: %s", strings.TrimSpace("table "+f.table.recipe.Name), fmt.Sprintf(format, args...))
}

// Try makes every kernel of this program build with other coefficients, or with
// nil, with the recorded ones again. used, if set, is told of each evaluation.
func (f Fitting) Try(coefficients []float64, used func(argument *ir.Value)) {
	f.table.state.trial.Store(&tableTrial{slices.Clone(coefficients), used})
}

// Coefficients returns those on trial or else the recorded ones, unless they are stale.
func (f Fitting) Coefficients() ([]float64, error) {
	if trial := f.table.state.trial.Load(); trial != nil && trial.coefficients != nil {
		return slices.Clone(trial.coefficients), nil
	}
	record, _ := f.Recorded()
	return slices.Clone(record.Coefficients), f.Stale()
}

// Recorded returns what the last fit wrote down, if there was one.
func (f Fitting) Recorded() (FitRecord, bool) {
	record, ok := fitRecords[tableKey{f.Package(), f.table.recipe.Name}]
	return record, ok
}

// Stale says why the recorded coefficients do not belong to the declaration, or returns nil. It fits nothing.
func (f Fitting) Stale() error {
	old, fitted := f.Recorded()
	now, err := f.Record(old.Coefficients)
	switch {
	case err != nil:
		return err
	case f.Package() == "":
		return f.Errorf("declare it as a package-level variable, where sfpugen fit can find it")
	case !fitted:
		return f.Errorf("it has not been fitted: run sfpugen fit on its package")
	case now.Digest != old.Digest || !slices.EqualFunc(f.table.state.checksums, old.Checksums, checksum.matches):
		return f.Errorf("its declaration or its generated coefficients have changed since its fit: run sfpugen fit on its package")
	}
	return nil
}

// Record ties coefficients to the declaration as it is now.
func (f Fitting) Record(coefficients []float64) (FitRecord, error) {
	terms, err := f.Terms()
	if err != nil {
		return FitRecord{}, err
	}
	p := f.table.recipe
	digest := sha256.Sum256(fmt.Appendln(nil, p.On.Lo, p.On.Hi, p.Degree, p.Start, terms, coefficients))
	record := FitRecord{Name: p.Name, Coefficients: coefficients, Digest: fmt.Sprintf("%x", digest[:8])}
	for _, c := range f.table.state.checksums {
		record.Checksums = append(record.Checksums, c.sum)
	}
	return record, nil
}

// A FitTerm is what the declaration asks of one coefficient.
type FitTerm struct {
	Pinned bool
	Value  float64
	// Precision is the bits of the format's significand, or zero for the fit to choose.
	Precision int
}

// Terms describes every coefficient, with shared ones at their sources' present values.
func (f Fitting) Terms() ([]FitTerm, error) {
	if _, err := f.Grid(); err != nil {
		return nil, err
	}
	terms := make([]FitTerm, f.table.recipe.size())
	for i := range terms {
		term := f.table.recipe.Terms[i]
		if term.source != nil {
			shared, err := term.source.Fitting().Coefficients()
			if err != nil {
				return nil, err
			}
			term.value = shared[term.index]
		}
		terms[i] = FitTerm{term.pinned, term.value, term.precision}
	}
	return terms, nil
}

// A FitPoint is the function's value and the error's weight at X.
type FitPoint struct{ X, Y, Weight float64 }

const gridPoints = 2000

// Grid returns all that a fit knows of the declared function and weight, or what is wrong with the declaration.
func (f Fitting) Grid() ([]FitPoint, error) {
	state := &f.table.state
	state.once.Do(func() { state.err = f.sample() })
	return state.grid, state.err
}

// sample uses Chebyshev nodes, which crowd towards the ends as the error's extrema
// do, and miss both the ends and the middle, where the function is often 0/0.
func (f Fitting) sample() (err error) {
	p, state := f.table.recipe, &f.table.state
	if problem := p.problem(); problem != "" {
		return f.Errorf("%s", problem)
	}
	for _, other := range Fittings() {
		if other == f {
			break
		} else if other.Package() == f.Package() && other.table.recipe.Name == p.Name {
			return f.Errorf("the table at %s has the same name: rename one of them", other.Pos())
		}
	}
	var x float64
	defer func() {
		if cause := recover(); cause != nil {
			err = f.Errorf("its Go code panicked at x = %g: %v", x, cause)
		}
	}()
	var values, weights, forms checksum
	random := rand.New(rand.NewPCG(1, 1))
	for i := range gridPoints {
		x = p.On.Lo + (p.On.Hi-p.On.Lo)*(1-math.Cos(math.Pi*(float64(i)+0.5)/gridPoints))/2
		point, form := FitPoint{X: x, Y: p.Of(x), Weight: 1}, 0.0
		if p.Weight != nil {
			point.Weight = math.Abs(p.Weight(x, point.Y))
		}
		if p.Form != nil {
			form = p.Form(x, shaken(p.Start, random))
		}
		if !finite(point.Y) || !finite(point.Weight) || !finite(form) {
			return f.Errorf("at x = %g, Of gives %g, Weight %g and Form %g: all must be finite", x, point.Y, point.Weight, form)
		}
		share := 2*random.Float64() - 1
		values.add(share, point.Weight*point.Y)
		weights.add(share, point.Weight)
		forms.add(share, point.Weight*form)
		state.grid = append(state.grid, point)
	}
	if weights.size == 0 {
		return f.Errorf("its Weight is zero everywhere")
	}
	state.checksums = []checksum{values, weights, forms}
	return nil
}

// shaken moves each number a little, so that a Form shows what it does with a coefficient that starts at 0 or 1.
func shaken(start []float64, random *rand.Rand) []float64 {
	moved := make([]float64, len(start))
	for i, c := range start {
		if c == 0 {
			c = 0x1p-10
		}
		moved[i] = c * (1 + random.Float64()*0x1p-10)
	}
	return moved
}

// A checksum is a sum of a function's values with random signs and sizes. A hash
// would not do, since the last bits of Go's math package differ between processors.
type checksum struct{ sum, size float64 }

func (c *checksum) add(share, value float64) {
	c.sum, c.size = c.sum+share*value, math.Hypot(c.size, value)
}

func (c checksum) matches(recorded float64) bool { return math.Abs(c.sum-recorded) <= 0x1p-40*c.size }
