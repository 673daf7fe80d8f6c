package lanes

import "math/bits"

// The multiply-add works on a fixed-point grid with 26 fraction bits, three more than fp32.
// The product and the addend are each cut to the grid of the larger exponent, a lost bit
// making the last place odd; their exact sum is then rounded to nearest even.
//
// There are two flavours. The IEEE one keeps the sign of zero and has one NaN. The leaky one
// returns +0 for every zero, and lets the arithmetic run on into the bits of a NaN.
const (
	guardBits    = 3
	gridBits     = 23 + guardBits
	canonicalNaN = 0x7fc00000
	leakyNaN     = 0x7f800001
)

// MadIEEE is a*b + c with signed zeros and a canonical NaN.
func MadIEEE(a, b, c uint32) uint32 {
	productSign := (a ^ b) & SignBit
	switch {
	case invalidProduct(a, b), isNaN(c):
		return canonicalNaN
	case isInf(c) && (isInf(a) || isInf(b)) && productSign != c&SignBit:
		return canonicalNaN
	case isInf(c):
		return c
	case infiniteProduct(a, b):
		return productSign | infinity
	}
	sign, sum, scale := gridSum(a, b, c)
	if sum == 0 {
		return productSign & c
	}
	width := bits.Len32(sum)
	if scale+width-1-gridBits > 0 {
		return sign | round(sum, scale)
	}
	// An underflow is rounded as if it lay in the binade just below the normal numbers.
	if sum<<(32-width)>>8 == 1<<24-1 {
		return sign | HiddenBit
	}
	return sign
}

// MadLeaky is a*b + c with no negative zero, and with arithmetic left in a NaN's mantissa.
func MadLeaky(a, b, c uint32) uint32 {
	productSign := (a ^ b) & SignBit
	var nan uint32
	switch {
	case invalidProduct(a, b), isInf(c) && infiniteProduct(a, b) && productSign != c&SignBit:
		nan = productSign | leakyNaN
	case isNaN(c):
		nan = c&SignBit | leakyNaN
	case isInf(c):
		return c
	case infiniteProduct(a, b):
		return productSign | infinity
	}
	sign, sum, scale := gridSum(a, b, c)
	if sum >= 4<<gridBits {
		sum &^= 2 // a carry of two places drops this bit instead of making it sticky
	}
	magnitude := round(sum, scale)
	if nan != 0 || magnitude == 0 {
		return nan | magnitude
	}
	return sign | magnitude
}

// gridSum returns a*b + c on the grid whose units place has the exponent field scale.
func gridSum(a, b, c uint32) (sign, sum uint32, scale int) {
	product := cutToOdd(significand(a)*significand(b), 2*23-gridBits)
	productScale := min(productExponent(a, b), maxExponent)
	if product == 0 || productScale < 0 {
		product, productScale = 0, 0
	}
	scale = max(productScale, exponent(c))
	total := withSign(cutToOdd(product, scale-productScale), a^b) +
		withSign(cutToOdd(significand(c)<<guardBits, scale-exponent(c)), c)
	return uint32(total) & SignBit, uint32(max(total, -total)), scale
}

// cutToOdd drops low bits, and marks their loss in the last place unless nothing is left.
func cutToOdd(x uint64, places int) uint64 {
	kept := x >> places
	if kept != 0 && kept<<places != x {
		kept |= 1
	}
	return kept
}

// round turns a magnitude on the grid into fp32 bits: zero below the normal range, infinity above it.
func round(sum uint32, scale int) uint32 {
	if sum == 0 {
		return 0
	}
	width := bits.Len32(sum)
	top := uint64(sum) << (32 - width)
	mantissa := (top + 0x7f + top>>8&1) >> 8
	result := int64(scale+width-1-gridBits)<<23 + int64(mantissa) - HiddenBit
	if result < HiddenBit {
		return 0
	}
	return uint32(min(result, infinity))
}

func withSign(magnitude uint64, sign uint32) int32 {
	if sign&SignBit != 0 {
		return -int32(magnitude)
	}
	return int32(magnitude)
}

// significand counts a subnormal as zero.
func significand(x uint32) uint64 {
	if exponent(x) == 0 {
		return 0
	}
	return uint64(x&MantissaBits | HiddenBit)
}

func exponent(x uint32) int           { return int(x >> 23 & maxExponent) }
func productExponent(a, b uint32) int { return exponent(a) + exponent(b) - Bias }
func isNaN(x uint32) bool             { return x&magnitudeBits > infinity }
func isInf(x uint32) bool             { return x&magnitudeBits == infinity }

func invalidProduct(a, b uint32) bool {
	return isNaN(a) || isNaN(b) || isInf(a) && exponent(b) == 0 || isInf(b) && exponent(a) == 0
}

// infiniteProduct looks at the exponents alone, whatever the addend might cancel.
func infiniteProduct(a, b uint32) bool {
	return max(exponent(a), exponent(b), productExponent(a, b)) >= maxExponent
}
