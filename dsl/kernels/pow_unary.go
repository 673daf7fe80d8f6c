package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// UnaryPower is tt-metal's power_tile. pow.go states its method and its error.
var UnaryPower = Define(Kernel{
	Name: "unary_power",
	Doc: "x^y for the fp32 bits of y, as 2^(y * log2 |x|), with every special case of C99. " + powMethod +
		"Subnormal operands and results count as zero.",
	Body:     powScalar,
	Entry:    Symbol{Name: "calculate_unary_power", Template: []TemplateParam{Approximation, FP32Dst, Iterations}},
	Init:     Symbol{Name: "sfpu_unary_pow_init"},
	Replaces: Op{TTNN: "ttnn.pow(x, 1.7984)"},
	// The header can be copied over tt-metal's, so it sets only the constants that tt-metal's init does.
	MayUse: []Allowance{{WormholeB0: Programmable, Blackhole: Programmable}},
	Contract: Contract{
		Reference: ulp.Pow,
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 0.99, Exact: true}, powBF16Bound},
		Cycles: []CycleBudget{
			{Dst: FP32, WormholeB0: 99, Blackhole: 94.25},
			{Dst: FP32, At: []float64{1.5, -15.5}, WormholeB0: 83.25, Blackhole: 81.25},
			{Dst: FP32, At: []float64{3, -16}, WormholeB0: 76, Blackhole: 76},
			{Dst: FP32, At: []float64{-0.5}, WormholeB0: 28.5, Blackhole: 26.5},
			{Dst: FP32, At: []float64{0.5, -1}, WormholeB0: 22.75, Blackhole: 18.25},
			{Dst: FP32, At: []float64{0, 1, 2}, WormholeB0: 7.5, Blackhole: 7.5},
			{Dst: BF16, WormholeB0: 45, Blackhole: 41.5},
			{Dst: BF16, At: []float64{1.5, -3.5}, WormholeB0: 35.75, Blackhole: 32.75},
		},
	},
})

// powScalar is Pow for an exponent that is the same in every lane. The scalar core
// classifies it once, and chooses a body with only the edges that remain.
func powScalar(x Float, y Scalar) Float {
	if x.Target().Dst == BF16 {
		return powScalarBF16(x, powClassify(y))
	}
	return powScalarFP32(x, powClassify(y))
}

// A powExponent is the bits of y, and what the scalar core can tell from them.
type powExponent struct {
	bits, size Scalar
	// digits holds the units bit and then the fraction, where |y| >= 1.
	digits Scalar
}

func powClassify(y Scalar) powExponent {
	size := y.And(0x7fffffff)
	field := size.ShiftRight(23)
	digits := Choose(field.Less(127+24), y.ShiftLeft(field.Sub(127-8)), 0)
	return powExponent{y, size, digits}
}

func (y powExponent) is(v float32) Cond { return y.bits.Eq(BitsOf(v)) }

// within tests lo <= |y| <= hi.
func (y powExponent) within(lo, hi float32) Cond { return BitsWithin(y.size, lo, hi) }

// integer tests for an integer with 1 <= lo <= |y| <= hi. Infinity counts as even.
func (y powExponent) integer(lo, hi float32) Cond {
	return All(y.within(lo, hi), y.digits.ShiftLeft(1).Eq(0))
}

// finite returns y, with the largest number for infinity. It gives the same powers.
func (y powExponent) finite() Scalar {
	return y.bits.Sub(y.size.Add(1 << 23).ShiftRight(31))
}

// signed gives a magnitude x's sign if y, an integer, is odd.
func (y powExponent) signed(magnitude, x Float) Float {
	odd := y.digits.And(0x80000000).Int()
	sign := And(odd, x.Bits()).AsFloat()
	return CopySign(magnitude, sign)
}

// powZeroOrNaN returns x^y for a y that is zero or NaN.
func powZeroOrNaN(x Float, y powExponent) Float {
	elsewhere := Choose(y.size.Less(BitsOf(1)), BitsOf(1), NaNBits).Float()
	return Select(Equal(x, 1), 1, elsewhere)
}

// powScalarBF16 is 2^(y * log2 |x|) in plain fp32 arithmetic. Zero, infinity and NaN pass through it by themselves.
func powScalarBF16(x Float, y powExponent) Float {
	const saturatesAtZero = 33.0 / 32 // from this |y| on, a logarithm of -127 is as good as -Inf
	switch {
	case Branch("integer y", y.integer(1, infinity)):
		log, _ := powLog2Short(x, powLog2ShortTable)
		return y.signed(exp2OfProductBF16(y.finite().Float(), log), x)
	case Branch("y zero or NaN", Not(y.within(0x1p-126, infinity))):
		return powZeroOrNaN(x, y)
	case Branch("fractional y, |y| < 33/32", y.size.Less(BitsOf(saturatesAtZero))):
		log, counted := powLog2Short(x, powLog2RoughTable)
		nanIfNormal := WithExponent(counted, 255)
		return exp2OfProductBF16(y.bits.Float(), Select(Negative(x), nanIfNormal, log))
	case Branch("fractional y, |y| < 4", y.size.Less(BitsOf(4))):
		return exp2OfProductBF16(y.bits.Float(), powLog2Signed(x, powLog2RoughTable))
	}
	return exp2OfProductBF16(y.bits.Float(), powLog2Signed(x, powLog2ShortTable))
}

// exp2OfProductBF16 returns 2^(y * log), rounded to bf16.
func exp2OfProductBF16(y, log Float) Float { return CutToBF16(exp2BeforeCut(Mad(y, log, exp2Bias))) }

// powScalarFP32 needs no test for an x that is not normal where y is an integer: from |y| = 2 up, t is then out of range.
func powScalarFP32(x Float, y powExponent) Float {
	// A call pays for every test before its own, so the bodies with the most scalar work come first.
	switch {
	case Branch("integer y, |y| > 16", y.integer(0x1.000002p4, infinity)):
		exponent := y.finite().Float()
		hi, lo := powLog2Fine(PowReduce(x))
		parts := PowExp2(exponent, hi, lo)
		return y.signed(powSaturated(x, y, parts, parts.exponent()), x)
	case Branch("y = 2", y.is(2)):
		return Mul(x, x)
	case Branch("integer y, 2 <= |y| <= 16", y.integer(2, 16)):
		exponent := y.bits.And(0xffff0000).Float()
		hi, lo := powLog2Coarse(PowReduce(x))
		parts := powExp2Short(exponent, hi, lo)
		return y.signed(powSaturated(x, y, parts, parts.exponent()), x)
	case Branch("y zero or NaN", Not(y.within(0x1p-126, infinity))):
		return powZeroOrNaN(x, y)
	case Branch("fractional y, |y| > 16", Not(y.size.Less(BitsOf(16)))):
		return powFraction(x, y, powLog2Fine, powExp2Fine)
	case Branch("y = 0.5", y.is(0.5)):
		return powRoot(x)
	case Branch("y = -0.5", y.is(-0.5)):
		return powReciprocalRoot(x)
	case Branch("y = -1", y.is(-1)):
		return Recip(x, 23)
	case Branch("y = 1", y.is(1)):
		flushed := Flush(x)
		return CopySign(flushed, x)
	}
	return powFraction(x, y, powLog2Coarse, PowExp2)
}

// powFraction takes a y that is no integer. That is too small to make t infinite, so t is finite just where x is normal.
func powFraction(x Float, y powExponent, log2 func(e, u Float) (hi, lo Float), exp2 func(y, hi, lo Float) PowParts) Float {
	exponent := y.bits.Float()
	hi, lo := log2(powReduceNormal(x))
	parts := exp2(exponent, hi, lo)
	tExponent := parts.exponent()
	magnitude := powSaturated(x, y, parts, tExponent)
	return Select(All(Negative(x), finiteExponent(tExponent)), NaN(x), magnitude)
}

// powSaturated returns the parts' Value where that is in range, and 0, infinity or NaN elsewhere.
func powSaturated(x Float, y powExponent, parts PowParts, tExponent Int) Float {
	power := parts.Value()
	infiniteY := y.bits.And(0x80000000).Or(InfinityBits).Float()
	infiniteT := Mul(powLogSign(x), infiniteY)
	If(Not(powInRange(tExponent)), func() { powSaturate(&power, infiniteT) })
	return power
}
