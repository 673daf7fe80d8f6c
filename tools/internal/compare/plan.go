package compare

import (
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
)

// Expand repeats a pair on each of the wanted targets that A has code for.
// If it has no B, then B is A without each of its rounding points in turn.
func (p Pair) Expand(wanted []dsl.Target) (pairs []Pair, err error) {
	targets, err := compile.Targets(p.A.Kernel, nil, wanted)
	for _, p.Target = range targets {
		if p.B.Kernel != nil {
			pairs = append(pairs, p)
			continue
		}
		program, err := p.A.Kernel.Build(p.Target)
		if err != nil {
			return nil, err
		}
		for _, point := range program.RoundingPoints {
			without := p
			without.B = Side{Kernel: p.A.Kernel, Without: point}
			pairs = append(pairs, without)
		}
	}
	return pairs, err
}

// Points lists the rounding points that some pairs leave out.
func Points(pairs []Pair) (points []string) {
	for _, p := range pairs {
		points = append(points, p.B.Without)
	}
	slices.Sort(points)
	return slices.Compact(points)
}
