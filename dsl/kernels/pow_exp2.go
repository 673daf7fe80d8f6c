package kernels

import . "github.com/sfpugen/sfpugen/dsl"

// powOrigin added to t, for t in [-127, 129), gives a number in [256, 512): its
// mantissa is an exponent field followed by 15 bits of fraction.
const powOrigin = 256 + 127

// (2^r - 1 - r)/(r^2 - r) as a polynomial in -r, within 0.061 ULP of 2^r:
//
//	go run ./tools/fit -f '(exp2(-x)-1+x)/(x*x+x)' -on -0.9999,-0.0001 -weight '(x*x+x)*0x1p23' -terms fp32,fp32,fp16,bf16,bf16
var powExp2Coefficients = []float64{0x1.3a379cp-2, -0x1.10e628p-4, 0x1.6ccp-7, -0x1.82p-10, 0x1.bcp-13}

// A PowParts is 2^t, but for the last steps.
//
// Its Value is right, overflow and underflow included, wherever Offset lies
// between -129 and 127. Elsewhere it is junk: Pow shows how to cover those lanes.
type PowParts struct {
	Offset           Float // about -t
	line, chord, bow Float
}

// Value returns 2^t.
func (p PowParts) Value() Float {
	significand := Sub(p.chord, p.bow)
	scale := WithMantissa(p.line, 0) // -2^n
	power := Mul(significand, scale)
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
// bow's roundings, and the fit's own. They peak at different r, and total under 0.7.
// Where |t| nears 128, the roundings in lo and y*lo add up to 0.06 for |y| <= 16,
// and 0.1 beyond. The rough r in the top term adds up to 0.03 there.
func PowExp2(y, hi, lo Float) PowParts {
	yHi, yLo := Split(y)
	rough, offset, rest := powProduct(y, yHi, hi, lo)
	rest = Mad(yLo, hi, rest)
	return powExp2OfSum(rough, offset, rest)
}

// PowExp2Short is PowExp2 for a y of at most 12 bits.
func PowExp2Short(y, hi, lo Float) PowParts { return powExp2OfSum(powProduct(y, y, hi, lo)) }

// powProduct returns powOrigin + y*(hi + lo) roughly, powOrigin less that, and offset + yHi*hi + y*lo.
func powProduct(y, yHi, hi, lo Float) (rough, offset, rest Float) {
	// Erring towards 0 keeps n from -126 to 127 for every finite normal power.
	shrunk := IAdd(y.Bits(), -8).AsFloat()
	rough = Mad(shrunk, hi, Mad(y, lo, powOrigin))
	offset = Sub(powOrigin, rough)
	rest = Mad(yHi, hi, offset) // exact
	rest = Mad(y, lo, rest)
	return rough, offset, rest
}

// powExp2OfSum takes t as rest - offset. The scale comes out negative, so r and 2^r are negated too.
func powExp2OfSum(rough, offset, rest Float) PowParts {
	line := ShiftLeft(rough.Bits(), 8).AsFloat() // -2^n * (1 + r), at the rough r
	chord := WithExponent(line, 127)
	roughR := Add(chord, 1)
	r := Sub(roughR, rest)
	// The rough r will do for the top term. This is its last use, so both constants are immediates.
	c := powExp2Coefficients
	depth := Add(Mul(roughR, c[4]), c[3])
	depth = Mad(Mad(Mad(depth, r, c[2]), r, c[1]), r, c[0])
	bow := Mad(Mad(r, r, r), depth, rest)
	return PowParts{offset, line, chord, bow}
}
