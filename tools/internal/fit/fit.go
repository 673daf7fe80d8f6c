// Package fit finds the coefficients of declared tables, and writes them to Go files.
//
// A table goes through four steps:
//
//  1. The declared minimax problem is solved, with fp32 for each coefficient that has no format yet.
//  2. Every kernel that uses the table runs on the interpreter. Each input becomes a condition on
//     the polynomial's value at one argument (see probe), and the polynomial is fitted to those instead.
//  3. One coefficient after another is given a cheaper format, and keeps it if step 2 still meets the bounds.
//  4. The kernels are compiled and checked as sfpugen check would. If that fails, savings are given back.
//
// Every search ends after a count of steps, never a time, so a fit is the same on every run.
// portable.go and package minimax see to it that it is the same on every processor.
package fit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// A Request says which tables to fit. By default they are the stale and the provisional ones.
type Request struct {
	// Kernels are what the tables are tuned on, and Packages are the import paths that declare them.
	Kernels  []*dsl.Kernel
	Packages []string
	// Files lists, by import path, the Go files of each package that may be written to.
	Files map[string][]string
	// Names asks for these tables alone, and Force for all those of Packages, however fresh they are.
	Names []string
	Force bool
}

// A Result is the outcome of one table's fit.
type Result struct {
	Table  dsl.Fitting
	Record dsl.FitRecord
	// DeclaredError is the largest weighted error of the polynomial in exact arithmetic.
	DeclaredError float64
	// Figures are those of the routines that use the table.
	Figures []contract.Figure
	// Problem is why a kernel that uses the table does not compile, or breaks its contract.
	Problem error
	// Discarded says that the earlier coefficients stay, because they were sound and these are not.
	Discarded bool
	// Kept says that the earlier coefficients stay, because new ones would gain nothing. The result describes them.
	Kept bool
}

// Formats names each coefficient's format, from c0 upwards.
func (r Result) Formats() (names []string) {
	for _, c := range r.Record.Coefficients {
		names = append(names, minimax.Cheapest(c).String())
	}
	return names
}

// ErrNoSuchTable marks a name in Request.Names that no table has.
var ErrNoSuchTable = errors.New("unknown table")

// A Listener is told of progress.
type Listener interface {
	Fitting(table dsl.Fitting)
	Fitted(Result)
	Wrote(path string)
	Removed(path string)
}

// Stale returns an error for each table of the packages whose coefficients are not its declaration's.
func Stale(packages []string) error {
	var all []error
	for _, table := range dsl.Fittings() {
		if slices.Contains(packages, table.Package()) {
			all = append(all, table.Stale())
		}
	}
	return errors.Join(all...)
}

type run struct {
	Request
	listener Listener
	tables   []dsl.Fitting
	wasFresh map[dsl.Fitting]bool
	records  map[dsl.Fitting]dsl.FitRecord
	places   map[dsl.Fitting][]place
}

// Run fits the tables, and writes each as soon as it is done. A table whose kernels
// fail is written too, as provisional, so that its author can look into them.
func Run(ctx context.Context, request Request, listener Listener) error {
	r := &run{Request: request, listener: listener, wasFresh: map[dsl.Fitting]bool{}, records: map[dsl.Fitting]dsl.FitRecord{}}
	for _, table := range dsl.Fittings() {
		if r.Files[table.Package()] != nil {
			r.tables, r.wasFresh[table] = append(r.tables, table), table.Stale() == nil
			if record, ok := table.Recorded(); ok {
				r.records[table] = record
			}
			defer table.Try(nil, nil)
		}
	}
	if err := errors.Join(r.checkNames(), r.checkFiles(), r.start()); err != nil {
		return err
	}
	var err error
	if r.places, err = placesOf(r.tables, r.Kernels); err != nil {
		return err
	}
	var results []Result
	for _, table := range r.tables {
		if r.wants(table) {
			result, err := r.fit(ctx, table)
			if err != nil {
				return err
			}
			results = append(results, result)
		}
	}
	var problems []error
	for i, result := range results {
		// A kernel may keep its contract only now that its later tables are tuned too.
		mends := func(later Result) bool { return later.Problem == nil && r.together(result.Table, later.Table) }
		if result.Problem != nil && slices.ContainsFunc(results[i+1:], mends) {
			if result, err = r.fit(ctx, result.Table); err != nil {
				return err
			}
		}
		problems = append(problems, result.Problem)
	}
	return errors.Join(append(problems, r.write(r.Packages...))...)
}

func (r *run) checkNames() error {
	var known []string
	for _, table := range r.tables {
		known = append(known, table.Recipe().Name)
	}
	for _, name := range r.Names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%w %q: the packages declare [%s]", ErrNoSuchTable, name, strings.Join(known, " "))
		}
	}
	return nil
}

// start gives every table coefficients, so that kernels build whatever the order of the fits.
func (r *run) start() error {
	var problems []error
	for _, table := range r.tables {
		if r.wasFresh[table] {
			table.Try(r.records[table].Coefficients, nil)
			continue
		}
		t, err := newTuner(table)
		if err == nil {
			table.Try(t.declared.Coefficients, nil)
		} else if r.asked(table) {
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

func (r *run) asked(table dsl.Fitting) bool {
	switch {
	case len(r.Names) > 0:
		return slices.Contains(r.Names, table.Recipe().Name)
	case slices.Contains(r.Packages, table.Package()) && r.Force:
		return true
	}
	return !r.wasFresh[table] || r.records[table].Provisional
}

// wants adds a table that shares a coefficient which this run has changed.
func (r *run) wants(table dsl.Fitting) bool {
	return r.asked(table) || r.wasFresh[table] && table.Stale() != nil
}

func (r *run) fit(ctx context.Context, table dsl.Fitting) (Result, error) {
	r.listener.Fitting(table)
	result, err := r.tuneInOrder(ctx, table)
	if err != nil {
		return Result{}, err
	}
	old, fresh := r.records[table], table.Stale() == nil
	if fresh && !old.Provisional && old.Digest != result.Record.Digest {
		if result, err = r.keepUnlessBeaten(ctx, old.Coefficients, result); err != nil {
			return Result{}, err
		}
	}
	if fresh && old.Digest == result.Record.Digest {
		result.Record.Checksums = old.Checksums // their last digits depend on the processor
	}
	if result.Discarded = result.Record.Provisional && !old.Provisional && fresh; !result.Discarded {
		r.records[table] = result.Record
	}
	table.Try(r.records[table].Coefficients, nil)
	r.listener.Fitted(result)
	return result, r.write(table.Package())
}
