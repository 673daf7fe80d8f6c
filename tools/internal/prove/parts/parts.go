// Package parts runs a long computation as many short ones, and keeps each result in a store. So an
// interrupted run resumes, equal parts run once, and machines share the work by sharing files.
package parts

import (
	"cmp"
	"context"
	"embed"
	"io"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/progress"
)

// A List collects parts, and then runs those whose results it lacks. The zero List keeps nothing on disk.
type List struct {
	Store  *store.Store
	Source embed.FS // of the code that the parts run, beyond what every key covers
	Fresh  bool     // results already in Store are ignored

	// Ran and Reused count the parts that were computed for Store, and those that were found there.
	Ran, Reused atomic.Int64

	byKey   map[store.Key]any // a *Part
	waiting []task
}

// A task is a Part of any type. That of a reused part is empty, and only keeps the shards' numbering.
type task struct {
	size   uint64
	settle func(ctx context.Context, done *atomic.Uint64) error
}

// A Part is a short computation, which should use one core.
type Part[T any] struct {
	// Key digests all that the result depends on, but for what Values adds.
	Key store.Key
	// Values, if set, digests the results of a user's Go code. That is slow, so other shards' parts are not looked up.
	Values func(ctx context.Context) (store.Key, error)
	// Unkept says that nothing short of running the part tells its result.
	Unkept bool
	// Run tries about Size inputs, and counts them in done. It may stop short once ctx has ended.
	Size uint64
	Run  func(ctx context.Context, done *atomic.Uint64) T

	// Result is nil until the list has run, and stays so if the part is another shard's.
	Result *T
}

// Add lists a part, and returns it or an earlier one of the same key.
func Add[T any](l *List, p *Part[T]) *Part[T] {
	if earlier := l.byKey[p.Key]; earlier != nil {
		return earlier.(*Part[T])
	}
	if l.byKey == nil {
		l.byKey = map[store.Key]any{}
	}
	l.byKey[p.Key] = p
	t := task{p.Size, func(ctx context.Context, done *atomic.Uint64) error { return p.settle(ctx, l, done) }}
	if p.Values == nil && p.lookUp(l, "") {
		t = task{}
	}
	l.waiting = append(l.waiting, t)
	return p
}

func (p *Part[T]) lookUp(l *List, values store.Key) bool {
	if result := new(T); !l.Fresh && l.Store.Get(store.KeyOf(l.Source, p.Key, values), result) {
		p.Result = result
		l.Reused.Add(1)
	}
	return p.Result != nil
}

func (p *Part[T]) settle(ctx context.Context, l *List, done *atomic.Uint64) (err error) {
	var values store.Key
	if p.Values != nil && l.Store != nil {
		// A reference that fails here fails again below, where that is a finding.
		if values, err = p.Values(ctx); err == nil && p.lookUp(l, values) {
			return nil
		}
	}
	kept := !p.Unkept && err == nil
	result := p.Run(ctx, done)
	if ctx.Err() != nil { // the result covers only some of the part
		return ctx.Err()
	}
	if p.Result = &result; !kept {
		return nil
	}
	l.Ran.Add(1)
	return l.Store.Put(store.KeyOf(l.Source, p.Key, values), result)
}

// Results returns those that are known, and whether all are.
func Results[T any](parts []*Part[T]) (results []T, whole bool) {
	for _, p := range parts {
		if p.Result != nil {
			results = append(results, *p.Result)
		}
	}
	return results, len(results) == len(parts)
}

// Run settles a shard's share of the parts that were added since the last Run. It shows its progress on log.
func (l *List) Run(ctx context.Context, shard sweep.Shard, log io.Writer) error {
	var mine []task
	var total uint64
	for i, t := range l.waiting {
		if t.settle != nil && (shard.Count == 0 || i%shard.Count == shard.Index-1) {
			mine, total = append(mine, t), total+t.size
		}
	}
	l.waiting = nil
	meter := progress.Start(log, total)
	defer meter.Stop()
	running, inner := errgroup.WithContext(ctx)
	running.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(mine) && inner.Err() == nil; i++ {
		running.Go(func() error { return mine[i].settle(inner, &meter.Done) })
	}
	return cmp.Or(running.Wait(), ctx.Err())
}

// A Sweep is the parts that together try a claim on one set of inputs.
type Sweep []*Part[contract.Finding]

// Exhaust lists the parts that try a claim on every input of a domain.
func (l *List) Exhaust(c contract.Claim, domain ulp.Domain) (Sweep, error) {
	const partSize = 1 << 28 // a few seconds' work
	inputs := sweep.Exhaustive(domain)
	size, err := inputs.Size(c.Subject())
	if err != nil {
		return nil, err
	}
	key, complete := c.Key()
	all := make(Sweep, (size+partSize-1)/partSize)
	for i := range all {
		shard := sweep.Shard{Index: i + 1, Count: len(all)}
		part := trying(c, inputs, shard)
		if part.Key, part.Size = store.KeyOf("exhaust", key, domain, shard), size/uint64(len(all)); !complete {
			part.Values = func(ctx context.Context) (store.Key, error) {
				digest, err := inputs.ExactDigest(ctx, c.Subject(), shard)
				return store.KeyOf(digest), err
			}
		}
		all[i] = Add(l, part)
	}
	return all, nil
}

// Sample lists a part that tries n inputs, chosen as sfpugen check chooses them.
func (l *List) Sample(c contract.Claim, n uint64) Sweep {
	key, complete := c.Key()
	part := trying(c, sweep.Sampled(c.Bound.Domain(), n, sweep.DefaultSeed), sweep.Shard{})
	part.Key, part.Size, part.Unkept = store.KeyOf("sample", key, n), n, !complete
	return Sweep{Add(l, part)}
}

func trying(c contract.Claim, inputs sweep.Inputs, shard sweep.Shard) *Part[contract.Finding] {
	return &Part[contract.Finding]{Run: func(ctx context.Context, done *atomic.Uint64) contract.Finding {
		return contract.Try(ctx, c.Subject(), inputs, sweep.Options{Workers: 1, Shard: shard, Progress: done})
	}}
}

// Finding sums up the parts that have run, and says whether all have.
func (s Sweep) Finding() (sum contract.Finding, whole bool) {
	findings, whole := Results(s)
	for _, found := range findings {
		sum.Add(found)
	}
	return sum, whole
}
