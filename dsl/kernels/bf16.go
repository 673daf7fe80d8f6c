package kernels

import . "github.com/sfpugen/sfpugen/dsl"

// These are the last steps of the kernels for a 16-bit Dst. What makes them hard is NaN, on Wormhole:
//
//   - Arithmetic gives a NaN of which only the lowest mantissa bit is set. Cut to bf16, that is an infinity.
//     Multiplying it by a number below 1 sets high bits too.
//   - A NaN takes the sign of the product that it came through. The packer turns it into the infinity
//     of that sign, so a negative one would make exp(log(-1)) zero. tt-metal's are positive, and so are ours.

const (
	// almostOne makes a NaN fit for cutToBF16, and changes a number by a 16,000th of a bf16 ULP at most.
	almostOne = 1 - 0x1p-22
	// halfBF16ULP is in units of an fp32's last bit.
	halfBF16ULP = 0x8000
)

// cutToBF16 drops the 16 bits that bf16 lacks.
func cutToBF16(y Float) Float { return Head(y, 8) }

// roundArithmetic rounds to bf16 a result of arithmetic. On Wormhole a NaN must have been multiplied by a number below 1.
func roundArithmetic(y Float) Float { return cutToBF16(IAdd(y.Bits(), halfBF16ULP).AsFloat()) }

// withPositiveNaN is for a result of arithmetic that is negative only if it is a NaN.
func withPositiveNaN(y Float) Float {
	if y.Target().IEEESpecials() {
		return y
	}
	return Abs(y)
}
