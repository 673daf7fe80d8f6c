package kernels

import . "github.com/sfpugen/sfpugen/dsl"

// log2(m)/s, in z = s^2.
var powLog2BF16Table = Fit(Polynomial{
	Name:   "pow_log2_bf16",
	Of:     powSeries,
	On:     Range{Hi: powLargestS * powLargestS},
	Weight: RelativeError,
	Degree: 2,
	Terms:  map[int]Term{0: LoadFP32, 1: LoadFP32, 2: LoadFP16},
})

// powLog2BF16 returns log2 |x| for a normal fp32 x, by PowLog2's series in single
// precision. It is exact at powers of two, and its relative error is below 2^-20.7.
func powLog2BF16(x Float) Float { return powLog2Series(PowReduce(x)) }

// powLog2Series is powLog2BF16 after the reduction.
func powLog2Series(e, u Float) Float {
	// s = u*(1 + u)*(1 + u^2)*(1 + u^4) has one term fewer than powQuotient, and fewer waits.
	square := Mul(u, u)
	twoTerms := Mad(u, u, u)
	fourth := Mul(square, square)
	fourTerms := Mad(twoTerms, square, twoTerms)
	s := Mad(fourTerms, fourth, fourTerms)
	p := powLog2BF16Table.At(Mul(s, s))
	s = Mad(u, s, u) // the ninth term
	return Mad(s, p, e)
}

// These give logGap. An exponent below 4 hardly magnifies the logarithm's error, and then only the absolute one matters.
var (
	powLog2ShortTable = Fit(Polynomial{
		Name: "pow_log2_short", Of: logGap, On: Range{Lo: -1, Hi: 0}, Weight: logGapRelative,
		Steps: func(g Float, c []float64) Float {
			line := Mad(g, c[0], c[1])
			quadratic := Mad(line, g, c[2])
			quartic := Mad(quadratic, quadratic, c[3])
			return Mad(Mad(quartic, line, c[4]), quartic, c[5])
		},
		Start: []float64{-0.134521, -0.417236, -0.472783, -0.713379, -1.033076, -0.848633}, Terms: ShortTerms(6, 0, 1, 3, 5),
	})
	powLog2RoughTable = Fit(Polynomial{
		Name: "pow_log2_rough", Of: logGap, On: Range{Lo: -1, Hi: 0}, Weight: func(g, _ float64) float64 { return g*g + g },
		Degree: 3, Terms: ShortTerms(4, 0, 1, 2, 3),
	})
)

// powLog2Short returns log2 |x| for any x of at most 16 bits, zero, infinity and NaN included.
// counted is the same as log where x is not normal, and elsewhere has a mantissa that is not zero.
//
// With |x| = 2^e * m and m in [1, 2), the bits of |x| read as a fixed-point number give the linear
// interpolant e + m - 1. A polynomial that vanishes at both ends of the binade adds the rest.
func powLog2Short(x Float, gap *Table) (log, counted Float) {
	const minusInfinityBits uint32 = 0xff800000
	size := Abs(x)
	flushed := Flush(size)
	// The bits count steps from -Inf towards zero, so that log2 0 needs no test.
	counted = ISub(minusInfinityBits, ShiftRight(flushed.Bits(), 8)).AsFloat()
	counted = Mad(size, chordStep, counted) // changes nothing unless x is infinite or NaN
	return aboveChord(Mad(counted, chordStep, chordOrigin), size, gap), counted
}

// powLog2Signed is powLog2Short, but gives NaN for a negative normal x, and only -127 for zero.
//
// Here the bits count upwards, so that +Inf lands on infinity's, and the negative numbers on the NaNs above it.
// -Inf lands just past those.
func powLog2Signed(x Float, gap *Table) Float {
	size := Abs(x)
	counted := IAdd(ShiftRight(Flush(x).Bits(), 8), InfinityBits-InfinityBits>>8).AsFloat()
	counted = Mad(size, chordStep, counted) // changes nothing unless x is infinite or NaN
	return aboveChord(Mad(counted, chordStep, -(ExponentBias+0x1p127*chordStep+1)), size, gap)
}

// aboveChord turns the linear interpolant into log2(size).
func aboveChord(linear, size Float, gap *Table) Float {
	g := Sub(1, WithExponent(size, 127))
	return Mad(Mad(g, g, g), gap.At(g), linear)
}
