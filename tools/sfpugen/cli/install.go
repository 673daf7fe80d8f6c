package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
)

func installCommand() command {
	return command{
		name: "install", args: "DIR [PKG...]", summary: "put the headers into a tt-metal tree or an installed ttnn package",
		details: `DIR is a tt-metal checkout, the ttnn package's folder, or the environment that holds it. A header that is
replaced is kept beside the new one as NAME.orig. It refuses, and changes nothing, if another file of the tree
needs a symbol that only a replaced header defines.`,
		examples: []string{"install -dry-run ~/tt-metal", "install .venv", "install ~/tt-metal ./kernels"},
		setup: func(flags *flag.FlagSet) runner {
			i := &installation{
				targets: addArchFlag(flags), dialect: addDialectFlag(flags, defaultDialect), json: addJSONFlag(flags),
				dryRun: flags.Bool("dry-run", false, "say what would be done, and change nothing"),
			}
			return i.run
		},
	}
}

type installation struct {
	targets      *targetFlags
	dialect      *string
	json, dryRun *bool
}

type installResult struct {
	Version int           `json:"version"`
	Root    string        `json:"root"`
	DryRun  bool          `json:"dry_run"`
	Headers []*metal.Step `json:"headers"`
}

func (i *installation) run(ctx context.Context, s *session, args []string) error {
	if len(args) == 0 {
		return usagef("name the folder of a tt-metal tree or an installed ttnn package")
	}
	tree, err := toolchain.FindTree(args[0])
	if err != nil {
		return usageError{err}
	}
	chips := slices.DeleteFunc(tree.Chips(), func(chip *arch.Chip) bool { return !slices.Contains(i.targets.chips, chip) })
	if len(chips) == 0 {
		return usagef("%s has no folder of headers for %s", tree.Root, i.targets.chips[0])
	}
	u, err := s.load(ctx, args[1:])
	if err != nil {
		return err
	}
	kernels, err := u.compile(chips, dialects[cmp.Or(*i.dialect, defaultDialect)])
	if err != nil {
		return err
	}
	headers, err := folder.Headers(kernels)
	if err != nil {
		return err
	}
	plan, err := metal.NewPlan(ctx, tree, headers)
	if err != nil {
		return errors.Join(err, errors.New("nothing was installed"))
	}
	if !*i.dryRun {
		if err := plan.Apply(); err != nil {
			return err
		}
	}
	result := installResult{Version: 1, Root: tree.Root, DryRun: *i.dryRun, Headers: plan.Steps}
	if *i.json {
		return s.printJSON(result)
	}
	result.print(s)
	return nil
}

func (r installResult) print(s *session) {
	fmt.Fprintf(s.stdout, "In %s:\n", r.Root)
	for _, step := range r.Headers {
		fmt.Fprintf(s.stdout, "  %-9s  %s\n", step.Action, step.Path)
		if step.Backup != "" {
			fmt.Fprintf(s.stdout, "             keeping the old one as %s\n", path.Base(step.Backup))
		}
		for _, symbol := range slices.Sorted(maps.Keys(step.Omitted)) {
			fmt.Fprintf(s.stdout, "             leaving out %s, which %s defines\n", symbol, path.Base(step.Omitted[symbol]))
		}
	}
	if r.DryRun {
		fmt.Fprintln(s.stdout, "This was a dry run: nothing was changed.")
	}
}
