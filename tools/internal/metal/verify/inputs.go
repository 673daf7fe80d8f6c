package verify

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// A run is a trial of the bench that wants the IR's results. Its caller gives it a layout and a rule.
type run struct {
	bench.Trial
	err error // why the IR has no results
}

// inLayout returns the runs with another layout.
func inLayout(l bench.Layout, runs []run) []run {
	runs = slices.Clone(runs)
	for i := range runs {
		runs[i].Layout = l
	}
	return runs
}

// inputs are what a symbol is run on, for a Dst of one format.
type inputs struct {
	program   *ir.Program
	evaluator *eval.Evaluator
	// thorough is what check would try. brief has one small run for each body that some scalars reach.
	thorough, brief []run
	// sample is operands from all over thorough, to try with any scalars.
	sample [][]uint32
	// scalars lists, for each body, those that choose it, the plainest first.
	scalars [][][]uint32
}

const briefLanes = 512

// choose draws inputs with the chooser that check uses.
func (s *symbol) choose(dst arch.Format, options Options) (*inputs, error) {
	subject := s.routine.Subject()
	if dst != subject.Dst {
		subject = s.routine.WideSubject()
	}
	chosen, err := sweep.Sampled(ulp.Domain{}, uint64(2*options.Samples*len(s.program.Bodies)), options.Seed).Batches(subject)
	if err != nil {
		return nil, err
	}
	operands := len(s.program.Operands)
	in := &inputs{program: s.program, evaluator: evaluatorFor(s.program, dst), sample: make([][]uint32, operands), scalars: make([][][]uint32, len(s.program.Bodies))}
	for i := range briefLanes {
		from := chosen[i*len(chosen)/briefLanes]
		for operand := range in.sample {
			in.sample[operand] = append(in.sample[operand], from[operand][i*2654435761%len(from[0])])
		}
	}
	in.add(in.sample, bench.PlainScalars(s.program.Signature))
	for _, limit := range s.routine.Limits() {
		if limit.Scalars != nil {
			in.add(in.sample, limit.Scalars)
		}
	}
	for _, words := range chosen {
		in.add(words[:operands], slices.Concat(words[operands:]...))
	}
	return in, in.reachTheRest(subject)
}

// reachTheRest adds a run for each body that few samples have missed, if the chooser knows the way there.
func (in *inputs) reachTheRest(subject sweep.Subject) error {
	if !slices.Contains(in.reached(), false) {
		return nil
	}
	settings, err := sweep.Settings(subject, ulp.Domain{})
	guide := subject.NewGuide()
	for _, p := range settings {
		if body, trips := guide.Route(p); in.scalars[body] == nil && trips <= sweep.MostTrips {
			in.add(in.sample, slices.Clone(p[len(in.program.Operands):][:len(in.program.Scalars)]))
		}
	}
	return err
}

// reached says, by body, whether any run takes it.
func (in *inputs) reached() []bool {
	reached := make([]bool, len(in.scalars))
	for body, scalars := range in.scalars {
		reached[body] = scalars != nil
	}
	return reached
}

func (in *inputs) add(operands [][]uint32, scalars []uint32) {
	in.thorough = append(in.thorough, in.run(operands, scalars))
	body, _ := in.program.Choose(scalars...)
	if in.scalars[body] == nil {
		in.brief = append(in.brief, in.run(in.sample, scalars))
	}
	const enoughToPrice = 16
	if known := in.scalars[body]; len(known) < enoughToPrice && !slices.ContainsFunc(known, func(other []uint32) bool { return slices.Equal(other, scalars) }) {
		in.scalars[body] = append(known, scalars)
	}
}

func (in *inputs) run(operands [][]uint32, scalars []uint32) run {
	t := bench.Trial{Signature: in.program.Signature, Operands: operands, Scalars: scalars, Want: make([]uint32, len(operands[0]))}
	return run{t, in.evaluator.Run(t.Inputs(), t.Want)}
}

// evaluatorFor runs a program's IR, and stores the results to a Dst of the given format.
func evaluatorFor(program *ir.Program, dst arch.Format) *eval.Evaluator {
	stored := *program
	stored.Dst = dst
	return eval.New(&stored)
}
