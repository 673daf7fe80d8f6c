package contract

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// A sampling is what samples showed of one bound on kin: an entry point, and the vFloat functions that have its body.
type sampling struct {
	Findings [][]Finding // by routine, and then in the order of its claims
	Ran      []bool      // by body: some input took it
}

// sampleOnce is sample, unless the store has the result.
func sampleOnce(ctx context.Context, kept *store.Store, kin []*compile.Routine, bound dsl.Bound, n uint64) (sampling, error) {
	keys := []any{kin[0].Kernel.Name, n}
	for _, r := range kin {
		key, complete := Claim{Routine: r, Bound: bound}.Key()
		if keys = append(keys, key); !complete {
			kept = nil // to compare the reference's values would cost most of what sampling again does
		}
	}
	return store.Reuse(kept, store.KeyOf(keys...), func() (sampling, error) { return sample(ctx, kin, bound, n), ctx.Err() })
}

// sample runs the functions beside the entry point, as their inputs are the same. They share
// its finding if they gave the same bits throughout, which saves the reference and the scoring.
func sample(ctx context.Context, kin []*compile.Routine, bound dsl.Bound, n uint64) (s sampling) {
	try := func(subject sweep.Subject, n uint64) Finding {
		// The seed is that of sfpugen ulp, so that the command can repeat a check.
		return Try(ctx, subject, sweep.Sampled(bound.Domain(), n, sweep.DefaultSeed), sweep.Options{})
	}
	seen := &watch{kin, make([]atomic.Bool, len(kin[0].Bodies)), make([]atomic.Bool, len(kin))}
	first := Claim{Routine: kin[0], Bound: bound}.Subject()
	first.NewEvaluator = seen.newEvaluator
	shared := try(first, n)
	for i, r := range kin {
		claims, findings := claimsOf(r, bound), []Finding{shared}
		if i > 0 && (shared.Coverage == "" || seen.differs[i].Load()) {
			findings[0] = try(claims[0].Subject(), n)
		}
		if len(claims) > 1 && findings[0].Breaches == nil {
			findings = append(findings, try(claims[1].Subject(), n/4+1))
		}
		s.Findings = append(s.Findings, findings)
	}
	for body := range seen.ran {
		s.Ran = append(s.Ran, len(seen.ran) == 1 || seen.ran[body].Load())
	}
	return s
}

// note takes in a figure, and words its breaches. A wide claim adds only those.
func (v *Verdict) note(f Figure) {
	domain := f.Bound.Domain().String()
	if f.Wide {
		domain += ", as the fp32 arguments that a caller may pass"
	} else if f.Coverage != "" {
		v.Figures, v.Inputs = append(v.Figures, f), max(v.Inputs, f.Cases)
	}
	for _, b := range f.Breaches {
		if b.Input != nil {
			b.Example = fmt.Sprintf("%s on %s of %s %s cases (%v): %s", b.Kind, count(b.Count), count(f.Cases), f.Coverage, domain, b.Example)
		}
		broken := failure(Accuracy, f.Routine, "%s", b.Example)
		broken.Input = b.Input
		v.Failures = append(v.Failures, broken)
	}
}

func count(n uint64) string { return message.NewPrinter(language.English).Sprint(n) }

// A watch looks on while the first of some routines is swept.
type watch struct {
	kin     []*compile.Routine
	ran     []atomic.Bool // by body
	differs []atomic.Bool // by routine: it has not always given the first one's bits
}

func (w *watch) newEvaluator() sweep.Evaluator {
	var theirs []uint32
	first, evaluators := w.kin[0], make([]sweep.Evaluator, len(w.kin))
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
