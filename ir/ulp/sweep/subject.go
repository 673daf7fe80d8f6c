// Package sweep measures how far a kernel's results lie from the exact ones.
//
// [Run] runs a [Subject] on a set of [Inputs], asks its reference for the
// exact results, and scores each lane by the rules that [Subject.Score] states.
// The inputs are cut into chunks that depend on nothing but the set itself, and
// a [Tally] adds up exactly, so results never depend on cores or shards.
package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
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
	Reference    ulp.Reference
	NewEvaluator func() Evaluator
	// Bounds is the accuracy that the kernel promises. Those for another format or variant are ignored.
	Bounds []ulp.Bound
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
		return uint32(ulp.Round(v, s.Format(input))), nil
	}
	if lo, hi := s.limits(input); v < lo || v > hi || v != math.Trunc(v) {
		return 0, fmt.Errorf("%s of %s is a %s, and %v is not an integer from %.0f to %.0f", ir.InputName(input), s.Name, number, v, lo, hi)
	}
	return ulp.Word(number, v), nil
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

func (s Subject) function() *ulp.Resolved { return ulp.Resolve(s.Reference, len(s.Numbers())) }

// Exact fills want with the reference's results for a batch.
func (s Subject) Exact(in [][]uint32, want []float64) {
	s.function().Fill(ir.Signature{Operands: s.Numbers(), Result: s.Signature.Result}, in, want)
}

// Op returns the name of the mathematical function that s computes, such as pow, or else the kernel's own name.
func (s Subject) Op() string { return cmp.Or(s.function().Name, s.Name) }

// Promises returns those of Bounds that bind the subject.
func (s Subject) Promises() []ulp.Bound {
	return slices.DeleteFunc(slices.Clone(s.Bounds), func(b ulp.Bound) bool { return !b.AppliesTo(s.Dst) || !b.When.Agrees(s.Variant) })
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
