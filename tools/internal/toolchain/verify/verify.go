// Package verify ties generated headers to the IR that they came from.
//
// It compiles every entry point and vFloat function with the real compiler, in
// each way that tt-metal may call it, runs the result on the interpreter, and
// compares bits with the IR. Around each call it checks the state that the
// kernel shares with others, and the stream's hazards and costs.
package verify

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// DefaultSamples is how many random inputs each branch gets beside its edges and boundaries.
const DefaultSamples = 1 << 15

// Options say what to verify.
type Options struct {
	Toolchains []*toolchain.Toolchain
	Headers    []Headers
	Sources    naming.Sources
	Formats    []arch.Format // nil means both
	Samples    int           // zero means DefaultSamples
	Seed       uint64
}

// A symbol is an entry point or a vFloat function for one chip and format.
type symbol struct {
	kernel   *dsl.Kernel
	function *dsl.Function // nil for the entry point
	program  *ir.Program   // as the author built it, before any pass
	schedule interp.Job    // our own instructions, which only help to name a differing value
	scalars  [][]uint32    // by body
	trials   []trial
}

func (s *symbol) name() string {
	if s.function != nil {
		return s.function.Name
	}
	return s.kernel.Entry.Name
}

// Run verifies each set of headers with each toolchain. A failed check is in the report, and is not an error.
func Run(ctx context.Context, kernels []*compile.Kernel, options Options) (*Report, error) {
	var units [][]*symbol
	for _, k := range kernels {
		var symbols []*symbol
		for _, r := range k.Routines {
			if options.Formats != nil && !slices.Contains(options.Formats, r.Program.Dst) {
				continue
			}
			program, err := k.Decl.Build(dsl.Target{Chip: k.Chip, Dst: r.Program.Dst})
			if err != nil {
				return nil, err
			}
			naming.Apply(program, options.Sources)
			symbols = append(symbols, &symbol{kernel: k.Decl, function: r.Symbol, program: program, schedule: r.Job()})
		}
		units = append(units, symbols)
	}
	return runUnits(ctx, units, options)
}

// verifyUnit checks the symbols of one kernel on one chip, and returns their rows.
func verifyUnit(ctx context.Context, symbols []*symbol, options Options) ([]Row, error) {
	for _, s := range symbols {
		if s.scalars = s.scalarsByBody(options.Seed); s.function == nil {
			s.trials = s.entryTrials(options)
		} else {
			s.trials = s.functionTrials(options)
		}
	}
	var rows []Row
	for _, headers := range options.Headers {
		for _, s := range symbols {
			rows = append(rows, Row{
				Kernel: s.kernel.Name, Symbol: s.name(), Arch: s.program.Chip.Name, Dst: s.program.Dst.String(),
				Dialect: headers.Dialect.String(), Results: make([]Result, len(options.Toolchains)),
			})
		}
		for column, tools := range options.Toolchains {
			var checks []check
			for i, s := range symbols {
				for t := range s.trials {
					checks = append(checks, check{symbol: s, Result: &rows[len(rows)-len(symbols)+i].Results[column], trial: &s.trials[t]})
				}
			}
			if err := build(ctx, tools, headers, checks); err != nil {
				return nil, err
			}
			for _, c := range checks {
				c.runAll(ctx, headers)
			}
		}
	}
	return rows, ctx.Err()
}

func (c check) runAll(ctx context.Context, headers Headers) {
	if c.compiled == nil {
		return
	}
	for _, r := range c.trial.runs {
		if ctx.Err() == nil && !c.failed(Refused) {
			c.run(r)
		}
	}
	if c.trial == &c.trials[0] && !c.failed(Refused) {
		c.price(headers.Dialect == compile.TTI)
	}
}

// build compiles the checks' trials as one unit. Only if that fails does it look for the trials to blame.
func build(ctx context.Context, tools *toolchain.Toolchain, headers Headers, checks []check) error {
	chip, file := checks[0].program.Chip, checks[0].kernel.Header.File
	header := headers.open(chip, file)
	attempt := func(checks []check) (*toolchain.CompileError, error) {
		calls := make([]probe.Call, len(checks))
		for i, c := range checks {
			calls[i] = c.trial.call
		}
		compiled, err := probe.Compile(ctx, tools, chip, header, calls...)
		if refusal, refused := errors.AsType[*toolchain.CompileError](err); refused {
			return refusal, nil
		}
		for i, k := range compiled {
			checks[i].compiled = k
			for line := range strings.Lines(k.Program.Warnings) {
				if strings.Contains(line, file) && strings.Contains(line, ": warning: ") {
					checks[i].note("%s", strings.TrimSpace(line))
				}
			}
		}
		return nil, err
	}
	if refusal, err := attempt(checks); refusal == nil {
		return err
	}
	broken, err := attempt(nil)
	for i := 0; i < len(checks) && err == nil; i++ {
		var refusal *toolchain.CompileError
		if c := checks[i]; broken != nil {
			c.fail(Compile, "%v", broken)
		} else if !c.failed(Compile) {
			if refusal, err = attempt(checks[i : i+1]); refusal != nil {
				c.fail(Compile, "in %s: %v", c.trial.name, refusal)
			}
		}
	}
	return err
}

func runUnits(ctx context.Context, units [][]*symbol, options Options) (*Report, error) {
	options.Samples = cmp.Or(options.Samples, DefaultSamples)
	rows := make([][]Row, len(units))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var chips []*arch.Chip
	for i, symbols := range units {
		if chip := symbols[0].program.Chip; !slices.Contains(chips, chip) {
			chips = append(chips, chip)
		}
		group.Go(func() (err error) {
			rows[i], err = verifyUnit(ctx, symbols, options)
			units[i] = nil // its inputs are large
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	report := &Report{Version: ReportVersion, OK: true, Rows: slices.Concat(rows...)}
	for _, tools := range options.Toolchains {
		report.Toolchains = append(report.Toolchains, describe(tools, chips))
	}
	for _, row := range report.Rows {
		for _, result := range row.Results {
			report.OK = report.OK && len(result.Failures) == 0
		}
	}
	return report, nil
}
