// Package contract holds compiled kernels to the accuracy and cycles that they declare.
// The register budget needs no check here, since a kernel that exceeds it does not compile.
package contract

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// An Effort is how many inputs each bound of each routine gets. A domain with no more is exhausted.
type Effort uint64

// The usual efforts.
const (
	Quick    Effort = 1 << 20 // for the figures in a generated report
	Thorough Effort = 1 << 25 // for CI
)

// A Verdict is the same on every run, and a kernel's part of it depends on no other kernel.
type Verdict struct {
	Figures  []Figure
	Failures []Failure
	// Unchecked names each kernel, format and domain about which the contracts promise nothing.
	Unchecked []string
	// Inputs adds up each routine's largest sweep. The domains of its bounds may overlap, and no input is to count twice.
	Inputs uint64
}

// The kinds of Failure.
const (
	Accuracy    = "accuracy"
	Cycles      = "cycles"
	Flow        = "flow"     // a branch that was never run, or a loop that does not end
	Declaration = "contract" // the contract itself makes no sense
)

// A Failure is one promise that is not kept.
type Failure struct {
	Kind    string
	Pos     ir.Pos // of the kernel's declaration
	Message string

	// Routine is nil for a Declaration. Input, the worst one, is set for Accuracy.
	Routine *compile.Routine
	Input   *sweep.Outcome
}

func (f Failure) Error() string { return ir.Errorf(f.Pos, "%s", f.Message).Error() }

// Check measures every routine of the kernels, and returns all that is wrong with them.
// Its own error is only ever ctx's. It reuses what earlier runs found of the same claims.
func Check(ctx context.Context, kernels []*compile.Kernel, effort Effort) (Verdict, error) {
	routines, kept := compile.Routines(kernels), store.Shared("checks")
	// An entry point comes before the functions that share its body.
	bodies, parts := map[ir.ID][]*compile.Routine{}, map[*compile.Routine]*Verdict{}
	for _, r := range routines {
		id := r.ID()
		id.Function = ""
		bodies[id], parts[r] = append(bodies[id], r), new(Verdict)
	}
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for _, kin := range bodies {
		running.Go(func() error {
			for i, part := range checkKin(ctx, kept, kin, effort) {
				*parts[kin[i]] = part
			}
			return ctx.Err()
		})
	}
	if err := running.Wait(); err != nil {
		return Verdict{}, err
	}
	var verdict Verdict
	for i, r := range routines {
		if i == 0 || r.Kernel != routines[i-1].Kernel {
			verdict.Failures = append(verdict.Failures, declarationFailures(r.Kernel)...)
		}
		verdict.add(*parts[r])
		verdict.Inputs += parts[r].Inputs
	}
	return verdict, nil
}

func (v *Verdict) add(part Verdict) {
	v.Figures, v.Failures = append(v.Figures, part.Figures...), append(v.Failures, part.Failures...)
	for _, gap := range part.Unchecked {
		if !slices.Contains(v.Unchecked, gap) {
			v.Unchecked = append(v.Unchecked, gap)
		}
	}
}

// checkKin gives a verdict on each of the routines that were compiled from one body.
func checkKin(ctx context.Context, kept *store.Store, kin []*compile.Routine, effort Effort) []Verdict {
	verdicts, flows := make([]Verdict, len(kin)), make([]flow, len(kin))
	for i, r := range kin {
		flows[i] = follow(r)
		verdicts[i] = Verdict{Failures: append(cycleFailures(r), flows[i].endless...), Unchecked: unchecked(r, flows[i])}
	}
	bounds, ran := kin[0].Subject().Promises(), make([]bool, len(kin[0].Bodies))
	for _, bound := range bounds {
		if boundProblem(kin[0].Kernel, bound) != "" {
			continue
		}
		sampled, _ := sampleOnce(ctx, kept, kin, bound, uint64(effort)) // Check reports an interruption
		for i, findings := range sampled.Findings {
			for j, found := range findings {
				verdicts[i].note(Figure{claimsOf(kin[i], bound)[j], found})
			}
		}
		for body, taken := range sampled.Ran {
			ran[body] = ran[body] || taken
		}
	}
	for i := range verdicts {
		if v := &verdicts[i]; len(bounds) > 0 && len(v.Figures) == len(bounds) && flows[i].endless == nil {
			v.Failures = append(v.Failures, flows[i].unrun(ran)...)
		}
	}
	return verdicts
}

func failure(kind string, r *compile.Routine, format string, args ...any) Failure {
	return Failure{Kind: kind, Pos: r.Kernel.Pos, Routine: r, Message: r.ID().String() + ": " + fmt.Sprintf(format, args...)}
}
