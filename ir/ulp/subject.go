// Package ulp measures how far a kernel's results lie from the exact ones.
package ulp

import "github.com/sfpugen/sfpugen/arch"

// A Shape says what a kernel takes.
type Shape uint8

// The shapes.
const (
	Unary      Shape = iota // x from Dst
	Binary                  // x and y from Dst
	WithScalar              // x from Dst, and the fp32 bits of y as a run-time scalar
	WithCount               // x from Dst, and an unsigned integer y as a run-time scalar
)

// An Evaluator runs a kernel on len(out) lanes. Operands and results are fp32
// bit patterns; a bf16 value fills the high half. y is nil for a Unary kernel,
// as long as x for a Binary one, and a single word for the others.
// An Evaluator serves one goroutine.
type Evaluator func(x, y, out []uint32) error

// A Subject is a kernel built for one chip and format, ready to be measured.
type Subject struct {
	Name         string
	Chip         *arch.Chip
	Dst          arch.Format
	Shape        Shape
	Reference    Reference
	NewEvaluator func() Evaluator
}

// A Reference gives exact results, to well under 0.001 ULP of fp32.
type Reference interface {
	// Exact fills want for operands laid out as an Evaluator's are, with y as fp32 bits.
	// Subnormal operands count as zero of the same sign.
	Exact(x, y []uint32, want []float64)
}

// A Range is the closed interval from Lo to Hi. The zero Range holds every input, NaN included.
type Range struct{ Lo, Hi float64 }

// A Bound promises accuracy on a domain.
type Bound struct {
	Dst    arch.Format // zero for both formats
	X, Y   Range
	MaxULP float64
	// Exact also promises the exact result wherever the format can hold it.
	Exact bool
}
