package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Erfinv is tt-metal's erfinv_tile.
var Erfinv = Define(Kernel{
	Name: "erfinv",
	Doc: "The inverse of the error function, as x times a smooth function of log(1 - x^2). " +
		"At -1 and 1 it is infinite, and beyond them NaN.",
	Body:     ByFormat(erfinvFP32, erfinvBF16),
	Replaces: Op{Function: "calculate_erfinv", TTNN: "ttnn.erfinv(x)"},
	Contract: Contract{
		Reference: ulp.Function("erfinv"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 3}, {Dst: BF16, MaxULP: 0.56, Monotonic: ulp.Rising}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 69.5, Blackhole: 57}, {Dst: BF16, WormholeB0: 24.75, Blackhole: 18.75}},
	},
})

// erfinvRatio returns erfinv(x)/x, given log2(1 - x^2).
func erfinvRatio(log2 float64) float64 {
	x := math.Sqrt(-math.Expm1(log2 * math.Ln2))
	return math.Erfinv(x) / x
}

// log2(1 + f/1.5)/f. Its argument is a significand less 1.5.
var erfinvLog = Fit(Polynomial{
	Name: "erfinv_log", Of: func(f float64) float64 { return math.Log1p(f/1.5) * math.Log2E / f }, On: Range{Lo: -0.5, Hi: 0.5},
	Weight: func(f, _ float64) float64 { return f * 0x1p22 },
	Degree: 7, Terms: ShortTerms(8, 4, 5, 6, 7),
})

var log2Of1p5 = math.Log2(1.5)

// erfinvRatio of v + log2(1.5), as a polynomial and a quotient. That stands for the two complex poles that slow a polynomial down.
var erfinvCurve = Fit(Polynomial{
	Name: "erfinv_fp32", Of: func(v float64) float64 { return erfinvRatio(v + log2Of1p5) }, On: Range{Lo: -23.6, Hi: -log2Of1p5},
	Weight: ULPError,
	Steps: func(v Float, c []float64) Float {
		return erfinvCurveAt(v, c, func(minusD Float) Float { return Neg(ApproxRecip(minusD)) })
	},
	Start: []float64{0.7942042, -0.11288338, 2.1145369e-3, 2.1700522e-4, 7.8307834e-6, 1.4348685e-7, 1.0998276e-9, -3.505159, 0.40749437, 86.180701},
	Terms: ShortTerms(10, 9),
})

// erfinvCurveAt takes a reciprocal that, as CloseRecip does, turns the sign round.
func erfinvCurveAt(v Float, c []float64, recip func(Float) Float) Float {
	poles := recip(Mad(v, v, c[9]))
	return Mad(Mad(Mad(v, -c[8], -c[7]), poles, Horner(v, c[1:7]...)), v, c[0])
}

// erfinvFP32 needs the logarithm only to an absolute error, so it takes the exponent and the significand as they come.
//
// Error, in ULPs at most: 2 and 0.5 from the two fits, and the rest from the roundings, chiefly of the last three steps.
func erfinvFP32(x Float) Float {
	a := Abs(x)
	gap := Sub(1, a)
	w := Mad(gap, a, gap) // 1 - x^2, with nothing lost to cancelling
	f := Sub(WithExponent(w, ExponentBias), 1.5)
	v := Mad(erfinvLog.At(f), f, Sub(ToFloat(BiasedExponent(w)), ExponentBias))
	ratio := erfinvCurveAt(v, erfinvCurve.Coefficients(v), func(minusD Float) Float {
		guess, miss := FineRecip(minusD)
		return Mad(guess, miss, guess)
	})
	y := CopySign(Mul(x, ratio), x)
	If(Not(belowOne(x)), func() {
		Assign(&y, Mul(x, math.Inf(1)))
		If(Not(Zero(Mad(x, x, -1))), func() { Assign(&y, NaN(x)) })
	})
	return y
}

// For bf16 the polynomial's argument is u = erfinvOrigin - erfinvStep*log2(1 - x^2), from which it takes three steps.
const erfinvOrigin, erfinvStep = -0.7052, 0x1.aap-5

// With w = 2^e * m, what u lacks after erfinvBF16 has taken w's bits for e + m.
var erfinvGap = Fit(Polynomial{
	Name: "erfinv_gap", Of: func(m float64) float64 { return erfinvOrigin + erfinvStep*(m-math.Log2(m)-386) }, On: Range{Lo: 1, Hi: 2},
	Degree: 3, Terms: ShortTerms(4, 1, 2, 3),
})

// The interval reaches the last fp16 number below 1.
var erfinvChain = Fit(Polynomial{
	Name: "erfinv_bf16", Of: func(u float64) float64 { return erfinvRatio((erfinvOrigin - u) / erfinvStep) },
	On: Range{Lo: erfinvOrigin, Hi: erfinvOrigin + 10*erfinvStep}, Weight: RelativeError,
	Steps: func(u Float, c []float64) Float { return squarePlus(Mad(u, u, c[0]), u, c[1], c[2]) },
	Start: []float64{0.7793, 1.5794, 0.425}, Terms: ShortTerms(3, 0, 1, 2),
})

// erfinvBF16 takes the logarithm from the bits of w = 1 - x^2, laid across the largest floats as
// log_bf16.go does. So a zero w makes it infinite, and on Blackhole a negative one makes it NaN.
//
// Error, in ULPs: 0.5 from rounding, 0.03 from the logarithm, and 0.03 from the polynomial.
func erfinvBF16(x Float) Float {
	w := Mad(Neg(x), x, 1)
	ratio := func(shifted Int) Float {
		top := ISub(InfinityBits, shifted).AsFloat()
		return erfinvChain.At(Mad(top, erfinvStep*0x1p-119, erfinvGap.At(WithExponent(w, ExponentBias))))
	}
	if x.Target().IEEESpecials() {
		return RoundArithmetic(signedProduct(x, ratio(ShiftRightSigned(w.Bits(), 8))))
	}
	y := CopySign(RoundBF16(Mul(x, ratio(ShiftRight(w.Bits(), 8)))), x)
	return Select(Negative(w), NaN(x), y) // a NaN takes the sign of -x*x
}
