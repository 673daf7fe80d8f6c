// Package examples holds kernels to learn from. Cbrt, Tanh and Expm1 are right on every input, and have contracts.
// Lerp, Hardtanh, MaxInt32 and SigmoidLUT show other signatures, each that of an op of tt-metal.
// Commands take the package after the kernel:
//
//	sfpugen explain tanh ./dsl/examples
//	sfpugen fit ./dsl/examples
//	sfpugen gen -o headers ./dsl/examples
package examples

import (
	. "github.com/sfpugen/sfpugen/dsl"
)

// roundingShift rounds a small number to an integer when added, and leaves that integer in the low bits.
const roundingShift = 0x1.8p23

// timesArgument is the weight for a polynomial whose error reaches the result multiplied by its argument.
func timesArgument(x, _ float64) float64 { return x }

// unlessTiny finishes a function that is x itself near zero. It returns y rounded for Dst,
// except where |x| is below 2^-25 or NaN. So the arithmetic need not mind underflow, -0 or NaN.
func unlessTiny(x, y Float) Float {
	const tiny, infinity = (127 - 25) << 23, 255 << 23
	if x.Target().Dst == BF16 {
		y = RoundBF16(y) // quicker than RoundToDst, and the NaN and -0 that it loses come from x
	}
	excess := ISub(Abs(x).Bits(), tiny)
	room := ISub(infinity-tiny, excess)
	return Select(All(Not(Negative(excess)), Not(Negative(room))), y, x)
}
