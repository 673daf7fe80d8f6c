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

	header *headerFlags
	kernel *dsl.Kernel
	symbol *dsl.Function
}

func (e *explanation) run(ctx context.Context, s *session, args []string) (err error) {
	if e.header.given() {
		return e.explainHeader(ctx, s, args)
	}
	var from *suite
	if from, e.kernel, err = s.kernel(ctx, args); err != nil {
		return err
	}
	if err := e.validate(); err != nil {
		return err
	}
	request := listing.Request{Kernel: e.kernel, Function: e.symbol, Targets: e.targets.targets(), Options: from.options(), IR: e.ir}
	request.Options.Dialect = dialects[cmp.Or(*e.dialect, defaultDialect)]
	if e.traced() {
		request.Input = func(subject sweep.Subject) (ulp.Point, error) { return e.values.single(subject, 0) }
	}
	result, err := listing.Explain(ctx, request)
	if err != nil {
		return err
	}
	if e.branch != "" {
		if labels := result.KeepBranch(e.branch); labels == nil {
			return usagef("%s has no branches: leave out -branch", e.kernel.Name)
		} else if len(result.Schedules) == 0 {
			return usagef("%s has no branch %q: %s", e.kernel.Name, e.branch, suggest(e.branch, labels))
		}
	}
	switch {
	case e.svg != "":
		return e.draw(s, result)
	case *e.json:
		return cmp.Or(s.printJSON(result), result.OverBudget)
	}
	fmt.Fprint(s.stdout, result)
	return result.OverBudget
}

func (e *explanation) validate() (err error) {
	switch {
	case (e.traced() || e.ir) && (e.svg != "" || e.branch != ""):
		return usagef("-svg and -branch are about the schedule: leave out -x and -ir")
	case e.svg != "" && filepath.Ext(e.svg) != ".svg":
		return usagef("the picture is SVG: give -svg a name that ends in .svg, not %q", e.svg)
	}
	e.symbol, err = functionNamed(e.kernel, e.function, e.targets.formats)
	return cmp.Or(err, e.targets.suit(e.kernel))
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
	if *e.json {
		return s.printJSON(result)
	}
	fmt.Fprintf(s.stdout, "wrote %s: %s\n", e.svg, result.Schedules[0].Title)
	return nil
}
