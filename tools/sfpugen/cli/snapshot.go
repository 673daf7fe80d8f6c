package cli

import (
	"context"
	"flag"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/change"
	"github.com/sfpugen/sfpugen/tools/internal/report"
)

// snapshotCommand is how diff questions an earlier revision, so its name and arguments must not change.
// It replaces the trials in a file with the answers. Help does not list it.
func snapshotCommand() command {
	return command{
		name: "internal-snapshot", args: "FILE",
		setup: func(flags *flag.FlagSet) runner {
			targets := addTargetFlags(flags)
			return func(ctx context.Context, s *session, args []string) error {
				if len(args) != 1 || s.linked == nil {
					return usagef("this command is only for sfpugen diff to call")
				}
				var trials change.Trials
				if err := change.Load(args[0], &trials); err != nil {
					return err
				}
				u, err := s.linkedSuite()
				if err != nil {
					return err
				}
				figures, subjects, err := subjectsOf(ctx, u, targets)
				if err != nil {
					return err
				}
				snapshot, err := change.Take(ctx, figures, subjects, trials)
				if err != nil {
					return err
				}
				return change.Save(args[0], snapshot)
			}
		},
	}
}

func subjectsOf(ctx context.Context, u *suite, targets *targetFlags) (report.Report, []change.Subject, error) {
	kernels, err := u.compile(targets.chips, compile.TTI)
	if err != nil {
		return report.Report{}, nil, err
	}
	kernels = inFormats(kernels, targets.formats)
	var subjects []change.Subject
	for _, k := range kernels {
		for _, r := range k.Routines {
			subjects = append(subjects, change.Subject{Subject: r.Subject(), Routine: routineName(r), Program: r.Program})
		}
	}
	figures, _, err := reportOf(ctx, kernels)
	return figures, subjects, err
}
