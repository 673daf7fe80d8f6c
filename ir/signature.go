package ir

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
)

// A Number says how to read the 32 bits of an operand, a scalar or a result.
type Number uint8

// The kinds of number.
const (
	Real   Number = iota // a float: of the Dst format in Dst, and an fp32 anywhere else
	Int32                // two's complement
	Uint32               // also a count
	Uint16               // in the low half
)

func (n Number) String() string { return [...]string{"float", "int32", "uint32", "uint16"}[n] }

// In reports whether a Dst of some format can hold the number.
func (n Number) In(dst arch.Format) bool {
	return n == Real || n.Width() == dst.Width()
}

// DstMode is the mode in which SFPLOAD and SFPSTORE move the number.
func (n Number) DstMode() uint8 {
	return [...]uint8{Real: arch.DstFloat, Int32: arch.DstInt32, Uint32: arch.DstInt32, Uint16: arch.DstUint16}[n]
}

// Width is the number's size in bits, in a register.
func (n Number) Width() int {
	if n == Uint16 {
		return 16
	}
	return 32
}

// MaxOperands is how many Dst tiles a kernel can read.
const MaxOperands = 3

// A Signature says what a kernel takes and returns.
//
// Wherever a kernel's inputs are listed, they are in this order: the operands, then the scalars.
type Signature struct {
	// Operands come from Dst, one value for each lane.
	Operands []Number
	// Scalars are run-time arguments, the same for every lane of a call.
	Scalars []Number
	// InitScalars is how many of the scalars, at the end of the list, are arguments of the init and not of the call.
	InitScalars int
	Result      Number
	// Only is the one Dst format that the kernel is written for, or zero.
	Only arch.Format
}

// Inputs lists the operands and then the scalars.
func (s Signature) Inputs() []Number { return slices.Concat(s.Operands, s.Scalars) }

// InputName is what reports, flags and listings call an input: x, y, z, u, v and so on.
func InputName(index int) string { return string("xyzuvwpq"[index]) }

// MaxInputs is how many operands and scalars a kernel can take in all.
const MaxInputs = 8

// CallScalars is how many of the scalars the call itself takes.
func (s Signature) CallScalars() int { return len(s.Scalars) - s.InitScalars }

// InPlace reports whether a call names no tiles, and replaces its one operand with the result.
func (s Signature) InPlace() bool { return len(s.Operands) == 1 }

// Formats lists the Dst formats that the kernel is written for, and that can hold every operand and the result.
func (s Signature) Formats() []arch.Format {
	return slices.DeleteFunc(slices.Clone(arch.Formats), func(dst arch.Format) bool {
		return !s.Only.Admits(dst) || !s.Result.In(dst) || slices.ContainsFunc(s.Operands, func(n Number) bool { return !n.In(dst) })
	})
}
