package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// pow's logarithms sum the series log2 m = -2/ln(2) * atanh(s), where s = (1 - m)/(1 + m) and |s| < 0.172.
//
// Their tables fix the formats: a cheaper one might pass the check, but would spend the margin that the proof needs.

const powLargestS = (256.0 - 181) / (256 + 181)

// powSeries returns log2(m)/s from z = s^2.
func powSeries(z float64) float64 { return -2 * math.Log2E * math.Atanh(math.Sqrt(z)) / math.Sqrt(z) }

// PowReduce writes a normal |x| as 2^e * m exactly, with m in [181/256, 181/128),
// which is nearly [sqrt(1/2), sqrt(2)). It returns e, and u = (1 - m)/2.
// For any other x both are finite, and |e| is at least 126.
func PowReduce(x Float) (e, u Float) {
	raised := IAdd(x.Bits(), powCarry)
	e = Add(ToFloat(BiasedExponent(raised.AsFloat())), -127)
	minusHalfM := ISub(WithMantissa(0.5, raised).Bits(), powCarry).AsFloat()
	u = Add(minusHalfM, 0.5)
	return e, u
}

// powCarry lifts 181/128 into the next binade, and flips the sign.
const powCarry uint32 = 0x804b0000

// powReduceScalar is PowReduce for a positive x, with the work on its bits left to the scalar core.
func powReduceScalar(x Scalar) (e, u Float) {
	raised := x.Add(powCarry)
	e = Add(ToFloat(raised.ShiftRight(23).Int()), -(256 + ExponentBias))
	minusHalfM := raised.And(1<<23 - 1).Add(BitsOf(0.5) - powCarry)
	return e, Add(minusHalfM.Float(), 0.5)
}

// powReduceNormal is PowReduce with e = NaN for an x that is not normal.
func powReduceNormal(x Float) (e, u Float) {
	e, u = PowReduce(x)
	e = Mad(finiteIfNormal(x), 0, e)
	return e, u
}

// powQuotient returns s = u/(1 - u) as the geometric series u + u^2 + ..., which needs no
// constant. s has nine terms, and gives 22 bits of 1 + s = 1/(1 - u). sixTerms is ready sooner.
func powQuotient(u Float) (sixTerms, s Float) {
	twoTerms := Mad(u, u, u)
	threeTerms := Mad(u, twoTerms, u)
	cube := Sub(threeTerms, twoTerms)
	sixTerms = Mad(threeTerms, cube, threeTerms)
	s = Mad(sixTerms, cube, threeTerms)
	return sixTerms, s
}

// powQuotientTail returns what u/(1 - u) has beyond a short sHi: the division's residual, times 1 + s.
func powQuotientTail(u, s, sHi Float) Float {
	// Grouped so, the only inexact product is of third order.
	difference := Sub(u, sHi)
	residual := Mad(sHi, difference, Mad(sHi, sHi, difference)) // u - sHi*(1 - u)
	sLo := Mad(residual, s, residual)
	return sLo
}

// powLead is log2(m)/s at the middle of its range, so that the rest of the series is smallest.
// Its 11 bits keep its product with sHi exact.
const powLead = -2.900390625

// powLeadingTerm returns e + powLead*sHi as hi, of 12 bits, and the rest.
func powLeadingTerm(e, sHi Float) (hi, lo Float) {
	hi = Head(Mad(sHi, powLead, e), 12)
	lo = Mad(sHi, powLead, Sub(e, hi))
	return hi, lo
}

// log2(m)/s - powLead, as a polynomial in s^2 with its root taken out.
var powLog2Table = Fit(Polynomial{
	Name:  "pow_log2",
	Of:    func(s float64) float64 { return powSeries(s*s) - powLead },
	On:    Range{Lo: -powLargestS, Hi: powLargestS},
	Steps: func(s Float, c []float64) Float { return powSeriesRest(Mad(s, s, c[0]), c) },
	Start: []float64{-0.0155, -0.98, -0.6, -0.43, -0.34},
	Terms: map[int]Term{0: LoadFP32, 1: LoadFP32, 2: LoadFP32, 3: LoadFP16, 4: LoadFP16},
})

// powSeriesRest is that polynomial in z = s^2 + c[0].
func powSeriesRest(z Float, c []float64) Float { return Mul(z, Horner(z, c[1:]...)) }

// PowLog2 returns log2 |x| as hi + lo from the PowReduce of a normal x, with 12 bits in hi and
// |lo| below |hi|/128. It is exact at powers of two, and its relative error is below 2^-29.7.
func PowLog2(e, u Float) (hi, lo Float) {
	sixTerms, s := powQuotient(u)
	sHi := Head(sixTerms, 12)
	sLo := powQuotientTail(u, s, sHi)
	// Measured from the polynomial's root, s^2 is half as large, and so are the roundings that follow.
	c := powLog2Table.Coefficients(s)
	z := Mad(sLo, Add(sHi, s), Mad(sHi, sHi, c[0]))
	w := powSeriesRest(z, c)
	hi, lo = powLeadingTerm(e, sHi)
	lo = Mad(sLo, Add(w, powLead), lo)
	lo = Mad(sHi, w, lo)
	return hi, lo
}

// log2(m)/s - powLead, in z = s^2.
var powLog2CoarseTable = Fit(Polynomial{
	Name:   "pow_log2_coarse",
	Of:     func(z float64) float64 { return powSeries(z) - powLead },
	On:     Range{Hi: powLargestS * powLargestS},
	Degree: 3,
	Terms:  map[int]Term{0: LoadFP32, 1: LoadFP32, 2: LoadFP16, 3: LoadFP16},
})

// powLog2Coarse is PowLog2 for a small exponent, to which only the absolute error matters.
// That is below 2^-29.5. It has one term fewer, and rounds s before the series.
func powLog2Coarse(e, u Float) (hi, lo Float) {
	sixTerms, s := powQuotient(u)
	sHi := RoundBF16(sixTerms)
	sLo := powQuotientTail(u, s, sHi)
	s = Add(sHi, sLo)
	w := powLog2CoarseTable.At(Mul(s, s))
	hi, lo = powLeadingTerm(e, sHi)
	lo = Mad(sLo, powLead, lo)
	lo = Mad(s, w, lo)
	return hi, lo
}

// powFineLead is -2/ln(2) to 11 bits.
const powFineLead = -2.884765625

// log2(m)/s - powFineLead + z, in z = s^2.
var powLog2FineTable = Fit(Polynomial{
	Name:   "pow_log2_fine",
	Of:     func(z float64) float64 { return powSeries(z) - powFineLead + z },
	On:     Range{Hi: powLargestS * powLargestS},
	Degree: 4,
	Terms:  map[int]Term{0: LoadFP32, 1: LoadFP32, 2: LoadFP32, 3: LoadFP16, 4: LoadFP16},
})

// powLog2Fine is PowLog2 with a relative error below 2^-32.3, and |lo| below |hi|/2000.
//
// The series' second coefficient is near -1, so log2 m = powFineLead*s - s^3 + s*w, where |w| < 0.0007.
// The first two terms are summed almost exactly, and the roundings in w hardly count.
func powLog2Fine(e, u Float) (hi, lo Float) {
	sixTerms, s := powQuotient(u)
	sHi := Head(IAdd(sixTerms.Bits(), 0x7ff).AsFloat(), 12) // rounded, which halves sLo and its errors
	uHi, uLo := Split(u)
	residual := Mad(sHi, uLo, Mad(sHi, uHi, Sub(u, sHi))) // u - sHi*(1 - u), with exact products
	s = Mad(u, s, u)                                      // a tenth term
	sLo := Mad(residual, s, residual)

	z := Mul(s, s)
	w := powLog2FineTable.At(z)
	ratio := Sub(powFineLead, z) // about log2(m)/s
	hi = Head(Mad(s, ratio, e), 12)
	minusSHi := Neg(sHi)
	slope := Add(Mad(minusSHi, Add(sHi, s), ratio), w) // of the series, from sHi to s
	lo = Mad(sHi, powFineLead, Sub(e, hi))
	lo = Mad(minusSHi, Mul(sHi, sHi), lo)
	lo = Mad(sLo, slope, Mad(sHi, w, lo))
	return hi, lo
}
