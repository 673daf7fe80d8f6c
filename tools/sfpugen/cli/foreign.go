package cli

import (
	"context"
	"errors"
	"flag"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// headerFlags name a hand-written header, and say how to call it.
type headerFlags struct {
	bench.Foreign
	like                 string
	toolchains, includes *[]string
}

func addListFlag(flags *flag.FlagSet, name, usage string) *[]string {
	var list []string
	flags.Func(name, usage, func(value string) error {
		list = append(list, value)
		return nil
	})
	return &list
}

func addHeaderFlags(flags *flag.FlagSet) *headerFlags {
	h := new(headerFlags)
	flags.StringVar(&h.Path, "header", "", "a hand-written header: a `file`, where {arch} stands for the chip, or the name of one in the toolchain")
	flags.StringVar(&h.Call, "call", "", "`C++` that calls the header's kernel, from A, F, N, in0, in1, out and param (default: as the kernel's own)")
	flags.StringVar(&h.Init, "init", "", "`C++` that runs once before -call")
	flags.StringVar(&h.like, "like", "", "the built-in `kernel` whose operands and reference the header shares, to measure the header alone")
	h.includes = addListFlag(flags, "I", "a `folder` of further headers for -header; may be repeated")
	h.toolchains = addListFlag(flags, "toolchain", "the `folder` of the compiler and LLK headers for -header, as for verify")
	return h
}

// given reports whether any of the flags was used.
func (h *headerFlags) given() bool {
	return h.Path+h.Init+h.Call+h.like != "" || len(*h.includes)+len(*h.toolchains) > 0
}

// source finds the header's toolchain, and the kernel whose operands and reference it shares: the model that the arguments name, or that of -like.
func (h *headerFlags) source(ctx context.Context, s *session, model *dsl.Kernel, args []string) (source measure.Source, err error) {
	switch {
	case h.Path == "":
		err = usagef("-call, -init, -like, -I and -toolchain describe a hand-written header: name it with -header")
	case model != nil && h.like != "":
		err = usagef("name a kernel or give -like, not both")
	case model == nil && h.like == "":
		err = usagef("say what the header computes with -like: one of %s", strings.Join(builtinSuite().names(), ", "))
	case model == nil:
		_, model, err = s.kernel(ctx, []string{h.like})
	}
	if err != nil {
		return source, err
	}
	found, err := findToolchains(*h.toolchains)
	if err != nil {
		return source, err
	}
	h.Tools, h.IncludeDirs = found[0], *h.includes
	explain := append([]string{"explain"}, args...)
	repeat := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				explain = append(explain, flag, value)
			}
		}
	}
	repeat("-header", h.Path)
	repeat("-like", h.like)
	repeat("-init", h.Init)
	repeat("-call", h.Call)
	repeat("-I", *h.includes...)
	repeat("-toolchain", *h.toolchains...)
	return measure.Source{Kernel: model, Header: &h.Foreign, Explain: currentModule().commandLine(explain...)}, nil
}

// blameHeaderFlag makes a header that does not exist a wrong call.
func blameHeaderFlag(err error) error {
	if errors.Is(err, bench.ErrNoHeader) {
		return usagef("-header: %v", err)
	}
	return err
}

// findToolchains makes a folder that holds no toolchain a wrong call.
func findToolchains(dirs []string) ([]*metal.Toolchain, error) {
	found, err := metal.Find(dirs...)
	if err != nil {
		return nil, usageError{err}
	}
	return found, nil
}
