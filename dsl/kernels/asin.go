package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Asin is tt-metal's asin_tile.
var Asin = Define(Kernel{
	Name:     "asin",
	Doc:      "The arcsine, from a square root and a polynomial. Beyond -1 and 1 it is NaN.",
	Body:     ByFormat(asinFP32, asinBF16),
	Replaces: Op{Function: "calculate_asin", NotFP16: true, TTNN: "ttnn.asin(x)"},
	Contract: Contract{
		Reference: ulp.Function("asin"),
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1.7}, {Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
	},
})

// asinFoldFrom is where the result passes 1/2 by enough that folding cancels less than a bit.
const asinFoldFrom = 0.5625

// asin(r) = r + r*s*series(s), with s = r^2.
var asinSeries = Fit(Polynomial{
	Name: "asin_fp32", Of: func(s float64) float64 { r := math.Sqrt(s); return (math.Asin(r)/r - 1) / s },
	On: Range{Lo: 1e-5, Hi: asinFoldFrom * asinFoldFrom}, Weight: func(s, _ float64) float64 { return 0x1p24 * s },
	Degree: 4, Terms: ShortTerms(5, 2, 3, 4),
})

// asinFP32 takes a polynomial in r = |x| where that is small. Elsewhere it folds the steep end
// of the curve onto the flat one: the result is pi/2 - 2*asin(r) with r = sqrt((1 - |x|)/2).
//
// Error, in ULPs: the most is just after the fold. There it is 0.7 from the root, 0.5 from the polynomial and 0.7 from the constant pi/2, less what cancels.
func asinFP32(x Float) Float {
	a := Abs(x)
	half := Mul(Sub(1, a), 0.5)
	folded := Not(ILess(a.Bits(), BitsOf(asinFoldFrom)))
	r := Select(folded, SqrtInRange(half, Fine), a)
	s := Mul(r, r)
	y := Mad(Mul(r, s), asinSeries.At(s), r)
	If(folded, func() {
		Assign(&y, Mad(y, -2, math.Pi/2))
		If(Negative(half), func() { Assign(&y, NaN(x)) })
	})
	return CopySign(y, x)
}

// angleOverSine takes the angle's cosine.
func angleOverSine(cosine float64) float64 { return math.Acos(cosine) / math.Sqrt(1-cosine*cosine) }

// An arcRatio is sign*asin(x)/x as a polynomial in sqrt(scale * (1 - x^2)), in which it is smooth at both ends.
// The scale spares the polynomial's first step its multiplication, so that step can finish the root.
type arcRatio struct {
	scale float64
	chain func(shiftedRoot Float, c []float64) Float
	table *Table
}

func fitArcRatio(name string, r arcRatio, sign float64, terms map[int]Term, start ...float64) arcRatio {
	r.table = Fit(Polynomial{
		Name: name, On: Range{Hi: 0.99999 * math.Sqrt(r.scale)}, Weight: RelativeError,
		Of:    func(root float64) float64 { return sign * angleOverSine(root/math.Sqrt(r.scale)) },
		Steps: func(root Float, c []float64) Float { return r.chain(Add(root, c[0]), c[1:]) },
		Start: start, Terms: terms,
	})
	return r
}

// at returns the ratio to about 14 bits, and tests that x is from -1 to 1.
func (r arcRatio) at(x Float) (ratio Float, defined Cond) {
	w := Mad(Mul(x, -r.scale), x, r.scale)
	_, scaled, correction := RootFactors(w, nil)
	c := r.table.Coefficients(Mul(scaled, correction))
	defined = Not(Negative(w)) // a NaN takes the sign of the product
	if x.Target().IEEESpecials() {
		defined = AtMost(Abs(x), 1)
	}
	return r.chain(Mad(scaled, correction, c[0]), c[1:]), defined
}

// evenSextic is a cubic in u^2, in three steps.
func evenSextic(u Float, c []float64) Float {
	square := Mad(u, u, c[0])
	return Mad(Mad(square, square, c[1]), square, c[2])
}

var asinRatio = fitArcRatio("asin_bf16", arcRatio{scale: 0x1.dcp-4, chain: evenSextic}, 1,
	map[int]Term{0: LoadFP16, 1: LoadFP16, 2: Pinned(1), 3: LoadFP16}, -0.827, -0.19, 1, 0.955)

// asinBF16 is x times that ratio. The fit keeps each result on the right side of the nearest tie.
func asinBF16(x Float) Float {
	ratio, defined := asinRatio.at(x)
	return Select(Not(defined), NaN(x), CopySign(RoundBF16(Mul(x, ratio)), x))
}
