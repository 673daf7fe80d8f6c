// Package ulp has what a kernel's contract is made of: a [Reference], which gives the exact results, and a [Bound]
// on the error, in units in the last place. [Function] and [Formula] make references from one table of functions.
// Package sweep, below this one, does the measuring.
//
// Inputs and results travel as 32-bit words: a float's fp32 bits, with a bf16
// value in the high half, or an integer itself. A batch of them has a slice for
// each input of the kernel's signature: a word per lane for an operand, and one word for a scalar.
package ulp
