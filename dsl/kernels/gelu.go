package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Gelu is tt-metal's gelu_tile, in accurate mode.
var Gelu = Define(Kernel{
	Name: "gelu",
	Doc: "x times the standard normal distribution function. With a = |x| it is computed as max(x, 0) - a*tail(a), " +
		"where tail(a) is the chance that a standard normal number exceeds a. That keeps its relative accuracy " +
		"for a negative x, where the usual x*(1 + erf)/2 cancels. Results below 2^-126 are zero with x's sign, also at minus infinity.",
	Body:     ByFormat(geluFP32, geluBF16),
	Replaces: Op{Function: "calculate_gelu", When: accurateMode, TTNN: "ttnn.gelu(x)"},
	Contract: Contract{
		Reference: ulp.Gelu,
		Accuracy:  append([]Bound{{Dst: FP32, MaxULP: 4}, {Dst: BF16, MaxULP: 0.7}}, nearestAt(Bound{Dst: BF16}, -0.109375, 0.75, -3.5)...),
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 74.25, Blackhole: 69}, {Dst: BF16, WormholeB0: 30.25, Blackhole: 30.25}},
	},
})

// At geluLimit, |x| times the tail has fallen below 2^-126.
const geluLimit = 13.1875

// normalTail is the chance that a standard normal number exceeds a.
func normalTail(a float64) float64 { return math.Erfc(a/math.Sqrt2) / 2 }

// 4 * normalTail(a) * e^(a^2/2), which falls like 1/a, as p/(c8*a*p + rest) with p a quartic and rest a cubic.
var geluRatio = Fit(Polynomial{
	Name: "gelu_ratio", Of: func(a float64) float64 { return 4 * normalTail(a) * math.Exp(a*a/2) }, On: Range{Lo: 0, Hi: geluLimit},
	Weight: func(_, y float64) float64 { return 0x1p24 / y },
	Steps: func(a Float, c []float64) Float {
		p := geluNumerator(a, c)
		return Mul(p, ApproxRecip(Neg(Mad(Mul(a, p), -c[8], geluMinusRest(a, c)))))
	},
	Start: []float64{101.97, 93.595, 40.517, 9.3558, 50.985, 23.577, 5.9105, 0.62454, 0.62666},
	Terms: ShortTerms(9, 0, 1, 3, 4, 7),
})

// geluNumerator is geluRatio's p.
func geluNumerator(a Float, c []float64) Float {
	return Mad(Mad(Mad(Add(a, c[3]), a, c[2]), a, c[1]), a, c[0])
}

// geluMinusRest is geluRatio's rest, negated because the reciprocal takes its denominator so.
func geluMinusRest(a Float, c []float64) Float { return Horner(a, -c[4], -c[5], -c[6], -c[7]) }

// -e^r / 2 = -1/2 + r*table(r).
var geluDecay = Fit(Polynomial{
	Name: "gelu_decay", Of: func(r float64) float64 { return -math.Expm1(r) / r / 2 }, On: Range{Lo: -0.4, Hi: 0.35},
	Weight: func(r, _ float64) float64 { return 0x1p25 * r / math.Exp(r) },
	Degree: 5, Terms: map[int]Term{0: Pinned(-0.5), 1: Pinned(-0.25), 2: LoadFP32, 3: LoadFP32, 4: LoadFP16, 5: LoadFP16},
})

// geluFP32 finds a*tail(a) as q * e^(-a^2/2), where q is a quotient of two polynomials:
//
//  1. q comes from a reciprocal of only 14 bits, so it falls short by a small share, miss.
//  2. Rounding a^2 would cost up to 64 ULP. So a is split after 12 bits, and its high part squares exactly.
//  3. The exponential is 2^n * e^r. Since e^miss is about 1 + miss, adding miss to r mends q, and most of its rounding.
//
// Limiting a is all the special handling that infinity needs.
//
// Error, in ULPs at most: near a = 0, 3 from the roundings in q, which fade as 1/a^2. Everywhere, 1.3 from
// those of r and e^r, 0.6 from the two fits, and 0.5 from the product. They do not all peak together.
func geluFP32(x Float) Float {
	a := geluSize(x)
	c := geluRatio.Coefficients(a)
	top := Mul(a, geluNumerator(a, c))
	minusRest := geluMinusRest(a, c)
	guess := CloseRecip(Mad(top, -c[8], minusRest))
	q := Mul(top, guess)
	miss := Mad(minusRest, guess, Mad(q, -c[8], 1))

	high := Head(a, 12)
	minusLow := Sub(high, a)
	small := Mad(minusLow, Mad(minusLow, -0.5, high), miss) // miss - (a^2 - high^2)/2
	square := Mul(high, high)                               // exact
	n, field := SplitExponent(square, -ShortLog2E/2, WholeOrigin+ExponentBias-1)
	r := Mad(Mad(n, 2*Ln2High, square), -0.5, Mad(n, -Ln2Low, small))
	// The factors 4, 1/2 and 1/2 keep this product normal for the smallest x, and the scale normal for the largest a.
	p := Mul(q, Mad(r, geluDecay.At(r), -0.5))
	return CopySign(Mad(p, PowerOfField(field), Max(x, 0)), x)
}

// geluSize is |x| up to geluLimit. It keeps a negative NaN, as Max(x, 0) keeps a positive one.
func geluSize(x Float) Float { return Min(AbsKeepNaN(x), geluLimit) }

// Near x = 2^-126 the result is x - x/2, which should flush to zero. But the multiply-add drops a product that
// underflows, and would give x if the tail came out just under 1/2. So the fit aims this much too high at a = 0,
// and then leans towards the near side of the ties that the contract names, and of one of fp16's at 3.45.
const geluLift = 0.0004

var geluExp2 = CoarseExp2{Cubic: Exp2Cubic("gelu_cubic"), Shrink: 3}

// log2(normalTail(a)) in fixed point. Nesting reaches degree 15 in six steps, and beats Horner's rule with seven.
var geluLog2Tail = Fit(Polynomial{
	Name: "gelu_bf16", Of: func(a float64) float64 {
		near := func(at float64) float64 { return math.Exp(-16 * (a - at) * (a - at)) }
		return geluExp2.Fixed(math.Log2(normalTail(a)) + geluLift*((1-80*a)*math.Exp(-8*a)+1.5*near(0.75)-3*near(3.45)))
	},
	On:     Range{Lo: 0, Hi: geluLimit},
	Weight: func(a, _ float64) float64 { return (1 + 2*math.Exp(-64*a)) * 0x1p8 * math.Ln2 / FieldStep },
	Steps: func(a Float, c []float64) Float {
		u := Mad(a, c[0], c[1])
		u = Mad(Mad(u, u, c[2]), u, c[3])
		square := Mad(u, u, c[4])
		return Mad(Mad(square, u, c[5]), square, c[6])
	},
	Start: []float64{-0.025865, 0.672326, 0.843941, -0.776715, 0.33912, -0.498073, 1.418326},
	Terms: ShortTerms(7, 2, 3, 4, 5),
})

// geluBF16 finds tail(a) as 2^t to 13 bits, where t is a polynomial in a. Beyond geluLimit the result is max(x, 0).
//
// Error, in ULPs: 0.5 from rounding, 0.07 from the fit, 0.04 from rounding its steps, and 0.03 from the exponential.
func geluBF16(x Float) Float {
	if x.Target().IEEESpecials() { // this chip's NaN survives rounding, so the edges need no test
		a := geluSize(x)
		p, scale := geluExp2.Parts(geluLog2Tail.At(a), 1)
		return RoundArithmetic(Mad(Neg(Mul(a, scale)), p, Max(x, math.Copysign(0, -1))))
	}
	a := Abs(x)
	p, scale := geluExp2.Parts(geluLog2Tail.At(a), -1)
	scaled := Mul(a, scale)
	number, inside := Classify(a, geluLimit)
	return CopySign(Rectifier(x, number, inside, func(ramp Float) Float { return Mad(scaled, p, ramp) }), x)
}
