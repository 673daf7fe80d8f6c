package cli

import (
	"context"
	"flag"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/compare"
)

// snapshotCommand is how diff questions an earlier revision, so its name and arguments must not change.
// It replaces the trials in a file with the answers. Help does not list it.
func snapshotCommand() command {
	return command{
		name: compare.Command, args: "FILE",
		setup: func(flags *flag.FlagSet) runner {
			targets := addTargetFlags(flags)
			return func(ctx context.Context, s *session, args []string) error {
				if len(args) != 1 || s.linked == nil {
					return usagef("this command is only for sfpugen diff to call")
				}
				u, err := s.linkedSuite()
				if err != nil {
					return err
				}
				kernels, err := u.compile(targets.chips, compile.TTI)
				if err != nil {
					return err
				}
				return compare.Answer(ctx, compile.InFormats(kernels, targets.formats), args[0])
			}
		},
	}
}
