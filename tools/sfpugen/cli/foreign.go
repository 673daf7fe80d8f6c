package cli

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// headerFlags name a hand-written header, and say how to call it.
type headerFlags struct {
	path, init, call, like string
	toolchains, includes   *[]string

	tools *toolchain.Toolchain // found on first use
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
	flags.StringVar(&h.path, "header", "", "a hand-written header: a `file`, where {arch} stands for the chip, or the name of one in the toolchain")
	flags.StringVar(&h.call, "call", "", "`C++` that calls the header's kernel, from A, F, N, in0, in1, out and param (default: as the kernel's own)")
	flags.StringVar(&h.init, "init", "", "`C++` that runs once before -call")
	flags.StringVar(&h.like, "like", "", "the built-in `kernel` whose operands and reference the header shares, to measure the header alone")
	h.includes = addListFlag(flags, "I", "a `folder` of further headers for -header; may be repeated")
	h.toolchains = addListFlag(flags, "toolchain", "the `folder` of the compiler and LLK headers for -header, as for verify")
	return h
}

// given reports whether any of the flags was used.
func (h *headerFlags) given() bool {
	return h.path+h.init+h.call+h.like != "" || len(*h.includes)+len(*h.toolchains) > 0
}

// A foreignKernel is a hand-written header, compiled for one chip and format.
type foreignKernel struct {
	*probe.Kernel
	subject ulp.Subject
	// cost is for a plain scalar, if the kernel takes one: y = 1.5 or n = 3.
	cost probe.Cost
}

// model returns the kernel whose operands and reference the header shares: k, or without one, that of -like.
func (h *headerFlags) model(ctx context.Context, s *session, k *dsl.Kernel) (*dsl.Kernel, error) {
	switch {
	case h.path == "":
		return nil, usagef("-call, -init, -like, -I and -toolchain describe a hand-written header: name it with -header")
	case k != nil && h.like != "":
		return nil, usagef("name a kernel or give -like, not both")
	case k != nil:
		return k, nil
	case h.like == "":
		return nil, usagef("say what the header computes with -like: one of %s", strings.Join(builtinSuite().names(), ", "))
	}
	_, k, err := s.kernel(ctx, []string{h.like})
	return k, err
}

// compile builds the header for one target, and warns of any hazard. k is the kernel that the command named, or nil.
func (h *headerFlags) compile(ctx context.Context, s *session, k *dsl.Kernel, target dsl.Target) (*foreignKernel, error) {
	k, err := h.model(ctx, s, k)
	if err != nil {
		return nil, err
	}
	header, err := h.header(target)
	if err != nil {
		return nil, err
	}
	call := probe.CallOf(k, target.Dst)
	call.Init = cmp.Or(h.init, call.Init)
	if h.call != "" {
		call.Init, call.Call = h.init, h.call
	}
	name := filepath.Base(h.path)
	where := fmt.Sprintf("%s on %s, %s", name, target.Chip, target.Dst)
	compiled, err := probe.Compile(ctx, h.tools, target.Chip, header, call)
	if err != nil {
		return nil, fmt.Errorf("%s, with %s: %w\n\tThe init was `%s` and the call `%s`; -init and -call set them", where, h.tools, err, call.Init, call.Call)
	}
	f := &foreignKernel{Kernel: compiled[0]}
	scalar := plainScalar(k.Shape())
	if f.cost, err = f.Cost(probe.ArgsFor(scalar)); err == nil {
		err = f.CheckStores(probe.ArgsFor(scalar))
	}
	f.subject = f.Subject(name, k.Signature(), k.Contract.Reference)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	for _, hazard := range f.cost.Hazards {
		fmt.Fprintf(s.stderr, "sfpugen: warning: %s: %s, so the chip may give other results than these\n", where, hazard)
	}
	return f, nil
}

func plainScalar(shape ulp.Shape) uint32 {
	if shape == ulp.WithCount {
		return 3
	}
	return math.Float32bits(1.5)
}

// header finds the toolchain, and the header's file for one chip.
func (h *headerFlags) header(target dsl.Target) (probe.Header, error) {
	if h.tools == nil {
		found, err := findToolchains(*h.toolchains)
		if err != nil {
			return probe.Header{}, err
		}
		h.tools = found[0]
	}
	perChip := strings.NewReplacer("{arch}", target.Chip.Name)
	header := probe.Header{Path: perChip.Replace(h.path)}
	for _, dir := range *h.includes {
		header.IncludeDirs = append(header.IncludeDirs, perChip.Replace(dir))
	}
	if _, err := os.Stat(header.Path); err != nil {
		shipped := h.tools.Tree.Find(target.Chip, header.Path)
		if shipped == "" {
			return header, usagef("-header: there is no file %s, and %s has no such header for %s", header.Path, h.tools.Tree, target.Chip)
		}
		header.Path = shipped
	}
	return header, nil
}

// findToolchains makes a folder that holds no toolchain a wrong call.
func findToolchains(dirs []string) ([]*toolchain.Toolchain, error) {
	found, err := toolchain.Find(dirs...)
	if err != nil {
		return nil, usageError{err}
	}
	return found, nil
}
