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
}

// A Figure is what was measured on the domain of one bound.
type Figure struct {
	Routine      *compile.Routine
	Bound        dsl.Bound
	Coverage     string // exhaustive or sampled
	Cases        uint64
	MaxULP       float64
	WrongClasses uint64
}

func (f Figure) String() string {
	return fmt.Sprintf("%s, %v: at most %.3f ULP of %v allowed, and %d wrong classes, in %d %s cases",
		f.Routine.ID(), f.Bound.Domain(), f.MaxULP, f.Bound.MaxULP, f.WrongClasses, f.Cases, f.Coverage)
}

// The kinds of Failure.
const (
	Accuracy    = "accuracy"
	Cycles      = "cycles"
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
	var steps []func() Verdict
	var declared []*dsl.Kernel
	for _, k := range kernels {
		problems := declarationFailures(k.Decl)
		if !slices.Contains(declared, k.Decl) {
			declared = append(declared, k.Decl)
			steps = append(steps, func() Verdict { return Verdict{Failures: problems} })
		}
		for _, r := range k.Routines {
			steps = append(steps, func() Verdict { return Verdict{Failures: cycleFailures(r)} })
			for _, bound := range r.Subject().Promises() {
				if boundProblem(k.Decl, bound) == "" {
					steps = append(steps, func() Verdict { return checkBound(ctx, r, bound, effort) })
				}
			}
		}
	}
	parts := make([]Verdict, len(steps))
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for i, step := range steps {
		running.Go(func() error {
			parts[i] = step()
			return ctx.Err()
		})
	}
	if err := running.Wait(); err != nil {
		return Verdict{}, err
	}
	var verdict Verdict
	for _, part := range parts {
		verdict.Figures = append(verdict.Figures, part.Figures...)
		verdict.Failures = append(verdict.Failures, part.Failures...)
	}
	return verdict, nil
}

func failure(kind string, r *compile.Routine, format string, args ...any) Failure {
	return Failure{Kind: kind, Pos: r.Kernel.Pos, Routine: r, Message: r.ID().String() + ": " + fmt.Sprintf(format, args...)}
}
