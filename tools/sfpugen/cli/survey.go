package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure/chart"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
	"github.com/sfpugen/sfpugen/tools/internal/metal/survey"
)

func surveyCommand() command {
	return command{
		name:    "survey",
		args:    "TREE [TREE2]",
		summary: "measure the elementwise ops of a tt-metal tree, or compare two trees",
		details: `Calls each op through the tree's own compute API, as ttnn does, and runs it on the
interpreter. It prints Markdown: tile cycles, the largest error and its input, the results
that are not correctly rounded or of the wrong class, and the shared state that the op
writes. With two trees, each figure reads "before → after". No card is needed.

A tree is a tt-metal checkout or a ttnn package. One with no compiler borrows the other's,
or that of -toolchain. docs/survey.md says how to add an op.`,
		examples: []string{
			"survey ~/tt-metal -arch blackhole -dst bf16",
			"survey ~/main ~/branch -changed -plot plots > report.md",
			"survey ~/ttnn -op exp,gelu -dst fp32 -exhaustive -json",
		},
		setup: func(flags *flag.FlagSet) runner { return addSurveyFlags(flags).run },
	}
}

type surveyFlags struct {
	survey.Options
	names, tables, toolchains *[]string
	targets                   *targetFlags
	plot                      string
	list                      bool
	json                      *bool
}

func addSurveyFlags(flags *flag.FlagSet) *surveyFlags {
	v := &surveyFlags{targets: addTargetFlags(flags), json: addJSONFlag(flags)}
	v.names = addListFlag(flags, "op", "only the op of this `name`; may be repeated, or a list with commas")
	v.tables = addListFlag(flags, "ops", "a JSON `file` of further ops; may be repeated")
	v.toolchains = addListFlag(flags, "toolchain", "the `folder` of a compiler, for a tree that has none")
	flags.BoolVar(&v.list, "list", false, "list the ops, and measure nothing")
	flags.BoolVar(&v.OnlyChanged, "changed", false, "leave out the ops that two trees run alike")
	flags.BoolVar(&v.Exhaustive, "exhaustive", false, "try every input of an op that has at most 2^32")
	flags.Uint64Var(&v.Samples, "samples", survey.DefaultSamples, "inputs for each op that has more")
	flags.Uint64Var(&v.Seed, "seed", 1, "seed of the samples")
	flags.StringVar(&v.plot, "plot", "", "draw each op's errors as OP.png in this `folder`")
	return v
}

func (v *surveyFlags) run(ctx context.Context, s *session, trees []string) (err error) {
	if v.Ops, err = v.chosenOps(ctx, trees); err != nil {
		return usageError{err}
	}
	if v.list {
		_, err = io.WriteString(s.stdout, survey.List(v.Ops))
		return err
	}
	if err := v.prepare(trees); err != nil {
		return usageError{err}
	}
	v.Log = s.stderr
	report, err := survey.Run(ctx, v.Options)
	if err != nil {
		return err
	}
	links, plotErr := report.Draw(v.plot) // the figures took long, so they are printed even if this fails
	err = s.print(*v.json, report, report.Markdown()+links)
	if err == nil && len(report.Ops) == 0 && len(report.Skipped) > 0 {
		err = errors.New("no op could be run")
	}
	return errors.Join(err, plotErr)
}

func (v *surveyFlags) chosenOps(ctx context.Context, trees []string) (chosen []*survey.Op, err error) {
	ops, err := survey.Ops(*v.tables...)
	if tree, none := treeIn(trees); err == nil && none == nil {
		ops = install.SurveyOps(ctx, tree, builtinSuite().kernels, ops)
	}
	if err != nil || len(*v.names) == 0 {
		return ops, err
	}
	for name := range strings.SplitSeq(strings.Join(*v.names, ","), ",") {
		op := survey.Named(ops, strings.TrimSpace(name))
		if op == nil {
			var known []string
			for _, op := range ops {
				known = append(known, op.Name)
			}
			return nil, fmt.Errorf("unknown op %q: %s", name, suggest(name, known))
		}
		if !slices.Contains(chosen, op) {
			chosen = append(chosen, op)
		}
	}
	return chosen, nil
}

// prepare finds what is wrong with the call before the long work starts.
func (v *surveyFlags) prepare(trees []string) error {
	switch info, err := os.Stat(v.plot); {
	case len(trees) < 1 || len(trees) > 2:
		return errors.New("name a tt-metal tree or a ttnn package, or two to compare")
	case v.OnlyChanged && len(trees) < 2:
		return errors.New("-changed needs two trees")
	case v.Samples < 1 || v.Samples > sweep.MaxInputs:
		return fmt.Errorf("-samples must be from 1 to %d", uint64(sweep.MaxInputs))
	case err == nil && !info.IsDir(), err != nil && chart.CheckName(v.plot) == nil:
		return fmt.Errorf("-plot takes a folder, for one picture of each op, and %s is a file's name", v.plot)
	}
	v.Chips, v.Formats, v.Profile = v.targets.chips, v.targets.formats, v.plot != ""
	for _, dir := range trees {
		tools, err := metal.ForTree(dir, slices.Concat(*v.toolchains, trees)...)
		if err != nil {
			return err
		}
		v.Trees = append(v.Trees, tools)
	}
	return nil
}
