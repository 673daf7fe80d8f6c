// Package ir is the program that a kernel's Go code builds: straight-line SSA
// (static single assignment) over vectors, with the author's positions and names.
//
// # How a program is made
//
// Nothing parses the author's Go. It is run, and each DSL call appends one [Value] to a [Body].
// Go's own loops, functions and tests of the chip are therefore gone by the time that there is a
// [Program], which is for one chip, one Dst format and one [Variant] of the template parameters.
// This body
//
//	func(x Float, slope Scalar) Float {
//		result := Add(x, 1)
//		If(Negative(x), func() { Assign(&result, Mul(x, slope.Float())) })
//		return result
//	}
//
// records these values, which [Program.String] prints with constants and conditions in place:
//
//	x float = input(0)
//	slope scalar = param(0)
//	result float = x + 1
//	result_2 float = broadcast(slope)
//	result_3 float = x * result_2
//	result_4 float = select(negative(x), result_3, result)
//	return result_4
//
// # Three kinds of control
//
// The vector unit cannot jump: its 32 lanes run every instruction. So a conditional assignment is a
// [Select] of two values that are both computed. Every vector operation is pure, and only the data
// orders them. Package pass later turns selects into instructions under lane flags.
//
// The scalar core that feeds it can jump. A branch on a run-time scalar runs the Go function again for
// each way through it, and each way is a Body of its own, with the tests that lead there as its Guards.
//
// A loop on a scalar stays inside one body, between a [Loop] and its [EndLoop]. A [Phi] is a vector
// that changes from trip to trip, [Carry] gives its next value and [Exit] its last.
//
// # Meaning
//
// A lanewise [Op] means exactly what one instruction does on the program's chip, to the last bit
// of a NaN: [OpInfo] names that instruction. An operation that a chip lacks is written in terms of others as it is
// recorded. Package eval runs a program by that definition, and no pass may change any bit of its result.
//
// [Program.Verify] checks the rules that the passes rely on, such as that arguments come before their uses.
// A [Signature] says what a kernel takes and returns, and an [ID] tells one compiled routine from all others.
package ir
