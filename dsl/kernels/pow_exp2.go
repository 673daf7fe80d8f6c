package kernels

import . "github.com/sfpugen/sfpugen/dsl"

// powOrigin added to t, for t in [-127, 129), gives a number in [256, 512): its
// mantissa is an exponent field followed by 15 bits of fraction.
const powOrigin = 256 + 127

// (2^r - 1 - r)/(r^2 - r) as a polynomial in -r, within 0.04 ULP of 2^r:
//
//	go run ./tools/fit -f '(exp2(-x)-1+x)/(x*x+x)' -on -0.9999,-0.0001 -weight '(x*x+x)*0x1p23' -terms fp32,fp32,fp16,fp16,fp16
var powExp2Coefficients = []float64{0x1.3a37aap-2, -0x1.10e3dp-4, 0x1.6dp-7, -0x1.7f4p-10, 0x1.c68p-13}

// A PowParts is 2^t as Significand * Scale, both negative.
//
// The product is right, overflow and underflow included, wherever Whole lies
// between 256 and 512. Elsewhere it is junk: Pow shows how to cover those lanes.
type PowParts struct {
	Significand, Scale Float
	Whole              Float // 383 + floor(t)
}

// Value returns the product.
func (p PowParts) Value() Float {
	power := Mul(p.Significand, p.Scale)
	return power
}

// PowExp2 returns 2^t for t = y*(hi + lo), where hi and lo are as PowLog2 gives them.
// For y = 0 the parts may be NaN.
//
// With t = n + r, 2^r is its chord 1 + r plus a bow that is at most 0.09 deep.
// The chord is taken at a rough r of 15 bits, so it is exact, and only the last
// addition rounds at the size of the result.
//
// Error, in ULPs: 0.5 from that addition, up to 0.1 from rounding r, 0.1 from the
// bow's roundings, and the fit's own. They peak at different r, and total under 0.68.
// Where |t| nears 128, the roundings in lo and y*lo add up to 0.06 for |y| <= 16,
// and 0.1 beyond.
func PowExp2(y, hi, lo Float) PowParts {
	yHi, yLo := Split(y)
	rough, rest := powProduct(y, yHi, hi, lo)
	rest = Mad(yLo, hi, rest)
	return powExp2OfSum(rough, rest)
}

// PowExp2Short is PowExp2 for a y of at most 12 bits.
func PowExp2Short(y, hi, lo Float) PowParts { return powExp2OfSum(powProduct(y, y, hi, lo)) }

// powProduct returns powOrigin + y*(hi + lo) roughly, and what that lacks of powOrigin + yHi*hi + y*lo.
func powProduct(y, yHi, hi, lo Float) (rough, rest Float) {
	// Erring towards 0 keeps n from -126 to 127 for every finite normal power.
	shrunk := IAdd(y.Bits(), -8).AsFloat()
	rough = Mad(shrunk, hi, Mad(y, lo, powOrigin))
	rest = Mad(yHi, hi, Sub(powOrigin, rough)) // exact
	rest = Mad(y, lo, rest)
	return rough, rest
}

// powExp2OfSum takes t as rough - powOrigin + rest. The scale comes out negative, so r and 2^r are negated too.
func powExp2OfSum(rough, rest Float) PowParts {
	whole := Head(rough, 9)
	roughR := Sub(whole, rough)
	r := Sub(roughR, rest)
	depth := Horner(r, powExp2Coefficients...)
	bow := Mad(Mad(r, r, r), depth, rest)
	chord := Sub(roughR, 1)
	p := Sub(chord, bow)
	scale := ShiftLeft(whole.Bits(), 8).AsFloat() // -2^n
	return PowParts{p, scale, whole}
}
