package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

func installCommand() command {
	return command{
		name: "install", args: "DIR [PKG...]", summary: "put the kernels into a tt-metal tree or an installed ttnn package",
		details: `DIR is a tt-metal checkout, the ttnn package's folder, or the environment that holds it. Each kernel gets a header,
and a marked block at the top of the function that it replaces. First it checks the contracts, compiles the result
with the tree's compiler and runs each op. If anything fails, it changes nothing.`,
		examples: []string{"install .venv", "install -kernel silu -describe ~/tt-metal > description.md", "install -check ~/tt-metal", "install ~/tt-metal ./kernels"},
		setup: func(flags *flag.FlagSet) runner {
			i := &installation{
				treeFlags: addTreeFlags(flags), targets: addArchFlag(flags), dialect: addDialectFlag(flags, defaultDialect),
				kernels:    addListFlag(flags, "kernel", "only this `kernel`; may be repeated"),
				toolchains: addListFlag(flags, "toolchain", "the `folder` of an SFPI compiler, if the tree has none"),
				noProof:    flags.Bool("no-proof", false, "install without compiling or running anything"),
				different:  flags.Bool("allow-different", false, "install a kernel that may compute something else than the op did"),
				check:      flags.Bool("check", false, "change nothing, and fail if what is installed is stale"),
				describe:   flags.Bool("describe", false, "change nothing, and print a pull request's description"),
			}
			return i.run
		},
	}
}

func uninstallCommand() command {
	return command{
		name: "uninstall", args: "DIR", summary: "take every installed kernel out of a tree again",
		details:  "It removes our headers and blocks, and leaves every other byte as it is.",
		examples: []string{"uninstall .venv", "uninstall -dry-run ~/tt-metal"},
		setup:    func(flags *flag.FlagSet) runner { return addTreeFlags(flags).uninstall },
	}
}

type treeFlags struct{ json, dryRun *bool }

func addTreeFlags(flags *flag.FlagSet) treeFlags {
	return treeFlags{json: addJSONFlag(flags), dryRun: flags.Bool("dry-run", false, "say what would be done, and change nothing")}
}

type installation struct {
	treeFlags
	targets                             *targetFlags
	dialect                             *string
	kernels, toolchains                 *[]string
	noProof, different, check, describe *bool
}

// A treeResult is what install or uninstall has done.
type treeResult struct {
	Version     int               `json:"version"`
	Root        string            `json:"root"`
	DryRun      bool              `json:"dry_run"`
	Headers     []*install.Step   `json:"headers"`
	Kernels     []*install.Placed `json:"kernels,omitempty"`
	Proved      string            `json:"proved_with,omitempty"`
	Differences []string          `json:"differences,omitempty"`
	Undone      []string          `json:"undone,omitempty"`
	Staying     []string          `json:"staying,omitempty"`
}

func treeIn(args []string) (*metal.Tree, error) {
	if len(args) == 0 {
		return nil, usagef("name the folder of a tt-metal tree or an installed ttnn package")
	}
	tree, err := metal.FindTree(args[0])
	if err != nil {
		return nil, usageError{err}
	}
	return tree, nil
}

func (i *installation) run(ctx context.Context, s *session, args []string) error {
	request, err := i.request(ctx, s, args)
	if err != nil {
		return err
	}
	effort := contract.Thorough
	if len(args) == 1 {
		effort = contract.Quick // the built-in kernels passed the thorough check before they were released
	}
	plan, err := install.Prepare(ctx, request, effort)
	if errors.Is(err, install.ErrDifferent) {
		err = fmt.Errorf("%w: if you mean that, pass -allow-different", err)
	}
	switch {
	case err != nil:
		return errors.Join(err, errors.New("nothing was installed"))
	case *i.describe:
		description, err := plan.Describe(ctx, s.stderr)
		fmt.Fprint(s.stdout, description)
		return err
	case *i.check && !*i.json:
		for _, step := range plan.Pending() {
			fmt.Fprint(s.stdout, step.Diff())
		}
		if plan.Stale() == nil {
			fmt.Fprintf(s.stdout, "What is installed in %s is up to date.\n", request.Tree.Root)
		}
		return plan.Stale()
	}
	result := treeResult{Kernels: plan.Kernels, Differences: plan.Differences, Undone: plan.Undone, DryRun: *i.check}
	if request.Compiler != nil && plan.Differences == nil {
		result.Proved = request.Compiler.String()
	}
	if err := i.finish(s, request.Tree, &plan.Changes, result); err != nil || !*i.check {
		return err
	}
	return plan.Stale()
}

func (i *installation) request(ctx context.Context, s *session, args []string) (r install.Request, err error) {
	if *i.describe && (*i.noProof || *i.check || *i.json) {
		return r, usagef("-describe goes with none of -no-proof, -check and -json")
	}
	if r.Tree, err = treeIn(args); err != nil {
		return r, err
	}
	if r.Chips = slices.DeleteFunc(r.Tree.Chips(), func(chip *arch.Chip) bool { return !slices.Contains(i.targets.chips, chip) }); len(r.Chips) == 0 {
		return r, usagef("%s has no folder of headers for %s", r.Tree.Root, i.targets.chips[0])
	}
	u, err := s.load(ctx, args[1:])
	if err != nil {
		return r, err
	}
	for _, name := range *i.kernels {
		k, err := u.named(name)
		if err != nil {
			return r, err
		}
		r.Chosen = append(r.Chosen, k)
	}
	r.Kernels, r.Options, r.Installed, r.Different = u.kernels, u.options(), *i.check && r.Chosen == nil, *i.different
	r.Options.Dialect, r.Progress = dialects[cmp.Or(*i.dialect, defaultDialect)], func(stage string) { fmt.Fprintln(s.stderr, stage) }
	if len(args) > 1 {
		r.Packages = slices.DeleteFunc(slices.Clone(u.packages), func(path string) bool { return path == builtinPackage })
	}
	if !*i.noProof {
		found, err := metal.Find(append(*i.toolchains, r.Tree.Root)...)
		if err != nil {
			return r, fmt.Errorf("%w\n\tTo install without the proof that the kernels work in this tree, pass -no-proof\nnothing was installed", err)
		}
		r.Compiler = found[0].Compiler
	}
	return r, nil
}

func (f treeFlags) uninstall(ctx context.Context, s *session, args []string) error {
	tree, err := treeIn(args)
	if err != nil {
		return err
	} else if len(args) > 1 {
		return usagef("uninstall takes out all kernels, so name only the tree")
	}
	changes, err := install.Uninstall(ctx, tree)
	if err != nil {
		return errors.Join(err, errors.New("nothing was changed"))
	}
	return f.finish(s, tree, changes, treeResult{})
}

func (f treeFlags) finish(s *session, tree *metal.Tree, changes *install.Changes, r treeResult) error {
	if r.DryRun = r.DryRun || *f.dryRun; !r.DryRun {
		if err := changes.Apply(); err != nil {
			return err
		}
	}
	r.Version, r.Root, r.Headers, r.Staying = 1, tree.Root, append([]*install.Step{}, changes.Steps...), changes.Staying
	if *f.json {
		return s.printJSON(r)
	}
	r.print(s)
	return nil
}

func (r treeResult) print(s *session) {
	if r.Undone != nil {
		fmt.Fprintf(s.stderr, "An earlier install has been undone, as by reinstalling ttnn. No longer in effect, unless it is listed below:\n  %s\n", strings.Join(r.Undone, "\n  "))
	}
	if len(r.Headers)+len(r.Staying) == 0 {
		fmt.Fprintf(s.stdout, "Nothing is installed in %s.\n", r.Root)
		return
	}
	fmt.Fprintf(s.stdout, "In %s:\n", r.Root)
	for _, step := range r.Headers {
		fmt.Fprintf(s.stdout, "  %-9s  %s\n", step.Action, step.Path)
	}
	for _, name := range r.Staying {
		fmt.Fprintf(s.stdout, "  %-9s  %s, which may be the only copy of someone's work\n", "leave", name)
	}
	for _, k := range r.Kernels {
		fmt.Fprintln(s.stdout, k)
	}
	for _, difference := range r.Differences {
		fmt.Fprintln(s.stdout, difference)
	}
	if r.Proved != "" {
		fmt.Fprintf(s.stdout, "Proved with %s.\n", r.Proved)
	} else if r.Differences != nil {
		fmt.Fprintln(s.stdout, "Nothing says that these ops compute what they did.")
	} else if r.Kernels != nil {
		fmt.Fprintln(s.stdout, "Nothing was proved: the tree was not compiled with the kernels in it.")
	}
	if r.DryRun {
		fmt.Fprintln(s.stdout, "This was a dry run: nothing was changed.")
	}
}
