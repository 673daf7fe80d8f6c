// Package lanes holds the loops that the interpreter builds every instruction from,
// once in portable Go and once for each kind of host vector.
package lanes

//go:generate go run ./asmgen

// Operands are what a Kernel works on. D may be the same slice as any source.
type Operands = struct {
	D, A, B, C []uint32
	K, L       uint32
}

// A Kernel computes the first n lanes of D. n is a positive multiple of 32,
// and no slice that the kernel uses is shorter.
type Kernel func(o *Operands, n int)

// Kernels is one implementation of every loop. A mask is all ones or all zeros in each lane.
type Kernels struct {
	Fill   Kernel // K
	Bits   Kernel // A&K ^ L
	Merge  Kernel // B in the bits of K, A in the others
	Select Kernel // B where the mask C is set, A elsewhere

	And, Or, Xor, Add, Sub Kernel // A op B
	AddConst               Kernel // A + K
	MulLow, MulHigh        Kernel // the 23-bit halves of the product of the low 23 bits of A and B
	AbsInt                 Kernel
	LeadingZeros           Kernel // of A&K
	FlipEncoding           Kernel // A between sign-magnitude and two's complement, negatives or-ed with K

	ShiftLeft, ShiftRight, ShiftRightSigned Kernel // A by K
	Shift, ShiftSigned                      Kernel // A left by B, or right by -B, modulo 32

	Negative Kernel // the mask (A < 0) ^ L, within the mask B
	Equal    Kernel // the mask (A == K) ^ L, within the mask B
	Greater  Kernel // the mask (A > B) ^ L, in sign-magnitude order
	Reaches  Kernel // the mask |A| >= K
	Sort     Kernel // the lesser of A and B to D and the greater to C, in sign-magnitude order

	Exponent    Kernel // A's exponent field minus K
	SetExponent Kernel // A with the low byte of B as exponent field
	AddExponent Kernel // A with K added to the exponent field, wrapping; a field of 255 stays
	AbsFloat    Kernel // leaves a NaN alone
	Flush       Kernel // A&K, with a subnormal as zero of its sign
	Reciprocal  Kernel // to about 7 bits
	ToBF16      Kernel // ties away from zero
	ToInt       Kernel // sign-magnitude, ties away from zero, at most K, the sign and-ed with L
	ToFloat     Kernel // from sign-magnitude
	Widen8      Kernel // the 8-bit table coefficient in A's low byte, as fp32
	Widen16     Kernel // the 16-bit table coefficient in A's low half, as fp32

	// Mad is (A^K)*B + (C^L), where K and L may be sign bits in the IEEE flavour and are zero in the leaky one.
	// Sum is a faster Mad for when B holds one, and Product for when C holds zero.
	MadLeaky, SumLeaky, ProductLeaky Kernel
	MadIEEE, SumIEEE, ProductIEEE    Kernel
}

// An Engine is a set of kernels that this processor can run.
type Engine struct {
	Name    string
	Kernels *Kernels
}

func (e Engine) String() string { return e.Name }

// Engines lists the engines from the fastest to the portable one.
var Engines = append(vectorEngines(), Engine{"portable", &portable})

// The fields and notable words of an fp32 value.
const (
	SignBit      = 0x80000000
	ExponentBits = 0x7f800000
	MantissaBits = 0x007fffff
	HiddenBit    = 0x00800000
	AllBits      = 0xffffffff
	Bias         = 127
	One          = 0x3f800000

	magnitudeBits = 0x7fffffff
	infinity      = ExponentBits
	maxExponent   = 255
)
