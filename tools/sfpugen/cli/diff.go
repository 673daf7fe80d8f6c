package cli

import (
	"context"
	"flag"
	"fmt"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/compare"
)

// maxDiffSamples keeps both revisions' results in memory.
const maxDiffSamples = 1 << 24

func diffCommand() command {
	return command{
		name: "diff", args: "REV [PKG...]", summary: "say in Markdown what has changed since a git revision",
		details: `It builds the kernels at REV in a temporary folder, with the sfpugen that REV requires, and runs them and
the work tree's on the same inputs. It leads with any broken contract and any C++ symbol that callers would miss.
Then it shows whether any result bit changed; registers, cycles, size and accuracy before and after; and where the chips disagree.`,
		examples: []string{"diff origin/main ./kernels", "diff HEAD~1", "diff -samples 4000000 -json HEAD ./..."},
		setup:    setupDiff,
	}
}

func setupDiff(flags *flag.FlagSet) runner {
	targets, asJSON := addTargetFlags(flags), addJSONFlag(flags)
	samples := flags.Uint64("samples", 1<<18, "compare each routine on this `many` inputs, or on all if there are fewer")
	return func(ctx context.Context, s *session, args []string) error {
		m := currentModule()
		switch {
		case len(args) == 0:
			return usagef("name the revision to compare the work tree with, such as HEAD or origin/main")
		case *samples < 1 || *samples > maxDiffSamples:
			return usagef("-samples must be from 1 to %d", maxDiffSamples)
		case len(args) == 1 && !m.own:
			return usagef("name the package of your kernels after the revision: the built-in ones only have a history in sfpugen's own repository")
		case len(args) == 1:
			// Even these come from the work tree, which may be newer than this program.
			args = append(args, builtinPackage)
		}
		rev, err := compare.FindRevision(ctx, args[0])
		if err != nil {
			return usageError{err}
		}
		kernels, err := s.compileToCompare(ctx, args[1:], targets)
		if err != nil {
			return err
		}
		c, err := compare.Since(ctx, kernels, targets.formats, *samples, func(trials compare.Trials) (*compare.Snapshot, error) {
			before, err := rev.Ask(ctx, m.root, args[1:], targets.chips, trials)
			if err != nil {
				// Its positions are in a folder that is gone, so it is passed on as text.
				err = fmt.Errorf("at %s: %v", args[0], err)
			}
			return before, err
		})
		if err != nil {
			return err
		}
		c.Revision, c.Commit = args[0], rev.Commit
		return s.print(*asJSON, c, c.Markdown())
	}
}

// compileToCompare compiles the kernels as both sides of a diff must.
func (s *session) compileToCompare(ctx context.Context, patterns []string, targets *targetFlags) ([]*compile.Kernel, error) {
	u, err := s.load(ctx, patterns)
	if err != nil {
		return nil, err
	}
	return u.compile(targets.chips, compile.TTI)
}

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
				kernels, err := s.compileToCompare(ctx, nil, targets)
				if err != nil {
					return err
				}
				return compare.Answer(ctx, kernels, targets.formats, args[0])
			}
		},
	}
}
