// Package model makes subjects out of plain Go, for testing the checker without a kernel.
package model

import (
	"math"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A Flaw changes the result of one lane.
type Flaw func(x, y, right ulp.Bits) ulp.Bits

// Subject returns a correctly rounded kernel that promises as much, with any flaws applied to its results.
func Subject(reference ulp.Reference, shape ulp.Shape, dst arch.Format, flaws ...Flaw) ulp.Subject {
	return ulp.Subject{
		Name: "model", Chip: arch.WormholeB0, Dst: dst, Shape: shape, Reference: reference,
		Bounds: []ulp.Bound{{MaxULP: 0.501, Exact: true}},
		NewEvaluator: func() ulp.Evaluator {
			var want []float64
			return func(x, y, out []uint32) error {
				if shape == ulp.WithCount {
					y = []uint32{math.Float32bits(float32(y[0]))}
				}
				want = append(want[:0], make([]float64, len(x))...)
				reference.Exact(x, y, want)
				for i := range out {
					result, second := ulp.Round(want[i], dst), ulp.Bits(0)
					if math.Abs(want[i]) < 0x1p-126 {
						result = ulp.BitsOf(math.Copysign(0, want[i]))
					}
					if len(y) > 0 {
						second = ulp.Bits(y[i%len(y)])
					}
					for _, flaw := range flaws {
						result = flaw(ulp.Bits(x[i]), second, result)
					}
					out[i] = uint32(result)
				}
				return nil
			}
		},
	}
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
