package contract

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// seed is that of sfpugen ulp, so that the command can repeat a check.
const seed = sweep.DefaultSeed

// checkBound gives a verdict on each of some routines that were compiled from one body: an entry point and its vFloat functions.
//
// Their sweeps would have the same inputs, so the functions run beside the entry point's, and
// share its result if they gave the same bits throughout. That saves the reference and the scoring.
func checkBound(ctx context.Context, kin []*compile.Routine, bound dsl.Bound, n uint64, seen *watch) []Verdict {
	verdicts := make([]Verdict, len(kin))
	shared, sharedErr := sample(ctx, seen.subject(), bound, n)
	for i, r := range kin {
		subject, result, err := r.Subject(), shared, sharedErr
		if i > 0 && (err != nil || seen.differs[i].Load()) {
			result, err = sample(ctx, subject, bound, n)
		}
		verdicts[i] = judge(r, subject, bound, result, err)
		if r.Symbol != nil && r.Program.Dst.Dropped() > 0 && len(verdicts[i].Failures) == 0 {
			// A function's arguments come from registers, so callers such as rpow pass all of fp32.
			subject = r.WideSubject()
			result, err = sample(ctx, subject, bound, n/4+1)
			verdicts[i].Failures = judge(r, subject, bound, result, err).Failures
		}
	}
	return verdicts
}

func sample(ctx context.Context, subject sweep.Subject, bound dsl.Bound, n uint64) (*sweep.Result, error) {
	subject.Bounds = []dsl.Bound{bound}
	return sweep.Run(ctx, subject, sweep.Sampled(bound.Domain(), n, seed), sweep.Options{Brief: true})
}

// judge words the outcome of a sweep.
func judge(r *compile.Routine, subject sweep.Subject, bound dsl.Bound, result *sweep.Result, err error) Verdict {
	domain := bound.Domain().String()
	if subject.Format(0) != subject.Dst {
		domain += ", as the fp32 arguments that a caller may pass"
	}
	if err != nil {
		return Verdict{Failures: []Failure{failure(Accuracy, r, "%v", err)}}
	}
	verdict := Verdict{Figures: []Figure{{r, bound, result.Coverage(), result.Cases, result.MaxULP(), result.MaxAbs, result.MaxRel, result.WrongClasses()}}}
	fail := func(found sweep.Examples, what string) {
		if found.Count > 0 {
			f := failure(Accuracy, r, "%s on %s of %s %s cases (%v): %v", what, count(found.Count),
				count(result.Cases), result.Coverage(), domain, found.Some[0].Describe(subject.Signature))
			f.Input = &found.Some[0]
			verdict.Failures = append(verdict.Failures, f)
		}
	}
	if fail(result.Disordered, "a step against its monotonic bound"); !bound.LimitsError() {
		return verdict
	}
	excess := "more than " + bound.Limits() + " off"
	if bound.CorrectlyRounded || bound.MaxULP+bound.MaxAbs+bound.MaxRel == 0 {
		excess = "not " + bound.Limits()
	}
	fail(sweep.Examples{Count: result.OverBound, Some: result.Excess}, excess)
	for _, fault := range sweep.Faults {
		fail(*result.WrongOf(fault), fault.Title())
	}
	if bound.Exact {
		fail(result.Inexact, "a representable result missed")
	}
	return verdict
}

func count(n uint64) string { return message.NewPrinter(language.English).Sprint(n) }

// A watch looks on while the first of some routines is swept.
type watch struct {
	kin     []*compile.Routine
	ran     []atomic.Bool // by body
	differs []atomic.Bool // by routine: it has not always given the first one's bits
}

func newWatch(kin []*compile.Routine) *watch {
	return &watch{kin, make([]atomic.Bool, len(kin[0].Program.Bodies)), make([]atomic.Bool, len(kin))}
}

func (w *watch) subject() sweep.Subject {
	first, s := w.kin[0], w.kin[0].Subject()
	s.NewEvaluator = func() sweep.Evaluator {
		var theirs []uint32
		evaluators := make([]sweep.Evaluator, len(w.kin))
		for i, r := range w.kin {
			evaluators[i] = r.Job().NewEvaluator()
		}
		return func(in [][]uint32, out []uint32) error {
			if len(w.ran) > 1 {
				body, _ := first.Program.Choose(scalarsOf(first, ulp.PointOf(in, 0))...)
				w.ran[body].Store(true)
			}
			err := evaluators[0](in, out)
			for i := 1; i < len(w.kin); i++ {
				theirs = slices.Grow(theirs[:0], len(out))[:len(out)]
				if evaluators[i](in, theirs) != nil || !slices.Equal(theirs, out) {
					w.differs[i].Store(true)
				}
			}
			return err
		}
	}
	return s
}

// bodiesRun says, for each body, whether some input took it.
func (w *watch) bodiesRun() []bool {
	ran := make([]bool, len(w.ran))
	for body := range ran {
		ran[body] = len(ran) == 1 || w.ran[body].Load()
	}
	return ran
}
