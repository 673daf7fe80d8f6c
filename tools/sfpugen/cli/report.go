package cli

import (
	"context"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/report"
)

func routineName(r *compile.Routine) report.Routine {
	name := report.Routine{Kernel: r.Kernel.Name, Chip: r.Program.Chip.Name, Dst: r.Program.Dst.String()}
	if r.Symbol != nil {
		name.Function = r.Symbol.Name
	}
	return name
}

// reportOf takes the figures of the committed report. It also returns the breaches of contract that it happens on.
func reportOf(ctx context.Context, kernels []*compile.Kernel) (report.Report, []contract.Failure, error) {
	var figures report.Report
	verdict, err := contract.Check(ctx, kernels, contract.Quick)
	for _, k := range kernels {
		for _, r := range k.Routines {
			figures.AddCosts(routineName(r), r.Routine)
		}
	}
	for _, f := range verdict.Figures {
		figures.Accuracies = append(figures.Accuracies, report.Accuracy{
			Routine: routineName(f.Routine), Domain: f.Bound.Domain().String(), Bound: ulp.Real(f.Bound.MaxULP),
			MaxULP: ulp.Real(f.MaxULP), Wrong: f.WrongClasses, Cases: f.Cases, Coverage: f.Coverage,
		})
	}
	return figures, verdict.Failures, err
}

// breaches words the failures of contracts, each with the command that shows more.
func (s *session) breaches(found []contract.Failure, m module, patterns []string) []failure {
	failures := []failure{}
	for _, breach := range found {
		f := s.failureAt(breach.Pos, breach.Message)
		if f.Kind = breach.Kind; breach.Routine != nil {
			f.Explain = m.commandLine(append(explainArgs(breach.Routine, breach.Input), patterns...)...)
		}
		failures = append(failures, f)
	}
	return failures
}

func explainArgs(r *compile.Routine, input *ulp.Outcome) []string {
	args := []string{"explain", r.Kernel.Name, "-arch", r.Program.Chip.Name, "-dst", r.Program.Dst.String()}
	if r.Symbol != nil {
		args = append(args, "-function", r.Symbol.Name)
	}
	if input != nil {
		if args = append(args, "-x", input.X.String()); r.Kernel.Shape() != ulp.Unary {
			args = append(args, "-y", input.Y.String())
		}
	}
	return args
}
