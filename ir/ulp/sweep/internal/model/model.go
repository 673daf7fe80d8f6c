// Package model makes subjects out of plain Go, for testing the checker without a kernel.
package model

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// A Flaw changes the result of one lane.
type Flaw func(x, y, right ulp.Bits) ulp.Bits

// The signatures of float kernels.
var (
	Unary      = ir.Signature{Operands: []ir.Number{ir.Real}}
	Binary     = ir.Signature{Operands: []ir.Number{ir.Real, ir.Real}}
	WithScalar = ir.Signature{Operands: Unary.Operands, Scalars: []ir.Number{ir.Real}}
	WithCount  = ir.Signature{Operands: Unary.Operands, Scalars: []ir.Number{ir.Uint32}}
)

// Subject returns a correctly rounded kernel that promises as much, with any flaws applied to its results.
func Subject(reference ulp.Reference, signature ir.Signature, dst arch.Format, flaws ...Flaw) sweep.Subject {
	s := sweep.Subject{
		Name: "model", Chip: arch.WormholeB0, Dst: dst, Signature: signature, Reference: reference,
		Bounds: []ulp.Bound{{MaxULP: 0.501, Exact: true}},
	}
	s.NewEvaluator = func() sweep.Evaluator {
		var want []float64
		return func(in [][]uint32, out []uint32) error {
			want = slices.Grow(want[:0], len(out))[:len(out)]
			s.Exact(in, want)
			for i, exact := range want {
				result := ulp.Round(exact, dst)
				if signature.Result != ir.Real {
					result = ulp.Bits(ulp.Word(signature.Result, exact))
				} else if math.Abs(exact) < 0x1p-126 {
					result = ulp.BitsOf(math.Copysign(0, exact))
				}
				for _, flaw := range flaws {
					p := ulp.PointOf(in, i)
					result = flaw(ulp.Bits(p[0]), ulp.Bits(p[1]), result)
				}
				out[i] = uint32(result)
			}
			return nil
		}
	}
	return s
}

// Noise moves ordinary fp32 results up by less than the given number of steps, as the operands' bits decide.
func Noise(steps ulp.Bits) Flaw {
	return func(x, y, right ulp.Bits) ulp.Bits {
		if size := math.Abs(right.Float()); !(size > 0 && size < 0x1p127) {
			return right
		}
		return right + (x*0x9e3779b1^y*0x85ebca6b)>>8%steps
	}
}
