package compare

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

// Trials holds a Trial by routine, with no Chip and no Variant.
type Trials map[measure.Routine]*Trial

func trialOf(r measure.Routine) measure.Routine {
	r.Chip, r.Variant = "", ""
	return r
}

// A Trial is the inputs for one routine, no two alike.
// The earlier revision may be an older sfpugen, so what is sent to it can gain fields, but not change them.
type Trial struct {
	Shape      uint8  // which of firstSignatures the routine has, if any
	Signature  string // as signatureOf spells it
	Size       uint64 // how many inputs are wanted
	Calls      []Call
	Exhaustive bool

	signature ir.Signature
}

// firstSignatures are those that the first release knows, in the order in which it numbers them.
var firstSignatures = []string{"[float] [] float", "[float float] [] float", "[float] [float] float", "[float] [uint32] float"}

func signatureOf(p *ir.Program) string {
	return fmt.Sprintf("%v %v %v", p.Operands, p.Scalars, p.Result)
}

func (t *Trial) suits(p *ir.Program) bool {
	return t != nil && (t.Signature == signatureOf(p) || t.Signature == "" && int(t.Shape) == slices.Index(firstSignatures, signatureOf(p)))
}

// A Call is a batch of inputs.
type Call struct {
	X, Y []uint32
	More [][]uint32
}

func callOf(in [][]uint32) Call {
	return Call{in[0], slices.Concat(in[1:min(2, len(in))]...), in[min(2, len(in)):]}
}

func (c Call) batch() [][]uint32 {
	if c.Y == nil {
		return [][]uint32{c.X}
	}
	return append([][]uint32{c.X, c.Y}, c.More...)
}

func newTrials(routines []*compile.Routine, size uint64) Trials {
	trials := Trials{}
	for _, r := range routines {
		all, err := sweep.Exhaustive(ulp.Domain{}).Size(r.Subject())
		trials[trialOf(measure.RoutineOf(r.ID()))] = &Trial{
			Shape: uint8(slices.Index(firstSignatures, signatureOf(r.Program))), Signature: signatureOf(r.Program),
			Size: size, Exhaustive: err == nil && all <= size,
		}
	}
	return trials
}

// aim lets each trial's routines choose up to half of its inputs.
func (trials Trials) aim(ctx context.Context, routines []*compile.Routine) error {
	subjects := map[*Trial][]sweep.Subject{}
	for _, r := range routines {
		if t := trials[trialOf(measure.RoutineOf(r.ID()))]; t.suits(r.Program) && t.Size > 0 {
			subjects[t] = append(subjects[t], r.Subject())
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for t := range subjects {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return t.aim(subjects[t])
		})
	}
	return group.Wait()
}

// aim puts first the samples of each subject, from all inputs and from the domain of each bound.
// What the trial had fills the rest, or else further samples do.
func (t *Trial) aim(subjects []sweep.Subject) error {
	type aim struct {
		sweep.Subject
		ulp.Domain
	}
	var aims []aim
	for _, s := range subjects {
		aims = append(aims, aim{s, ulp.Domain{}})
		for _, bound := range s.Promises() {
			// A bound that makes no sense is reported as a broken contract.
			if _, err := sweep.Edges(bound.Domain()).Size(s); err == nil && !bound.Domain().All() && s.Chip == subjects[0].Chip {
				aims = append(aims, aim{s, bound.Domain()})
			}
		}
	}
	var batches [][][]uint32
	sample := func(a aim, n uint64) error {
		more, err := sweep.Sampled(a.Domain, n, sweep.DefaultSeed).Batches(a.Subject)
		batches = append(batches, more...)
		return err
	}
	var err error
	for _, a := range aims {
		if !t.Exhaustive {
			err = errors.Join(err, sample(a, max(t.Size/2/uint64(len(aims)), 1)))
		}
	}
	if t.Calls == nil {
		err = errors.Join(err, sample(aims[0], t.Size))
	}
	for _, call := range t.Calls {
		batches = append(batches, call.batch())
	}
	t.fill(batches, len(subjects[0].Signature.Operands))
	return err
}

// fill makes the trial the first Size different inputs of some batches.
func (t *Trial) fill(batches [][][]uint32, operands int) {
	seed, seen := maphash.MakeSeed(), make(map[uint64]struct{}, min(t.Size, 1<<20))
	t.Calls = nil
	for _, in := range batches {
		kept := 0
		for lane := 0; lane < len(in[0]) && uint64(len(seen)) < t.Size; lane++ {
			before := len(seen)
			if seen[maphash.Comparable(seed, ulp.PointOf(in, lane))] = struct{}{}; len(seen) > before {
				for _, words := range in[:operands] {
					words[kept] = words[lane]
				}
				kept++
			}
		}
		for operand := range operands {
			in[operand] = in[operand][:kept]
		}
		if kept > 0 {
			t.Calls = append(t.Calls, callOf(in))
		}
	}
}

func (t *Trial) run(ctx context.Context, evaluate sweep.Evaluator) (results []uint32, err error) {
	for _, call := range t.Calls {
		out := make([]uint32, len(call.X))
		if err := errors.Join(ctx.Err(), evaluate(call.batch(), out)); err != nil {
			return nil, err
		}
		results = append(results, out...)
	}
	return results, nil
}
