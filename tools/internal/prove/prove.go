// Package prove settles the bounds of kernels' contracts for every input, where package contract samples them.
//
// It first samples each bound, so that a plain fault fails at once. Then it tries every input
// of the bounds that have few enough, and proves those of pow by stages. It names the rest as not proved.
package prove

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
	"github.com/sfpugen/sfpugen/tools/internal/prove/pow"
)

// source is part of every key, so that a change to the proofs repeats them.
//
//go:embed [a-z]*
var source embed.FS

// Options adjust a Run.
type Options struct {
	// Store keeps what has been proved, and Fresh ignores what it holds.
	Store *store.Store
	Fresh bool
	// Shard is this run's share of the work. A later run on all the shards' files gives the verdicts.
	Shard sweep.Shard
	// Limit is the most inputs to try for one bound, as a power of two.
	Limit int
	Log   io.Writer // for progress
}

// DefaultLimit takes in eight times every fp32, which is some minutes' work for a core.
const DefaultLimit = 35

// MaxLimit is that of the largest sweep.
var MaxLimit = bits.Len64(sweep.MaxInputs) - 1

const firstSamples = 1 << 18

// An attempt is a claim on its way to a verdict.
type attempt struct {
	contract.Claim
	verdict *Verdict
	sweep   parts.Sweep
	stages  *pow.Proof
	outcome *parts.Part[pow.Outcome]
}

// Run judges every bound of the routines. A bound that fails is a verdict, and no error.
func Run(ctx context.Context, routines []*compile.Routine, o Options) (*Report, error) {
	list, report := &parts.List{Store: o.Store, Source: source, Fresh: o.Fresh}, &Report{Version: 1}
	var attempts []*attempt
	for _, r := range routines {
		claims := contract.Claims(r)
		if len(claims) == 0 {
			report.add(r).settle(Unproved, "its contract has no bound for it")
		}
		for _, c := range claims {
			attempts = append(attempts, &attempt{Claim: c, verdict: report.addClaim(c)})
		}
	}
	// Every shard runs the short rounds, so that all of them list the same long one.
	for _, round := range []struct {
		step  func(*attempt)
		shard sweep.Shard
	}{
		{step: func(a *attempt) { a.sweep = list.Sample(a.Claim, firstSamples) }},
		{step: func(a *attempt) { a.plan(list, o.Limit) }, shard: o.Shard},
		{step: func(a *attempt) { a.join(list) }},
		{step: (*attempt).conclude},
	} {
		for _, a := range attempts {
			if a.verdict.Status == Pending {
				round.step(a)
			}
		}
		if err := list.Run(ctx, round.shard, o.Log); err != nil {
			return nil, err
		}
	}
	report.Ran, report.Reused = int(list.Ran.Load()), int(list.Reused.Load())
	report.OK = report.count(Failed) == 0
	return report, nil
}

// plan lists the long work, unless the samples have refuted the claim.
func (a *attempt) plan(list *parts.List, limit int) {
	if found, _ := a.sweep.Finding(); a.verdict.note(found) {
		return
	}
	domain := a.Bound.Domain()
	size, err := sweep.Exhaustive(domain).Size(a.Subject())
	if errors.Is(err, sweep.ErrTooMany) || size > 1<<limit {
		a.stages, err = pow.Plan(list, a.Claim)
	} else {
		a.sweep, err = list.Exhaust(a.Claim, domain)
	}
	if errors.Is(err, pow.ErrNotApplicable) {
		a.verdict.settle(Unproved, fmt.Sprintf("it has more than 2^%d inputs", limit))
	} else if err != nil {
		a.verdict.settle(Failed, err.Error())
	}
}

func (a *attempt) join(list *parts.List) {
	if a.stages != nil {
		a.outcome = a.stages.Join(list)
	}
}

func (a *attempt) conclude() {
	v := a.verdict
	if a.stages == nil {
		if found, whole := a.sweep.Finding(); !v.note(found) && whole {
			v.ProvedULP, v.Inputs = found.MaxULP, found.Cases
			v.settle(Exhausted, "")
		}
		return
	}
	if a.outcome == nil || a.outcome.Result == nil {
		return
	}
	outcome := a.outcome.Result
	switch v.Stages = outcome.Budgets; {
	case v.note(outcome.Found):
	case outcome.Gap != "":
		v.settle(Failed, "no input was found that breaks it, but the proof does not hold: "+outcome.Gap)
	case v.FoundULP > outcome.ProvedULP:
		v.settle(Failed, "the proof is unsound, for it gives less than was found: "+v.Worst)
	default:
		v.ProvedULP = outcome.ProvedULP
		v.settle(Staged, "")
	}
}
