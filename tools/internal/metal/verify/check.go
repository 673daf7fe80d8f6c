package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// A caller is one way to call a symbol: C++ to compile, and what to run it on.
type caller struct {
	name string
	op   bench.Op
	// dst is the format of the modelled Dst, if it is not the one that the call is told.
	dst  arch.Format
	fp16 bool // the buffers are said to hold that
	runs []run
}

// wrapped passes a function and its arguments on as tt-metal's wrappers do, which rules out overloads.
func (s *symbol) wrapped(function dsl.Symbol, args ...string) string {
	return fmt.Sprintf("[](auto&& f, auto... args) __attribute__((always_inline)) { f(args...); }(%s)",
		strings.Join(append([]string{bench.Instance(function, s.program.Variant)}, args...), ", "))
}

// A check is one compiled caller on its way to a Result.
type check struct {
	*symbol
	*Result
	caller   caller
	compiled *bench.Kernel
}

// declared is the rule for a direct call.
func (c check) declared() bench.Rule {
	rule := bench.Declared(c.kernel, c.program.Chip, c.program.Dst)
	if c.caller.op.Init == "" {
		rule.Init, rule.Resets = bench.Shared{}, false
	}
	if c.function != nil { // the compiler replays the loop of a vFloat function's caller as it likes
		rule.Call.Replay = bench.Everything.Replay
	}
	return rule
}

// context names the caller and the run in a message.
func (c check) context(l bench.Layout, scalars []uint32) string {
	parts := []string{c.caller.name}
	if c.function == nil && len(l.In) > 1 {
		parts = append(parts, l.String())
	}
	if len(scalars) > 0 {
		parts = append(parts, c.describe(scalars))
	}
	return "in " + strings.Join(parts, ", ")
}

func (s *symbol) describe(scalars []uint32) string {
	parts := make([]string, len(scalars))
	for i, word := range scalars {
		parts[i] = ir.InputName(len(s.program.Operands)+i) + " = " + text(s.program.Scalars[i], word)
	}
	return strings.Join(parts, ", ")
}

// runAll makes every run of the caller, unless the compiler refused it, and reports whether all could be made.
func (c check) runAll(ctx context.Context, rule bench.Rule) bool {
	if c.compiled.Refusal != nil {
		c.fail(Compile, "in %s: %v", c.caller.name, c.compiled.Refusal)
		return false
	}
	for _, r := range c.caller.runs {
		if ctx.Err() == nil && !c.failed(Refused) {
			c.run(r, rule)
		}
	}
	return !c.failed(Refused)
}

func (c check) run(r run, rule bench.Rule) {
	t, where := r.Trial, c.context(r.Layout, r.Scalars)
	if r.err != nil {
		c.fail(Flow, "%s: %v", where, r.err)
		return
	}
	t.Rule, t.Dst = rule, cmp.Or(c.caller.dst, c.program.Dst)
	o, err := c.compiled.Try(t)
	if err != nil {
		c.fail(Refused, "%s: %v", where, err)
		return
	}
	if hazards := o.Hazards(); len(hazards) > 0 {
		c.fail(Hazard, "%s: %s", where, hazards[0])
	}
	if c.Compared += o.Compared; o.State != "" {
		c.fail(State, "%s: %s", where, o.State)
	}
	if o.Wrong != nil && !c.failed(Bits) {
		c.fail(Bits, "%s, row %d of call %d: %s", where, o.Wrong.Row, o.Wrong.Call+1, c.mismatch(t, o))
	}
}

// compileAll gives each check its kernel. Callers with the same C++ share one.
func compileAll(ctx context.Context, build bench.Build, checks []check) error {
	var ops []bench.Op
	for _, c := range checks {
		if c.caller.fp16 == build.FP16 && !slices.Contains(ops, c.caller.op) {
			ops = append(ops, c.caller.op)
		}
	}
	compiled, err := build.CompileEach(ctx, ops...)
	for i, c := range checks {
		if c.caller.fp16 == build.FP16 {
			checks[i].compiled = compiled[slices.Index(ops, c.caller.op)]
		}
	}
	return err
}
