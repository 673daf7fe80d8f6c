package sweep

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/ir"
)

// Options adjust a sweep. The zero value runs all of it on all cores.
type Options struct {
	Workers int
	Shard   Shard
	// Progress, if set, grows by the number of inputs scored.
	Progress *atomic.Uint64
	// Profile, if set, also receives the largest error in each region of the inputs.
	Profile *Profile
	// Brief saves time by leaving out what no Bound needs: the reversals, and the figures that come from the histogram.
	Brief bool
}

// A Shard is part Index of Count, from 1. The zero Shard is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Set reads a flag, in the form that String writes.
func (s *Shard) Set(text string) error {
	const most = 1 << 16
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if errors.Join(indexErr, countErr) != nil || i < 1 || i > n || n > most {
		return fmt.Errorf("give I/N, with I from 1 to N and N at most %d", most)
	}
	*s = Shard{i, n}
	return nil
}

// A Result is what a sweep found.
type Result struct {
	Tally
	// Inputs describes the whole set, and Planned is its size.
	Inputs  string `json:"inputs"`
	Planned uint64 `json:"planned"`
	// Exhaustive says that the set holds every input of its domain.
	Exhaustive bool `json:"exhaustive"`
}

// Coverage labels the figures: exhaustive, sampled, or partial for a shard or an interrupted sweep.
func (r *Result) Coverage() string {
	switch {
	case r.Cases+r.Lacking < r.Planned:
		return "partial"
	case r.Exhaustive:
		return "exhaustive"
	}
	return "sampled"
}

// Run scores a subject on a set of inputs. If ctx ends first, it returns the
// partial result together with ctx's error.
func Run(ctx context.Context, subject Subject, inputs Inputs, options Options) (*Result, error) {
	if subject.Reference == nil {
		return nil, fmt.Errorf("%s has no reference to measure it against", subject.Name)
	}
	plan, err := inputs.planFor(subject)
	if err != nil {
		return nil, err
	}
	shard := options.Shard
	if shard == (Shard{}) {
		shard = Shard{1, 1}
	}
	if shard.Index < 1 || shard.Index > shard.Count {
		return nil, fmt.Errorf("shard %v does not exist: they run from 1/N to N/N", shard)
	}
	if options.Workers <= 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	if options.Progress == nil {
		options.Progress = new(atomic.Uint64)
	}
	s := &sweep{
		plan: plan, subject: subject, options: options, shard: shard,
		result: Result{Inputs: plan.name, Planned: plan.lanes, Exhaustive: plan.exhaustive},
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for range min(uint64(options.Workers), plan.chunks) {
		group.Go(func() error { return s.work(groupCtx) })
	}
	if err = group.Wait(); err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	return &s.result, err
}

type sweep struct {
	plan    plan
	subject Subject
	options Options
	shard   Shard
	taken   atomic.Uint64

	mutex  sync.Mutex
	result Result
}

// work takes the shard's chunks one at a time until none is left.
func (s *sweep) work(ctx context.Context) (err error) {
	defer s.subject.catch(&err)
	w, evaluate, reference := newWorker(s.subject), s.subject.NewEvaluator(), s.subject.function()
	signature := ir.Signature{Operands: w.numbers, Result: s.subject.Signature.Result}
	w.scoring, w.brief = true, s.options.Brief
	w.take = func(in [][]uint32) error {
		n := len(in[0])
		if err := evaluate(in, w.got[:n]); err != nil {
			return fmt.Errorf("running %s: %w", s.subject.Name, err)
		}
		reference.Fill(signature, in, w.want[:n])
		w.scoreBatch(n - w.overlap)
		s.options.Progress.Add(uint64(n - w.overlap))
		return ctx.Err()
	}
	if s.options.Profile != nil {
		w.profile = s.options.Profile.blank()
		defer func() {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			s.options.Profile.Add(w.profile)
		}()
	}
	for err = ctx.Err(); err == nil; {
		chunk := (s.taken.Add(1)-1)*uint64(s.shard.Count) + uint64(s.shard.Index-1)
		if chunk >= s.plan.chunks {
			break
		}
		err = s.plan.run(w, chunk)
		s.collect(w)
	}
	return err
}

func (s *sweep) collect(w *worker) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.result.Add(&w.tally)
	w.tally, w.floor, w.searching = Tally{}, 0, false
	if worst := s.result.Worst; len(worst) == Kept {
		w.floor = worst[Kept-1].ULP
	}
}
