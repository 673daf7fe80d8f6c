package parity

import (
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
)

// Expand repeats a comparison on each of the wanted targets that A has code for.
// If it has no B, then B is A without each of its rounding points in turn.
func (c Comparison) Expand(wanted []dsl.Target) (comparisons []Comparison, err error) {
	targets, err := compile.Targets(c.A.Kernel, nil, wanted)
	for _, c.Target = range targets {
		if c.B.Kernel != nil {
			comparisons = append(comparisons, c)
			continue
		}
		program, err := c.A.Kernel.Build(c.Target)
		if err != nil {
			return nil, err
		}
		for _, point := range program.RoundingPoints {
			without := c
			without.B = Side{Kernel: c.A.Kernel, Without: point}
			comparisons = append(comparisons, without)
		}
	}
	return comparisons, err
}

// Points lists the rounding points that some comparisons leave out.
func Points(comparisons []Comparison) (points []string) {
	for _, c := range comparisons {
		points = append(points, c.B.Without)
	}
	slices.Sort(points)
	return slices.Compact(points)
}
