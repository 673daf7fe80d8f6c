package kernels

import . "github.com/sfpugen/sfpugen/dsl"

// Pieces that round a result. A body that returns an unrounded one gets dsl.RoundToDst, which is right for any value.
// These are cheaper, because each knows something about its operand. What makes them hard is NaN, on Wormhole:
//
//   - Arithmetic gives a NaN of which only the lowest mantissa bit is set. Cut to bf16, that is an infinity.
//     Multiplying it by a number below 1 sets high bits too.
//   - A NaN takes the sign of the product that it came through. The packer turns it into the infinity
//     of that sign, so a negative one would make exp(log(-1)) zero. tt-metal's are positive, and so are ours.

const (
	// AlmostOne makes a NaN fit for CutToBF16, and changes a number by a 16,000th of a bf16 ULP at most.
	AlmostOne = 1 - 0x1p-22
	// halfBF16ULP is in units of an fp32's last bit.
	halfBF16ULP = 0x8000
)

// CutToBF16 drops the 16 bits that bf16 lacks, in one operation. That rounds a y to which half a ULP has been added.
func CutToBF16(y Float) Float { return Head(y, 8) }

// RoundArithmetic rounds to bf16 a result of arithmetic, in two operations, ties away from zero.
// On Wormhole a NaN must have been multiplied by a number below 1.
func RoundArithmetic(y Float) Float { return CutToBF16(IAdd(y.Bits(), halfBF16ULP).AsFloat()) }

// WithPositiveNaN clears the sign of a result of arithmetic that is negative only if it is a NaN. It is free on Blackhole.
func WithPositiveNaN(y Float) Float {
	if y.Target().IEEESpecials() {
		return y
	}
	return Abs(y)
}

// RoundNumber rounds to the Dst format a value that is not NaN, in one operation at most. A zero may lose its sign.
func RoundNumber(x Float) Float {
	if x.Target().Dst == BF16 {
		return RoundBF16(x)
	}
	return x
}

// RoundUnlessNaN returns x where that is NaN, and RoundNumber(y) elsewhere, in about five cycles.
// So y may be junk for a NaN, as it is after a Min or a Max.
func RoundUnlessNaN(x, y Float) Float { return Select(Not(IsNaN(x)), RoundNumber(y), x) }

// RoundOdd is RoundUnlessNaN with the sign of x, for an odd function. That keeps the sign of a zero too.
func RoundOdd(x, y Float) Float { return Select(Not(IsNaN(x)), CopySign(RoundNumber(y), x), x) }
