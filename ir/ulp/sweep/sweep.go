package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Options adjust a sweep. The zero value runs all of it on all cores.
type Options struct {
	Workers int
	Shard   Shard
	// Progress, if set, grows by the number of inputs scored.
	Progress *atomic.Uint64
	// Profile asks for what a plot needs.
	Profile bool
	// Brief saves time by leaving out what no Bound needs: the reversals, and the figures that come from the histogram.
	Brief bool
}

// A Shard is part Index of Count, from 1. The zero Shard is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// chunk returns the number in the whole plan of the shard's nth chunk.
func (s Shard) chunk(n uint64) uint64 { return n*uint64(max(s.Count, 1)) + uint64(max(s.Index-1, 0)) }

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
	// Profile is nil unless it was asked for.
	Profile *Profile `json:"-"`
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
	if shard := options.Shard; shard != (Shard{}) && (shard.Index < 1 || shard.Index > shard.Count) {
		return nil, fmt.Errorf("shard %v does not exist: they run from 1/N to N/N", shard)
	}
	options.Progress = cmp.Or(options.Progress, new(atomic.Uint64))
	s := &sweep{
		Options: options, plan: plan, subject: subject,
		result: Result{Inputs: plan.name, Planned: plan.lanes, Exhaustive: plan.exhaustive},
	}
	if options.Profile {
		s.result.Profile = newProfile(plan.axes)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for range min(uint64(cmp.Or(max(options.Workers, 0), runtime.GOMAXPROCS(0))), plan.chunks) {
		group.Go(func() error { return s.work(groupCtx) })
	}
	if err = group.Wait(); err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	return &s.result, err
}

type sweep struct {
	Options
	plan    plan
	subject Subject
	taken   atomic.Uint64

	mutex  sync.Mutex
	result Result
}

// work takes the shard's chunks one at a time until none is left.
func (s *sweep) work(ctx context.Context) (err error) {
	defer s.subject.catch(&err)
	w, evaluate := newWorker(s.subject), s.subject.NewEvaluator()
	w.scoring, w.brief = true, s.Brief
	w.take = func(in [][]uint32) error {
		n := len(in[0])
		if err := evaluate(in, w.got[:n]); err != nil {
			return fmt.Errorf("running %s: %w", s.subject.Name, err)
		}
		s.subject.Exact(in, w.want[:n])
		w.scoreBatch(n - w.overlap)
		s.Progress.Add(uint64(n - w.overlap))
		return ctx.Err()
	}
	if s.Profile {
		w.profile = newProfile(s.plan.axes)
		defer func() {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			s.result.Profile.Add(w.profile)
		}()
	}
	for err = ctx.Err(); err == nil; {
		chunk := s.Shard.chunk(s.taken.Add(1) - 1)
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
