package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

// entrantFlags choose what the ulp command measures.
type entrantFlags struct {
	targets           *targetFlags
	header            *headerFlags
	against, function string
	wide, portable    bool
	bounds            []ulp.Bound // in place of the contract's

	// These are set once the kernels are loaded.
	suite    *suite
	patterns []string
}

func addEntrantFlags(flags *flag.FlagSet) *entrantFlags {
	f := &entrantFlags{targets: addTargetFlags(flags), header: addHeaderFlags(flags)}
	flags.StringVar(&f.against, "against", "", "also measure this `kernel`, as the before; with KERNEL, -header does the same")
	flags.StringVar(&f.function, "function", "", "measure the vFloat function of this `name`, and not the entry point")
	flags.BoolVar(&f.wide, "fp32-operands", false, "give -function fp32 operands even when Dst is bf16, as a caller may")
	flags.BoolVar(&f.portable, "portable", false, "interpret in plain Go, without vector instructions")
	flags.Func("max-ulp", "hold the kernel to this `bound` on all inputs, in place of its contract", func(text string) error {
		bound, err := strconv.ParseFloat(text, 64)
		if err != nil || !(bound >= 0) || math.IsInf(bound, 0) {
			return errors.New("give a number of ULPs, such as 0.75")
		}
		f.bounds = []ulp.Bound{{MaxULP: bound}}
		return nil
	})
	return f
}

// A builder makes an entrant for a target.
type builder func(dsl.Target) (measure.Entrant, error)

// contests builds the entrants for each chip and format.
func (f *entrantFlags) contests(ctx context.Context, s *session, args []string) ([]measure.Contest, error) {
	builders, symbol, err := f.builders(ctx, s, args)
	if err != nil {
		return nil, err
	}
	var contests []measure.Contest
	for _, target := range f.targets.targets() {
		if symbol != nil && !symbol.Dst.Admits(target.Dst) {
			continue
		}
		var c measure.Contest
		for _, build := range builders {
			e, err := build(target)
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			c.Entrants = append(c.Entrants, e)
		}
		if f.bounds != nil {
			c.Entrants[0].Bounds = f.bounds
		}
		contests = append(contests, c)
	}
	return contests, nil
}

func (f *entrantFlags) builders(ctx context.Context, s *session, args []string) (_ []builder, _ *dsl.Function, err error) {
	alone := len(args) == 0 && f.header.given()
	switch {
	case f.header.given() && f.against != "":
		return nil, nil, usagef("-against and -header each name the before: give one of them, and the after as KERNEL")
	case f.wide && (f.function == "" || f.against != "" || f.header.given()):
		return nil, nil, usagef("-fp32-operands is for -function alone: entry points read their operands from Dst")
	case alone && f.function != "":
		return nil, nil, usagef("-function is for a kernel: call a header's function with -call")
	case alone:
		return []builder{f.foreign(ctx, s, nil)}, nil, nil
	}
	var k *dsl.Kernel
	if f.suite, k, err = s.kernel(ctx, args); err != nil {
		return nil, nil, err
	}
	if k.Contract.Reference == nil {
		return nil, nil, noReference(k)
	}
	f.patterns = args[1:]
	symbol, err := functionNamed(k, f.function, f.targets.formats)
	if err != nil {
		return nil, nil, err
	}
	builders := []builder{f.compiled(k, symbol, f.suite, f.patterns)}
	switch {
	case f.header.given():
		builders = append(builders, f.foreign(ctx, s, k))
	case f.against != "":
		rival, err := f.rival(k)
		return append(builders, rival), symbol, err
	}
	return builders, symbol, nil
}

// rival builds the kernel of -against: from the named packages, or else a built-in one.
func (f *entrantFlags) rival(k *dsl.Kernel) (builder, error) {
	from, patterns := f.suite, f.patterns
	if builtin := builtinSuite(); !slices.Contains(from.names(), f.against) && slices.Contains(builtin.names(), f.against) {
		from, patterns = builtin, nil
	}
	other, err := from.named(f.against)
	switch {
	case err != nil:
		return nil, err
	case other.Contract.Reference == nil:
		return nil, noReference(other)
	case !reflect.DeepEqual(other.Signature(), k.Signature()):
		return nil, usagef("%s and %s take different operands, so they cannot be given the same inputs", k.Name, other.Name)
	}
	return f.compiled(other, nil, from, patterns), nil
}

func noReference(k *dsl.Kernel) error {
	return ir.Errorf(k.Pos, "kernel %s has nothing to be measured against: set Contract.Reference, to ulp.Func1(math.Cbrt) for example", k.Name)
}

func (f *entrantFlags) compiled(k *dsl.Kernel, symbol *dsl.Function, from *suite, patterns []string) builder {
	explain := append([]string{"explain", k.Name}, patterns...)
	if symbol != nil {
		explain = append(explain, "-function", symbol.Name)
	}
	return func(target dsl.Target) (measure.Entrant, error) {
		routine, err := from.routine(k, symbol, target)
		if err != nil {
			return measure.Entrant{}, err
		}
		e := f.entrant(routine.Subject(), routine.Job(), explain)
		e.Cycles, e.CyclesAt = routine.Slowest(), routine.CyclesAt
		return e, nil
	}
}

func (f *entrantFlags) foreign(ctx context.Context, s *session, k *dsl.Kernel) builder {
	return func(target dsl.Target) (measure.Entrant, error) {
		header, err := f.header.compile(ctx, s, k, target)
		if err != nil {
			return measure.Entrant{}, err
		}
		e := f.entrant(header.Subject, header.Job(), f.explainHeader(k))
		e.Toolchain = f.header.Tools.String()
		e.Cycles, e.CyclesAt = header.Plain.CyclesPerRow, func(scalars []uint32) (float64, error) {
			cost, err := header.Cost(scalars)
			return cost.CyclesPerRow, err
		}
		return e, nil
	}
}

// explainHeader repeats the flags that describe the header.
func (f *entrantFlags) explainHeader(k *dsl.Kernel) []string {
	h, args := f.header, []string{"explain"}
	if k != nil {
		args = append(append(args, k.Name), f.patterns...)
	}
	add := func(name string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, name, value)
			}
		}
	}
	add("-header", h.Path)
	add("-like", h.like)
	add("-init", h.Init)
	add("-call", h.Call)
	add("-I", *h.includes...)
	add("-toolchain", *h.toolchains...)
	return args
}

// entrant applies -portable and -fp32-operands to a subject and its instructions.
func (f *entrantFlags) entrant(subject ulp.Subject, job interp.Job, explain []string) measure.Entrant {
	job.Portable = f.portable
	if f.wide {
		job.Dst = dsl.FP32
	}
	if subject.NewEvaluator = job.NewEvaluator; f.wide {
		subject = subject.Widened()
	}
	return measure.Entrant{Subject: subject, Explain: currentModule().commandLine(explain...)}
}
