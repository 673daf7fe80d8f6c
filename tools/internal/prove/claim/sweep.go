// Package claim runs a routine on a set of inputs as parts of a proof, and sums up what they find.
package claim

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
)

// A Claim is one bound of one routine.
type Claim struct {
	Routine *compile.Routine
	Bound   ulp.Bound
	// Wide says that the routine, a vFloat function, gets fp32 arguments whatever Dst is.
	Wide bool
}

// Subject returns the routine, held to this bound alone.
func (c Claim) Subject() sweep.Subject {
	subject := c.Routine.Subject()
	if c.Wide {
		subject = c.Routine.WideSubject()
	}
	subject.Bounds = []ulp.Bound{c.Bound}
	return subject
}

// A Finding is what some inputs showed.
type Finding struct {
	Inputs uint64
	MaxULP float64
	Worst  string // the input with that error, in words
	// Breach describes an input that breaks the bound, or why the routine did not run.
	Breach string
}

// Add takes in what other inputs showed.
func (f *Finding) Add(other Finding) {
	if f.Inputs += other.Inputs; other.MaxULP > f.MaxULP {
		f.MaxULP, f.Worst = other.MaxULP, other.Worst
	}
	f.Breach = cmp.Or(f.Breach, other.Breach)
}

// Try scores the claim on a shard of some inputs, on one core.
func (c Claim) Try(ctx context.Context, inputs sweep.Inputs, shard sweep.Shard, done *atomic.Uint64) Finding {
	subject := c.Subject()
	result, err := sweep.Run(ctx, subject, inputs, sweep.Options{Workers: 1, Shard: shard, Progress: done})
	if err != nil {
		return Finding{Breach: err.Error()}
	}
	found := Finding{Inputs: result.Cases, MaxULP: result.MaxULP()}
	if len(result.Worst) > 0 {
		found.Worst = result.Worst[0].Describe(subject.Signature)
	}
	if result.Broken.Count > 0 {
		found.Breach = result.Broken.Some[0].Describe(subject.Signature)
	}
	return found
}

// A Sweep is the parts that together try one set of inputs.
type Sweep []parts.Part[Finding]

// partSize makes a part last a few seconds.
const partSize = 1 << 28

// Exhaust lists the parts that try every input of a domain.
func (c Claim) Exhaust(list *parts.List, domain ulp.Domain) (Sweep, error) {
	inputs := sweep.Exhaustive(domain)
	size, err := inputs.Size(c.Subject())
	if err != nil {
		return nil, err
	}
	key, all := c.Key(), make(Sweep, (size+partSize-1)/partSize)
	for i := range all {
		shard := sweep.Shard{Index: i + 1, Count: len(all)}
		all[i] = parts.Add(list, parts.Key("exhaust", key, domain, shard), size/uint64(len(all)),
			func(ctx context.Context, done *atomic.Uint64) (Finding, error) {
				return c.Try(ctx, inputs, shard, done), nil
			})
	}
	return all, nil
}

// Sample lists a part that tries n inputs, chosen as sfpugen check chooses them.
func (c Claim) Sample(list *parts.List, n uint64) Sweep {
	return Sweep{parts.Add(list, parts.Key("sample", c.Key(), n), n, func(ctx context.Context, done *atomic.Uint64) (Finding, error) {
		return c.Try(ctx, sweep.Sampled(c.Bound.Domain(), n, sweep.DefaultSeed), sweep.Shard{}, done), nil
	})}
}

// Finding sums up the parts that have run, and says whether all have.
func (s Sweep) Finding() (sum Finding, whole bool) {
	whole = true
	for _, part := range s {
		found, known := part.Result()
		sum.Add(found)
		whole = whole && known
	}
	return sum, whole
}
