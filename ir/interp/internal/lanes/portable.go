package lanes

import (
	"math"
	"math/bits"
)

// portable defines what every kernel computes: the vector engines are tested against it.
var portable = Kernels{
	Fill: func(o *Operands, n int) {
		d, k := o.D[:n], o.K
		for i := range d {
			d[i] = k
		}
	},
	Bits:  func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return a&o.K ^ o.L }) },
	Merge: func(o *Operands, n int) { binary(o, n, func(a, b uint32) uint32 { return merge(a, b, o.K) }) },
	Select: func(o *Operands, n int) {
		for i, mask := range o.C[:n] {
			o.D[i] = merge(o.A[i], o.B[i], mask)
		}
	},

	And:      func(o *Operands, n int) { binary(o, n, func(a, b uint32) uint32 { return a & b }) },
	Or:       func(o *Operands, n int) { binary(o, n, func(a, b uint32) uint32 { return a | b }) },
	Xor:      func(o *Operands, n int) { binary(o, n, func(a, b uint32) uint32 { return a ^ b }) },
	Add:      func(o *Operands, n int) { binary(o, n, func(a, b uint32) uint32 { return a + b }) },
	Sub:      func(o *Operands, n int) { binary(o, n, func(a, b uint32) uint32 { return a - b }) },
	AddConst: func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return a + o.K }) },
	MulLow:   func(o *Operands, n int) { binary(o, n, func(a, b uint32) uint32 { return a * b & MantissaBits }) },
	MulHigh:  func(o *Operands, n int) { binary(o, n, mulHigh) },
	AbsInt: func(o *Operands, n int) {
		unary(o, n, func(a uint32) uint32 { return uint32(max(int32(a), -int32(a))) })
	},
	LeadingZeros: func(o *Operands, n int) {
		unary(o, n, func(a uint32) uint32 { return uint32(bits.LeadingZeros32(a & o.K)) })
	},
	FlipEncoding: func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return flipEncoding(a, o.K) }) },

	ShiftLeft:        func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return a << o.K }) },
	ShiftRight:       func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return a >> o.K }) },
	ShiftRightSigned: func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return uint32(int32(a) >> o.K) }) },
	Shift:            func(o *Operands, n int) { binary(o, n, shift[uint32]) },
	ShiftSigned:      func(o *Operands, n int) { binary(o, n, shift[int32]) },

	Negative: func(o *Operands, n int) {
		binary(o, n, func(a, b uint32) uint32 { return b & (mask(a >= SignBit) ^ o.L) })
	},
	Equal: func(o *Operands, n int) { binary(o, n, func(a, b uint32) uint32 { return b & (mask(a == o.K) ^ o.L) }) },
	Greater: func(o *Operands, n int) {
		binary(o, n, func(a, b uint32) uint32 { return mask(rank(a) > rank(b)) ^ o.L })
	},
	Reaches: func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return mask(a&magnitudeBits >= o.K) }) },
	Sort: func(o *Operands, n int) {
		for i, a := range o.A[:n] {
			b := o.B[i]
			if rank(a) > rank(b) {
				a, b = b, a
			}
			o.D[i], o.C[i] = a, b
		}
	},

	Exponent: func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return uint32(exponent(a)) - o.K }) },
	SetExponent: func(o *Operands, n int) {
		binary(o, n, func(a, b uint32) uint32 { return merge(a, b<<23, ExponentBits) })
	},
	AddExponent: func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return addExponent(a, o.K) }) },
	AbsFloat: func(o *Operands, n int) {
		unary(o, n, func(a uint32) uint32 { return a & (magnitudeBits | mask(isNaN(a))) })
	},
	Flush: func(o *Operands, n int) {
		unary(o, n, func(a uint32) uint32 { return a & o.K & (SignBit | mask(exponent(a) != 0)) })
	},
	Reciprocal: func(o *Operands, n int) { unary(o, n, reciprocal) },
	ToBF16:     func(o *Operands, n int) { unary(o, n, toBF16) },
	ToInt:      func(o *Operands, n int) { unary(o, n, func(a uint32) uint32 { return toInt(a, o.K, o.L) }) },
	ToFloat:    func(o *Operands, n int) { unary(o, n, toFloat) },
	Widen8:     func(o *Operands, n int) { unary(o, n, widen8) },
	Widen16:    func(o *Operands, n int) { unary(o, n, widen16) },

	MadLeaky: madLoop(MadLeaky), SumLeaky: madLoop(MadLeaky), ProductLeaky: madLoop(MadLeaky),
	MadIEEE: madLoop(MadIEEE), SumIEEE: madLoop(MadIEEE), ProductIEEE: madLoop(MadIEEE),
}

func unary(o *Operands, n int, f func(a uint32) uint32) {
	d := o.D[:n]
	for i, a := range o.A[:n] {
		d[i] = f(a)
	}
}

func binary(o *Operands, n int, f func(a, b uint32) uint32) {
	d, b := o.D[:n], o.B[:n]
	for i, a := range o.A[:n] {
		d[i] = f(a, b[i])
	}
}

func madLoop(mad func(a, b, c uint32) uint32) Kernel {
	return func(o *Operands, n int) {
		d, b, c := o.D[:n], o.B[:n], o.C[:n]
		for i, a := range o.A[:n] {
			d[i] = mad(a^o.K, b[i], c[i]^o.L)
		}
	}
}

func mask(set bool) uint32 {
	if set {
		return AllBits
	}
	return 0
}

func merge(a, b, fromB uint32) uint32 { return a&^fromB | b&fromB }

// rank orders sign-magnitude values, with -0 below +0 and NaNs at both ends.
func rank(x uint32) int32 { return int32(x ^ mask(x >= SignBit)>>1) }

func mulHigh(a, b uint32) uint32 {
	return uint32(uint64(a&MantissaBits) * uint64(b&MantissaBits) >> 23)
}

func flipEncoding(x, keep uint32) uint32 {
	if x < SignBit {
		return x
	}
	return -(x & magnitudeBits) | keep
}

func shift[T int32 | uint32](x, by uint32) uint32 {
	if by < SignBit {
		return x << (by % 32)
	}
	return uint32(T(x) >> (-by % 32))
}

func addExponent(x, by uint32) uint32 {
	if exponent(x) == maxExponent {
		return x
	}
	return merge(x, x+by<<23, ExponentBits)
}

// reciprocal splits each binade into 128 intervals, and rounds 1/midpoint to 8 bits.
func reciprocal(x uint32) uint32 {
	sign, field := x&SignBit, uint32(exponent(x))
	switch {
	case field == 0:
		return sign | infinity
	case field >= 2*Bias-1:
		return sign
	}
	midpoint := 257 + 2*(x>>16&127) // in 256ths
	rounded := (1<<17/midpoint + 1) / 2
	return sign | (2*Bias-1-field)<<23 | rounded&127<<16
}

func toBF16(x uint32) uint32 {
	switch exponent(x) {
	case 0:
		return 0
	case maxExponent:
		return x &^ MantissaBits
	}
	return (x + 0x8000) &^ 0xffff
}

func toInt(x, limit, keepSign uint32) uint32 {
	magnitude := limit
	if field := exponent(x); field < Bias+16 {
		halves := uint32(significand(x) >> (Bias + 22 - field))
		magnitude = min((halves+1)/2, limit)
	}
	if magnitude == 0 {
		return 0
	}
	return x&keepSign | magnitude
}

func toFloat(x uint32) uint32 { return x&SignBit | math.Float32bits(float32(int32(x&magnitudeBits))) }

// widen8 reads a sign, three bits of negated exponent and four of mantissa. All ones is zero.
func widen8(x uint32) uint32 {
	if x&0xff == 0xff {
		return 0
	}
	return x&0x80<<24 | (Bias-x>>4&7)<<23 | x&15<<19
}

// widen16 reads fp16 in which the top exponent stands for zero and the bottom one is normal.
func widen16(x uint32) uint32 {
	if x&0x7c00 == 0x7c00 {
		return x&0x8000<<16 | x&0x3ff<<13
	}
	return WidenFP16(x)
}

// WidenFP16 converts the low half of x as if fp16 had no zero, subnormal, infinity or NaN.
func WidenFP16(x uint32) uint32 { return x&0x8000<<16 | (x&0x7fff<<13 + (Bias-15)<<23) }
