package ulp

import "math"

type powReference struct{}

func (powReference) Exact(x, y []uint32, want []float64) {
	want = want[:len(x)]
	log2Lanes(x, want)
	exp2Lanes(y, want)
	lane := laneMask(y)
	for i, base := range x {
		exponent := y[i&lane]
		if base&signBit != 0 || !isNormal(base) || !isNormal(exponent) || mayBeExact(want[i]) {
			want[i] = powSpecial(base, exponent, want[i])
		}
	}
}

// powSpecial is the table of C99's annex F.9.4.4, with subnormals as zero.
// approximate is |x|^y, and is read only when x and y are both normal.
func powSpecial(xBits, yBits uint32, approximate float64) float64 {
	x, y := operand(xBits), operand(yBits)
	size := math.Abs(x)
	var magnitude float64
	switch {
	case y == 0, x == 1: // even if the other operand is NaN
		return 1
	case math.IsNaN(x), math.IsNaN(y):
		return math.NaN()
	case x < 0 && isNormal(xBits) && !isInteger(yBits): // an infinite y counts as an even integer
		return math.NaN()
	case size == 1:
		magnitude = 1
	case !isNormal(xBits), !isNormal(yBits): // zero or infinite x, or infinite y
		if (size > 1) == (y > 0) {
			magnitude = math.Inf(1)
		}
	case mayBeExact(approximate):
		magnitude = settlePower(size, y, approximate)
	default:
		magnitude = approximate
	}
	if isOdd(yBits) {
		return math.Copysign(magnitude, x)
	}
	return magnitude
}

// exactWindow, in float64 steps, is wider than the error of 2^(y*log2 x).
const exactWindow = 1 << 16

// mayBeExact says that v is within the reference's error of an fp32 number, or of a tie between two.
func mayBeExact(v float64) bool {
	return (math.Float64bits(v)+exactWindow)&(1<<midpoints.spare()-1) < 2*exactWindow
}

// settlePower returns x^y exactly if that is an fp32 number or a tie, and
// otherwise a value that is neither. x is positive.
func settlePower(x, y, approximate float64) float64 {
	if power, ok := shortPower(x, y); ok {
		return power
	}
	if midpoints.holds(approximate) {
		return nudge(approximate, (x > 1) != (y > 0))
	}
	return approximate
}

// shortPower returns x^y if its significand has at most 25 bits.
func shortPower(x, y float64) (float64, bool) {
	if bits := math.Float64bits(x); bits<<12 == 0 {
		exponent := float64(int(bits>>52)-1023) * y
		if exponent != math.Trunc(exponent) || math.Abs(exponent) > expLimit {
			return 0, false
		}
		return math.Ldexp(1, int(exponent)), true
	}
	// x has an odd factor of 3 or more, and 3^16 needs 26 bits. So y is a
	// positive multiple of 1/8 below 16, and the root that it asks for is exact.
	if y < 0.125 || y >= 16 || 8*y != math.Trunc(8*y) {
		return 0, false
	}
	for ; y != math.Trunc(y); y *= 2 {
		root := fp32.round(math.Sqrt(x))
		if root*root != x {
			return 0, false
		}
		x = root
	}
	power := x
	for range int(y) - 1 {
		if power *= x; !midpoints.holds(power) {
			return 0, false
		}
	}
	return power, power > 0x1p-1000 && power < 0x1p1000
}
