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
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

func installCommand() command {
	return command{
		name: "install", args: "DIR [PKG...]", summary: "put the kernels into a tt-metal tree or an installed ttnn package",
		details: `DIR is a tt-metal checkout, the ttnn package's folder, or the environment that holds it. Each kernel takes over
its op's calls in the compute API; tt-metal's inits, helpers and other modes stay. First it checks the contracts,
compiles the result with the tree's compiler and runs each op. If anything fails, it changes nothing.
It also says when reinstalling ttnn has undone an earlier install.`,
		examples: []string{"install -dry-run ~/tt-metal", "install .venv", "install -kernel log2 .venv", "install ~/tt-metal ./kernels"},
		setup: func(flags *flag.FlagSet) runner {
			i := &installation{
				treeFlags: addTreeFlags(flags), targets: addArchFlag(flags), dialect: addDialectFlag(flags, defaultDialect),
				kernels:    addListFlag(flags, "kernel", "only this `kernel`, and any that share its header or its constants; may be repeated"),
				toolchains: addListFlag(flags, "toolchain", "the `folder` of an SFPI compiler, if the tree has none"),
				noProof:    flags.Bool("no-proof", false, "install without compiling or running anything"),
			}
			return i.run
		},
	}
}

func uninstallCommand() command {
	return command{
		name: "uninstall", args: "DIR", summary: "take every installed kernel out of a tree again",
		details:  "It restores the tree's files byte for byte. A generated header that was edited by hand is kept as a backup.",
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
	targets             *targetFlags
	dialect             *string
	kernels, toolchains *[]string
	noProof             *bool
}

// A treeResult is what install or uninstall has done.
type treeResult struct {
	Version int               `json:"version"`
	Root    string            `json:"root"`
	DryRun  bool              `json:"dry_run"`
	Headers []*install.Step   `json:"headers"`
	Kernels []*install.Placed `json:"kernels,omitempty"`
	Proved  string            `json:"proved_with,omitempty"`
	Undone  []string          `json:"undone,omitempty"`
	Staying []string          `json:"staying,omitempty"`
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
	tree, err := treeIn(args)
	if err != nil {
		return err
	}
	chips := slices.DeleteFunc(tree.Chips(), func(chip *arch.Chip) bool { return !slices.Contains(i.targets.chips, chip) })
	if len(chips) == 0 {
		return usagef("%s has no folder of headers for %s", tree.Root, i.targets.chips[0])
	}
	u, err := s.load(ctx, args[1:])
	if err != nil {
		return err
	}
	if err := u.keepOnly(*i.kernels); err != nil {
		return err
	}
	result := treeResult{}
	if result.Undone, err = install.Undone(ctx, tree); result.Undone != nil {
		fmt.Fprintf(s.stderr, "An earlier install has been undone, as by reinstalling ttnn. No longer in effect:\n  %s\n", strings.Join(result.Undone, "\n  "))
	}
	var plan *install.Plan
	if err == nil {
		plan, result.Proved, err = i.plan(ctx, s, tree, u, chips, args[1:])
	}
	if err != nil {
		return errors.Join(err, errors.New("nothing was installed"))
	}
	result.Kernels = plan.Kernels
	return i.finish(s, tree, &plan.Changes, result)
}

// keepOnly narrows the suite to the named kernels, if there are any, and those that go with them.
func (u *suite) keepOnly(names []string) error {
	var chosen []*dsl.Kernel
	for _, name := range names {
		k, err := u.named(name)
		if err != nil {
			return err
		}
		chosen = append(chosen, k)
	}
	if chosen != nil {
		u.kernels = install.Together(chosen, u.kernels)
	}
	return nil
}

func (i *installation) plan(ctx context.Context, s *session, tree *metal.Tree, u *suite, chips []*arch.Chip, patterns []string) (plan *install.Plan, proof string, err error) {
	request := install.Request{Tree: tree, Options: u.options(), Progress: func(stage string) { fmt.Fprintln(s.stderr, stage) }}
	if !*i.noProof {
		found, err := metal.Find(append(*i.toolchains, tree.Root)...)
		if err != nil {
			return nil, "", fmt.Errorf("%w\n\tTo install without the proof that the kernels work in this tree, pass -no-proof", err)
		}
		request.Compiler, proof = found[0].Compiler, found[0].Compiler.String()
	}
	request.Progress("compiling " + plural(len(u.kernels), "kernel") + " and checking the contracts")
	request.Options.Dialect = dialects[cmp.Or(*i.dialect, defaultDialect)]
	if request.Kernels, err = u.compile(chips, request.Options.Dialect); err != nil {
		return nil, "", err
	}
	effort := contract.Thorough
	if len(patterns) == 0 {
		effort = contract.Quick // the built-in kernels passed the thorough check before they were released
	}
	plan, err = install.Prepare(ctx, request, effort)
	return plan, proof, err
}

func (f treeFlags) uninstall(ctx context.Context, s *session, args []string) error {
	tree, err := treeIn(args)
	if err != nil {
		return err
	} else if len(args) > 1 {
		return usagef("uninstall takes out all kernels, so name only the tree")
	}
	changes, staying, err := install.Uninstall(ctx, tree)
	if err != nil {
		return errors.Join(err, errors.New("nothing was changed"))
	}
	return f.finish(s, tree, changes, treeResult{Staying: staying})
}

func (f treeFlags) finish(s *session, tree *metal.Tree, changes *install.Changes, r treeResult) error {
	if !*f.dryRun {
		if err := changes.Apply(); err != nil {
			return err
		}
	}
	r.Version, r.Root, r.DryRun, r.Headers = 1, tree.Root, *f.dryRun, append([]*install.Step{}, changes.Steps...)
	if *f.json {
		return s.printJSON(r)
	}
	r.print(s)
	return nil
}

func (r treeResult) print(s *session) {
	if len(r.Headers) == 0 {
		fmt.Fprintf(s.stdout, "Nothing is installed in %s.\n", r.Root)
		return
	}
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
	for _, backup := range r.Staying {
		fmt.Fprintf(s.stdout, "  %-9s  %s, which is not what the install replaced\n", "leave", backup)
	}
	var said []string
	for _, k := range r.Kernels {
		lines := []string{fmt.Sprintf("Kernel %s runs in %s.", k.Kernel, strings.Join(k.Wrappers, ", "))}
		if len(k.Wrappers) == 0 {
			lines[0] = fmt.Sprintf("Kernel %s replaces no op of the compute API: call it and its init yourself.", k.Kernel)
		}
		if k.Narrowed {
			lines = append(lines, fmt.Sprintf("Kernel %s was compiled again for %s, to overwrite less shared state. It gives the same bits, and may be slower.", k.Kernel, k.Chip))
		}
		for _, line := range lines {
			if !slices.Contains(said, line) {
				fmt.Fprintln(s.stdout, line)
			}
		}
		said = append(said, lines...)
	}
	if r.Proved != "" {
		fmt.Fprintf(s.stdout, "Proved with %s.\n", r.Proved)
	} else if r.Kernels != nil {
		fmt.Fprintln(s.stdout, "Nothing was proved: the tree was not compiled with the kernels in it.")
	}
	if r.DryRun {
		fmt.Fprintln(s.stdout, "This was a dry run: nothing was changed.")
	}
}
