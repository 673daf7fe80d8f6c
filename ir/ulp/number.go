package ulp

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// Bits is an fp32 bit pattern; a bf16 value fills the high half.
type Bits uint32

// BitsOf returns the fp32 nearest to v. A NaN keeps its sign and leading bits.
func BitsOf(v float64) Bits {
	if math.IsNaN(v) {
		bits := math.Float64bits(v)
		payload := cmp.Or(Bits(bits>>float.FP32.Spare())&float.MantissaField, float.QuietNaNBits)
		return Bits(bits>>32)&float.SignBit | float.ExponentField | payload
	}
	return Bits(math.Float32bits(float32(v)))
}

// widen is Float, except that it leaves a signalling NaN as it is.
func (b Bits) widen() float64 {
	if b&^float.SignBit > float.ExponentField {
		return math.Float64frombits(uint64(b&float.SignBit)<<32 | 0x7ff<<52 | uint64(b&float.MantissaField)<<float.FP32.Spare())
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
	if b&float.SignBit != 0 {
		sign = "-"
	}
	switch magnitude := b &^ float.SignBit; {
	case magnitude == float.ExponentField:
		return sign + "inf"
	case magnitude == float.QuietNaNBits:
		return sign + "nan"
	case magnitude > float.ExponentField:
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

// Round returns the number of the given format that is nearest to v, ties to even.
func Round(v float64, format arch.Format) Bits {
	p := float.PrecisionOf(format)
	switch {
	case p == float.FP32:
		return BitsOf(v)
	case math.IsNaN(v):
		if bits := BitsOf(v) & Bits(format.Mask()); bits&float.MantissaField != 0 {
			return bits
		}
		return BitsOf(v)&float.SignBit | float.QuietNaNBits
	case math.Abs(v) < float.MinNormal:
		return BitsOf(math.RoundToEven(v*p.PerULP(float.MinNormal)) / p.PerULP(float.MinNormal))
	}
	return BitsOf(p.Round(v))
}
