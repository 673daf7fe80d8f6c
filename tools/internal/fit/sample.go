package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A sample is some inputs of one routine.
type sample struct {
	calls []call
	lanes []lane // those of each call in turn
}

// A call is the inputs of one run: a word per lane for each operand, and one word for each scalar.
type call = [][]uint32

// A lane is one input.
type lane struct {
	exact float64
	// perUnit turns a difference from exact into a share of the bound. It is zero where exact is no ordinary number.
	perUnit float64
	// slope is how fast that share grows with the polynomial's value.
	slope float64
	// argument is where the polynomial is evaluated.
	argument float32
	call, at int32
	moves    bool
	// binds marks an input that has left the least room in its cell, or has been the first there to break its bound.
	binds bool
	// mayNeedExact marks a result that the format seems to hold, under a bound that promises those.
	mayNeedExact bool

	judged, lastBroke bool
	lastResult        uint32
}

// error returns a result's signed error as a share of the bound.
func (l *lane) error(got uint32) float64 {
	if l.perUnit == 0 {
		return 0
	}
	return float64((ulp.Bits(got).Float() - l.exact) * l.perUnit)
}

// run returns the program's result for each lane. With raw, that is before the store to Dst.
func (s *sample) run(program *ir.Program, raw bool) ([]uint32, error) {
	e := eval.New(program)
	e.Raw = raw
	results := make([]uint32, len(s.lanes))
	rest := results
	for _, in := range s.calls {
		if err := e.Run(in, rest[:len(in[0])]); err != nil {
			return nil, err
		}
		rest = rest[len(in[0]):]
	}
	return results, nil
}

// filtered returns the lanes of some samples that pass a test, with neighbouring calls joined if they have the same scalars.
func filtered(operands int, test func(*lane) bool, samples ...sample) (kept sample) {
	most := 0
	for _, s := range samples {
		most += len(s.lanes)
	}
	kept.lanes = make([]lane, 0, most)
	for _, s := range samples {
		for i := range s.lanes {
			if l := &s.lanes[i]; test(l) {
				kept.add(operands, s.calls[l.call], int(l.at), *l)
			}
		}
	}
	return kept
}

func (s *sample) add(operands int, in call, at int, l lane) {
	if n := len(s.calls); n == 0 || !slices.EqualFunc(s.calls[n-1][operands:], in[operands:], slices.Equal) {
		s.calls = append(s.calls, append(make(call, operands), in[operands:]...))
	}
	last := s.calls[len(s.calls)-1]
	l.call, l.at = int32(len(s.calls)-1), int32(len(last[0]))
	for input := range operands {
		last[input] = append(last[input], in[input][at])
	}
	s.lanes = append(s.lanes, l)
}

// neighbours is how many inputs are tried around each one that matters. Which of a neighbourhood's
// inputs is the worst changes with every coefficient, so it takes many to see the same extreme each time.
const neighbours = 256

// worst returns n of the inputs with the largest errors: half of them the worst of all, and half the worst
// in their part of the polynomial's interval, so that a part which few inputs reach is not overlooked.
func (g *gauge) worst(results []uint32, n int, on ulp.Range) (points []ulp.Point) {
	order := make([]uint64, len(results)) // an error's bits above its lane's index, which sorts quickly
	for i := range order {
		order[i] = uint64(^math.Float32bits(float32(math.Abs(g.lanes[i].error(results[i])))))<<32 | uint64(i)
	}
	slices.Sort(order)
	var taken [envelopeCells]int
	for rank, key := range order {
		l := &g.lanes[uint32(key)]
		cell := cellOf(l.argument, on, envelopeCells)
		if taken[cell]++; rank < n/2 || taken[cell] <= n/2/envelopeCells+1 {
			points = append(points, ulp.PointOf(g.calls[l.call], int(l.at)))
		}
	}
	// Those with the same scalars can share a run.
	slices.SortStableFunc(points, func(a, b ulp.Point) int { return slices.Compare(a[g.operands():], b[g.operands():]) })
	return points
}

// around returns inputs near each of some, within the bound's domain.
func (g *gauge) around(centres []ulp.Point, random *rand.Rand) (calls []call) {
	domain, numbers := g.Bound.Domain(), g.subject.Numbers()
	for _, centre := range centres {
		near := centre.Batch(len(numbers))
		// Holding one operand still keeps the part of the error that it alone is to blame for.
		still := random.IntN(g.operands() + 1)
		for input := range g.operands() {
			near[input] = slices.Repeat(near[input], neighbours)
			if input == still && g.operands() > 1 || numbers[input] != ir.Real {
				continue
			}
			format := g.subject.Format(input)
			for k := 1; k < neighbours; k++ {
				bits := format.Precision()*3/4 - random.IntN(format.Precision()/4)
				word := centre[input] ^ random.Uint32N(1<<bits)<<format.Dropped()
				if domain.Of(input).Range.Contains(ulp.Bits(word).Float()) {
					near[input][k] = word
				}
			}
		}
		calls = append(calls, near)
	}
	return calls
}
