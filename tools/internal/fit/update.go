package fit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/fitting"
)

// A Request says which package-level tables to fit. By default they are the stale and the provisional ones.
type Request struct {
	// Kernels are what the tables are tuned on, and Packages are the import paths that declare them.
	Kernels  []*dsl.Kernel
	Packages []string
	// Files lists, by import path, the Go files of each package that may be written to.
	Files map[string][]string
	// Names asks for these tables alone, and Force for all those of Packages, however fresh they are.
	Names []string
	Force bool

	// These are told of progress. The verb is "wrote" or "removed".
	Fitting func(*fitting.Table)
	Fitted  func(Result)
	Changed func(verb, path string)
}

// ErrNoSuchTable marks a name in Request.Names that no table has.
var ErrNoSuchTable = errors.New("unknown table")

// Stale returns an error for each table of the packages whose coefficients are not its declaration's.
func Stale(packages []string) (err error) {
	for _, table := range declaredIn(packages...) {
		err = errors.Join(err, table.Stale(nil))
	}
	return err
}

func declaredIn(packages ...string) []*fitting.Table {
	return slices.DeleteFunc(fitting.Declared(), func(t *fitting.Table) bool { return !slices.Contains(packages, t.Recipe().Package) })
}

// Update fits the tables, and writes each as soon as it is done. A table whose kernels
// fail is written too, as provisional, so that its author can look into them.
func Update(ctx context.Context, q Request) error {
	r := &run{tables: declaredIn(slices.Collect(maps.Keys(q.Files))...), asked: q.asked, begin: q.Fitting}
	r.end = func(result Result) error {
		if q.Fitted(result); result.Discarded {
			return nil
		}
		return q.write(result.Table.Recipe().Package, result.Record)
	}
	if err := q.refuse(r.tables); err != nil {
		return err
	}
	results, err := r.fitAll(ctx, q.Kernels)
	if err != nil {
		return err
	}
	for _, result := range results {
		err = errors.Join(err, result.Problem)
	}
	for _, pkg := range q.Packages {
		if slices.ContainsFunc(q.Files[pkg], isGenerated) {
			err = errors.Join(err, q.write(pkg)) // for tables that have moved or gone
		}
	}
	return err
}

func (q Request) asked(table *fitting.Table) bool {
	if len(q.Names) > 0 {
		return slices.Contains(q.Names, table.Recipe().Name)
	}
	return q.Force && slices.Contains(q.Packages, table.Recipe().Package) || table.Stale(nil) != nil || table.Stored().Provisional
}

// refuse finds, before the work and not after it, an unknown name or a file that could not be written.
func (q Request) refuse(tables []*fitting.Table) error {
	var known []string
	for _, table := range tables {
		known = append(known, table.Recipe().Name)
		if _, err := readToReplace(generatedFile(q.sourceOf(table))); err != nil {
			return err
		}
	}
	for _, name := range q.Names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%w %q: the packages declare [%s]", ErrNoSuchTable, name, strings.Join(known, " "))
		}
	}
	return nil
}
