package kernels

import (
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Log1p is tt-metal's log1p_tile, in bf16.
var Log1p = Define(Kernel{
	Name:     "log1p",
	Doc:      "log(1 + x), from the bits of 1 + x and a polynomial in its mantissa. It is -Inf at -1, and NaN below.",
	Body:     log1pBF16,
	Dst:      BF16,
	Replaces: Op{Function: "calculate_log1p", NotFP16: true, TTNN: "ttnn.log1p(x)"},
	Contract: Contract{
		Reference: ulp.Function("log1p"),
		Accuracy:  []Bound{{Dst: BF16, MaxULP: 0.58}},
		Cycles:    []CycleBudget{{Dst: BF16, WormholeB0: 25, Blackhole: 23.5}},
	},
})

// log1pScale multiplies the sum in log1pBF16. It is short, so that the chord stays exact, and ln(2) over it is nearly a bf16.
const log1pScale = 160

var log1pGap = Fit(Polynomial{
	Name: "log1p_gap", Of: func(h float64) float64 { return log1pScale * logGap(-1-h) }, On: Range{Lo: -1, Hi: 0},
	Weight: func(h, _ float64) float64 { return logGapRelative(-1-h, 0) / log1pScale },
	Degree: 3, Terms: ShortTerms(4, 0, 1, 2, 3),
})

// log1pBF16 returns x where that is the nearest result. Elsewhere 1 + x is exact, or so large that its rounding does not count.
// Its bits give the chord of log2 between powers of two, and a polynomial in its mantissa adds the gap above that.
// The polynomial is zero at both ends, so the sum keeps its relative accuracy on both sides of x = 0.
//
// Error, in ULPs: 0.5 from rounding, and up to 0.08 from the short ln(2) or the polynomial.
func log1pBF16(x Float) Float {
	w := Add(x, 1)
	h := Sub(WithExponent(w, ExponentBias), 2)
	// Where the sum is below 1, |x| is below 0.0044.
	plusGap := func(chord Float) Float { return Mad(Mad(h, h, h), log1pGap.At(h), chord) }
	if x.Target().IEEESpecials() {
		// This chord is infinite or NaN just where the result is.
		sum := plusGap(Mad(chordOfFlushed(w, w, log1pScale*chordStep), -log1pScale*chordStep, log1pScale*chordOrigin))
		return Select(Not(belowOne(sum)), RoundArithmetic(Mul(sum, Ln2High/log1pScale)), x)
	}
	sum := plusGap(Mad(ToFloat(w.Bits()), log1pScale*0x1p-23, -log1pScale*ExponentBias))
	y := Select(All(Not(belowOne(sum)), ILess(w.Bits(), InfinityBits)), RoundBF16(Mul(sum, Ln2High/log1pScale)), x)
	If(Negative(IAdd(w.Bits(), -1)), func() {
		Assign(&y, -infinity)
		If(Negative(w), func() { Assign(&y, NaN(x)) })
	})
	return y
}
