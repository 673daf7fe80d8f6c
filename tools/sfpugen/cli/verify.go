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
	toolchains, kernels *[]string
	headers             string
	dialect             *string
	samples             int
	seed                uint64
	targets             *targetFlags
	json                *bool
}

func addVerifyFlags(flags *flag.FlagSet) *verifyFlags {
	v := &verifyFlags{targets: addTargetFlags(flags), json: addJSONFlag(flags)}
	v.toolchains = addListFlag(flags, "toolchain", "a `folder` with the compiler and a tt-metal tree; repeat it for a column each")
	v.kernels = addListFlag(flags, "kernel", "only this `kernel`; may be repeated")
	flags.StringVar(&v.headers, "headers", "", "verify the headers that gen wrote to this `folder` (default: generate them in memory)")
	v.dialect = addDialectFlag(flags, "both, or with -headers the one that gen recorded")
	flags.IntVar(&v.samples, "samples", verify.DefaultSamples, "random inputs for each branch, and as many again for its edges")
	flags.Uint64Var(&v.seed, "seed", 1, "seed of the random inputs")
	return v
}

func (v *verifyFlags) run(ctx context.Context, s *session, args []string) error {
	if v.samples < 1 || v.samples > verify.MaxSamples {
		return usagef("-samples must be from 1 to %d", verify.MaxSamples)
	}
	toolchains, err := findToolchains(*v.toolchains)
	if err != nil {
		return err
	}
	u, err := s.load(ctx, args)
	if err != nil {
		return err
	}
	options := verify.Options{Toolchains: toolchains, Sources: u.sources, Formats: v.targets.formats, Samples: v.samples, Seed: v.seed}
	compiled, err := v.prepare(u, &options)
	if err != nil {
		return err
	}
	report, err := verify.Run(ctx, compiled, options)
	if err != nil {
		return err
	}
	if *v.json {
		err = s.printJSON(report)
	} else {
		err = report.WriteText(s.stdout)
	}
	if err == nil && !report.OK {
		return errFailed
	}
	return err
}

// prepare compiles the chosen kernels, and adds each dialect's headers to the options.
func (v *verifyFlags) prepare(u *suite, options *verify.Options) (compiled []*compile.Kernel, err error) {
	for _, name := range *v.kernels {
		k, err := u.named(name)
		if err != nil {
			return nil, err
		}
		options.Only = append(options.Only, k)
	}
	chosen := newSuite(options.Needed(u.kernels), u.sources, u.packages)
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
		options.Headers = []verify.Headers{{Dialect: dialect, Dir: v.headers}}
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
		options.Headers = append(options.Headers, headers)
	}
	return compiled, nil
}
