package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// GeluDerivative is tt-metal's gelu_derivative_tile, in both modes.
var GeluDerivative = Define(Kernel{
	Name: "gelu_derivative",
	Doc: "The slope of gelu. With a = |x| it is -dip(a) for a negative x, and 1 + dip(a) for a positive one. " +
		"The dip is computed as (a - root) times an exponential, so it keeps its relative accuracy in the tail. Results below 2^-126 are -0.",
	Body:     ByFormat(geluDerivativeFP32, geluDerivativeBF16),
	Replaces: Op{Function: "calculate_gelu_derivative_polynomial", NotFP16: true, TTNN: "ttnn.gelu_bw(ttnn.ones_like(x), x)[0]"},
	Contract: Contract{
		Reference: ulp.Function("gelu_derivative"),
		Accuracy:  append([]Bound{{Dst: FP32, MaxULP: 4.4}, {Dst: BF16, MaxULP: 0.8}}, nearestAt(Bound{Dst: BF16}, -0.4375, 0x1.4p-9)...),
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 78.5, Blackhole: 71.5}, {Dst: BF16, WormholeB0: 39.75, Blackhole: 36.75}},
	},
})

// gelu has its minimum at -dipRoot. From dipLimit on, the dip is below 2^-126.
const dipRoot, dipLimit = 0.751791524693564457, 13.375

// dipShare returns dip(a)/(a - dipRoot) * e^(a^2/2), which falls slowly, from 0.67 to 0.42.
func dipShare(a float64) float64 {
	return (a/math.Sqrt(2*math.Pi) - normalTail(a)*math.Exp(a*a/2)) / (a - dipRoot)
}

// -log(2*dipShare(a)), as a quotient of two quartics. The 2 centres it on zero, which keeps its roundings small.
var dipLog = Fit(Polynomial{
	Name: "dip_log", Of: func(a float64) float64 { return -math.Log(2 * dipShare(a)) }, On: Range{Hi: dipLimit},
	Weight: func(_, _ float64) float64 { return 0x1p24 },
	Steps: func(a Float, c []float64) Float {
		return Mul(Horner(a, c[:5]...), ApproxRecip(Neg(dipMinusDenominator(a, c))))
	},
	Start: []float64{-14.5096, -4.55867, 1.62673, 1.2383, 0.225785, 50.8582, 63.3281, 33.3959, 8.8125},
})

func dipMinusDenominator(a Float, c []float64) Float {
	return Horner(a, -c[5], -c[6], -c[7], -c[8], -1)
}

var dipDecay = DecayTable("dip_decay", LoadFP16)

// geluDerivativeFP32 finds the dip as (a - dipRoot)/2 * e^-t, with t = a^2/2 + dipLog(a).
//
//  1. Rounding a^2 would cost up to 64 ULP. So a is split after 8 bits, and its high part squares exactly.
//  2. The exponential is 2^n * e^-r. The small terms of t join r only when n's share has left the square.
//  3. The root is taken away in two parts, which keeps the relative accuracy beside it.
//
// Error, in ULPs at most: 1.5 from dipLog and 1.3 from a - dipRoot, both near a = 0; 1.5 from the
// roundings in r, for a large a; 0.8 from e^-r; and 0.5 from the product.
func geluDerivativeFP32(x Float) Float {
	a := limitedSize(x, dipLimit)
	c := dipLog.Coefficients(a)
	guess, miss := FineRecip(dipMinusDenominator(a, c))
	rough := Mul(Horner(a, c[:5]...), guess)

	high := RoundBF16(a)
	low := Sub(a, high)
	small := Mad(low, Mad(low, 0.5, high), Mad(rough, miss, rough))
	square := Mul(high, high) // exact
	n, field := SplitExponent(Mad(square, 0.5, small), -ShortLog2E, WholeOrigin+ExponentBias+3)
	r := Mad(Mad(n, 2*Ln2High, square), 0.5, Mad(n, Ln2Low, small))

	// A sixteenth, which the scale makes up for, keeps that scale normal for the largest a.
	const rootHigh = 0x1.80ead2p-1
	side := Add(Mad(a, -1.0/16, rootHigh/16), (dipRoot-rootHigh)/16)
	minusDip := CopySign(Mul(Mad(Mul(side, r), dipDecay.At(r), side), PowerOfField(field)), side)
	return Select(Not(Negative(x)), Sub(1, minusDip), minusDip)
}

var dipExp2 = CoarseExp2{Shrink: 3}

// log2(dip(a)/(a - dipRoot)) in fixed point. Nesting reaches degree 8 in six steps, with a quarter of the error of Horner's rule.
var dipLog2 = Fit(Polynomial{
	Name: "dip_bf16", Of: func(a float64) float64 { return dipExp2.Fixed(math.Log2(dipShare(a)) - a*a/2*math.Log2E) }, On: Range{Hi: dipLimit},
	Weight: func(_, _ float64) float64 { return 0x1p8 * math.Ln2 / FieldStep },
	Steps: func(a Float, c []float64) Float {
		line := Mad(a, c[0], c[1])
		u := Mad(line, a, c[2])
		u = Mad(Mad(u, u, c[3]), u, c[4])
		return Mad(Mad(u, line, c[5]), line, c[6])
	},
	Start: []float64{0.008258299, -0.1101584, 0.3165658, 0.1015464, -20.6197, -4.551785, 1.005273},
})

// geluDerivativeBF16 finds the dip as (a - dipRoot) * 2^t, where t is a polynomial in a. It adds that to a step from -0 to 1.
//
// Error, in ULPs: 0.5 from rounding, 0.26 from the fit and the roundings of its steps, and 0.03 from the exponential.
func geluDerivativeBF16(x Float) Float {
	a := Abs(x)
	p, scale := dipExp2.Parts(dipLog2.At(a), 1)
	sign := CopySign(1, x)
	side := Mad(sign, -dipRoot, x)
	number, inside := Classify(a, dipLimit-0x1p-4) // the last bf16 with a normal dip
	y := x
	If(number, func() {
		Assign(&y, CopySign(Mad(sign, 0.5, 0.5), x))
		If(inside, func() { Assign(&y, RoundBF16(Mad(Mul(p, side), scale, y))) })
	})
	return y
}
