package contract

import (
	"context"
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// seed is that of sfpugen ulp, so that the command can repeat a check.
const seed = ulp.DefaultSeed

func checkBound(ctx context.Context, r *compile.Routine, bound dsl.Bound, effort Effort) Verdict {
	verdict := sweep(ctx, r, r.Subject(), bound, uint64(effort))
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
	result, err := ulp.Sweep(ctx, subject, inputs(r, subject, bound, n), ulp.Options{})
	if err != nil {
		return Verdict{Failures: []Failure{failure(Accuracy, r, "%v", err)}}
	}
	verdict := Verdict{Figures: []Figure{{r, bound, result.Coverage(), result.Cases, result.MaxULP(), result.WrongClasses()}}}
	fail := func(found ulp.Examples, what string) {
		if found.Count > 0 {
			f := failure(Accuracy, r, "%s on %s of %s %s cases (%v): %v", what, count(found.Count),
				count(result.Cases), result.Coverage(), domain, found.Some[0].Describe(subject.Signature))
			f.Input = &found.Some[0]
			verdict.Failures = append(verdict.Failures, f)
		}
	}
	fail(ulp.Examples{Count: result.OverBound, Some: result.Worst}, "more than "+ulp.BitsOf(bound.MaxULP).String()+" ULP off")
	for _, fault := range ulp.Faults {
		fail(*result.WrongOf(fault), fault.Title())
	}
	if bound.Exact {
		fail(result.Inexact, "a representable result missed")
	}
	return verdict
}

func count(n uint64) string { return message.NewPrinter(language.English).Sprint(n) }

// inputs adds, to the usual samples, the scalars at which the routine's own code may change course.
func inputs(r *compile.Routine, subject ulp.Subject, bound dsl.Bound, n uint64) ulp.Inputs {
	domain := bound.Domain()
	size, err := ulp.Exhaustive(domain).Size(subject)
	turns := slices.DeleteFunc(landmarks(r), func(y float64) bool { return !bound.Y.Contains(y) })
	if len(turns) == 0 || err == nil && size <= n {
		return ulp.Within(domain, n, seed)
	}
	atTurns := ulp.Domain{X: domain.X, Y: ulp.Only(turns...)}
	return ulp.Join(ulp.Sampled(domain, n-n/8, seed), ulp.Sampled(atTurns, max(n/8, 1), seed))
}

// landmarks returns the constants of a routine's scalar code as fp32 numbers, with their neighbours and negatives.
func landmarks(r *compile.Routine) (ys []float64) {
	if len(r.Program.Operands) > 1 || !slices.Equal(r.Program.Scalars, []ir.Number{ir.Real}) {
		return nil
	}
	for _, body := range r.Program.Bodies {
		for _, v := range body.Values {
			// Smaller constants are shifts and masks, and would all count as zero.
			if v.Op == ir.ScalarConst && v.Aux<<1 >= 1<<24 {
				for _, bits := range []uint32{v.Aux - 1, v.Aux, v.Aux + 1} {
					ys = append(ys, ulp.Bits(bits).Float(), -ulp.Bits(bits).Float())
				}
			}
		}
	}
	return ys
}
