package dsl

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/ir"
)

// A NarrowFormat is a floating-point format with fewer bits than fp32.
type NarrowFormat struct {
	name         string
	mantissaBits int
	minExponent  int // of the normal numbers
	largest      float64
	noInfinity   bool
}

// The narrow formats.
var (
	BFloat16     = NarrowFormat{name: "bf16", mantissaBits: 7, minExponent: -126, largest: 0x1.fep127}
	Float16      = NarrowFormat{name: "fp16", mantissaBits: 10, minExponent: -14, largest: 65504}
	Float8E4M3FN = NarrowFormat{name: "e4m3fn", mantissaBits: 3, minExponent: -6, largest: 448, noInfinity: true}
	Float8E5M2   = NarrowFormat{name: "e5m2", mantissaBits: 2, minExponent: -14, largest: 57344}
)

func (f NarrowFormat) String() string { return f.name }

// A Rounding chooses between the two neighbours of a number that a format does not hold.
type Rounding uint8

// The roundings.
const (
	NearestEven Rounding = iota // IEEE 754's default, and PyTorch's
	TiesAway                    // the SFPU's own "nearest"
	Truncate                    // towards zero, as a store to a bf16 Dst does
)

var roundingNames = [...]string{"nearest-even", "ties-away", "truncate"}

func (r Rounding) String() string {
	if int(r) >= len(roundingNames) {
		return fmt.Sprintf("Rounding(%d)", uint8(r))
	}
	return roundingNames[r]
}

const (
	infinityBits = 0x7f800000
	nanBits      = 0x7fc00000
)

// Narrow rounds x to a narrow format, and returns the result as fp32. It gives the same bits on both chips.
//
// Zeros keep their sign, small numbers round to the format's subnormals, and NaN
// stays NaN. A finite number that overflows becomes infinite, or the largest finite
// number with Truncate. Float8E4M3FN has no infinity, and gives a positive NaN in its place.
func Narrow(x Float, format NarrowFormat, mode Rounding) Float {
	if format == (NarrowFormat{}) || mode > Truncate {
		fail("Narrow needs a format, such as BFloat16, and NearestEven, TiesAway or Truncate")
	}
	var y Float
	if format == BFloat16 {
		y = narrowMantissa(x, mode)
	} else {
		y = format.narrowRange(x, mode)
	}
	if b := x.owner(); format.mantissaBits < b.target.Dst.Precision() {
		b.fits[y.value] = true
	}
	// Headers show this, and sfpugen parity finds conversions by it.
	if y.value.Comment = format.name; mode != NearestEven {
		y.value.Comment += "_" + [...]string{TiesAway: "away", Truncate: "trunc"}[mode]
	}
	return y
}

// NarrowAt is Narrow as a RoundingPoint of this name.
func NarrowAt(name string, x Float, format NarrowFormat, mode Rounding) Float {
	return RoundingPoint(name, x, func(x Float) Float { return Narrow(x, format, mode) })
}

// narrowMantissa rounds to bf16. That has fp32's exponents, so a carry overflows and underflows rightly.
func narrowMantissa(x Float, mode Rounding) Float {
	arithmetic := x.value.Op == ir.Mad
	switch {
	case arithmetic && x.Target().Chip.IEEESpecials:
		// The canonical NaN survives the bias and the cut.
		return BFloat16.cut(BFloat16.bias(x.Bits(), mode))
	case arithmetic && mode == TiesAway:
		// This arithmetic gives no -0 and no subnormal, so the hardware's rounding loses only NaN.
		return roundInHardware(x)
	}
	return BFloat16.cut(Select(IsNaN(x), nanBits, BFloat16.bias(x.Bits(), mode)))
}

// roundInHardware is RoundBF16 that keeps NaN.
func roundInHardware(x Float) Float { return Select(IsNaN(x), nanBits, RoundBF16(x).Bits()).AsFloat() }

func (f NarrowFormat) narrowRange(x Float, mode Rounding) Float {
	size := Abs(x)
	y := f.cut(f.bias(size.Bits(), mode))
	above := func(v Float, bound uint32) Cond { return ILess(bound, v.Bits()) }
	largest, beyond := math.Float32bits(float32(f.largest)), uint32(infinityBits)
	if f.noInfinity {
		beyond = nanBits
	}
	// Where overflow gives NaN, the sign goes on first: the bf16 packer would turn a negative NaN into minus infinity.
	signed := func(y Float) Int {
		if f.noInfinity {
			y = CopySign(y, x)
		}
		return y.Bits()
	}
	isSubnormal := ILess(size.Bits(), (f.minExponent+127)<<23)
	if mode == Truncate {
		y = Select(isSubnormal, f.subnormal(y, mode), y)
		y = Select(above(y, largest), largest, y.Bits()).AsFloat()
		y = Select(above(size, infinityBits-1), beyond, signed(y)).AsFloat()
	} else {
		y = Select(isSubnormal, f.subnormal(size, mode), y)
		y = Select(above(y, largest), beyond, signed(y)).AsFloat()
	}
	if f.noInfinity {
		return y
	}
	return CopySign(Select(above(size, infinityBits), nanBits, y.Bits()).AsFloat(), x)
}

// bias adds what makes cutting the spare bits off round them.
func (f NarrowFormat) bias(bits Int, mode Rounding) Int {
	spare := 23 - f.mantissaBits
	half := 1 << (spare - 1)
	switch mode {
	case NearestEven:
		odd := ShiftRight(ShiftLeft(bits, 31-spare), 31)
		return IAdd(IAdd(odd, half-1), bits)
	case TiesAway:
		return IAdd(bits, half)
	default:
		return bits
	}
}

func (f NarrowFormat) cut(bits Int) Float { return Head(bits.AsFloat(), f.mantissaBits+1) }

// subnormal rounds a size below the normal numbers to a multiple of their spacing.
func (f NarrowFormat) subnormal(size Float, mode Rounding) Float {
	spacing := math.Ldexp(1, f.minExponent-f.mantissaBits)
	switch mode {
	case NearestEven:
		return Sub(Add(size, 0x1p23*spacing), 0x1p23*spacing)
	case TiesAway:
		return Mul(ToFloat(RoundUint16(Mul(size, 1/spacing))), spacing)
	default:
		// floor(s) = round(s + 1/2) - 1. The size has been cut short, so the sum cannot round up to a tie.
		return Mad(ToFloat(RoundUint16(Mad(size, 1/spacing, 0.5))), spacing, -spacing)
	}
}
