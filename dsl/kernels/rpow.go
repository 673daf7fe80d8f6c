package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// RPow is tt-metal's rpow_tile. pow.go states its method and its error.
var RPow = Define(Kernel{
	Name:     "rpow",
	Doc:      "base^x for the fp32 bits of base, with every special case of C99. Subnormal operands and results count as zero.",
	Body:     powOfScalar,
	Replaces: Op{Function: "calculate_rpow", Scalars: []Argument{{Name: "base_val"}}},
	MayUse:   []Allowance{{WormholeB0: L12 | L13 | Replay, Blackhole: L12 | L13 | Replay}},
	Contract: Contract{
		Reference: ulp.RPow,
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 0.99, Exact: true}, powBF16Bound},
		Cycles: []CycleBudget{
			{Dst: FP32, At: []float64{10}, WormholeB0: 52, Blackhole: 51},
			{Dst: FP32, At: []float64{-10}, WormholeB0: 68, Blackhole: 67},
			{Dst: BF16, At: []float64{10}, WormholeB0: 25, Blackhole: 23},
			{Dst: BF16, WormholeB0: 51, Blackhole: 47},
		},
	},
})

// powOfScalar is Pow for a base that is the same in every lane. Its logarithm is taken once, before the row loop.
func powOfScalar(y Float, base Scalar) Float {
	x := base.Float()
	normal := base.And(0x7fffffff).Sub(powBits(0x1p-126)).Less(powInfinityBits - powBits(0x1p-126))
	positive := base.Less(0x80000000)
	if y.Target().Dst == BF16 {
		if Branch("positive base", All(normal, positive, base.Ne(powBits(1)))) {
			t := Mad(y, PowLog2BF16(x), exp2Bias)
			return exp2BiasedBF16(t)
		}
		return powBF16(x, y)
	}
	hi, lo := powLog2Fine(PowReduce(x))
	magnitude, power := powWithSpecialCases(x, y, hi, powExp2Fine(y, hi, lo).inFewerRegisters())
	switch {
	case Branch("positive base", All(normal, positive)):
		return magnitude
	case Branch("negative base", normal):
		return power
	}
	return Pow(x, y)
}
