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
		Accuracy:  []Bound{{Dst: FP32, MaxULP: 1.6}, {Dst: BF16, MaxULP: 0.5, CorrectlyRounded: true}},
		Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 43, Blackhole: 41.5}, {Dst: BF16, WormholeB0: 23.5, Blackhole: 22.5}},
	},
})

// From asinFoldFrom on, r is below 1/2, so doubling its error costs half as much.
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
// Error, in ULPs: the most is after the fold, which doubles the errors of the root and the polynomial. The constant pi/2 adds 0.7.
func asinFP32(x Float) Float {
	a := Abs(x)
	half := Mul(Sub(1, a), 0.5)
	folded := Not(ILess(a.Bits(), BitsOf(asinFoldFrom)))
	r := Select(folded, SqrtInRange(half, Fine), a)
	s := Mul(r, r)
	y := Mad(Mul(r, s), asinSeries.At(s), r)
	y = CopySign(Select(folded, Mad(y, -2, math.Pi/2), y), x)
	return Select(Negative(half), NaN(x), y)
}

// angleOverSine takes the angle's cosine.
func angleOverSine(cosine float64) float64 { return math.Acos(cosine) / math.Sqrt(1-cosine*cosine) }

// An arcRatio is asin(x)/x, negated or less a constant, as a polynomial in sqrt(scale * (1 - x^2)). In that it is smooth at both ends.
// The scale spares the polynomial's first step its multiplication, so that step can finish the root.
type arcRatio struct {
	scale, sign, less float64
	chain             func(shiftedRoot Float, c []float64) Float
	table             *Table
}

// fitted declares r's table.
func (r arcRatio) fitted(name string, terms map[int]Term, start ...float64) arcRatio {
	ratio := func(root float64) float64 { return angleOverSine(root / math.Sqrt(r.scale)) }
	r.table = Fit(Polynomial{
		Name: name, Of: func(root float64) float64 { return r.sign*ratio(root) - r.less }, On: Range{Hi: 0.99999 * math.Sqrt(r.scale)},
		Weight: func(root, _ float64) float64 { return 1 / ratio(root) },
		Steps:  func(root Float, c []float64) Float { return r.chain(Add(root, c[0]), c[1:]) },
		Start:  start, Terms: terms,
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

var asinExcess = arcRatio{scale: 0x1.dcp-4, sign: 1, less: 1, chain: evenSextic}.
	fitted("asin_bf16", map[int]Term{0: LoadFP16, 1: LoadFP16, 2: Pinned(1), 3: LoadFP16}, -0.827, -0.19, 1, -0.045)

// asinBF16 is x + x*excess, in which the smallest x cannot underflow. The fit keeps each result on the right side of the nearest tie.
func asinBF16(x Float) Float {
	excess, defined := asinExcess.at(x)
	return Select(Not(defined), NaN(x), CopySign(RoundBF16(Mad(x, excess, x)), x))
}
