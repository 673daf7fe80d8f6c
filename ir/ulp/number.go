package ulp

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/sfpugen/sfpugen/arch"
)

// Fields and landmarks of an fp32 bit pattern.
const (
	signBit       = 0x80000000
	exponentField = 0x7f800000
	mantissaField = 0x007fffff
	minNormalBits = 0x00800000
	oneBits       = 0x3f800000
	sqrt2Mantissa = 0x003504f3
	quietNaNBits  = 0x7fc00000

	minNormal = 0x1p-126
)

// Bits is an fp32 bit pattern; a bf16 value fills the high half.
type Bits uint32

// BitsOf returns the fp32 nearest to v. A NaN keeps its sign and leading bits.
func BitsOf(v float64) Bits {
	if math.IsNaN(v) {
		bits := math.Float64bits(v)
		payload := cmp.Or(Bits(bits>>fp32.spare())&mantissaField, quietNaNBits)
		return Bits(bits>>32)&signBit | exponentField | payload
	}
	return Bits(math.Float32bits(float32(v)))
}

// widen is Float, except that it leaves a signalling NaN as it is.
func (b Bits) widen() float64 {
	if b&^signBit > exponentField {
		return math.Float64frombits(uint64(b&signBit)<<32 | 0x7ff<<52 | uint64(b&mantissaField)<<fp32.spare())
	}
	return b.Float()
}

// Float returns the number that b stands for.
func (b Bits) Float() float64 { return float64(math.Float32frombits(uint32(b))) }

// Hex returns b as 0x and eight digits.
func (b Bits) Hex() string { return fmt.Sprintf("0x%08x", uint32(b)) }

// String returns the shortest text that reads back as b.
func (b Bits) String() string {
	sign := ""
	if b&signBit != 0 {
		sign = "-"
	}
	switch magnitude := b &^ signBit; {
	case magnitude == exponentField:
		return sign + "inf"
	case magnitude == quietNaNBits:
		return sign + "nan"
	case magnitude > exponentField:
		return b.Hex()
	}
	return strconv.FormatFloat(b.Float(), 'g', -1, 32)
}

// MarshalText writes the bit pattern, since JSON has no NaN, infinity or signed zero.
func (b Bits) MarshalText() ([]byte, error) { return []byte(b.Hex()), nil }

// UnmarshalText reads what MarshalText wrote.
func (b *Bits) UnmarshalText(text []byte) error {
	v, err := strconv.ParseUint(string(text), 0, 32)
	*b = Bits(v)
	return err
}

// A Real is an exact result. JSON holds it as text, because it may be infinite or NaN.
type Real float64

// MarshalText writes all of r's digits.
func (r Real) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(r), 'g', -1, 64), nil
}

// UnmarshalText reads what MarshalText wrote.
func (r *Real) UnmarshalText(text []byte) error {
	v, err := strconv.ParseFloat(string(text), 64)
	*r = Real(v)
	return err
}

// operand returns the number that the SFPU sees: a subnormal is zero.
func operand(bits uint32) float64 {
	if bits&exponentField == 0 {
		bits &= signBit
	}
	return Bits(bits).Float()
}

// isNormal is false for zero, subnormals, infinity and NaN.
func isNormal(bits uint32) bool {
	return bits&^signBit-minNormalBits < exponentField-minNormalBits
}

// A precision is the number of fraction bits of a format with fp32's exponent range.
type precision uint

const (
	fp32 precision = 23
	// midpoints holds the fp32 numbers and the ties between them.
	midpoints precision = 24
)

func precisionOf(format arch.Format) precision {
	return precision(cmp.Or(format, arch.FP32).Precision() - 1)
}

// fromFP32 converts an error from ULPs of fp32 to p's.
func (p precision) fromFP32(ulps float64) float64 { return ulps / float64(uint32(1)<<(fp32-p)) }

// spare is the number of a float64's fraction bits that p lacks.
func (p precision) spare() uint { return uint(52-p) & 63 }

// holds says that v needs no more than p's fraction bits.
func (p precision) holds(v float64) bool { return math.Float64bits(v)&(1<<p.spare()-1) == 0 }

// steps numbers the value nearest to v, ties to even, so that neighbours differ by one.
// The exponent is unbounded.
func (p precision) steps(v float64) int64 {
	bits, spare := math.Float64bits(v), p.spare()
	return int64((bits + 1<<spare>>1 - 1 + bits>>spare&1) >> spare)
}

// round returns the value nearest to the number v, ties to even. The exponent is unbounded.
func (p precision) round(v float64) float64 {
	return math.Float64frombits(uint64(p.steps(v)) << p.spare())
}

// perULP returns the reciprocal of the spacing of p's numbers around v.
func (p precision) perULP(v float64) float64 {
	return math.Float64frombits(p.scale() - math.Float64bits(v)&(0x7ff<<52))
}

func (p precision) scale() uint64 { return uint64(2046+p) << 52 }

// largest returns the largest finite number.
func (p precision) largest() float64 { return 0x1p128 - 1/p.perULP(0x1p127) }

// overflow returns the least number that rounds to infinity.
func (p precision) overflow() float64 { return (p.largest() + 0x1p128) / 2 }

// Round returns the number of the given format that is nearest to v, ties to even.
func Round(v float64, format arch.Format) Bits {
	p := precisionOf(format)
	switch {
	case p == fp32:
		return BitsOf(v)
	case math.IsNaN(v):
		if bits := BitsOf(v) & Bits(format.Mask()); bits&mantissaField != 0 {
			return bits
		}
		return BitsOf(v)&signBit | quietNaNBits
	case math.Abs(v) < minNormal:
		return BitsOf(math.RoundToEven(v*p.perULP(minNormal)) / p.perULP(minNormal))
	}
	return BitsOf(p.round(v))
}
