// Package float is the arithmetic on bit patterns and precisions that references and sweeps share.
package float

import (
	"cmp"
	"math"

	"github.com/sfpugen/sfpugen/arch"
)

// Fields and notable values of an fp32 bit pattern.
const (
	SignBit       = 0x80000000
	ExponentField = 0x7f800000
	MantissaField = 0x007fffff
	MinNormalBits = 0x00800000
	OneBits       = 0x3f800000
	Sqrt2Mantissa = 0x003504f3
	QuietNaNBits  = 0x7fc00000

	MinNormal = 0x1p-126
)

// NegligibleULP is too small an error for a reference to vouch for.
const NegligibleULP = 0x1p-14

// Operand returns the number that the SFPU sees: a subnormal is zero.
func Operand(bits uint32) float64 {
	if bits&ExponentField == 0 {
		bits &= SignBit
	}
	return float64(math.Float32frombits(bits))
}

// IsNormal is false for zero, subnormals, infinity and NaN.
func IsNormal(bits uint32) bool {
	return bits&^SignBit-MinNormalBits < ExponentField-MinNormalBits
}

// A Precision is the number of fraction bits of a format with fp32's exponent range.
type Precision uint

// The precisions that no Dst format decides.
const (
	FP32 Precision = 23
	// Midpoints holds the fp32 numbers and the ties between them.
	Midpoints Precision = 24
)

// PrecisionOf returns a format's precision. The zero format counts as fp32.
func PrecisionOf(format arch.Format) Precision {
	return Precision(cmp.Or(format, arch.FP32).Precision() - 1)
}

// FromFP32 converts an error from ULPs of fp32 to p's.
func (p Precision) FromFP32(ulps float64) float64 { return ulps / float64(uint32(1)<<(FP32-p)) }

// Spare is the number of a float64's fraction bits that p lacks.
func (p Precision) Spare() uint { return uint(52-p) & 63 }

// Holds says that v needs no more than p's fraction bits.
func (p Precision) Holds(v float64) bool { return math.Float64bits(v)&(1<<p.Spare()-1) == 0 }

// Steps numbers the value nearest to v, ties to even, so that neighbours differ by one.
// The exponent is unbounded.
func (p Precision) Steps(v float64) int64 {
	bits, spare := math.Float64bits(v), p.Spare()
	return int64((bits + 1<<spare>>1 - 1 + bits>>spare&1) >> spare)
}

// Round returns the value nearest to the number v, ties to even. The exponent is unbounded.
func (p Precision) Round(v float64) float64 {
	return math.Float64frombits(uint64(p.Steps(v)) << p.Spare())
}

// PerULP returns the reciprocal of the spacing of p's numbers around v.
func (p Precision) PerULP(v float64) float64 {
	return math.Float64frombits(p.Scale() - math.Float64bits(v)&(0x7ff<<52))
}

// Scale is the bits from which PerULP subtracts an exponent.
func (p Precision) Scale() uint64 { return uint64(2046+p) << 52 }

// Largest returns the largest finite number.
func (p Precision) Largest() float64 { return 0x1p128 - 1/p.PerULP(0x1p127) }

// Overflow returns the least number that rounds to infinity.
func (p Precision) Overflow() float64 { return (p.Largest() + 0x1p128) / 2 }

// Tie says that v is half way between two numbers of the format.
func (p Precision) Tie(v float64) bool { return (p + 1).Holds(v) && !p.Holds(v) }

// Representable says that the format holds the magnitude v as a normal number.
func (p Precision) Representable(v float64) bool {
	return v >= MinNormal && v < 0x1p128 && p.Holds(v)
}

// WordOf indexes an input that may be one word for all lanes.
func WordOf(words []uint32, lane int) uint32 { return words[min(lane, len(words)-1)] }

// Span is WordOf for some lanes.
func Span(words []uint32, first, end int) []uint32 {
	if len(words) == 1 {
		return words
	}
	return words[first:end]
}

// Fill sets every lane to v, by copies that double in length.
func Fill[T any](lanes []T, v T) {
	for done := copy(lanes, []T{v}); done < len(lanes); done *= 2 {
		copy(lanes[done:], lanes[:done])
	}
}
