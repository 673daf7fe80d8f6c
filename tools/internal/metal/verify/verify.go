// Package verify ties generated headers to the IR that they came from.
//
// It compiles every entry point and vFloat function with the real compiler, in
// each way that tt-metal may call it, runs the result on the interpreter, and
// compares bits with the IR. Between an init and each call it overwrites whatever
// other kernels may, and it checks what the kernel leaves for them, its hazards
// and its costs. A kernel that replaces one of tt-metal's is also run on whole
// tiles through the tree's compute API, and timed beside the tree's own.
package verify

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// DefaultSamples is half of how many inputs each branch gets. The other half is room for its edges.
const DefaultSamples = 1 << 15

// MaxSamples keeps the inputs, which are all held at once, to a few hundred megabytes.
const MaxSamples = 1 << 20

// Options say what to verify.
type Options struct {
	Toolchains []*metal.Toolchain
	Headers    []Headers
	Sources    naming.Sources
	Only       []*dsl.Kernel // nil means all
	Formats    []arch.Format // nil means all
	Samples    int           // zero means DefaultSamples
	Seed       uint64
	// Brief keeps only the few ways of calling that the compiler is likeliest to get wrong, and implies WithoutAPI.
	Brief bool
	// WithoutAPI leaves out the compute API, which takes seconds to compile.
	WithoutAPI bool
}

// Needed returns the kernels that Run must be given: those of Only, and those that share a header with them, since a tree needs the whole header.
func (o Options) Needed(all []*dsl.Kernel) []*dsl.Kernel {
	return slices.DeleteFunc(slices.Clone(all), func(k *dsl.Kernel) bool {
		return o.Only != nil && !slices.ContainsFunc(o.Only, func(chosen *dsl.Kernel) bool { return chosen.Header.File == k.Header.File })
	})
}

// A symbol is an entry point or a vFloat function for one chip and format.
type symbol struct {
	kernel   *dsl.Kernel
	function *dsl.Function    // nil for the entry point
	program  *ir.Program      // as the author built it, before any pass
	routine  *compile.Routine // whose instructions only help to name a differing value
	inputs   *inputs
	rows     []Row // by set of headers
}

func (s *symbol) name() string {
	if s.function != nil {
		return s.function.Name
	}
	return s.kernel.Entry.Name
}

// Run verifies each set of headers with each toolchain. A failed check is in the report, and is not an error.
func Run(ctx context.Context, kernels []*compile.Kernel, options Options) (*Report, error) {
	options.Samples = cmp.Or(options.Samples, DefaultSamples)
	symbols, err := symbolsOf(kernels, options)
	if err != nil {
		return nil, err
	}
	sameFile := func(s *symbol) any { return [3]any{s.program.Chip, s.program.Dst, s.kernel.Header.File} }
	err = forGroups(ctx, symbols, sameFile, func(ctx context.Context, unit []*symbol) error { return verifyHeader(ctx, unit, options) })
	if err == nil && !options.Brief && !options.WithoutAPI {
		err = verifyInstalled(ctx, kernels, symbols, options)
	}
	if err != nil {
		return nil, err
	}
	return newReport(symbols, options), nil
}

func symbolsOf(kernels []*compile.Kernel, options Options) (symbols []*symbol, err error) {
	for _, k := range kernels {
		for _, r := range k.Routines {
			if options.Formats != nil && !slices.Contains(options.Formats, r.Program.Dst) || options.Only != nil && !slices.Contains(options.Only, k.Decl) {
				continue
			}
			program, err := k.Decl.Build(dsl.Target{Chip: k.Chip, Dst: r.Program.Dst, Variant: r.Program.Variant})
			if err != nil {
				return nil, err
			}
			naming.Apply(program, options.Sources)
			s := &symbol{kernel: k.Decl, function: r.Symbol, program: program, routine: r}
			for _, headers := range options.Headers {
				s.rows = append(s.rows, Row{
					Kernel: s.kernel.Name, Symbol: s.name(), Arch: program.Chip.Name, Dst: program.Dst.String(),
					Variant: string(program.Variant), Dialect: headers.Dialect.String(), Results: make([]Result, len(options.Toolchains)),
				})
			}
			symbols = append(symbols, s)
		}
	}
	return symbols, nil
}

// forGroups works on the symbols that share a key, on several groups at once.
func forGroups(ctx context.Context, symbols []*symbol, key func(*symbol) any, work func(context.Context, []*symbol) error) error {
	groups := map[any][]*symbol{}
	for _, s := range symbols {
		groups[key(s)] = append(groups[key(s)], s)
	}
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(runtime.GOMAXPROCS(0))
	for _, group := range groups {
		running.Go(func() error { return cmp.Or(work(ctx, group), ctx.Err()) })
	}
	return running.Wait()
}

// verifyHeader checks the symbols of one header for one chip and format, all in one translation unit.
func verifyHeader(ctx context.Context, symbols []*symbol, options Options) error {
	chip, file := symbols[0].program.Chip, symbols[0].kernel.Header.File
	var checks []check
	for _, s := range symbols {
		list := s.entryCallers
		if s.function != nil {
			list = s.functionCallers
		}
		var err error
		if s.inputs, err = s.choose(s.program.Dst, options); err != nil {
			return err
		}
		s.judgeFlow()
		callers, err := list(options)
		if err != nil {
			return err
		}
		s.inputs.thorough = nil // it is large, and only these callers need it
		for _, caller := range callers {
			checks = append(checks, check{symbol: s, caller: caller})
		}
	}
	for column, tools := range options.Toolchains {
		for set, headers := range options.Headers {
			for _, fp16 := range []bool{false, true} {
				build := bench.Build{Tools: tools, Chip: chip, Dst: symbols[0].program.Dst, FP16: fp16, Together: true, Header: headers.open(chip, file)}
				if err := compileAll(ctx, build, checks); err != nil {
					return err
				}
			}
			for i, c := range checks {
				c.Result = &c.rows[set].Results[column]
				if usual := i == 0 || checks[i-1].symbol != c.symbol; c.runAll(ctx, c.declared()) && usual {
					c.price(headers.Dialect)
					c.noteWarnings(file)
				}
			}
		}
	}
	return nil
}

// judgeFlow fails all of a symbol's builds if a loop does not end or a branch is not run, whatever the compiler makes of them.
func (s *symbol) judgeFlow() {
	for _, failure := range contract.FlowFailures(s.routine, s.inputs.reached()) {
		for _, row := range s.rows {
			for column := range row.Results {
				row.Results[column].fail(Flow, "%v", failure)
			}
		}
	}
}

func (c check) noteWarnings(file string) {
	for line := range strings.Lines(c.compiled.Program.Warnings) {
		if strings.Contains(line, file) && strings.Contains(line, ": warning: ") {
			c.note("%s", strings.TrimSpace(line))
		}
	}
}
