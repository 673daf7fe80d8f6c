package pow

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

var edges = sweep.EdgeOperands(arch.FP32)

// cluster returns a lane's worth of words near one another, often beside an edge or with low bits in common.
func cluster(random *rand.Rand) []uint32 {
	centre, spread := random.Uint32(), uint32(1)<<random.IntN(27)-1
	switch random.IntN(4) {
	case 0, 1:
		centre = edges[random.IntN(len(edges))]
	case 2:
		centre, spread = uint32(random.IntN(300)-150), spread%4
	}
	shift := random.IntN(2) * random.IntN(24)
	lanes := make([]uint32, arch.Lanes)
	for i := range lanes {
		lanes[i] = centre + (random.Uint32()&spread-spread/2)>>shift<<shift
	}
	return lanes
}

// Random graphs exercise each rule, and the rules by which a node passes on its argument.
func TestSetsHoldWhatTheChipsGive(t *testing.T) {
	ops := []ir.Op{
		ir.Mad, ir.Mad, ir.Mad, ir.Neg, ir.Abs, ir.AbsKeepNaN, ir.IAbs, ir.BiasedExponent, ir.Exponent, ir.And, ir.Or, ir.Xor, ir.CopySign,
		ir.WithMantissa, ir.WithExponent, ir.IAdd, ir.ISub, ir.Shift, ir.ScalarShl, ir.ScalarShr, ir.ScalarEq, ir.ScalarLess, ir.Select, ir.AddExponent,
	}
	random := rand.New(rand.NewPCG(3, 3))
	for round := range 1500 {
		p := &Program{Chip: arch.Chips[round%len(arch.Chips)]}
		pool := []*Node{p.Input(0), p.Input(1), p.Input(2), p.Const(0), p.Const(one), p.Const(math.MaxUint32 << random.IntN(32))}
		pick := func() *Node { return pool[random.IntN(len(pool))] }
		for range 16 {
			op := ops[random.IntN(len(ops))]
			args := []*Node{pick(), pick(), pick()}[:len(op.Info().Args)]
			if op == ir.Select {
				args[0] = p.Op(ir.CondAnd, p.Op(ir.CondNot, p.Op(ir.Zero, pick())), p.Op(ir.Negative, pick()))
			}
			if op == ir.Select && round%3 == 0 {
				args[0] = p.Op(ir.Greater, pick(), pick())
			}
			pool = append(pool, p.Op(op, args...))
			if op == ir.AddExponent {
				pool[len(pool)-1] = p.AddExponent(args[0], uint32(random.IntN(7)-3))
			}
		}
		runner := NewRunner(p.Chip, arch.Lanes, pool...)
		for range 10 {
			inputs, scope := [][]uint32{cluster(random), cluster(random), cluster(random)}, NewScope(p)
			runner.Run(inputs...)
			for i, lanes := range inputs {
				scope.Assume(pool[i], SetOf(lanes...))
			}
			for _, n := range Needed(pool...) {
				for lane, word := range runner.Lanes(n) {
					if !scope.Of(n).Has(word) {
						var args []ulp.Bits
						for _, arg := range n.Args {
							args = append(args, ulp.Bits(runner.Lanes(arg)[lane]))
						}
						t.Fatalf("%s of %x on %s is %#x, which is not %v", n.Op, args, p.Chip, word, scope.Of(n))
					}
				}
				if source := scope.Source(n); !slices.Equal(runner.Lanes(n), runner.Lanes(source)) {
					t.Fatalf("%s on %s does not pass on a %s", n.Op, p.Chip, source.Op)
				}
			}
		}
	}
}

func TestSetsKeepClassesApart(t *testing.T) {
	factors, infinity, zero := SetOf(one, Sign|one), SetOf(Infinity), SetOf(0)
	if got := Apply(arch.Chips[0], ir.Mad, 0, &factors, &infinity, &zero); !got.Only(Infinite) || !got.Has(Infinity) || !got.Has(Sign|Infinity) {
		t.Errorf("1 or -1 times infinity is %v", got)
	}
}
