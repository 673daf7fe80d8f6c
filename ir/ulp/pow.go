package ulp

import (
	"math"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// powers sets want to x^y. Either operand may be one word for all lanes.
func powers(x, y []uint32, want []float64) {
	var unfinished lanes.List
	for first := 0; first < len(want); first += lanes.Block {
		end := min(first+lanes.Block, len(want))
		for _, offset := range lanes.Pows(float.Span(x, first, end), float.Span(y, first, end), want[first:end], &unfinished) {
			i := first + int(offset)
			want[i] = powSpecial(float.WordOf(x, i), float.WordOf(y, i), math.Abs(want[i]))
		}
	}
}

// powSpecial is the table of C99's annex F.9.4.4, with subnormals as zero.
// approximate is |x|^y, and is read only when x and y are both normal.
func powSpecial(xBits, yBits uint32, approximate float64) float64 {
	x, y := float.Operand(xBits), float.Operand(yBits)
	size := math.Abs(x)
	var magnitude float64
	switch {
	case y == 0, x == 1: // even if the other operand is NaN
		return 1
	case math.IsNaN(x), math.IsNaN(y):
		return math.NaN()
	case x < 0 && float.IsNormal(xBits) && !isInteger(yBits): // an infinite y counts as an even integer
		return math.NaN()
	case size == 1:
		magnitude = 1
	case !float.IsNormal(xBits), !float.IsNormal(yBits): // zero or infinite x, or infinite y
		if (size > 1) == (y > 0) {
			magnitude = math.Inf(1)
		}
	case lanes.MayBeExact(approximate):
		magnitude = settlePower(size, y, approximate)
	default:
		magnitude = approximate
	}
	if isOdd(yBits) {
		return math.Copysign(magnitude, x)
	}
	return magnitude
}

// settlePower returns x^y exactly if that is an fp32 number or a tie, and
// otherwise a value that is neither. x is positive.
func settlePower(x, y, approximate float64) float64 {
	if power, ok := shortPower(x, y); ok {
		return power
	}
	if float.Midpoints.Holds(approximate) {
		return nudge(approximate)
	}
	return approximate
}

// shortPower returns x^y if its significand has at most 25 bits.
func shortPower(x, y float64) (float64, bool) {
	if bits := math.Float64bits(x); bits<<12 == 0 {
		exponent := float64(int(bits>>52)-1023) * y
		if exponent != math.Trunc(exponent) || math.Abs(exponent) > lanes.LargestPower {
			return 0, false
		}
		return math.Float64frombits(uint64(exponent+1023) << 52), true
	}
	// x has an odd factor of 3 or more, and 3^16 needs 26 bits. So y is a
	// positive multiple of 1/8 below 16, and the root that it asks for is exact.
	if y < 0.125 || y >= 16 || 8*y != math.Trunc(8*y) {
		return 0, false
	}
	for ; y != math.Trunc(y); y *= 2 {
		root := float.FP32.Round(math.Sqrt(x))
		if root*root != x {
			return 0, false
		}
		x = root
	}
	power := x
	for range int(y) - 1 {
		if power *= x; !float.Midpoints.Holds(power) {
			return 0, false
		}
	}
	return power, power > 0x1p-1000 && power < 0x1p1000
}

// isInteger and isOdd classify a normal fp32 number.
func isInteger(bits uint32) bool {
	exponent := bits>>23&0xff - 127
	return int32(exponent) >= 0 && bits<<9<<exponent == 0
}

func isOdd(bits uint32) bool {
	exponent := bits>>23&0xff - 127
	return (bits<<8|float.SignBit)<<exponent == float.SignBit
}
