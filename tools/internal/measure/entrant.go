package measure

import (
	"cmp"
	"context"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure/casefile"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// A Source is code to measure: a kernel's entry point or one of its functions,
// or a hand-written header that has the kernel's operands and reference.
type Source struct {
	Kernel   *dsl.Kernel
	Function *dsl.Function
	Options  compile.Options
	Header   *bench.Foreign
	Explain  string // the command that traces it, up to its -arch flag
}

// An entrant is a source, built for one target.
type entrant struct {
	sweep.Subject
	// cycles is per row, for any scalars, and zero if it has no limit. cyclesAt is for given ones.
	cycles             float64
	cyclesAt           func(scalars []uint32) (float64, error)
	toolchain, explain string
	parameters         []string
}

// Contests builds the sources for each of the wanted targets that the first has code for.
func (p *Plan) Contests(ctx context.Context, wanted []dsl.Target, sources ...Source) ([]Contest, error) {
	for _, s := range sources {
		if k := s.Kernel; k.Contract.Reference == nil {
			return nil, ir.Errorf(k.Pos, "kernel %s has nothing to be measured against: set Contract.Reference, to ulp.Func1(math.Cbrt) for example", k.Name)
		}
	}
	targets, err := sources[0].Targets(wanted)
	contests := make([]Contest, len(targets))
	for i, target := range targets {
		for _, s := range sources {
			e, err := p.build(ctx, s, target)
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			contests[i].entrants = append(contests[i].entrants, e)
		}
		if p.Bounds != nil {
			contests[i].entrants[0].Bounds = p.Bounds
		}
	}
	return contests, err
}

// Targets returns those of the wanted ones that the source has code for. A header has one variant: that of its call.
func (s Source) Targets(wanted []dsl.Target) ([]dsl.Target, error) {
	targets, err := compile.Targets(s.Kernel, s.Function, wanted)
	if s.Header != nil {
		targets = slices.CompactFunc(targets, func(a, b dsl.Target) bool { return a.Chip == b.Chip && a.Dst == b.Dst })
	}
	return targets, err
}

func (p *Plan) build(ctx context.Context, s Source, target dsl.Target) (entrant, error) {
	e, job, err := s.build(ctx, target)
	if e.explain, job.Portable = s.Explain, p.Portable; p.Wide {
		job.Dst = dsl.FP32
	}
	if e.NewEvaluator = job.NewEvaluator; p.Wide {
		e.Subject = e.Widened()
	}
	return e, err
}

func (s Source) build(ctx context.Context, target dsl.Target) (e entrant, job interp.Job, err error) {
	if s.Header != nil {
		header, err := s.Header.Compile(ctx, s.Kernel, target)
		if err != nil {
			return e, job, err
		}
		cyclesAt := func(scalars []uint32) (float64, error) {
			cost, err := header.Cost(scalars)
			return cost.CyclesPerRow, err
		}
		return entrant{Subject: header.Subject, cycles: header.Plain.CyclesPerRow, cyclesAt: cyclesAt, toolchain: s.Header.Tools.String()}, header.Job(), nil
	}
	routine, err := compile.Function(s.Kernel, s.Function, target, s.Options)
	if err != nil {
		return e, job, err
	}
	return entrant{Subject: routine.Subject(), cycles: routine.Slowest(), cyclesAt: routine.CyclesAt, parameters: parametersOf(routine.Program)}, routine.Job(), nil
}

// parametersOf returns what a body calls each of its inputs.
func parametersOf(p *ir.Program) []string {
	names := slices.Repeat([]string{casefile.Unread}, len(p.Inputs()))
	for _, body := range p.Bodies {
		for _, v := range body.Values {
			switch v.Op {
			case ir.Input:
				names[v.Aux] = v.Name
			case ir.Param, ir.InitArgument:
				names[len(p.Operands)+int(v.Aux)] = v.Name
			}
		}
	}
	return names
}

// price gives the cycles of the slowest among a few listed scalars, or else of any.
func (e entrant) price(d ulp.Domain) (slowest float64, err error) {
	const most = 64
	operands, listed := len(e.Signature.Operands), ulp.Domain{}
	for input := range e.Numbers() {
		if *listed.Of(input) = *d.Of(input); input < operands {
			*listed.Of(input) = ulp.Only(0)
		}
	}
	if size, err := sweep.Exhaustive(listed).Size(e.Subject); err != nil || size > most || len(e.Signature.Scalars) == 0 {
		return e.cycles, nil
	}
	calls, err := sweep.Exhaustive(listed).Batches(e.Subject)
	for _, in := range calls {
		cycles, err := e.cyclesAt(slices.Concat(in[operands:]...))
		if err != nil {
			return 0, err
		}
		slowest = max(slowest, cycles)
	}
	return slowest, err
}
