package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// RPow is tt-metal's rpow_tile. pow.go states its method and its error.
var RPow = Define(Kernel{
	Name: "rpow",
	Doc: "base^x for the fp32 bits of base, as 2^(x * log2 base), with every special case of C99. " + powMethod +
		"Subnormal operands and results count as zero.",
	Body:     powOfScalar,
	Replaces: Op{Function: "calculate_rpow", Scalars: []Argument{{Name: "base_val"}}, TTNN: "ttnn.rpow(x, 3.0)"},
	Contract: Contract{
		Reference: ulp.RPow,
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 0.99, Exact: true}, powBF16Bound},
		Cycles: []CycleBudget{
			{Dst: FP32, At: []float64{10}, WormholeB0: 47.25, Blackhole: 45.75},
			{Dst: FP32, At: []float64{-10}, WormholeB0: 69, Blackhole: 66.75},
			{Dst: BF16, At: []float64{10, 0.5}, WormholeB0: 19.25, Blackhole: 16.25},
			{Dst: BF16, WormholeB0: 47.25, Blackhole: 43.25},
		},
	},
})

// powOfScalar is Pow for a base that is the same in every lane. Its logarithm is taken once, before the row loop.
func powOfScalar(y Float, base Scalar) Float {
	x := base.Float()
	if Branch("positive base but 1", All(BitsWithin(base, 0x1p-126, math.MaxFloat32), base.Ne(BitsOf(1)))) {
		return powOfPlainScalar(y, base)
	} else if y.Target().Dst == FP32 && Branch("other normal base", BitsWithin(base.And(SignBit-1), 0x1p-126, math.MaxFloat32)) {
		hi, lo := powLog2Fine(PowReduce(x))
		return powWithSpecialCases(x, y, hi, powExp2Fine(y, hi, lo).inFewerRegisters())
	}
	return Pow(x, y)
}

// powOfPlainScalar takes a positive normal base other than 1. The only special cases left are those of the exponential.
func powOfPlainScalar(y Float, base Scalar) Float {
	e, u := powReduceScalar(base)
	if y.Target().Dst == BF16 {
		return exp2OfProductBF16(y, powLog2Series(e, u))
	}
	hi, lo := powLog2Fine(e, u)
	parts := powExp2Split(y, hi, lo, powFineBits, powShrinkAny).inFewerRegisters()
	tExponent, power := parts.exponent(), parts.Value()
	infiniteT := Mul(y, Choose(base.Less(BitsOf(1)), SignBit|InfinityBits, InfinityBits).Float())
	If(Not(powInRange(tExponent)), func() { powSaturate(&power, infiniteT) })
	return power
}
