package fit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// A declaration is a table's own minimax problem, and the answer to it.
type declaration struct {
	terms    []fitting.Term
	on       ulp.Range
	problem  minimax.Problem
	open     []int // the coefficients whose format is ours to choose
	declared []float64
}

func solve(recipe fitting.Recipe, terms []fitting.Term) (*declaration, error) {
	grid, err := recipe.Grid()
	if err != nil {
		return nil, err
	}
	d := &declaration{terms: terms, on: recipe.On}
	d.problem = minimax.Problem{Form: recipe.Form, Start: recipe.Start, MinGain: 1e-3, MaxBranches: declaredBranches}
	for _, p := range grid {
		d.problem.Points = append(d.problem.Points, minimax.Point{X: p.X, Y: portable(p.Y, valueBits), Weight: portable(p.Weight, weightBits)})
	}
	for i, term := range terms {
		format := minimax.WithPrecision(term.Precision)
		if !term.Pinned && term.Precision == 0 {
			format, d.open = minimax.FP32, append(d.open, i)
		}
		d.problem.Terms = append(d.problem.Terms, minimax.Term{Format: format, Value: term.Value})
	}
	fit, err := d.problem.Solve()
	d.declared = fit.Coefficients
	return d, err
}

// A tuner fits one table, beside given coefficients of the others.
type tuner struct {
	*declaration
	table  *fitting.Table
	others fitting.Coefficients
	places []place
}

// A search is one tuning of a table. Its first error stops it, as an interruption does: from
// then on no routine runs, so its steps soon end, and settle returns the cause in place of their answer.
type search struct {
	*tuner
	ctx    context.Context
	stop   context.CancelCauseFunc
	lever  lever
	gauges []*gauge

	bindingKnown bool // see lane.binds
}

func (s *search) stopped() bool { return s.ctx.Err() != nil }

func (s *search) stopOn(err error) {
	if err != nil {
		s.stop(err)
	}
}

// tuner solves a table's declaration again only if a coefficient that it shares has changed.
func (r *run) tuner(table *fitting.Table, others fitting.Coefficients) (*tuner, error) {
	terms, err := table.Terms(others)
	if err != nil {
		return nil, err
	}
	d := r.solved[table]
	if d == nil || !slices.Equal(d.terms, terms) {
		if d, err = solve(table.Recipe(), terms); err != nil {
			return nil, table.Errorf("%v", err)
		}
		r.solved[table] = d
	}
	return &tuner{declaration: d, table: table, others: others, places: r.places[table]}, nil
}

func (t *tuner) fit(ctx context.Context) (Result, error) {
	s := &search{tuner: t}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	compiled, problem := t.compile(t.declared)
	routines := compile.Routines(compiled)
	if problem == nil {
		problem = s.makeGauges(routines)
	}
	if problem != nil || len(routines) == 0 {
		result, err := t.result(t.declared, contract.Verdict{})
		result.Problem = problem
		return result, cmp.Or(ctx.Err(), err)
	}
	result, err := s.settle()
	return result, cmp.Or(ctx.Err(), err)
}

// judge checks the kernels with these coefficients.
func (t *tuner) judge(ctx context.Context, coefficients []float64) (Result, []contract.Failure, error) {
	verdict, err := t.check(ctx, coefficients)
	if err != nil {
		return Result{}, nil, err
	}
	result, err := t.result(coefficients, verdict)
	return result, verdict.Failures, err
}

func (t *tuner) result(chosen []float64, verdict contract.Verdict) (result Result, err error) {
	result = Result{Table: t.table, Figures: verdict.Figures}
	for _, failure := range verdict.Failures {
		result.Problem = errors.Join(result.Problem, ir.Errorf(failure.Pos, "%s", failure.Message), t.strayArgument(failure))
	}
	for _, p := range t.problem.Points {
		result.DeclaredError = max(result.DeclaredError, p.Weight*math.Abs(t.problem.Value(p.X, chosen)-p.Y))
	}
	result.Record, err = t.table.Record(chosen, t.others)
	result.Record.Provisional = result.Problem != nil || result.Figures == nil
	return result, err
}

// strayArgument points out an interval that is too narrow for an input at which a kernel fails.
func (t *tuner) strayArgument(failure contract.Failure) error {
	if failure.Input == nil || failure.Input.Fault != sweep.NoFault {
		return nil
	}
	r := failure.Routine
	s := sample{calls: []call{failure.Input.Input().Batch(len(r.Subject().Numbers()))}, lanes: make([]lane, 1)}
	err := t.findArguments(r, &s)
	if x := float64(s.lanes[0].argument); err != nil || math.IsNaN(x) || t.on.Contains(x) {
		return nil
	}
	return t.table.Errorf("where kernel %s fails, the polynomial's argument is %v, but On is only %v", r.Kernel.Name, s.lanes[0].argument, t.on)
}

// settle returns the cheapest coefficients that pass the check, or else the most accurate. A failure
// shows what the sample lacks, so the first is followed by a new search before any saving is given back.
func (s *search) settle() (result Result, err error) {
	steps := s.candidates()
	for checks := 0; len(steps) > 0 && !s.stopped(); checks++ {
		var failures []contract.Failure
		result, failures, err = s.judge(s.ctx, steps[0].coefficients)
		if s.stopOn(err); len(failures) == 0 {
			result = s.confirm(steps[0], result)
			break
		}
		if steps = steps[1:]; checks == 0 && s.learn(failures) {
			steps = s.candidates()
		}
	}
	return result, context.Cause(s.ctx)
}

// confirm undoes tuning whose gain was only the sample's luck. If the untuned
// coefficients came close on the sample, the check's inputs decide between the two.
func (s *search) confirm(tuned candidate, result Result) Result {
	if !s.sampled() || s.stopped() {
		return result
	}
	plain := s.untuned(tuned.terms)
	if !plain.within(tuned.worst+luck) || plain.same(tuned) {
		return result
	}
	second, _, err := s.judge(s.ctx, plain.coefficients)
	if s.stopOn(err); second.Problem == nil && slices.Compare(second.shares(), result.shares()) <= 0 {
		return second
	}
	return result
}
