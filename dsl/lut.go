package dsl

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/ir"
)

// A LinePiece is one piece of a lookup table: Slope*|x| + Intercept, computed as Mad would.
// So a Slope of zero gives NaN where x is infinite.
type LinePiece struct{ Slope, Intercept float64 }

// LUT3 evaluates, in one instruction, the piece for |x| below 1, below 2, or from 2 up, and gives the result the sign of x.
// Coefficients are rounded to 5 significant bits, and are zero or from 2^-7 to 1.9375 in size.
// The table takes three registers.
func LUT3(x Float, pieces [3]LinePiece) Float {
	args := []handle{x.handle}
	for _, piece := range pieces {
		slope, slopeCode := lut8.round(piece.Slope)
		intercept, interceptCode := lut8.round(piece.Intercept)
		args = append(args, tableEntry(x, slopeCode<<8|interceptCode, slope, intercept))
	}
	return Float{x.owner().emit(ir.LUT3, args...)}
}

// LUT6 evaluates, in one instruction, the piece for |x| below 0.5, 1, 1.5, 2 or 3, or from 3 up. The sign of x is ignored.
// Coefficients are rounded to 11 significant bits, and are zero or from 2^-15 to 65504 in size.
// The table takes six registers and x a seventh, so just one other value can be live across it.
func LUT6(x Float, pieces [6]LinePiece) Float {
	pair := func(first, second float64) handle {
		low, lowCode := lut16.round(first)
		high, highCode := lut16.round(second)
		return tableEntry(x, highCode<<16|lowCode, low, high)
	}
	args := []handle{x.handle}
	for i := 0; i < len(pieces); i += 2 {
		args = append(args, pair(pieces[i].Slope, pieces[i+1].Slope))
	}
	for i := 0; i < len(pieces); i += 2 {
		args = append(args, pair(pieces[i].Intercept, pieces[i+1].Intercept))
	}
	return Float{x.owner().emit(ir.LUT6, args...)}
}

// tableEntry is one register of a table. Listings show it as the two coefficients that it holds.
func tableEntry(x Float, bits uint32, first, second float32) handle {
	return x.owner().constant(bits, ir.Int).writtenAs(fmt.Sprintf("{%v, %v}", first, second))
}

// A lutFormat is a small float with a sign, an exponent and a mantissa, no subnormals, and one code set aside for zero.
type lutFormat struct {
	width, mantissaBits      int
	minExponent, maxExponent int
	exponentField            func(exponent int) int
	zero                     uint32
}

var (
	lut8  = lutFormat{8, 4, -7, 0, func(exponent int) int { return -exponent }, 0xff}
	lut16 = lutFormat{16, 10, -15, 15, func(exponent int) int { return exponent + 15 }, 0x7c00}
)

// round returns the nearest number of the format, and its code.
func (f lutFormat) round(coefficient float64) (float32, uint32) {
	size, smallest, one := math.Abs(coefficient), math.Ldexp(1, f.minExponent), 1<<f.mantissaBits
	if size <= smallest/2 {
		return 0, f.zero
	}
	exponent := math.Ilogb(max(size, smallest))
	significand := math.RoundToEven(math.Ldexp(max(size, smallest), f.mantissaBits-exponent))
	if significand == float64(2*one) {
		significand, exponent = float64(one), exponent+1
	}
	if exponent > f.maxExponent {
		largest := math.Ldexp(float64(2*one-1), f.maxExponent-f.mantissaBits)
		fail("the table's coefficient %v is out of range: use %v to %v, and scale the result", coefficient, -largest, largest)
	}
	rounded := math.Ldexp(significand, exponent-f.mantissaBits)
	code := uint32(f.exponentField(exponent)<<f.mantissaBits | (int(significand) - one))
	if coefficient > 0 {
		return float32(rounded), code
	}
	if code |= 1 << (f.width - 1); code == f.zero {
		// This number's code means zero, so the nearer of its neighbours stands in.
		return f.round(math.Copysign(math.Ldexp(1, exponent-f.mantissaBits), rounded-size) - rounded)
	}
	return float32(-rounded), code
}
