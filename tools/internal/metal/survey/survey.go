// Package survey measures the elementwise ops of a tt-metal tree without a card, or those of two trees side by side.
//
// Each op is a row of a table (ops.json). It is compiled as ttnn would call it, through the tree's own
// compute API, and the instructions that it issues are timed and run on the interpreter against a reference.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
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
	Trees   []*metal.Toolchain // one, or the one before and the one after
	Ops     []*Op
	Chips   []*arch.Chip
	Formats []arch.Format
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
	kernel   *bench.Kernel
	stream   bench.Stream
	cost     bench.Cost
	accuracy *measure.Report
	refusal  error // why it cannot be run
}

// Run surveys the trees. An op that cannot be run is in the report, and is not an error.
func Run(ctx context.Context, options Options) (*Report, error) {
	var trials []*trial
	compiling, compileCtx := errgroup.WithContext(ctx)
	// Each unit reads the whole compute API, so the ops are split only as far as it takes to occupy every processor.
	targets := len(options.Trees) * len(options.Chips) * len(options.Formats)
	units := max(1, runtime.GOMAXPROCS(0)/targets)
	for _, chip := range options.Chips {
		for _, dst := range options.Formats {
			first := len(trials)
			for _, op := range options.Ops {
				trials = append(trials, &trial{op, chip, dst, make([]build, len(options.Trees))})
			}
			for unit := range slices.Chunk(trials[first:], max(1, (len(options.Ops)+units-1)/units)) {
				for side, tools := range options.Trees {
					compiling.Go(func() error { return compile(compileCtx, tools, side, unit) })
				}
			}
		}
	}
	fmt.Fprintf(options.Log, "compiling %d call(s) of the compute API\n", targets*len(options.Ops))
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
func compile(ctx context.Context, tools *metal.Toolchain, side int, trials []*trial) error {
	chip := trials[0].chip
	var ops []bench.Op
	var builds []*build
	for _, t := range trials {
		switch b := &t.builds[side]; {
		case !slices.Contains(tools.Tree.Chips(), chip):
			b.refusal = fmt.Errorf("the tree has no kernels for %s", chip)
		case tools.Tree.Find(chip, t.op.header()) == "":
			b.refusal = fmt.Errorf("the tree has no %s", t.op.header())
		default:
			ops, builds = append(ops, t.op.statements()), append(builds, b)
		}
	}
	if ops == nil {
		return nil
	}
	kernels, refusals, err := bench.Build{Tools: tools, Chip: chip, Dst: trials[0].dst}.CompileEach(ctx, ops...)
	if err != nil {
		return err
	}
	for i, b := range builds {
		if b.kernel, b.refusal = kernels[i], refusals[i]; b.refusal == nil {
			b.refusal = b.issue()
		}
	}
	return nil
}

// issue runs the op once. Its instructions do not depend on the data, so one that runs now runs on any input.
func (b *build) issue() (err error) {
	args := bench.ArgsFor()
	if b.cost, err = b.kernel.Cost(args); err != nil {
		return err
	}
	if b.stream, err = b.kernel.Stream(args); err != nil {
		return err
	}
	m := bench.NewMachine(b.kernel.Chip, b.kernel.Call.Dst, arch.Lanes)
	if err := cmp.Or(m.Run(b.stream.Init), m.Run(b.stream.Call)); err != nil {
		return err
	}
	for row := range bench.TileRows {
		if !slices.Contains(m.Written(), row*arch.RowStride) {
			return fmt.Errorf("the call stores nothing in row %d of tile 0, where the result must go", row)
		}
	}
	return nil
}

// sameInstructions reports whether two trees are bound to give the same results.
func (t *trial) sameInstructions() bool {
	if len(t.builds) < 2 || t.builds[0].refusal != nil || t.builds[1].refusal != nil {
		return false
	}
	before, after := t.builds[0].stream, t.builds[1].stream
	return slices.Equal(before.Init.Words, after.Init.Words) && slices.Equal(before.Call.Words, after.Call.Words)
}

func (t *trial) unchanged() bool {
	return t.sameInstructions() && t.builds[0].cost.TileCycles == t.builds[1].cost.TileCycles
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
			s := scoring{t, b, b.kernel.Subject(t.op.Name, ir.Signature{Operands: make([]ir.Number, t.op.operands)}, t.op.reference), sweep.Exhaustive(t.op.domain)}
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

func (s scoring) run(ctx context.Context, meter *progress.Meter, profile bool) (_ *measure.Report, err error) {
	options := sweep.Options{Progress: &meter.Done}
	if profile {
		if options.Profile, err = sweep.NewProfile(s.subject, s.op.domain); err != nil {
			return nil, err
		}
	}
	result, err := sweep.Run(ctx, s.subject, s.inputs, options)
	if err != nil {
		return nil, err
	}
	return measure.NewReport(measure.TargetOf(s.subject), result, options.Profile), nil
}
