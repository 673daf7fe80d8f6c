package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Erfc is tt-metal's erfc_tile.
var Erfc = Define(Kernel{
	Name: "erfc",
	Doc: "1 - erf(x). The tail at |x| comes from an exponential, which keeps its relative accuracy, " +
		"and a negative x gives 2 less that. Results below 2^-126 are zero.",
	Body:     ByFormat(erfcFP32, erfcBF16),
	Replaces: Op{Function: "calculate_erfc", TTNN: "ttnn.erfc(x)"},
	Contract: Contract{
		Reference: ulp.Function("erfc"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 3}, {Dst: BF16, MaxULP: 0.6}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 74, Blackhole: 67}, {Dst: BF16, WormholeB0: 30.5, Blackhole: 28.5}},
	},
})

// At erfcLimit the tail has fallen below 2^-126.
const erfcLimit = 9.25

// erfcOfTail completes erfc(x) from its value at |x|, which is -p*minusScale up to erfcLimit.
func erfcOfTail(x, size, p, minusScale Float) Float {
	number, inside := Classify(size, erfcLimit)
	y := x
	If(number, func() {
		Assign(&y, ShiftLeft(ShiftRight(y.Bits(), 31), 30).AsFloat()) // the sign bit becomes 2 or 0
		If(inside, func() { Assign(&y, Abs(RoundNumber(Mad(p, minusScale, y)))) })
	})
	return y
}

// erfc(a) * e^(a^2), which falls like 1/a, as p/(c8*a*p + rest) with p a quartic and rest a cubic.
var erfcRatio = Fit(Polynomial{
	Name: "erfc_ratio", Of: func(a float64) float64 { return math.Erfc(a) * math.Exp(a*a) }, On: Range{Hi: erfcLimit},
	Weight: func(_, y float64) float64 { return 0x1p24 / y },
	Steps: func(a Float, c []float64) Float {
		p, minusSlope, minusRest := erfcRatioParts(a, c)
		return Mul(p, ApproxRecip(Neg(Mad(minusSlope, p, minusRest))))
	},
	Start: []float64{25.4925, 33.091, 20.2585, 6.6155, 25.4925, 16.671, 5.9105, 0.88323, 1.77246},
	Terms: ShortTerms(9, 0, 1, 3, 4, 7),
})

func erfcRatioParts(a Float, c []float64) (p, minusSlope, minusRest Float) {
	return Horner(a, c[0], c[1], c[2], c[3], 1), Mul(a, -c[8]), Horner(a, -c[4], -c[5], -c[6], -c[7])
}

// e^r = 1 + r*table(r).
var erfcDecay = Fit(Polynomial{
	Name: "erfc_decay", Of: func(r float64) float64 { return math.Expm1(r) / r }, On: Range{Lo: -0.44, Hi: 0.35},
	Weight: func(r, _ float64) float64 { return 0x1p24 * r / math.Exp(r) },
	Degree: 5, Terms: map[int]Term{0: Pinned(1), 1: Pinned(0.5), 2: LoadFP32, 3: LoadFP16, 4: LoadFP16, 5: LoadFP16},
})

// erfcFP32 finds the tail as q * e^(-a^2), with a = |x| and q a quotient of two polynomials. It is gelu's method:
// a is split so that its square loses nothing, and the share by which q falls short is added to the exponential's argument.
//
// Error, in ULPs at most: 2 from the roundings in q, 1 from those of r and the polynomial,
// 1.5 from the two fits, and 0.5 from the last step. They do not all peak together.
func erfcFP32(x Float) Float {
	a := Abs(x)
	p, minusSlope, minusRest := erfcRatioParts(a, erfcRatio.Coefficients(a))
	guess := CloseRecip(Mad(minusSlope, p, minusRest))
	q := Mul(p, guess)
	miss := Mad(minusRest, guess, Mad(q, minusSlope, 1))

	high := Head(a, 12)
	small := Mad(Sub(high, a), Add(high, a), miss) // miss - (a^2 - high^2)
	square := Mul(high, high)                      // exact
	const negative = 256                           // the bit that PowerOfField makes the sign
	n, field := SplitExponent(square, -ShortLog2E, WholeOrigin+ExponentBias+negative)
	r := Sub(Mad(n, -Ln2Low, small), Mad(n, Ln2High, square))
	return erfcOfTail(x, a, Mad(Mul(q, r), erfcDecay.At(r), q), PowerOfField(field))
}

var erfcExp2 = CoarseExp2{Cubic: Exp2Cubic("erfc_cubic"), Shrink: 3}

// log2(erfc(a)) in fixed point. Nesting reaches degree 15 in six steps.
var erfcLog2 = Fit(Polynomial{
	Name: "erfc_bf16", Of: func(a float64) float64 { return erfcExp2.Fixed(math.Log2(math.Erfc(a))) }, On: Range{Hi: erfcLimit},
	Weight: func(_, _ float64) float64 { return 0x1p8 * math.Ln2 / FieldStep },
	Steps: func(a Float, c []float64) Float {
		u := Mad(a, c[0], c[1])
		u = Mad(Mad(u, u, c[2]), u, c[3])
		square := Mad(u, u, c[4])
		return Mad(Mad(square, u, c[5]), square, c[6])
	},
	Start: []float64{-0.036579, 0.672326, 0.843941, -0.776715, 0.33912, -0.498073, 1.420279},
	Terms: ShortTerms(7, 2, 3, 4, 5),
})

// erfcBF16 finds the tail as 2^t to 13 bits, where t is a polynomial in |x|.
//
// Error, in ULPs: 0.5 from rounding, 0.07 from the fit and the rounding of its steps, and 0.03 from the exponential.
func erfcBF16(x Float) Float {
	a := Abs(x)
	p, minusScale := erfcExp2.Parts(erfcLog2.At(a), -1)
	return TruncateToDst(erfcOfTail(x, a, p, minusScale))
}
