package kernels

import (
	"fmt"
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
			{Dst: BF16, WormholeB0: 55, Blackhole: 52},
		},
	},
})

// PowScalar is Pow for an exponent that is the same in every lane. The scalar core
// classifies it once, and chooses a body with only the edges that remain.
func PowScalar(x Float, y Scalar) Float {
	const (
		least = 0x00800000 // the smallest normal number
		huge  = 0x53800000 // 2^40, which acts as any larger y does
	)
	size := y.And(0x7fffffff)
	if Branch("y zero or NaN", Not(size.Sub(least).Less(powInfinityBits-least+1))) {
		elsewhere := Choose(size.Less(least), powOneBits, powNaNBits).Float()
		return Select(Equal(x, 1), 1, elsewhere)
	}
	if x.Target().Dst == FP32 {
		for _, shortcut := range powShortcuts {
			if Branch(fmt.Sprint("y = ", shortcut.y), y.Eq(math.Float32bits(shortcut.y))) {
				return shortcut.power(x)
			}
		}
	}
	field := size.ShiftRight(23)
	digits := Choose(field.Less(127+24), y.ShiftLeft(field.Sub(127-8)), 0) // the units bit, then the fraction
	if Branch("fractional y", Any(field.Less(127), digits.And(0x7fffffff).Ne(0))) {
		return powFraction(x, y)
	}
	clamped := Choose(size.Less(huge), y, powSign(y).Or(huge))
	sign := And(powSign(digits).Int(), x.Bits()) // x's, if y is odd
	return CopySign(powInteger(x, clamped), sign.AsFloat())
}

func powSign(s Scalar) Scalar { return s.And(0x80000000) }

// powFraction returns x^y for a y that is no integer.
func powFraction(x Float, y Scalar) Float {
	const sixteen = 0x41800000
	probe := powProbe(x)
	normal := powFinite(Exponent(probe))
	switch {
	case x.Target().Dst == BF16:
		log := powLog2AnyBF16(x, normal)
		log = Select(All(normal, Negative(x)), powNaN(x), log)
		return Exp2BF16Biased(Mad(y.Float(), log, Exp2BF16Bias))
	case Branch("|y| < 16", y.And(0x7fffffff).Less(sixteen)):
		hi, lo := PowLog2Absolute(x)
		power, whole := PowExp2(y.Float(), hi, lo)
		checked := Mad(probe, 0, whole) // NaN, so out of range, unless x is normal
		reach := powReach(checked)
		return powRealOnly(powOrLimit(power, reach, x, y), x, probe, powFinite(reach))
	}
	return powRealOnly(powFromTwo(x, y), x, probe, normal)
}

// powInteger returns |x|^y for a finite integer y. In fp32 it needs |y| >= 2.
func powInteger(x Float, y Scalar) Float {
	if x.Target().Dst == FP32 {
		return powFromTwo(x, y)
	}
	log := powLog2AnyBF16(x, powFinite(Exponent(powProbe(x))))
	return Exp2BF16Biased(Mad(y.Float(), log, Exp2BF16Bias))
}

// powFromTwo returns |x|^y in fp32 for a finite |y| >= 2. That puts an x that is not normal out of range with no test.
func powFromTwo(x Float, y Scalar) Float {
	hi, lo := PowLog2(x)
	power, whole := PowExp2(y.Float(), hi, lo)
	return powOrLimit(power, powReach(whole), x, y)
}

// powOrLimit returns PowExp2's power where it is in range, and 0, infinity or NaN elsewhere.
func powOrLimit(power Float, reach Int, x Float, y Scalar) Float {
	side, steep := powSide(x), powSign(y).Or(powInfinityBits).Float()
	If(Not(powInRange(reach)), func() { powSetLimit(&power, side, steep) })
	return power
}
