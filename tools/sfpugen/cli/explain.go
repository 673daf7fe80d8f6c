package cli

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"path/filepath"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/batch"
	"github.com/sfpugen/sfpugen/tools/internal/listing"
)

func explainCommand() command {
	return command{
		name: "explain", args: "KERNEL [PKG...]", summary: "show a kernel's schedule and live values, or trace one input",
		details: `It shows where the cycles go, the peak of register pressure, the shared state that the kernel reads and
writes, and each instruction with the values that are live after it. -x and -ir also work on a kernel
that is over its register budget.`,
		examples: []string{
			"explain exp2 -arch blackhole -dst fp32",
			"explain binary_pow -x 1.4142 -y 250",
			"explain binary_pow -arch wormhole_b0 -dst fp32 -svg pow.svg",
			"explain cbrt ./kernels -ir",
			"explain exp2 -header my_exp2.h -toolchain ~/tt-metal -x 0.5",
		},
		setup: func(flags *flag.FlagSet) runner {
			e := &explanation{targets: addTargetFlags(flags), json: addJSONFlag(flags)}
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
	json                  *bool
	values                *valueFlags
	function, branch, svg string
	ir                    bool

	header *headerFlags
	suite  *suite
	kernel *dsl.Kernel
	symbol *dsl.Function
}

type explainResult struct {
	Version   int                `json:"version"`
	Kernel    string             `json:"kernel"`
	Function  string             `json:"function,omitempty"`
	Programs  []string           `json:"programs,omitempty"`
	Traces    []*listing.Trace   `json:"traces,omitempty"`
	Schedules []*listing.Listing `json:"schedules,omitempty"`
}

func (e *explanation) run(ctx context.Context, s *session, args []string) (err error) {
	if e.header.given() {
		return e.explainHeader(ctx, s, args)
	}
	if e.suite, e.kernel, err = s.kernel(ctx, args); err != nil {
		return err
	}
	if err := e.validate(); err != nil {
		return err
	}
	result := explainResult{Version: 1, Kernel: e.kernel.Name, Function: e.function}
	for _, target := range e.targets.targets() {
		if e.symbol != nil && !e.symbol.Dst.Admits(target.Dst) {
			continue
		}
		if err := cmp.Or(ctx.Err(), e.add(&result, target)); err != nil {
			return err
		}
		if e.svg != "" {
			return e.draw(s, result)
		}
	}
	if *e.json {
		return s.printJSON(result)
	}
	for _, program := range result.Programs {
		fmt.Fprintln(s.stdout, program)
	}
	for _, trace := range result.Traces {
		fmt.Fprintln(s.stdout, trace)
	}
	for _, schedule := range result.Schedules {
		fmt.Fprintln(s.stdout, schedule)
	}
	return nil
}

func (e *explanation) validate() (err error) {
	switch {
	case (e.traced() || e.ir) && (e.svg != "" || e.branch != ""):
		return usagef("-svg and -branch are about the schedule: leave out -x and -ir")
	case e.svg != "" && filepath.Ext(e.svg) != ".svg":
		return usagef("the picture is SVG: give -svg a name that ends in .svg, not %q", e.svg)
	}
	e.symbol, err = functionNamed(e.kernel, e.function, e.targets.formats)
	return err
}

func (e *explanation) add(result *explainResult, target dsl.Target) error {
	if !e.traced() && !e.ir {
		schedules, err := e.schedules(target)
		result.Schedules = append(result.Schedules, schedules...)
		return err
	}
	program, err := e.kernel.Build(target)
	if err != nil {
		return err
	}
	naming.Apply(program, e.suite.sources)
	if e.ir {
		result.Programs = append(result.Programs, program.String())
	}
	if e.traced() {
		trace, err := e.trace(program)
		result.Traces = append(result.Traces, trace)
		return err
	}
	return nil
}

func (e *explanation) schedules(target dsl.Target) (schedules []*listing.Listing, err error) {
	routine, err := e.suite.routine(e.kernel, e.symbol, target)
	if err != nil {
		return nil, err
	}
	var labels []string
	for _, body := range routine.Bodies {
		if labels = append(labels, body.IR.Label); e.branch == "" || e.branch == body.IR.Label {
			schedules = append(schedules, listing.New(routine.Routine, body))
		}
	}
	switch {
	case schedules != nil:
		return schedules, nil
	case len(labels) == 1:
		return nil, usagef("%s has no branches: leave out -branch", e.kernel.Name)
	}
	return nil, usagef("%s has no branch %q for %s: %s", e.kernel.Name, e.branch, target.Dst, suggest(e.branch, labels))
}

func (e *explanation) trace(program *ir.Program) (*listing.Trace, error) {
	subject := e.subject(program.Dst, program.Variant)
	input, err := e.values.single(subject, 0)
	if err != nil {
		return nil, err
	}
	return listing.NewTrace(program, subject, e.symbol != nil, input)
}

func (e *explanation) traced() bool { return *e.values != valueFlags{} }

// subject has no evaluator: it only says how to read an input and judge a result.
func (e *explanation) subject(dst arch.Format, variant ir.Variant) ulp.Subject {
	k := e.kernel
	subject := ulp.Subject{Name: k.Name, Dst: dst, Variant: variant, Signature: k.Signature(), Reference: k.Contract.Reference, Bounds: k.Contract.Accuracy}
	if e.symbol != nil {
		return subject.Widened() // only what comes from Dst is rounded to its format
	}
	return subject
}

// draw pictures the first chip and format that the flags allow, and its last branch, the general one.
func (e *explanation) draw(s *session, result explainResult) error {
	result.Schedules = result.Schedules[len(result.Schedules)-1:]
	svg, err := result.Schedules[0].SVG()
	if err != nil {
		return err
	}
	var write batch.Batch
	write.Write(e.svg, svg)
	if err := write.Commit(); err != nil {
		return err
	}
	if *e.json {
		return s.printJSON(result)
	}
	fmt.Fprintf(s.stdout, "wrote %s: %s\n", e.svg, result.Schedules[0].Title)
	return nil
}
