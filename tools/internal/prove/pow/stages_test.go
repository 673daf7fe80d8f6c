package pow

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
)

// The joint bound could hide one stage's optimism behind another's caution. So random
// pairs hold each stage to its own bound, which must not be far above them either.
func TestEachStageKeepsItsOwnBound(t *testing.T) {
	chip, list := arch.Chips[1], new(parts.List)
	p, err := Plan(list, contract.Claim{Routine: binaryPow(t, chip), Bound: ulp.Bound{X: roughest, MaxULP: 3}})
	if err == nil {
		err = list.Run(t.Context(), sweep.Shard{}, io.Discard)
	}
	if err != nil {
		t.Fatal(err)
	}
	b, x := p.bodies[0], p.xCells[0]
	b.log.gather(p.xCells)
	p.done = new(atomic.Uint64)
	n, err := p.checkBoxes(t.Context(), b)
	if err != nil {
		t.Fatal(err)
	}
	e, err := analyse(chip, b, n.tail)
	if err != nil {
		t.Fatal(err)
	}

	const width = 1 << 19
	random, xs, ys := rand.New(rand.NewPCG(5, 5)), make([]uint32, width), make([]uint32, width)
	for i := range xs {
		xs[i] = x.Lo + random.Uint32N(x.Hi-x.Lo+1)
		ys[i] = math.Float32bits(float32((253*random.Float64() - 125.5) / log2(xs[i])))
	}
	runner := NewRunner(chip, width, b.power)
	runner.Run(xs, ys)
	shares := map[string][]float64{} // of each bound that the pairs reach
	for i := range xs {
		at := func(n *Node) float64 { return ValueOf(runner.Lanes(n)[i]) }
		log, rounded := at(b.log.hi)+at(b.log.lo), at(b.shifted)-b.shifter
		power, line := math.Exp2(rounded+at(b.tail)), e.lines[runner.Lanes(b.shifted)[i]%fractions]
		for stage, share := range map[string]float64{
			"logarithm":   math.Abs(log/log2(xs[i])-1) / b.log.surveys[0].RelError,
			"product":     math.Abs(rounded+at(b.tail)-ValueOf(ys[i])*log) / n.largeRest[0],
			"tail":        math.Abs(at(b.tail)) / n.tail,
			"exponential": math.Abs(at(b.power)-power) / Binade(power) * 0x1p23 / (line.own + 0.5),
		} {
			shares[stage] = append(shares[stage], share)
		}
	}
	for stage, reached := range shares {
		if most := slices.Max(reached); most > 1 || most < 0.6 {
			t.Errorf("the pairs reach %.3f of the bound on the %s", most, stage)
		}
	}
}
