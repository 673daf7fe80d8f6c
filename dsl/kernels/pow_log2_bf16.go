package kernels

import . "github.com/sfpugen/sfpugen/dsl"

var powLog2BF16Coefficients = []float64{-0x1.71547p1, -0x1.ec70f6p-1, -0x1.2dcp-1}

// PowLog2BF16 returns log2 |x| for a normal fp32 x, by PowLog2's series in single
// precision. It is exact at powers of two, and its relative error is below 2^-20.7.
func PowLog2BF16(x Float) Float {
	e, u := PowReduce(x)
	// s = u*(1 + u)*(1 + u^2)*(1 + u^4) has one term fewer than powQuotient, and fewer waits.
	square := Mul(u, u)
	twoTerms := Mad(u, u, u)
	fourth := Mul(square, square)
	fourTerms := Mad(twoTerms, square, twoTerms)
	s := Mad(fourTerms, fourth, fourTerms)
	p := Horner(Mul(s, s), powLog2BF16Coefficients...)
	s = Mad(u, s, u) // the ninth term
	return Mad(s, p, e)
}

var powLog2ShortCoefficients = []float64{-0x1.c55178p-2, -0x1.1d3c16p-2, -0x1.9adfbep-3, -0x1.2fp-3, -0x1.864p-4, -0x1.5b8p-5, -0x1.264p-7}

// powLog2Short returns log2 |x| for any x of at most 16 bits, zero, infinity and NaN included.
//
// With |x| = 2^e * m and m in [1, 2), the bits of |x| read as a fixed-point number give the linear
// interpolant e + m - 1. A polynomial that vanishes at both ends of the binade adds the rest.
// The special cases fall into place as they do in Log2Reduce.
func powLog2Short(x Float) Float {
	const step = 0x1p-119 // 1 / (2^15 spacings of the largest floats)
	size := Abs(x)
	flushed := Mul(size, 1)
	top := ISub(powInfinityBits, ShiftRight(flushed.Bits(), 8)).AsFloat()
	top = Mad(size, -step, top) // changes nothing unless x is infinite or NaN
	linear := Mad(top, -step, 385)
	g := Sub(1, WithExponent(size, 127))
	log := Mad(Mad(g, g, g), Horner(g, powLog2ShortCoefficients...), linear)
	return log
}
