package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Sqrt is tt-metal's sqrt_tile.
var Sqrt = Define(Kernel{
	Name: "sqrt",
	Doc: "The square root, from a guess at its reciprocal that x's bits give, and a correction. " +
		"Zeros and subnormals give a zero of their sign, and negative numbers NaN.",
	Body:   ByFormat(sqrtFP32, sqrtBF16),
	NoInit: true, // other ops borrow the constants of tt-metal's init
	Replaces: Op{
		Function: "calculate_sqrt", TTNN: "ttnn.sqrt(x)",
		// tt-metal is quicker only where it both stops at 10 bits and skips the special values.
		Unless:  []map[string]any{{"APPROXIMATION_MODE": true, "FAST_APPROX": true}},
		NotFP16: true, // only the roots of bf16 numbers are sure to be rounded correctly
	},
	Contract: Contract{
		Reference: ulp.Function("sqrt"),
		Accuracy: append([]Bound{{Dst: FP32, MaxULP: 0.9, Exact: true}, {Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
			nearestAt(Bound{Dst: FP32}, 1.25, 1.5, 1.75, 2, 2.5, 3, 3.5)...),
		Cycles: []CycleBudget{{Dst: FP32, WormholeB0: 20.75, Blackhole: 17.25}, {Dst: BF16, WormholeB0: 15.75, Blackhole: 12.25}},
	},
})

// sqrtFP32 refines a guess of 9 bits by a series in its residual.
//
// Error, in ULPs: 0.5 from the last step, 0.25 from rounding x*guess, 0.125 from the residual, and 0.05 from the series.
func sqrtFP32(x Float) Float {
	if !x.Target().IEEESpecials() {
		y := CopySign(SqrtInRange(x, Fine), x)
		return Select(Negative(Flush(x)), NaN(x), y)
	}
	guess := Abs(rootGuess(x)) // that of infinity is negative
	estimate := signedProduct(x, guess)
	return rootStep(estimate, Mad(estimate, guess, -1), nanIfNegative(x))
}

var sqrtCorrection = rootTable("sqrt_bf16", quadraticRange, map[int]Term{0: Pinned(-1.125), 1: LoadFP16})

// sqrtBF16 finds the root to about 13 bits. Only 256 roots differ by more than a power of two,
// and the fit keeps each of them on the right side of the nearest tie.
func sqrtBF16(x Float) Float {
	if x.Target().IEEESpecials() {
		seed := rootSeed(x, quadraticOrigin)
		scaled := signedProduct(x, seed)
		correction, _ := rootCorrection(scaled, seed, sqrtCorrection)
		return RoundArithmetic(Mad(scaled, correction, nanIfNegative(x)))
	}
	// A seed below that of infinity comes from a NaN or a negative x. With 31 added, the constant
	// that tests for that also serves as a shift of -1, which saves a register and a copy of x.
	const infinitySeed = quadraticOrigin - InfinityBits/2
	lessInfinity := x.Bits().Const(31 - infinitySeed)
	seed := ISub(quadraticOrigin, Shift(x.Bits(), lessInfinity)).AsFloat()
	scaled := Mul(x, seed)
	correction, _ := rootCorrection(scaled, seed, sqrtCorrection)
	zeroOrNaN := ISub(uint32(SignBit), BiasedExponent(x)).AsFloat() // just below the bits of -0 are those of positive NaNs
	return TruncateToDst(Select(Not(Negative(IAdd(seed.Bits(), lessInfinity))), RoundBF16(Mul(scaled, correction)), zeroOrNaN))
}
