package contract

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// seed is that of sfpugen ulp, so that the command can repeat a check.
const seed = ulp.DefaultSeed

func checkBound(ctx context.Context, r *compile.Routine, bound dsl.Bound, effort Effort, ran *coverage) Verdict {
	verdict := sweep(ctx, r, ran.watch(r.Subject()), bound, uint64(effort))
	if r.Symbol != nil && r.Program.Dst.Dropped() > 0 && len(verdict.Failures) == 0 {
		// A function's arguments come from registers, so callers such as rpow pass all of fp32.
		verdict.Failures = sweep(ctx, r, r.WideSubject(), bound, uint64(effort)/4+1).Failures
	}
	return verdict
}

func sweep(ctx context.Context, r *compile.Routine, subject ulp.Subject, bound dsl.Bound, n uint64) Verdict {
	subject.Bounds = []dsl.Bound{bound}
	domain := bound.Domain().String()
	if subject.Format(0) != subject.Dst {
		domain += ", as the fp32 arguments that a caller may pass"
	}
	result, err := ulp.Sweep(ctx, subject, ulp.Sampled(bound.Domain(), n, seed), ulp.Options{})
	if err != nil {
		return Verdict{Failures: []Failure{failure(Accuracy, r, "%v", err)}}
	}
	verdict := Verdict{Figures: []Figure{{r, bound, result.Coverage(), result.Cases, result.MaxULP(), result.MaxAbs, result.MaxRel, result.WrongClasses()}}}
	fail := func(found ulp.Examples, what string) {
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
	fail(ulp.Examples{Count: result.OverBound, Some: result.Excess}, excess)
	for _, fault := range ulp.Faults {
		fail(*result.WrongOf(fault), fault.Title())
	}
	if bound.Exact {
		fail(result.Inexact, "a representable result missed")
	}
	return verdict
}

func count(n uint64) string { return message.NewPrinter(language.English).Sprint(n) }

// A coverage notes which bodies of a routine its sweeps run.
type coverage struct {
	routine *compile.Routine
	mutex   sync.Mutex
	ran     []bool
}

func (c *coverage) watch(s ulp.Subject) ulp.Subject {
	newEvaluator := s.NewEvaluator
	s.NewEvaluator = func() ulp.Evaluator {
		evaluate := newEvaluator()
		return func(in [][]uint32, out []uint32) error {
			c.mutex.Lock()
			if slices.Contains(c.ran, false) {
				body, _ := c.routine.Program.Choose(scalarsOf(c.routine, ulp.PointOf(in, 0))...)
				c.ran[body] = true
			}
			c.mutex.Unlock()
			return evaluate(in, out)
		}
	}
	return s
}
