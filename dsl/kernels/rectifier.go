package kernels

import (
	"math"

	. "github.com/sfpugen/sfpugen/dsl"
)

// An activation's formula holds only for moderate x. The helpers here put the right result everywhere else.
// They compare bits as integers, which orders floats of one sign and costs one cycle on either chip.

const (
	infinityBits = 0x7f800000
	signBit      = 0x80000000
	exponentBias = 127
)

func bitsOf(v float32) uint32 { return math.Float32bits(v) }

// classify tests that a magnitude is not NaN, and that it is at most limit. The second
// comparison goes on from the difference that the first one leaves, so neither needs a copy.
func classify(size Float, limit float32) (number, inside Cond) {
	toInfinity := ISub(infinityBits, size.Bits())
	return Not(Negative(toInfinity)), Not(Negative(ISub(toInfinity, infinityBits-bitsOf(limit))))
}

// rectifier completes a function that tends to ramp = max(x, 0) far from zero. It returns x where curved
// does not hold, near(ramp) rounded to the Dst format where inside holds too, and ramp between.
func rectifier(x Float, curved, inside Cond, near func(ramp Float) Float) Float {
	y := x
	If(curved, func() {
		Assign(&y, Max(x, 0))
		If(inside, func() { Assign(&y, roundNumber(near(y))) })
	})
	return y
}

// roundNumber rounds to the Dst format a value that is not NaN. A zero may lose its sign.
func roundNumber(x Float) Float {
	if x.Target().Dst == BF16 {
		return RoundBF16(x)
	}
	return x
}
