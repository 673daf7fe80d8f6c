package fit

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// A tuner fits one table.
type tuner struct {
	table    dsl.Fitting
	problem  minimax.Problem // the declared one
	open     []int           // the coefficients whose format is ours to choose
	declared minimax.Fit
	users    []*dsl.Kernel
	routines []*compile.Routine
	lever    lever
	probes   []*probe
}

func newTuner(table dsl.Fitting) (t *tuner, err error) {
	terms, err := table.Terms()
	if err != nil {
		return nil, err
	}
	recipe := table.Recipe()
	t = &tuner{table: table, problem: minimax.Problem{Form: recipe.Form, Start: recipe.Start, MinGain: 1e-3, MaxBranches: declaredBranches}}
	grid, _ := table.Grid() // Terms has reported its error
	for _, p := range grid {
		t.problem.Points = append(t.problem.Points, minimax.Point{X: p.X, Y: p.Y, Weight: p.Weight})
	}
	for i, term := range terms {
		format := minimax.WithPrecision(term.Precision)
		if !term.Pinned && term.Precision == 0 {
			format, t.open = minimax.FP32, append(t.open, i)
		}
		t.problem.Terms = append(t.problem.Terms, minimax.Term{Format: format, Value: term.Value})
	}
	if t.declared, err = t.problem.Solve(); err != nil {
		return nil, table.Errorf("%v", err)
	}
	return t, nil
}

func (t *tuner) fit(ctx context.Context, kernels []*dsl.Kernel) (result Result, err error) {
	result = Result{Table: t.table, Problem: t.prepare(ctx, kernels)}
	chosen := t.declared.Coefficients
	if result.Problem == nil && len(t.routines) > 0 {
		var verdict contract.Verdict
		if chosen, verdict, err = t.settle(ctx); err != nil {
			return Result{}, err
		}
		result.Figures = verdict.Figures
		for _, failure := range verdict.Failures {
			result.Problem = errors.Join(result.Problem, ir.Errorf(failure.Pos, "%s", failure.Message))
		}
	}
	for _, p := range t.problem.Points {
		result.DeclaredError = max(result.DeclaredError, p.Weight*math.Abs(t.problem.Value(p.X, chosen)-p.Y))
	}
	result.Record, err = t.table.Record(chosen)
	result.Record.Provisional = result.Problem != nil || result.Figures == nil
	return result, cmp.Or(ctx.Err(), err)
}

// prepare finds the routines that use the table under a bound, and the inputs at which it matters.
func (t *tuner) prepare(ctx context.Context, kernels []*dsl.Kernel) error {
	if err := t.findUsers(kernels); err != nil {
		return err
	}
	compiled, err := t.compile(t.declared.Coefficients)
	if err != nil {
		return err
	}
	t.routines = compile.Routines(compiled)
	var movable bool
	if t.lever, movable = t.chooseLever(); !movable {
		return nil
	}
	return t.makeProbes(ctx)
}

// settle returns the cheapest coefficients that pass the check, or else the most accurate. A failure
// shows what the sample lacks, so the first is followed by a new search before any saving is given back.
func (t *tuner) settle(ctx context.Context) (chosen []float64, verdict contract.Verdict, err error) {
	steps, err := t.search(ctx)
	for checks := 0; err == nil && len(steps) > 0; checks++ {
		chosen, steps = steps[0].coefficients, steps[1:]
		if verdict, err = t.check(ctx, chosen); err != nil || len(verdict.Failures) == 0 {
			break
		}
		var learnt bool
		if checks == 0 {
			learnt, err = t.learn(verdict.Failures)
		}
		if learnt {
			steps, err = t.search(ctx)
		}
	}
	return chosen, verdict, err
}
