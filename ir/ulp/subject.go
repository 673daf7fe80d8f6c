// Package ulp measures how far a kernel's results lie from the exact ones.
//
// [Sweep] runs a [Subject] on a set of [Inputs], asks its [Reference] for the
// exact results, and scores each lane by the rules that [Subject.Score] states.
// The inputs are cut into chunks that depend on nothing but the set itself, and
// a [Tally] adds up exactly, so results never depend on cores or shards.
package ulp

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/arch"
)

// A Shape says what a kernel takes.
type Shape uint8

// The shapes.
const (
	Unary      Shape = iota // x from Dst
	Binary                  // x and y from Dst
	WithScalar              // x from Dst, and the fp32 bits of y as a run-time scalar
	WithCount               // x from Dst, and an unsigned integer y as a run-time scalar
)

// scalar says that all lanes of one call share y.
func (s Shape) scalar() bool { return s == WithScalar || s == WithCount }

// Word returns the run-time scalar that stands for y.
func (s Shape) Word(y float64) uint32 {
	if s == WithCount {
		return uint32(y)
	}
	return uint32(BitsOf(y))
}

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
	// Bounds is the accuracy that the kernel promises. Those for another format are ignored.
	Bounds []Bound

	wide bool // x and y are fp32 whatever Dst is, as a vFloat function's may be
}

// Widened returns s with fp32 operands. s's evaluator must load and store
// fp32; its results are cut to s's format, as a store would cut them.
func (s Subject) Widened() Subject {
	lacking := uint32(1)<<(fp32-precisionOf(s.Dst)) - 1
	newEvaluator := s.NewEvaluator
	s.wide = true
	s.NewEvaluator = func() Evaluator {
		evaluate := newEvaluator()
		return func(x, y, out []uint32) error {
			err := evaluate(x, y, out)
			for i := range out {
				out[i] &^= lacking
			}
			return err
		}
	}
	return s
}

// A Reference gives exact results, to well under 0.001 ULP of fp32.
type Reference interface {
	// Exact fills want for operands laid out as an Evaluator's are, with y as fp32 bits.
	// Subnormal operands count as zero of the same sign. A value that fp32 can hold
	// is taken to be the true result, and not a rounding of it.
	Exact(x, y []uint32, want []float64)
}

// A Range is the closed interval from Lo to Hi. The zero Range holds every input, NaN included.
type Range struct{ Lo, Hi float64 }

// All says that r is the zero Range.
func (r Range) All() bool { return r == Range{} }

// Contains says whether v lies in r.
func (r Range) Contains(v float64) bool { return r.All() || r.Lo <= v && v <= r.Hi }

func (r Range) String() string {
	if r.All() {
		return "all"
	}
	return fmt.Sprintf("[%s, %s]", formatEnd(r.Lo), formatEnd(r.Hi))
}

// formatEnd prints an end of a Range as briefly as its precision allows.
func formatEnd(v float64) string {
	if float64(float32(v)) == v || math.IsNaN(v) {
		return BitsOf(v).String()
	}
	return fmt.Sprint(v)
}

// A Bound promises accuracy on a domain.
type Bound struct {
	Dst    arch.Format // zero for both formats
	X, Y   Range
	MaxULP float64
	// Exact also promises the exact result wherever the format can hold it.
	Exact bool
}

// AppliesTo says whether b binds a kernel built for dst.
func (b Bound) AppliesTo(dst arch.Format) bool { return b.Dst == 0 || b.Dst == dst }

// Domain returns the inputs that b covers.
func (b Bound) Domain() Domain { return Domain{X: Values{Range: b.X}, Y: Values{Range: b.Y}} }
