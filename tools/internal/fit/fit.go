// Package fit finds the coefficients of tables. Tables does so in memory, and Update keeps Go files of them.
//
// A table goes through four steps:
//
//  1. The declared minimax problem is solved, with fp32 for each coefficient that has no format yet.
//  2. Every kernel that uses the table runs on the interpreter. Each input becomes a condition on
//     the polynomial's value at one argument (see gauge), and the polynomial is fitted to those instead.
//  3. One coefficient after another is given a cheaper format, and keeps it if step 2 still meets the bounds.
//  4. The kernels are compiled and checked as sfpugen check would. If that fails, savings are given back.
//
// Every search ends after a count of steps, never a time, so a fit is the same on every run.
// portable.go and package minimax see to it that it is the same on every processor.
package fit

import (
	"context"
	"errors"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// A Result is the outcome of one table's fit.
type Result struct {
	Table  *fitting.Table
	Record fitting.Record
	// DeclaredError is the largest weighted error of the polynomial in exact arithmetic.
	DeclaredError float64
	// Figures are those of the routines that use the table.
	Figures []contract.Figure
	// Problem is why a kernel that uses the table does not compile, or breaks its contract.
	Problem error
	// Discarded says that the stored coefficients stay, because they were sound and these are not.
	Discarded bool
	// Kept says that the stored coefficients stay, because new ones would gain nothing. The result describes them.
	Kept bool
}

// Share returns the most that any figure uses of its bound. Above 1, it is how near a failed fit came.
func (r Result) Share() float64 { return slices.Max(append(r.shares(), 0)) }

// shares says how much of its bound each figure uses, the most first.
func (r Result) shares() (shares []float64) {
	for _, figure := range r.Figures {
		shares = append(shares, figure.Share())
	}
	slices.Sort(shares)
	slices.Reverse(shares)
	return shares
}

// Formats names each coefficient's format, from c0 upwards.
func (r Result) Formats() (names []string) {
	for _, c := range r.Record.Coefficients {
		names = append(names, minimax.Cheapest(c).String())
	}
	return names
}

// Tables fits tables, in order, on the kernels that use them. It changes nothing: to build a kernel with
// the answer, give the trial to its With. A broken contract is no error, but the Problem of a result.
func Tables(ctx context.Context, tables []*dsl.Table, kernels []*dsl.Kernel) (fitting.Trial, []Result, error) {
	r := &run{asked: func(*fitting.Table) bool { return true }, begin: func(*fitting.Table) {}, end: func(Result) error { return nil }}
	for _, table := range tables {
		r.tables = append(r.tables, (*fitting.Table)(table))
	}
	results, err := r.fitAll(ctx, kernels)
	return fitting.Trial{Coefficients: r.now}, results, err
}

// A run fits those of some tables that are asked for, and any that shares a coefficient which it changes.
type run struct {
	tables []*fitting.Table
	asked  func(*fitting.Table) bool
	begin  func(*fitting.Table)
	end    func(Result) error

	now    fitting.Coefficients
	places map[*fitting.Table][]place
	solved map[*fitting.Table]*declaration
}

func (r *run) fitAll(ctx context.Context, kernels []*dsl.Kernel) (results []Result, err error) {
	if err := r.start(kernels); err != nil {
		return nil, err
	}
	for _, table := range r.tables {
		if r.asked(table) || table.Stale(nil) == nil && table.Stale(r.now) != nil {
			result, err := r.fit(ctx, table)
			if err != nil {
				return nil, err
			}
			results = append(results, result)
		}
	}
	for i, result := range results {
		// A kernel may keep its contract only now that its later tables are tuned too.
		mends := func(later Result) bool { return later.Problem == nil && r.together(result.Table, later.Table) }
		if result.Problem != nil && slices.ContainsFunc(results[i+1:], mends) {
			if results[i], err = r.fit(ctx, result.Table); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

// start gives every table coefficients, so that kernels build whatever the order of the fits, and finds where each is used.
func (r *run) start(kernels []*dsl.Kernel) (err error) {
	r.now, r.solved = fitting.Coefficients{}, map[*fitting.Table]*declaration{}
	for _, table := range r.tables {
		if table.Stale(nil) == nil {
			r.now[table] = table.Stored().Coefficients
		} else if t, mistake := r.tuner(table, r.now); mistake == nil {
			r.now[table] = t.declared
		} else if r.asked(table) {
			err = errors.Join(err, mistake)
		}
	}
	if err == nil {
		r.places, err = placesOf(kernels, r.now)
	}
	return err
}

func (r *run) fit(ctx context.Context, table *fitting.Table) (Result, error) {
	r.begin(table)
	t, err := r.tuner(table, r.now)
	if err != nil {
		return Result{}, err
	}
	result, err := r.tuneInOrder(ctx, t)
	if err == nil && table.Stale(r.now) == nil {
		result, err = t.keepUnlessBeaten(ctx, table.Stored(), result)
	}
	if err != nil {
		return Result{}, err
	}
	if !result.Discarded {
		r.now[table] = result.Record.Coefficients
	}
	return result, r.end(result)
}

// tuneInOrder gives a table the coefficients that a fit of all the tables would, so that they do not depend
// on which were fitted when. That fit meets it while the later tables of its kernels are still untuned.
// Only if the answer fails beside those tables as they are now, it is tuned for that.
func (r *run) tuneInOrder(ctx context.Context, t *tuner) (Result, error) {
	early, differs := *t, false
	for _, later := range r.tables[slices.Index(r.tables, t.table)+1:] {
		if !r.together(t.table, later) {
			continue
		}
		if other, err := r.tuner(later, early.others); err == nil && !slices.Equal(r.now[later], other.declared) {
			early.others, differs = early.others.With(later, other.declared), true
		}
	}
	result, err := early.fit(ctx)
	if err != nil || !differs {
		return result, err
	}
	if result.Problem == nil {
		if again, _, err := t.judge(ctx, result.Record.Coefficients); err != nil || again.Problem == nil {
			return again, err
		}
	}
	return t.fit(ctx)
}

// together reports whether some build of a kernel uses both tables.
func (r *run) together(a, b *fitting.Table) bool {
	return slices.ContainsFunc(r.places[a], func(p place) bool { return slices.Contains(r.places[b], p) })
}
