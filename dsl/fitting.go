package dsl

import (
	"crypto/sha256"
	"fmt"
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
	checksums checksums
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
	case now.Digest != old.Digest || !f.sameFunctions(old.Checksums):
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
	// An end such as math.Log(2) may differ in its last bit between processors.
	digest := sha256.Sum256(fmt.Appendf(nil, "%.12g %.12g %d %.12g %v %v\n", p.On.Lo, p.On.Hi, p.Degree, p.Start, terms, coefficients))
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
	if err := f.mistake(); err != nil {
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
