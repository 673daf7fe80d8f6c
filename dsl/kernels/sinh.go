package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Sinh is tt-metal's sinh_tile.
var Sinh = Define(Kernel{
	Name:     "sinh",
	Doc:      "The hyperbolic sine, by the addition formula for |x| = n*ln(2) + r. Zeros and subnormals give a zero of their sign.",
	Body:     ByFormat(sinhFP32, sinhBF16),
	Replaces: Op{Function: "calculate_sinh", NotFP16: true, TTNN: "ttnn.sinh(x)"},
	Contract: Contract{
		Reference: ulp.Function("sinh"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1.5}, {Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 38, Blackhole: 38}, {Dst: BF16, WormholeB0: 29.5, Blackhole: 26}},
	},
})

// hyperbolicSteps returns the sinh and the cosh of n*ln(2), both divided by 2^shrink: a difference and a sum of two powers of two.
// The low nine bits of field hold n + 126 - shrink. Inverting them negates the exponent and the sign.
func hyperbolicSteps(field Int, shrink int) (sinh, cosh Float) {
	up := PowerOfField(field.AsFloat())
	minusDown := Mul(PowerOfField(Invert(field).AsFloat()), math.Ldexp(1, -3-2*shrink))
	return Add(up, minusDown), Sub(up, minusDown)
}

// With d = 2r and s = d^2: 2*sinh(r) = d + d*s*odd(s), and 2*cosh(r) = 2 + s*even(s).
var (
	sinhOdd = Fit(Polynomial{
		Name: "sinh_odd", Of: func(s float64) float64 { d := math.Sqrt(s); return (2*math.Sinh(d/2)/d - 1) / s }, On: Range{Lo: 1e-4, Hi: 0.54},
		Weight: func(s, _ float64) float64 { return 0x1p24 * s }, Degree: 1, Terms: ShortTerms(2, 1),
	})
	sinhEven = Fit(Polynomial{
		Name: "sinh_even", Of: func(s float64) float64 { return 4 * math.Pow(math.Sinh(math.Sqrt(s)/4), 2) / s }, On: Range{Hi: 0.54},
		Weight: func(s, _ float64) float64 { return 0x1p24 * s }, Degree: 2, Terms: map[int]Term{0: Pinned(0.25), 1: LoadFP32, 2: LoadFP16},
	})
)

// sinhFP32 writes |x| as n*ln(2) + r, and returns sinh(n*ln 2)*cosh(r) + cosh(n*ln 2)*sinh(r), which needs no quotient.
// The factors in n are halved, as n may be 129, and those in r are doubled.
//
// Error, in ULPs: up to 1 from the two last sums, and the rest from r, the polynomials and the factors in n.
func sinhFP32(x Float) Float {
	const infiniteFrom = 89.5
	twice := Mul(Abs(x), 2)
	n, field := SplitExponent(twice, ShortLog2E/2, WholeOrigin+ExponentBias-2)
	d := Mad(n, -2*Ln2Low, Mad(n, -2*Ln2High, twice))
	halfSinh, halfCosh := hyperbolicSteps(field.Bits(), 1)
	s := Mul(d, d)
	rest := Mad(halfCosh, Mad(Mul(d, s), sinhOdd.At(s), d), Mul(Mul(halfSinh, s), sinhEven.At(s)))
	y := Add(Add(rest, halfSinh), halfSinh)
	return CopySign(Select(ILess(twice.Bits(), BitsOf(2*infiniteFrom)), y, Mul(twice, 0x1p127)), x)
}

var sinhCoarse = hyperbolicTables("sinh", LoadFP16)

// sinhBF16 is the same formula, to about 17 bits. The fit keeps each result on the right side of the nearest tie.
func sinhBF16(x Float) Float {
	return CopySign(sinhCoarse.of(x, func(sinh, cosh Float) (Float, Float) { return sinh, cosh }), x)
}

// A coarseHyperbolic has cosh(r) and sinh(r)/r, as polynomials in r^2.
type coarseHyperbolic struct{ even, odd *Table }

func hyperbolicTables(name string, odd Term) coarseHyperbolic {
	squares := Range{Hi: 0.135}
	return coarseHyperbolic{
		even: Fit(Polynomial{
			Name: name + "_bf16_even", Of: func(s float64) float64 { return math.Cosh(math.Sqrt(s)) }, On: squares,
			Degree: 2, Terms: map[int]Term{0: Pinned(1), 1: LoadFP16, 2: LoadFP16},
		}),
		odd: Fit(Polynomial{
			Name: name + "_bf16_odd", Of: func(s float64) float64 { return math.Sinh(math.Sqrt(s)) / math.Sqrt(s) }, On: squares,
			Degree: 1, Terms: map[int]Term{0: Pinned(1), 1: odd},
		}),
	}
}

// of returns same*cosh(r) + other*sinh(r) rounded to bf16, for |x| = n*ln(2) + r. order picks the two from the sinh and the cosh of n*ln(2).
func (h coarseHyperbolic) of(x Float, order func(sinh, cosh Float) (same, other Float)) Float {
	a := Abs(x)
	field := RoundUint8(Mad(a, ShortLog2E, ExponentBias-1)) // saturates at infinity's, just where bf16 results overflow
	r := Mad(Sub(ToFloat(field), ExponentBias-1), -math.Ln2, a)
	same, other := order(hyperbolicSteps(field, 0))
	s := Mul(r, r)
	return roundBySize(x, s, Mad(Mul(other, r), h.odd.At(s), Mul(same, h.even.At(s))))
}
