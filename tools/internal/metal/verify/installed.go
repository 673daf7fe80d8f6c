package verify

import (
	"context"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

// An installation is one set of headers in one tree, as install would put them there. Nothing is written.
type installation struct {
	tools       *metal.Toolchain
	headers     Headers
	column, set int
	options     compile.Options
	plan        *install.Plan
}

func (in *installation) result(s *symbol) *Result { return &s.rows[in.set].Results[in.column] }

// verifyInstalled runs each entry point that replaces an op through the compute API of each tree.
func verifyInstalled(ctx context.Context, kernels []*compile.Kernel, symbols []*symbol, options Options) error {
	var declared []*dsl.Kernel
	for _, k := range kernels {
		if !slices.Contains(declared, k.Decl) {
			declared = append(declared, k.Decl)
		}
	}
	for column, tools := range options.Toolchains {
		for set, headers := range options.Headers {
			in := installation{
				tools: tools, headers: headers, column: column, set: set,
				options: compile.Options{Sources: options.Sources, Dialect: headers.Dialect},
			}
			if err := in.verify(ctx, declared, symbols); err != nil {
				return err
			}
		}
	}
	return nil
}

// verify tries the kernels together. If install would refuse them, it tries each by itself, and notes the refusals.
func (in installation) verify(ctx context.Context, kernels []*dsl.Kernel, symbols []*symbol) (err error) {
	request := install.Request{Tree: in.tools.Tree, Compiler: in.tools.Compiler, Kernels: kernels, Options: in.options}
	for _, s := range symbols {
		request.Chips = append(request.Chips, s.program.Chip)
	}
	if in.plan, err = install.NewPlan(ctx, request); err == nil {
		return forGroups(ctx, symbols, func(s *symbol) any { return [2]any{s.program.Chip, s.program.Dst} }, in.verifyTiles)
	}
	for _, k := range kernels {
		entries := slices.DeleteFunc(slices.Clone(symbols), func(s *symbol) bool { return s.kernel != k || s.function != nil })
		if len(kernels) > 1 {
			if err := in.verify(ctx, []*dsl.Kernel{k}, entries); err != nil {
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

// callOf returns a call of the compute API that reaches a symbol, if any does.
func (in *installation) callOf(s *symbol) (install.Call, bool) {
	for _, call := range in.plan.Calls(install.Setting{Chip: s.program.Chip, Dst: s.program.Dst}) {
		if call.Routine().ID() == s.routine.ID() {
			return call, true
		}
	}
	return install.Call{}, false
}
