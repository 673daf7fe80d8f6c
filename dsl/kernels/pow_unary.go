package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// UnaryPower is tt-metal's power_tile.
var UnaryPower = Define(Kernel{
	Name:  "unary_power",
	Doc:   "x^y for the fp32 bits of y, with every special case of C99. Subnormal operands and results count as zero.",
	Body:  PowScalar,
	Entry: Symbol{Name: "calculate_unary_power", Template: []TemplateParam{Approximation, FP32Dst, Iterations}},
	Init:  Symbol{Name: "sfpu_unary_pow_init"},
	Contract: Contract{
		Reference: ulp.Pow,
		Accuracy:  powAccuracy,
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 98, Blackhole: 92},
			{Dst: FP32, At: []float64{1.5, -15.5, 3, 16}, WormholeB0: 92, Blackhole: 88},
			{Dst: FP32, At: []float64{0.5, -0.5, -1, 2}, WormholeB0: 40, Blackhole: 40},
			{Dst: BF16, WormholeB0: 55, Blackhole: 52},
		},
	},
})

// PowScalar is Pow for an exponent that is the same in every lane. The scalar core
// classifies it once, and chooses a body with only the edges that remain.
func PowScalar(x Float, y Scalar) Float {
	// A call pays for every test before its own, so the bodies with the most scalar work come first.
	wide := x.Target().Dst == FP32
	if wide && Branch("y = 2", y.Eq(powBits(2))) {
		return Mul(x, x)
	}
	size := y.And(0x7fffffff)
	field := size.ShiftRight(23)
	digits := Choose(field.Less(127+24), y.ShiftLeft(field.Sub(127-8)), 0) // the units bit, then the fraction
	leastInteger := 1.0
	if wide {
		leastInteger = 2
	}
	if Branch("integer y", All(powBetween(size, leastInteger, math.Inf(1)), digits.ShiftLeft(1).Eq(0))) {
		finite := y.Sub(field.Add(1).ShiftRight(8))  // the largest number does for infinity
		sign := And(powSign(digits).Int(), x.Bits()) // x's, if y is odd
		return CopySign(powInteger(x, finite), sign.AsFloat())
	}
	if Branch("y zero or NaN", Not(powBetween(size, 0x1p-126, math.Inf(1)))) {
		elsewhere := Choose(field.Eq(0), powBits(1), powNaNBits).Float()
		return Select(Equal(x, 1), 1, elsewhere)
	}
	if !wide {
		return powFractionBF16(x, y)
	}
	if Branch("fractional y, |y| > 16", Not(size.Less(powBits(16)))) {
		probe := powProbe(x)
		return powRealOnly(powFromTwo(x, y), x, probe, powFinite(Exponent(probe)))
	}
	switch {
	case Branch("y = 0.5", y.Eq(powBits(0.5))):
		return PowRoot(x)
	case Branch("y = -0.5", y.Eq(powBits(-0.5))):
		return PowReciprocalRoot(x)
	case Branch("y = -1", y.Eq(powBits(-1))):
		return PowReciprocal(x)
	case Branch("y = 1", y.Eq(powBits(1))):
		flushed := Mul(x, 1)
		return CopySign(flushed, x)
	}
	return powSmallFraction(x, y)
}

func powBits(v float64) uint32 { return math.Float32bits(float32(v)) }

// powBetween tests lo <= size <= hi on the bits of a magnitude.
func powBetween(size Scalar, lo, hi float64) Cond {
	return size.Sub(powBits(lo)).Less(powBits(hi) - powBits(lo) + 1)
}

func powSign(s Scalar) Scalar { return s.And(0x80000000) }

// powInteger returns |x|^y for a finite integer y. In fp32 it needs |y| >= 2.
func powInteger(x Float, y Scalar) Float {
	if x.Target().Dst == FP32 {
		return powFromTwo(x, y)
	}
	exponent := y.Float()
	log := powLog2AnyBF16(x, powFinite(Exponent(powProbe(x))))
	t := Mad(exponent, log, Exp2BF16Bias)
	return Exp2BF16Biased(t)
}

// powFractionBF16 returns x^y in bf16 for a y that is no integer.
func powFractionBF16(x Float, y Scalar) Float {
	exponent := y.Float()
	normal := powFinite(Exponent(powProbe(x)))
	log := powLog2AnyBF16(x, normal)
	log = Select(All(normal, Negative(x)), powNaN(x), log)
	t := Mad(exponent, log, Exp2BF16Bias)
	return Exp2BF16Biased(t)
}

// powSmallFraction returns x^y in fp32 for a y that is no integer, with |y| < 16.
func powSmallFraction(x Float, y Scalar) Float {
	exponent := y.Float()
	hi, lo := PowLog2Absolute(x)
	power, whole := PowExp2(exponent, hi, lo)
	probe := powProbe(x)
	checked := Mad(probe, 0, whole) // NaN, so out of range, unless x is normal
	reach := powReach(checked)
	return powRealOnly(powOrLimit(power, reach, x, y), x, probe, powFinite(reach))
}

// powFromTwo returns |x|^y in fp32 for a finite |y| >= 2. That puts an x that is not normal out of range with no test.
func powFromTwo(x Float, y Scalar) Float {
	exponent := y.Float()
	hi, lo := PowLog2(x)
	power, whole := PowExp2(exponent, hi, lo)
	return powOrLimit(power, powReach(whole), x, y)
}

// powOrLimit returns PowExp2's power where it is in range, and 0, infinity or NaN elsewhere.
func powOrLimit(power Float, reach Int, x Float, y Scalar) Float {
	side := powSide(x)
	steep := powSign(y).Or(powInfinityBits).Float()
	If(Not(powInRange(reach)), func() { powSetLimit(&power, side, steep) })
	return power
}
