// Package contract holds compiled kernels to the accuracy and cycles that they declare.
// The register budget needs no check here, since a kernel that exceeds it does not compile.
package contract

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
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

// A Figure is what was measured on the domain of one bound.
type Figure struct {
	Routine  *compile.Routine
	Bound    dsl.Bound
	Coverage string // exhaustive or sampled
	Cases    uint64
	// MaxAbs and MaxRel are measured only if the bound limits one of them.
	MaxULP, MaxAbs, MaxRel float64
	WrongClasses           uint64
}

func (f Figure) String() string {
	found := fmt.Sprintf("%.3f ULP", f.MaxULP)
	if f.Bound.MaxAbs+f.Bound.MaxRel > 0 {
		found += fmt.Sprintf(", %.3g absolute and %.3g relative", f.MaxAbs, f.MaxRel)
	}
	return fmt.Sprintf("%s, %v: at most %s (promised: %s), and %d wrong classes, in %d %s cases",
		f.Routine.ID(), f.Bound.Domain(), found, f.Bound.Promise(), f.WrongClasses, f.Cases, f.Coverage)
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
	Input   *ulp.Outcome
}

func (f Failure) Error() string { return ir.Errorf(f.Pos, "%s", f.Message).Error() }

// Check measures every routine of the kernels, and returns all that is wrong with them.
// Its own error is only ever ctx's.
func Check(ctx context.Context, kernels []*compile.Kernel, effort Effort) (Verdict, error) {
	routines := compile.Routines(kernels)
	parts := make([]Verdict, len(routines))
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range routines {
		running.Go(func() error {
			parts[i] = checkRoutine(ctx, r, effort)
			return ctx.Err()
		})
	}
	if err := running.Wait(); err != nil {
		return Verdict{}, err
	}
	var verdict Verdict
	for i, part := range parts {
		if k := routines[i].Kernel; i == 0 || k != routines[i-1].Kernel {
			verdict.Failures = append(verdict.Failures, declarationFailures(k)...)
		}
		verdict.add(part)
		verdict.Inputs += part.Inputs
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

func checkRoutine(ctx context.Context, r *compile.Routine, effort Effort) Verdict {
	flow := follow(r)
	verdict := Verdict{Failures: append(cycleFailures(r), flow.endless...), Unchecked: unchecked(r, flow)}
	ran := &coverage{routine: r, ran: make([]bool, len(r.Bodies))}
	bounds := r.Subject().Promises()
	for _, bound := range bounds {
		if boundProblem(r.Kernel, bound) == "" {
			verdict.add(checkBound(ctx, r, bound, effort, ran))
		}
	}
	for _, figure := range verdict.Figures {
		verdict.Inputs = max(verdict.Inputs, figure.Cases)
	}
	if len(bounds) > 0 && len(verdict.Figures) == len(bounds) && flow.endless == nil {
		verdict.Failures = append(verdict.Failures, flow.unrun(ran.ran)...)
	}
	return verdict
}

func failure(kind string, r *compile.Routine, format string, args ...any) Failure {
	return Failure{Kind: kind, Pos: r.Kernel.Pos, Routine: r, Message: r.ID().String() + ": " + fmt.Sprintf(format, args...)}
}
