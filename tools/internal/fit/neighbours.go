package fit

import (
	"context"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
)

// together reports whether some build of a kernel uses both tables.
func (r *run) together(a, b dsl.Fitting) bool {
	return slices.ContainsFunc(r.places[a], func(p place) bool { return slices.Contains(r.places[b], p) })
}

// tuneInOrder gives a table the coefficients that a fit of all the tables would, so that they do not depend
// on which were fitted when. That fit meets it while the later tables of its kernels are still untuned.
// Only if the answer fails beside those tables as they are now, it is tuned for that.
func (r *run) tuneInOrder(ctx context.Context, table dsl.Fitting) (Result, error) {
	tune := func() (*tuner, Result, error) {
		t, err := newTuner(table)
		if err != nil {
			return nil, Result{}, err
		}
		result, err := t.fit(ctx, usersAt(r.places[table]))
		return t, result, err
	}
	tuned := r.untuneAfter(table)
	t, result, err := tune()
	for later, coefficients := range tuned {
		later.Try(coefficients, nil)
	}
	if err != nil || len(tuned) == 0 {
		return result, err
	}
	if result.Problem == nil {
		verdict, err := t.check(ctx, result.Record.Coefficients)
		if err != nil || len(verdict.Failures) == 0 {
			result.Figures = verdict.Figures
			return result, err
		}
	}
	_, result, err = tune()
	return result, err
}

// untuneAfter sets the later tables of a table's kernels to their declared fits, and returns what they held.
func (r *run) untuneAfter(table dsl.Fitting) map[dsl.Fitting][]float64 {
	held := map[dsl.Fitting][]float64{}
	for _, later := range r.tables[slices.Index(r.tables, table)+1:] {
		if !r.together(table, later) {
			continue
		}
		now, _ := later.Coefficients() // it has some, or it would have no place
		if t, err := newTuner(later); err == nil && !slices.Equal(now, t.declared.Coefficients) {
			held[later] = now
			later.Try(t.declared.Coefficients, nil)
		}
	}
	return held
}
