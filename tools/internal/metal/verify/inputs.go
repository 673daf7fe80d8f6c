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

// A batch is inputs that share their run-time scalars, with the IR's results.
type batch struct {
	operands [][]uint32
	scalars  []uint32
	want     []uint32
	err      error // why the IR has no results
}

func (b *batch) inputs() [][]uint32 {
	in := slices.Clone(b.operands)
	for i := range b.scalars {
		in = append(in, b.scalars[i:i+1])
	}
	return in
}

// inputs are what a symbol is run on, for a Dst of one format.
type inputs struct {
	evaluator *eval.Evaluator
	// thorough is what check would try. brief has one small batch for each body that some scalars reach.
	thorough, brief []*batch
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
	in := &inputs{evaluator: evaluatorFor(s.program, dst), sample: make([][]uint32, operands), scalars: make([][][]uint32, len(s.program.Bodies))}
	for i := range briefLanes {
		from := chosen[i*len(chosen)/briefLanes]
		for operand := range in.sample {
			in.sample[operand] = append(in.sample[operand], from[operand][i*2654435761%len(from[0])])
		}
	}
	in.add(s.program, in.sample, bench.PlainScalars(s.program.Signature))
	for _, limit := range s.routine.Limits() {
		if limit.Scalars != nil {
			in.add(s.program, in.sample, limit.Scalars)
		}
	}
	for _, words := range chosen {
		in.add(s.program, words[:operands], slices.Concat(words[operands:]...))
	}
	return in, in.reachTheRest(s.program, subject)
}

// reachTheRest adds a batch for each body that few samples have missed, if the chooser knows the way there.
func (in *inputs) reachTheRest(program *ir.Program, subject sweep.Subject) error {
	if !slices.Contains(in.reached(), false) {
		return nil
	}
	settings, err := sweep.Settings(subject, ulp.Domain{})
	guide := subject.NewGuide()
	for _, p := range settings {
		if body, trips := guide.Route(p); in.scalars[body] == nil && trips <= sweep.MostTrips {
			in.add(program, in.sample, slices.Clone(p[len(program.Operands):][:len(program.Scalars)]))
		}
	}
	return err
}

// reached says, by body, whether any batch runs it.
func (in *inputs) reached() []bool {
	reached := make([]bool, len(in.scalars))
	for body, scalars := range in.scalars {
		reached[body] = scalars != nil
	}
	return reached
}

func (in *inputs) add(program *ir.Program, operands [][]uint32, scalars []uint32) {
	b := in.batch(operands, scalars)
	in.thorough = append(in.thorough, b)
	body, _ := program.Choose(scalars...)
	if in.scalars[body] == nil {
		in.brief = append(in.brief, in.batch(in.sample, scalars))
	}
	const enoughToPrice = 16
	if known := in.scalars[body]; len(known) < enoughToPrice && !slices.ContainsFunc(known, func(other []uint32) bool { return slices.Equal(other, scalars) }) {
		in.scalars[body] = append(known, scalars)
	}
}

func (in *inputs) batch(operands [][]uint32, scalars []uint32) *batch {
	b := &batch{operands: operands, scalars: scalars, want: make([]uint32, len(operands[0]))}
	b.err = in.evaluator.Run(b.inputs(), b.want)
	return b
}

// evaluatorFor runs a program's IR, and stores the results to a Dst of the given format.
func evaluatorFor(program *ir.Program, dst arch.Format) *eval.Evaluator {
	stored := *program
	stored.Dst = dst
	return eval.New(&stored)
}
