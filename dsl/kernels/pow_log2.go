package kernels

import (
	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
)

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

// 1/(1 - u), weighted by its effect on s:
//
//	go run ./tools/fit -f '1/(1-x)' -on -0.20704,0.14649 -weight 'x*(1-x)' -terms fp16,fp16
var powGuessCoefficients = []float64{0x1.05p0, 0x1.e8cp-1}

func powHasReciprocal(x Float) bool { return x.Target().Chip.Has(arch.SFPARECIP, 0) }

// powQuotient returns s = u/(1 - u) = (1 - m)/(1 + m), near enough that 1 + s,
// which is 1/(1 - u), has 21 good bits. So no reciprocal needs to be kept.
func powQuotient(u Float) Float {
	if !powHasReciprocal(u) {
		rough := Mul(u, Horner(u, powGuessCoefficients...))
		guess := Mad(u, rough, u) // s = u*(1 + s)
		miss := Sub(guess, rough) // 1 - (1 - u)*(1 + rough)
		return Mad(guess, miss, guess)
	}
	divisor := Sub(1, u)
	reciprocal := ApproxRecip(divisor)
	guess := Mul(u, reciprocal)
	miss := Mad(Neg(divisor), reciprocal, 1)
	series := Mad(miss, miss, miss)
	return Mad(guess, series, guess)
}

// powLead is log2(m)/s at the middle of its range, so that the rest is smallest.
// Its 11 bits keep a product with 12 more exact.
const powLead = -2.900390625

// log2(m)/s - powLead as a polynomial in s^2, in ULPs of a power near 2^128. The
// weight leaves less error at the far end, where the roundings are larger:
//
//	go run ./tools/fit -f '2.900390625-2/ln2*atanh(sqrt(x))/sqrt(x)' -on 0,0.02947 -weight '5.16e8*(0.4+20*x)' -terms fp32,fp32,fp16,fp16
var powLog2Coefficients = []float64{0x1.eb89b6p-7, -0x1.ec70fep-1, -0x1.274p-1, -0x1.bb4p-2}

// powLeading returns e + powLead*sHi as hi, of 12 bits, and the rest.
func powLeading(e, sHi Float) (hi, lo Float) {
	hi = Head(Mad(sHi, powLead, e), 12)
	lo = Mad(sHi, powLead, Sub(e, hi))
	return hi, lo
}

// PowLog2 returns log2 |x| as hi + lo for a normal x, with 12 bits in hi and
// |lo| below |hi|/128. It is exact at powers of two.
//
// log2 m = -2/ln(2) * atanh(s) with s = (1 - m)/(1 + m), so |s| < 0.172. Cutting s
// to 12 bits makes its products exact, and the division's residual restores the rest.
//
// Over every m, the relative error is below 2^-28.9, which is 2.9 ULPs of a power
// near 2^128. Beside m = 1 the fit has 2.1 of those. At the ends it has 0.8, and
// rounding z, the polynomial, the residual and lo adds about 0.4 each.
// The absolute error is below 2^-30.1, which is 0.16 ULPs of a power with |y| = 16.
func PowLog2(x Float) (hi, lo Float) {
	e, u := PowReduce(x)
	s := powQuotient(u)
	sHi := Head(s, 12)
	// Grouped so, the only inexact product is of third order.
	gap := Sub(u, sHi)
	square := Mul(sHi, sHi)
	residual := Mad(sHi, gap, Add(gap, square)) // u - sHi*(1 - u)
	sLo := Mad(residual, s, residual)
	z := Mad(sLo, Add(sHi, s), square) // (sHi + sLo)^2, rounded once
	w := Horner(z, powLog2Coefficients...)
	hi, lo = powLeading(e, sHi)
	lo = Mad(sLo, Add(w, powLead), lo)
	lo = Mad(sHi, w, lo)
	return hi, lo
}

// PowLog2Absolute is PowLog2 in two operations fewer, for a small exponent, to
// which only the absolute error matters. It rounds s before the series.
//
// Over every m, the error is below 2^-29.5, which is 0.25 ULPs of a power with |y| = 16.
func PowLog2Absolute(x Float) (hi, lo Float) {
	e, u := PowReduce(x)
	s := powQuotient(u)
	sHi := Head(s, 12)
	gap := Sub(u, sHi)
	residual := Mad(sHi, gap, Mad(sHi, sHi, gap)) // u - sHi*(1 - u)
	sLo := Mad(residual, s, residual)
	s = Add(sHi, sLo)
	w := Horner(Mul(s, s), powLog2Coefficients...)
	hi, lo = powLeading(e, sHi)
	lo = Mad(sLo, powLead, lo)
	lo = Mad(s, w, lo)
	return hi, lo
}

// log2(m)/s as a polynomial in s^2, in bf16 ULPs of a power near 2^128. It borrows
// a coefficient from the fp32 table, so that a programmable register serves both:
//
//	go run ./tools/fit -f '-2/ln2*atanh(sqrt(x))/sqrt(x)' -on 0,0.02947 -weight 7872 -terms fp32,-0x1.ec70fep-1,fp16
var powLog2BF16Coefficients = []float64{-0x1.71547p1, -0x1.ec70fep-1, -0x1.2dcp-1}

// PowLog2BF16 returns log2 |x| for a normal fp32 x, by PowLog2's series in single
// precision. It is exact at powers of two.
//
// Over every m, the relative error is below 2^-20.2, which is 0.02 bf16 ULPs of a power near 2^128.
func PowLog2BF16(x Float) Float {
	e, u := PowReduce(x)
	s := powQuotient(u)
	p := Horner(Mul(s, s), powLog2BF16Coefficients...)
	if !powHasReciprocal(x) {
		s = Mad(u, s, u) // 1 + s has more good bits than s
	}
	return Mad(s, p, e)
}
