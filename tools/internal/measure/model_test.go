package measure_test

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// flawedPow is a correctly rounded fp32 pow, but for what flaw makes of each result.
func flawedPow(flaw func(x, right ulp.Bits) ulp.Bits) sweep.Subject {
	evaluate := func(in [][]uint32, out []uint32) error {
		want := make([]float64, len(out))
		ulp.Pow.Exact(in[0], in[1], want)
		for i, exact := range want {
			out[i] = uint32(flaw(ulp.Bits(in[0][i]), ulp.BitsOf(exact)))
		}
		return nil
	}
	return sweep.Subject{
		Name: "model", Chip: arch.WormholeB0, Dst: arch.FP32, Signature: ir.Signature{Operands: make([]ir.Number, 2)},
		Reference: ulp.Pow, Bounds: []ulp.Bound{{MaxULP: 0.501}}, NewEvaluator: func() sweep.Evaluator { return evaluate },
	}
}
