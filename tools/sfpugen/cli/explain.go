package cli

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"path/filepath"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/listing"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

func explainCommand() command {
	return command{
		name: "explain", args: "KERNEL [PKG...]", summary: "show a kernel's schedule and live values, or trace one input",
		details: `It shows where the cycles go, the peak of register pressure, the shared state that the kernel reads and
writes, and each instruction with the values that are live after it. For a kernel that is over its register
budget it shows, or draws, the order that came nearest to fitting.`,
		examples: []string{
			"explain exp2 -arch blackhole -dst fp32",
			"explain binary_pow -x 1.4142 -y 250",
			"explain binary_pow -arch wormhole_b0 -dst fp32 -svg pow.svg",
			"explain cbrt ./kernels -ir",
			"explain exp2 -header my_exp2.h -toolchain ~/tt-metal -x 0.5",
		},
		setup: func(flags *flag.FlagSet) runner {
			e := &explanation{targets: addVariantFlags(flags), dialect: addDialectFlag(flags, defaultDialect), json: addJSONFlag(flags)}
			e.values = addValueFlags(flags, "trace this `value` of %s through the kernel: a decimal or hex float, a 0x bit pattern, inf or nan")
			flags.StringVar(&e.function, "function", "", "explain the vFloat function of this `name`, and not the entry point")
			flags.StringVar(&e.branch, "branch", "", "only the branch with this `label`")
			flags.StringVar(&e.svg, "svg", "", "draw the live ranges in this `file`")
			flags.BoolVar(&e.ir, "ir", false, "print the operations as written, before any pass")
			e.header = addHeaderFlags(flags)
			return e.run
		},
	}
}

type explanation struct {
	targets               *targetFlags
	dialect               *string
	json                  *bool
	values                *valueFlags
	function, branch, svg string
	ir                    bool
	header                *headerFlags
}

func (e *explanation) run(ctx context.Context, s *session, args []string) (err error) {
	request := listing.Request{Targets: e.targets.targets(), IR: e.ir}
	if e.traced() {
		request.Input = func(subject sweep.Subject) (ulp.Point, error) { return e.values.single(subject, 0) }
	}
	if len(args) > 0 || !e.header.given() {
		var from *suite
		if from, request.Kernel, err = s.kernel(ctx, args); err != nil {
			return err
		}
		request.Options = from.options()
	}
	if e.header.given() {
		return e.explainHeader(ctx, s, request)
	}
	if request.Function, err = e.validate(request.Kernel); err != nil {
		return err
	}
	request.Options.Dialect = dialects[cmp.Or(*e.dialect, defaultDialect)]
	result, err := listing.Explain(ctx, request)
	if err != nil {
		return err
	}
	if e.branch != "" {
		if labels := result.KeepBranch(e.branch); labels == nil {
			return usagef("%s has no branches: leave out -branch", result.Kernel)
		} else if len(result.Schedules) == 0 {
			return usagef("%s has no branch %q: %s", result.Kernel, e.branch, suggest(e.branch, labels))
		}
	}
	if e.svg != "" {
		return e.draw(s, result)
	}
	return cmp.Or(s.print(*e.json, result, result.String()), result.OverBudget)
}

// explainHeader is for a hand-written header, whose values have registers but no names.
func (e *explanation) explainHeader(ctx context.Context, s *session, request listing.Request) error {
	if e.ir || e.function+e.branch+e.svg != "" {
		return usagef("-ir, -function, -branch and -svg need the kernel's IR, which a hand-written header does not have")
	}
	source, err := e.header.source(ctx, s, request.Kernel, nil)
	if err != nil {
		return err
	}
	if err := e.targets.suit(source.Kernel); err != nil {
		return err
	}
	targets, err := source.Targets(request.Targets)
	if err != nil {
		return err
	}
	h, text := e.header, ""
	listings := make([]bench.Listing, len(targets))
	for i, target := range targets {
		if listings[i], err = h.List(ctx, source.Kernel, target, request.Input); err != nil {
			return blameHeaderFlag(err)
		}
		text += fmt.Sprintf("%s on %s, %s, compiled by %s\n%s\n", h.Path, target.Chip, target.Dst, h.Tools, listings[i])
	}
	result := map[string]any{"version": 1, "header": h.Path, "toolchain": h.Tools.String(), "schedules": listings}
	return cmp.Or(s.print(*e.json, result, text), h.Faults())
}

func (e *explanation) validate(k *dsl.Kernel) (*dsl.Function, error) {
	switch {
	case (e.traced() || e.ir) && (e.svg != "" || e.branch != ""):
		return nil, usagef("-svg and -branch are about the schedule: leave out -x and -ir")
	case e.svg != "" && filepath.Ext(e.svg) != ".svg":
		return nil, usagef("the picture is SVG: give -svg a name that ends in .svg, not %q", e.svg)
	}
	function, err := functionNamed(k, e.function, e.targets.formats)
	return function, cmp.Or(err, e.targets.suit(k))
}

func (e *explanation) traced() bool { return *e.values != valueFlags{} }

func (e *explanation) draw(s *session, result *listing.Explanation) error {
	result.Schedules = []*listing.Listing{result.Foremost()}
	svg, err := result.Schedules[0].SVG()
	if err != nil {
		return err
	}
	if err := folder.WriteFile(e.svg, svg); err != nil {
		return err
	}
	return s.print(*e.json, result, fmt.Sprintf("wrote %s: %s\n", e.svg, result.Schedules[0].Title))
}
