// Package survey measures the elementwise ops of a tt-metal tree without a card, or those of two trees side by side.
//
// Each op is a row of a table (ops.json), or a kernel of ours with the call that it replaces.
// It is compiled as ttnn would call it, through the tree's own
// compute API, and the instructions that it issues are timed and run on the interpreter against a reference.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/progress"
)

// DefaultSamples is how many inputs an op gets, if it has more.
const DefaultSamples = 1 << 22

// exhaustible is the most inputs that Options.Exhaustive tries: one fp32 operand, or two of bf16.
const exhaustible = 1 << 32

// Options say what to survey.
type Options struct {
	Trees []*metal.Toolchain // one, or the one before and the one after
	// Overlays, if they are set, change some files of each tree.
	Overlays [2]map[string]string
	Ops      []*Op
	Chips    []*arch.Chip
	Formats  []arch.Format
	// Samples is zero for DefaultSamples.
	Samples, Seed uint64
	Exhaustive    bool
	// OnlyChanged leaves out the ops that two trees run alike.
	OnlyChanged bool
	Profile     bool      // collect what a plot needs
	Log         io.Writer // for progress
}

// A trial is one op on one chip in one format, with a build for each tree.
type trial struct {
	op     *Op
	chip   *arch.Chip
	dst    arch.Format
	builds []build
}

// A build is an op as one tree compiles it.
type build struct {
	kernel    *bench.Kernel
	stream    bench.Stream
	cost      bench.Cost
	fault     string
	loadMacro bool // on a card it issues SFPLOADMACRO, and so other instructions than these
	accuracy  *measure.Report
	refusal   error // why it cannot be run
}

// Run surveys the trees. An op that cannot be run is in the report, and is not an error.
func Run(ctx context.Context, options Options) (*Report, error) {
	var trials []*trial
	compiling, compileCtx := errgroup.WithContext(ctx)
	for _, chip := range options.Chips {
		for _, dst := range options.Formats {
			var unit []*trial
			for _, op := range options.Ops {
				unit = append(unit, &trial{op, chip, dst, make([]build, len(options.Trees))})
			}
			trials = append(trials, unit...)
			for side, tools := range options.Trees {
				settings := bench.Build{Tools: tools, Chip: chip, Dst: dst, Overlay: options.Overlays[side]}
				compiling.Go(func() error { return compile(compileCtx, settings, side, unit) })
			}
		}
	}
	fmt.Fprintf(options.Log, "compiling %d call(s) of the compute API\n", len(trials)*len(options.Trees))
	if err := compiling.Wait(); err != nil {
		return nil, err
	}
	if options.OnlyChanged {
		trials = slices.DeleteFunc(trials, (*trial).unchanged)
	}
	if err := options.measure(ctx, trials); err != nil {
		return nil, err
	}
	return newReport(options, trials), nil
}

// compile fills in one tree's builds of some trials, which share a chip and a format.
func compile(ctx context.Context, settings bench.Build, side int, trials []*trial) error {
	var fixed, free []bench.Op
	for _, t := range trials {
		fixed, free = append(fixed, t.op.statements().Fixed(bench.ArgsFor())), append(free, t.op.statements())
	}
	measured, err := settings.CompileEach(ctx, fixed...)
	if err != nil {
		return err
	}
	// A second build, as for a card and with run-time tile numbers, shows what the first cannot.
	settings.LoadMacros, settings.Together = true, true
	varied, err := settings.CompileEach(ctx, free...)
	if err != nil {
		return err
	}
	for i, t := range trials {
		b := build{kernel: measured[i]}
		// The instructions do not depend on the data, so an op that runs now runs on any input.
		if b.cost, b.refusal = b.kernel.Cost(bench.ArgsFor()); b.refusal == nil {
			b.stream, _ = b.kernel.Stream(bench.ArgsFor()) // it has just run
			b.fault, b.refusal = b.kernel.Audit(t.op.signature, t.op.params, bench.Shipped, varied[i])
		}
		onCard, _ := varied[i].Stream(bench.ArgsFor()) // one that cannot be had shows no macro
		b.loadMacro = onCard.UsesLoadMacro()
		t.builds[side] = b
	}
	return nil
}

// sameInstructions reports whether two trees are bound to give the same results.
func (t *trial) sameInstructions() bool {
	return len(t.builds) > 1 && t.builds[0].refusal == nil && t.builds[1].refusal == nil && t.builds[0].stream.Same(t.builds[1].stream)
}

func (t *trial) unchanged() bool {
	return t.sameInstructions() && t.builds[0].cost.TileCycles == t.builds[1].cost.TileCycles && t.builds[0].loadMacro == t.builds[1].loadMacro
}

// A scoring is the work of measuring one build.
type scoring struct {
	*trial
	build   *build
	subject sweep.Subject
	inputs  sweep.Inputs
}

func (o Options) measure(ctx context.Context, trials []*trial) error {
	var sweeps []scoring
	var total uint64
	for _, t := range trials {
		for side := range t.builds {
			b := &t.builds[side]
			if b.refusal != nil || side > 0 && t.sameInstructions() {
				continue
			}
			s := scoring{t, b, b.kernel.Subject(t.op.Name, t.op.signature, t.op.reference), sweep.Exhaustive(t.op.domain)}
			if size, err := s.inputs.Size(s.subject); !o.Exhaustive || err != nil || size > exhaustible {
				s.inputs = sweep.Sampled(t.op.domain, cmp.Or(o.Samples, DefaultSamples), o.Seed)
			}
			size, err := s.inputs.Size(s.subject)
			if b.refusal = err; err == nil {
				sweeps, total = append(sweeps, s), total+size
			}
		}
	}
	meter := progress.Start(o.Log, total)
	defer meter.Stop()
	for _, s := range sweeps {
		s.build.accuracy, s.build.refusal = s.run(ctx, meter, o.Profile)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	for _, t := range trials {
		if len(t.builds) > 1 && t.builds[1].accuracy == nil && t.builds[1].refusal == nil {
			t.builds[1].accuracy, t.builds[1].refusal = t.builds[0].accuracy, t.builds[0].refusal
		}
	}
	return nil
}

func (s scoring) run(ctx context.Context, meter *progress.Meter, profile bool) (*measure.Report, error) {
	result, err := sweep.Run(ctx, s.subject, s.inputs, sweep.Options{Progress: &meter.Done, Profile: profile})
	if err != nil {
		return nil, err
	}
	return measure.NewReport(measure.TargetOf(s.subject), result), nil
}
