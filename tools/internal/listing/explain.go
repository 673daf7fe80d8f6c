package listing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/regalloc"
)

// A Request says what to explain. With neither IR nor Input, it asks for the schedules.
type Request struct {
	Kernel   *dsl.Kernel
	Function *dsl.Function // nil for the entry point
	Targets  []dsl.Target  // each stands for the variants that agree with it
	Options  compile.Options

	IR bool
	// Input gives the input to trace, read as a subject's.
	Input func(sweep.Subject) (ulp.Point, error)
}

// An Explanation answers a Request.
type Explanation struct {
	Version   int        `json:"version"`
	Kernel    string     `json:"kernel"`
	Function  string     `json:"function,omitempty"`
	Programs  []string   `json:"programs,omitempty"`
	Traces    []*Trace   `json:"traces,omitempty"`
	Schedules []*Listing `json:"schedules,omitempty"`
	// OverBudget joins the errors of the schedules that do not fit.
	OverBudget error `json:"-"`
}

// Explain builds the kernel for each target that it has a body for.
func Explain(ctx context.Context, r Request) (*Explanation, error) {
	e := &Explanation{Version: 1, Kernel: r.Kernel.Name}
	if r.Function != nil {
		e.Function = r.Function.Name
	}
	targets, err := compile.Targets(r.Kernel, r.Function, r.Targets)
	for _, target := range targets {
		if err := errors.Join(ctx.Err(), e.add(r, target)); err != nil {
			return nil, err
		}
	}
	return e, err
}

func (e *Explanation) add(r Request, target dsl.Target) error {
	if r.Input == nil && !r.IR {
		return e.addSchedules(r, target)
	}
	program, err := r.Kernel.Build(target)
	if err != nil {
		return err
	}
	naming.Apply(program, r.Options.Sources)
	if r.IR {
		e.Programs = append(e.Programs, program.String())
	}
	if r.Input == nil {
		return nil
	}
	// The subject has no evaluator: it only says how to read an input and judge a result.
	k := r.Kernel
	subject := sweep.Subject{Name: k.Name, Dst: program.Dst, Variant: program.Variant, Signature: k.Signature(), Reference: k.Contract.Reference, Bounds: k.Contract.Accuracy}
	if r.Function != nil {
		subject = subject.Widened() // only what comes from Dst is rounded to its format
	}
	input, err := r.Input(subject)
	if err != nil {
		return err
	}
	trace, err := newTrace(program, subject, r.Function != nil, input)
	e.Traces = append(e.Traces, trace)
	return err
}

func (e *Explanation) addSchedules(r Request, target dsl.Target) error {
	routine, err := compile.Function(r.Kernel, r.Function, target, r.Options)
	if _, over := errors.AsType[*regalloc.BudgetError](err); err != nil && !over {
		return err
	}
	e.OverBudget = errors.Join(e.OverBudget, err)
	for _, body := range routine.Bodies {
		e.Schedules = append(e.Schedules, newListing(routine.Routine, body))
	}
	return nil
}

// KeepBranch drops the schedules of other branches, and returns the labels that there were.
func (e *Explanation) KeepBranch(label string) (labels []string) {
	e.Schedules = slices.DeleteFunc(e.Schedules, func(l *Listing) bool {
		if l.Branch != "" && !slices.Contains(labels, l.Branch) {
			labels = append(labels, l.Branch)
		}
		return l.Branch != label
	})
	return labels
}

// Foremost is the schedule to draw: the first that is over budget, or else the last branch, the general one, of the first target.
func (e *Explanation) Foremost() (foremost *Listing) {
	for _, l := range e.Schedules {
		if l.OverBudget {
			return l
		}
		if first := e.Schedules[0]; l.Chip == first.Chip && l.Dst == first.Dst && l.Variant == first.Variant {
			foremost = l
		}
	}
	return foremost
}

func (e *Explanation) String() string {
	var text strings.Builder
	for _, program := range e.Programs {
		fmt.Fprintln(&text, program)
	}
	for _, trace := range e.Traces {
		fmt.Fprintln(&text, trace)
	}
	for _, schedule := range e.Schedules {
		fmt.Fprintln(&text, schedule)
	}
	return text.String()
}
