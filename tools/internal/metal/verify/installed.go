package verify

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

// An installation is one set of headers in one tree, as install would put them there. Nothing is written.
type installation struct {
	tools       *metal.Toolchain
	headers     Headers
	column, set int
	options     compile.Options

	plan *install.Plan
	// before and after are overlays: the tree without any kernel of ours, and with these.
	before, after map[string]string
}

func (in *installation) result(s *symbol) *Result { return &s.rows[in.set].Results[in.column] }

// verifyInstalled runs each entry point that replaces an op through the compute API of each tree.
func verifyInstalled(ctx context.Context, kernels []*compile.Kernel, symbols []*symbol, options Options) error {
	for column, tools := range options.Toolchains {
		for set, headers := range options.Headers {
			in := installation{
				tools: tools, headers: headers, column: column, set: set,
				options: compile.Options{Sources: options.Sources, Dialect: headers.Dialect},
			}
			if headers.Kernels == nil {
				headers.Kernels = kernels
			}
			if err := in.verify(ctx, headers.Kernels, symbols); err != nil {
				return err
			}
		}
	}
	return nil
}

// verify tries the kernels together. If install would refuse them, it tries each header by itself, and notes the refusals.
func (in installation) verify(ctx context.Context, kernels []*compile.Kernel, symbols []*symbol) (err error) {
	in.plan, err = install.NewPlan(ctx, install.Request{Tree: in.tools.Tree, Compiler: in.tools.Compiler, Kernels: kernels, Options: in.options})
	if err == nil {
		if err := in.overlay(kernels); err != nil {
			return err
		}
		in.noteNarrowed(symbols)
		return forGroups(ctx, symbols, func(s *symbol) any { return [2]any{s.program.Chip, s.program.Dst} }, in.verifyTiles)
	}
	byFile := map[string][]*compile.Kernel{}
	for _, k := range kernels {
		byFile[k.Decl.Header.File] = append(byFile[k.Decl.Header.File], k)
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		entries := slices.DeleteFunc(slices.Clone(symbols), func(s *symbol) bool { return s.kernel.Header.File != file || s.function != nil })
		if len(byFile) > 1 {
			if err := in.verify(ctx, byFile[file], entries); err != nil {
				return err
			}
			continue
		}
		for _, s := range entries {
			in.result(s).note("not run through the compute API, since install would refuse it: %v", err)
		}
	}
	return ctx.Err()
}

// callOf returns what spells a call of the compute API that reaches a symbol, given C++ for its scalars. It is nil if none does.
func (in *installation) callOf(s *symbol) func(scalars ...string) bench.Op {
	for _, call := range in.plan.Calls(install.Setting{Chip: s.program.Chip, Dst: s.program.Dst}) {
		if call.Routine.ID() == s.routine.ID() {
			return call.Op
		}
	}
	return nil
}

// noteNarrowed tells of a kernel that keeps the rule on shared state only because install compiles it again.
func (in *installation) noteNarrowed(symbols []*symbol) {
	for _, placed := range in.plan.Kernels {
		for _, s := range symbols {
			if placed.Narrowed && s.function == nil && s.kernel.Name == placed.Kernel && s.program.Chip.Name == placed.Chip {
				in.result(s).note("in some format its MayUse allows shared state that the tree's op leaves alone, so install compiles it again without that")
			}
		}
	}
}

// overlay takes the plan's files, but each header of ours as it is under test, which may not be as it was generated.
func (in *installation) overlay(kernels []*compile.Kernel) (err error) {
	if in.before, err = in.plan.Originals(); err != nil {
		return err
	}
	in.after = maps.Clone(in.before)
	maps.Copy(in.after, in.plan.Overlay())
	for _, k := range kernels {
		path := metal.KernelFolder(k.Chip.Name) + "/" + k.Decl.Header.File
		planned, written := in.plan.Overlay()[path]
		if !written {
			continue
		}
		if in.after[path], err = in.headers.text(k.Chip, k.Decl.Header.File); err != nil {
			return err
		}
		for line := range strings.Lines(planned) { // install switches off the symbols that the tree has itself
			if strings.HasPrefix(line, "#define "+emit.OmitPrefix) {
				in.after[path] = line + in.after[path]
			}
		}
	}
	return nil
}
