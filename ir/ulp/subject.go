// Package ulp measures how far a kernel's results lie from the exact ones, in units in the last place.
//
// A kernel's author needs only a [Reference], such as [Pow] or [Func1], and a [Bound].
//
// [Sweep] runs a [Subject] on a set of [Inputs], asks its Reference for the
// exact results, and scores each lane by the rules that [Subject.Score] states.
// The inputs are cut into chunks that depend on nothing but the set itself, and
// a [Tally] adds up exactly, so results never depend on cores or shards.
//
// Inputs and results travel as 32-bit words: a float's fp32 bits, with a bf16
// value in the high half, or an integer itself. A batch of them has a slice for
// each input of the kernel's signature: a word per lane for an operand, and one word for a scalar.
package ulp

import (
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// An Evaluator runs a kernel on a batch of len(out) lanes. It serves one goroutine.
type Evaluator = func(in [][]uint32, out []uint32) error

// A Subject is a kernel built for one chip, format and variant, ready to be measured.
type Subject struct {
	Name    string
	Chip    *arch.Chip
	Dst     arch.Format
	Variant ir.Variant
	// Signature may be left out for a kernel that takes one float and returns another.
	Signature    ir.Signature
	Reference    Reference
	NewEvaluator func() Evaluator
	// Bounds is the accuracy that the kernel promises. Those for another format or variant are ignored.
	Bounds []Bound
	// NewGuide, if set, lets samples aim at the places where the kernel's own code changes course.
	NewGuide func() Guide

	wide bool // the operands are fp32 whatever Dst is, as a vFloat function's may be
}

// Numbers lists the kind of each input.
func (s Subject) Numbers() []ir.Number {
	if len(s.Signature.Operands) == 0 {
		return []ir.Number{ir.Real}
	}
	return s.Signature.Inputs()
}

func (s Subject) operands() int { return max(len(s.Signature.Operands), 1) }

// Format returns the format of a float input: Dst's for an operand, and fp32 for a scalar.
func (s Subject) Format(input int) arch.Format {
	if s.wide || input >= s.operands() {
		return arch.FP32
	}
	return s.Dst
}

// Word returns the word that stands for a value of an input. A float is rounded to its format.
func (s Subject) Word(input int, v float64) (uint32, error) {
	number := s.Numbers()[input]
	if number == ir.Real {
		return uint32(Round(v, s.Format(input))), nil
	}
	if lo, hi := s.limits(input); v < lo || v > hi || v != math.Trunc(v) {
		return 0, fmt.Errorf("%s of %s is a %s, and %v is not an integer from %.0f to %.0f", ir.InputName(input), s.Name, number, v, lo, hi)
	}
	return Word(number, v), nil
}

// maxCount is the largest count, since references may take it as an fp32.
const maxCount = 1 << 24

// limits returns the least and greatest value of an integer input.
func (s Subject) limits(input int) (lo, hi float64) {
	switch number := s.Numbers()[input]; {
	case number == ir.Int32:
		return math.MinInt32, math.MaxInt32
	case number == ir.Uint32 && input >= s.operands() && s.Signature.Result == ir.Real:
		return 0, maxCount
	default:
		return 0, math.Ldexp(1, number.Width()) - 1
	}
}

// Promises returns those of Bounds that bind the subject.
func (s Subject) Promises() []Bound {
	return slices.DeleteFunc(slices.Clone(s.Bounds), func(b Bound) bool { return !b.AppliesTo(s.Dst) || !b.When.Agrees(s.Variant) })
}

// Widened returns s with fp32 operands. s's evaluator must load and store
// fp32; its results are cut to s's format, as a store would cut them.
func (s Subject) Widened() Subject {
	newEvaluator, kept := s.NewEvaluator, s.Dst.Mask()
	s.wide = true
	s.NewEvaluator = func() Evaluator {
		evaluate := newEvaluator()
		return func(in [][]uint32, out []uint32) error {
			err := evaluate(in, out)
			for i := range out {
				out[i] &= kept
			}
			return err
		}
	}
	return s
}
