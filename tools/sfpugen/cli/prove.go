package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/tools/internal/prove"
)

func proveCommand() command {
	return command{
		name: "prove", args: "[PKG...]", summary: "prove the contracts' bounds for every input",
		details: `It runs the emitted instructions on every input of each bound that has few enough, and proves pow's
bounds by joining exhausted stages. It names the bounds that it cannot prove, and fails if one does not hold.

Each finished part of the work is kept in a folder, so a later run skips what was proved for the same instructions and reference.
To share the work, run each shard, gather the folders' files in one, and run once more without -shard.`,
		examples: []string{
			"prove",
			"prove -kernel binary_pow -arch blackhole -dst fp32",
			"prove -json ./kernels",
			"prove -shard 1/4 -proofs proofs",
		},
		setup: func(flags *flag.FlagSet) runner {
			p := &proving{targets: addTargetFlags(flags), json: addJSONFlag(flags)}
			p.kernels = addListFlag(flags, "kernel", "only this `kernel`; may be repeated")
			flags.StringVar(&p.dir, "proofs", "", "the `folder` that keeps finished parts (default sfpugen/proofs in the user's cache)")
			flags.BoolVar(&p.Fresh, "fresh", false, "do again the parts that the folder holds")
			flags.IntVar(&p.Limit, "limit", prove.DefaultLimit, "exhaust a bound only if it has at most 2^`N` inputs")
			flags.Func("shard", "do only share `I/N` of the work, from 1/N to N/N", p.Shard.Set)
			return p.run
		},
	}
}

type proving struct {
	prove.Options
	dir     string
	kernels *[]string
	targets *targetFlags
	json    *bool
}

func (p *proving) run(ctx context.Context, s *session, args []string) error {
	if p.Limit < 0 || p.Limit > prove.MaxLimit {
		return usagef("-limit is %d: give 0 to %d", p.Limit, prove.MaxLimit)
	}
	routines, err := p.routines(ctx, s, args)
	if err != nil {
		return err
	}
	if p.Store = store.Shared("proofs"); p.dir != "" {
		if err := os.MkdirAll(p.dir, 0o755); err != nil {
			return usagef("-proofs: %v", err)
		}
		p.Store = store.At(p.dir)
	}
	p.Log = s.stderr
	report, err := prove.Run(ctx, routines, p.Options)
	if err != nil {
		return err
	}
	if *p.json {
		err = s.printJSON(report)
	} else {
		_, err = fmt.Fprint(s.stdout, report.Text())
	}
	return errors.Join(append(report.Failures(), err)...)
}

func (p *proving) routines(ctx context.Context, s *session, args []string) ([]*compile.Routine, error) {
	if len(args) > 0 && slices.Contains(builtinSuite().names(), args[0]) {
		return nil, usagef("%s is a kernel, and no package: sfpugen prove -kernel %[1]s", args[0])
	}
	u, err := s.load(ctx, args)
	if err != nil {
		return nil, err
	}
	var chosen []*dsl.Kernel
	for _, name := range slices.Compact(slices.Sorted(slices.Values(*p.kernels))) {
		k, err := u.named(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, k)
	}
	if chosen != nil {
		u = newSuite(chosen, u.sources, u.packages)
	}
	kernels, err := u.compile(p.targets.chips, compile.TTI)
	return compile.Routines(compile.InFormats(kernels, p.targets.formats)), err
}
