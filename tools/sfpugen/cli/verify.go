package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"maps"
	"slices"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
)

func verifyCommand() command {
	return command{
		name:    "verify",
		args:    "[PKG...]",
		summary: "compile the headers with the real compiler and compare bits",
		details: `Compiles every entry point and vFloat function in each way that tt-metal may call it,
runs the result on the interpreter, and compares it with the IR bit for bit. It also
checks hazards, cycle budgets and the state that a kernel shares with others. A kernel
that replaces an op is also run through the tree's compute API, and timed beside that op.

A toolchain is a tt-metal tree, a ttnn package or an install of SFPI 7. One that has only
a compiler, or only a tree, borrows the other half. Without -toolchain, TT_METAL_HOME,
the active Python environment and /opt/tenstorrent/sfpi are tried.`,
		examples: []string{
			"verify -toolchain ~/tt-metal",
			"verify -toolchain ~/tt-metal -toolchain ~/ttnn -headers generated",
			"verify -kernel exp2 -arch blackhole -dialect sfpi -json",
		},
		setup: func(flags *flag.FlagSet) runner { return addVerifyFlags(flags).run },
	}
}

type verifyFlags struct {
	verify.Options
	toolchains, kernels *[]string
	headers             string
	dialect             *string
	targets             *targetFlags
	json                *bool
}

func addVerifyFlags(flags *flag.FlagSet) *verifyFlags {
	v := &verifyFlags{targets: addTargetFlags(flags), json: addJSONFlag(flags)}
	v.toolchains = addListFlag(flags, "toolchain", "a `folder` with the compiler and a tt-metal tree; repeat it for a column each")
	v.kernels = addListFlag(flags, "kernel", "only this `kernel`; may be repeated")
	flags.StringVar(&v.headers, "headers", "", "verify the headers that gen wrote to this `folder` (default: generate them in memory)")
	v.dialect = addDialectFlag(flags, "both, or with -headers the one that gen recorded")
	flags.IntVar(&v.Samples, "samples", verify.DefaultSamples, "random inputs for each branch, and as many again for its edges")
	flags.Uint64Var(&v.Seed, "seed", 1, "seed of the random inputs")
	return v
}

func (v *verifyFlags) run(ctx context.Context, s *session, args []string) (err error) {
	if v.Samples < 1 || v.Samples > verify.MaxSamples {
		return usagef("-samples must be from 1 to %d", verify.MaxSamples)
	}
	if v.Toolchains, err = findToolchains(*v.toolchains); err != nil {
		return err
	}
	u, err := s.load(ctx, args)
	if err != nil {
		return err
	}
	v.Sources, v.Formats = u.sources, v.targets.formats
	compiled, err := v.prepare(u)
	if err != nil {
		return err
	}
	report, err := verify.Run(ctx, compiled, v.Options)
	if err != nil {
		return err
	}
	if err := s.print(*v.json, report, report.String()); err != nil || report.OK {
		return err
	}
	return errFailed
}

// prepare compiles the chosen kernels, and adds each dialect's headers to the options.
func (v *verifyFlags) prepare(u *suite) (compiled []*compile.Kernel, err error) {
	for _, name := range *v.kernels {
		k, err := u.named(name)
		if err != nil {
			return nil, err
		}
		v.Only = append(v.Only, k)
	}
	chosen := newSuite(v.Needed(u.kernels), u.sources, u.packages)
	if v.headers != "" {
		if err := verify.CheckFolder(v.headers, v.targets.chips, chosen.kernels); errors.Is(err, verify.ErrNoChip) {
			return nil, usagef("-headers: %v: name the folder that gen wrote, or choose a chip with -arch", err)
		} else if err != nil {
			return nil, err
		}
		manifest, err := folder.ReadManifest(v.headers)
		if err != nil {
			return nil, err
		}
		dialect := dialects[cmp.Or(*v.dialect, manifest.Dialect)]
		v.Headers = []verify.Headers{{Dialect: dialect, Dir: v.headers}}
		return chosen.compile(v.targets.chips, dialect)
	}
	for _, dialect := range slices.Sorted(maps.Values(dialects)) {
		if *v.dialect != "" && dialects[*v.dialect] != dialect {
			continue
		}
		if compiled, err = chosen.compile(v.targets.chips, dialect); err != nil {
			return nil, err
		}
		headers, err := verify.Generate(compiled)
		if err != nil {
			return nil, err
		}
		v.Headers = append(v.Headers, headers)
	}
	return compiled, nil
}
