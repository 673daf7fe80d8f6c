package kernels

import . "github.com/sfpugen/sfpugen/dsl"

// PowReduce writes a normal |x| as 2^e * m exactly, with m in [181/256, 181/128),
// which is nearly [sqrt(1/2), sqrt(2)). It returns e, and u = (1 - m)/2.
// For any other x both are finite, and |e| is at least 126.
func PowReduce(x Float) (e, u Float) {
	const carry uint32 = 0x804b0000 // lifts 181/128 into the next binade, and flips the sign
	raised := IAdd(x.Bits(), carry)
	e = Add(ToFloat(BiasedExponent(raised.AsFloat())), -127)
	minusHalfM := ISub(WithMantissa(0.5, raised).Bits(), carry).AsFloat()
	u = Add(minusHalfM, 0.5)
	return e, u
}

// powQuotient returns s = u/(1 - u) = (1 - m)/(1 + m) as u*(1 + u)*(1 + u^2)*(1 + u^4),
// which needs no constant and few waits. It falls short by a factor of u^8, at most 2^-18.1.
func powQuotient(u Float) Float {
	square := Mul(u, u)
	twoTerms := Mad(u, u, u)
	fourth := Mul(square, square)
	fourTerms := Mad(twoTerms, square, twoTerms)
	return Mad(fourTerms, fourth, fourTerms)
}

// powFineQuotient is powQuotient to nine terms, for 22 bits in 1 + s, in as many operations but more waits.
// 1 + s is 1/(1 - u), so no reciprocal needs to be kept. near has six terms, and is ready sooner.
func powFineQuotient(u Float) (near, s Float) {
	twoTerms := Mad(u, u, u)
	threeTerms := Mad(u, twoTerms, u)
	cube := Sub(threeTerms, twoTerms)
	near = Mad(threeTerms, cube, threeTerms)
	s = Mad(near, cube, threeTerms)
	return near, s
}

// powLead is log2(m)/s at the middle of its range, so that the rest is smallest.
// Its 11 bits keep its product with sHi exact.
const powLead = -2.900390625

// log2(m)/s - powLead as a polynomial in s^2, in ULPs of a power near 2^128:
//
//	go run ./tools/fit -f '2.900390625-2/ln2*atanh(sqrt(x))/sqrt(x)' -on 0,0.02947 -weight 5.16e8 -terms fp32,fp32,fp16,fp16
var powLog2Coefficients = []float64{0x1.eb89b2p-7, -0x1.ec70f6p-1, -0x1.274p-1, -0x1.bb8p-2}

// powLeading returns e + powLead*sHi as hi, of 12 bits, and the rest.
func powLeading(e, sHi Float) (hi, lo Float) {
	hi = Head(Mad(sHi, powLead, e), 12)
	lo = Mad(sHi, powLead, Sub(e, hi))
	return hi, lo
}

// powSplitQuotient returns s = u/(1 - u), and the same more exactly as sHi + sLo. Rounding
// sHi to 8 bits makes its products exact, and the division's residual restores the rest.
func powSplitQuotient(u Float) (s, sHi, sLo Float) {
	near, s := powFineQuotient(u)
	sHi = RoundBF16(near)
	// Grouped so, the only inexact product is of third order.
	gap := Sub(u, sHi)
	residual := Mad(sHi, gap, Mad(sHi, sHi, gap)) // u - sHi*(1 - u)
	sLo = Mad(residual, s, residual)
	return s, sHi, sLo
}

// PowLog2 returns log2 |x| as hi + lo from the PowReduce of a normal x, with 12 bits in hi and
// |lo| below |hi|/128. It is exact at powers of two.
//
// log2 m = -2/ln(2) * atanh(s) with s = (1 - m)/(1 + m), so |s| < 0.172.
//
// Over every m, the relative error is below 2^-29, which is 2.8 ULPs of a power near 2^128.
// The fit and the roundings of z, the polynomial, the residual and lo share it.
// The absolute error is below 2^-30.2, which is 0.15 ULPs of a power with |y| = 16.
func PowLog2(e, u Float) (hi, lo Float) {
	s, sHi, sLo := powSplitQuotient(u)
	z := Mad(sLo, Add(sHi, s), Mul(sHi, sHi)) // (sHi + sLo)^2, rounded once
	w := Horner(z, powLog2Coefficients...)
	hi, lo = powLeading(e, sHi)
	lo = Mad(sLo, Add(w, powLead), lo)
	lo = Mad(sHi, w, lo)
	return hi, lo
}

// PowLog2Absolute is PowLog2 in two operations fewer, for a small exponent, to
// which only the absolute error matters. It rounds s before the series.
//
// Over every m, the error is below 2^-29.6, which is 0.23 ULPs of a power with |y| = 16.
func PowLog2Absolute(e, u Float) (hi, lo Float) {
	_, sHi, sLo := powSplitQuotient(u)
	s := Add(sHi, sLo)
	w := Horner(Mul(s, s), powLog2Coefficients...)
	hi, lo = powLeading(e, sHi)
	lo = Mad(sLo, powLead, lo)
	lo = Mad(s, w, lo)
	return hi, lo
}

// powReduceNormal is PowReduce with e = NaN for an x that is not normal.
func powReduceNormal(x Float) (e, u Float) {
	e, u = PowReduce(x)
	e = Mad(powProbe(x), 0, e)
	return e, u
}

// log2(m)/s as a polynomial in s^2, in bf16 ULPs of a power near 2^128. It borrows
// a coefficient from the fp32 table, so that a programmable register serves both:
//
//	go run ./tools/fit -f '-2/ln2*atanh(sqrt(x))/sqrt(x)' -on 0,0.02947 -weight 7872 -terms fp32,-0x1.ec70f6p-1,fp16
var powLog2BF16Coefficients = []float64{-0x1.71547p1, -0x1.ec70f6p-1, -0x1.2dcp-1}

// PowLog2BF16 returns log2 |x| for a normal fp32 x, by PowLog2's series in single
// precision. It is exact at powers of two.
//
// Over every m, the relative error is below 2^-20.7, which is 0.014 bf16 ULPs of a power near 2^128.
func PowLog2BF16(x Float) Float {
	e, u := PowReduce(x)
	s := powQuotient(u)
	p := Horner(Mul(s, s), powLog2BF16Coefficients...)
	s = Mad(u, s, u) // 1 + s has more good bits than s
	return Mad(s, p, e)
}
