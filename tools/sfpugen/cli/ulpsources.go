package cli

import (
	"context"
	"flag"
	"reflect"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

// sourceFlags choose what the ulp command measures.
type sourceFlags struct {
	targets           *targetFlags
	header            *headerFlags
	against, function string
}

func addSourceFlags(flags *flag.FlagSet) *sourceFlags {
	f := &sourceFlags{targets: addVariantFlags(flags), header: addHeaderFlags(flags)}
	flags.StringVar(&f.against, "against", "", "also measure this `kernel`, as the before; with KERNEL, -header does the same")
	flags.StringVar(&f.function, "function", "", "measure the vFloat function of this `name`, and not the entry point")
	return f
}

// sources returns what is measured, and then what it is compared with, if anything.
func (f *sourceFlags) sources(ctx context.Context, s *session, args []string) ([]measure.Source, error) {
	alone := len(args) == 0 && f.header.given()
	switch {
	case f.header.given() && f.against != "":
		return nil, usagef("-against and -header each name the before: give one of them, and the after as KERNEL")
	case alone && f.function != "":
		return nil, usagef("-function is for a kernel: call a header's function with -call")
	case alone:
		header, err := f.header.source(ctx, s, nil, nil)
		return []measure.Source{header}, err
	}
	from, k, err := s.kernel(ctx, args)
	if err != nil {
		return nil, err
	}
	if err := f.targets.suit(k); err != nil {
		return nil, err
	}
	first, explain := measure.Source{Kernel: k, Options: from.options()}, append([]string{"explain"}, args...)
	if first.Function, err = functionNamed(k, f.function, f.targets.formats); err != nil {
		return nil, err
	} else if first.Function != nil {
		explain = append(explain, "-function", f.function)
	}
	first.Explain = currentModule().commandLine(explain...)
	var second measure.Source
	switch {
	case f.header.given():
		second, err = f.header.source(ctx, s, k, args)
	case f.against != "":
		if second, err = f.rival(from, args[1:]); err == nil && !reflect.DeepEqual(second.Kernel.Signature(), k.Signature()) {
			err = usagef("%s and %s take different operands, so they cannot be given the same inputs", k.Name, f.against)
		}
	default:
		return []measure.Source{first}, nil
	}
	return []measure.Source{first, second}, err
}

// rival finds the kernel of -against: in the named packages, or else among the built-in ones.
func (f *sourceFlags) rival(from *suite, patterns []string) (measure.Source, error) {
	if builtin := builtinSuite(); !slices.Contains(from.names(), f.against) && slices.Contains(builtin.names(), f.against) {
		from, patterns = builtin, nil
	}
	k, err := from.named(f.against)
	explain := currentModule().commandLine(append([]string{"explain", f.against}, patterns...)...)
	return measure.Source{Kernel: k, Options: from.options(), Explain: explain}, err
}
