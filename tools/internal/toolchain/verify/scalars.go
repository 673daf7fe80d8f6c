package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// scalarBits is the run-time scalar that stands for a value in a kernel's contract.
func scalarBits(shape ulp.Shape, value float64) uint32 {
	if shape == ulp.WithCount {
		return uint32(value)
	}
	return math.Float32bits(float32(value))
}

func scalarText(shape ulp.Shape, bits uint32) string {
	switch shape {
	case ulp.WithCount:
		return fmt.Sprintf("n = %d", bits)
	case ulp.WithScalar:
		return "y = " + number(bits)
	default:
		return ""
	}
}

func number(bits uint32) string { return fmt.Sprintf("%s (%s)", ulp.Bits(bits), ulp.Bits(bits).Hex()) }

// scalarsByBody returns, for each body of the program, run-time scalars that choose it, the plainest first.
func (s *symbol) scalarsByBody(seed uint64) [][]uint32 {
	kernel, program := s.kernel, s.program
	if len(program.Scalars) == 0 {
		return [][]uint32{{0}}
	}
	shape := kernel.Shape()
	var candidates []uint32
	for _, budget := range kernel.Contract.Cycles {
		for _, value := range budget.At {
			candidates = append(candidates, scalarBits(shape, value))
		}
	}
	o := newOperands(program, arch.FP32, seed)
	if shape == ulp.WithCount {
		for n := range uint32(34) {
			candidates = append(candidates, n+1)
		}
		for shift := range 32 {
			candidates = append(candidates, o.random.Uint32()>>shift)
		}
		candidates = append(candidates, 0, math.MaxUint32)
	} else {
		candidates = slices.Concat(candidates, []uint32{scalarBits(shape, 1.7), scalarBits(shape, -1.7)}, o.edges, o.mixed(64))
	}
	for _, bits := range constants(program, ir.ScalarConst) {
		candidates = append(candidates, bits, bits-1, bits+1, bits^signBit)
	}

	byBody, seen := make([][]uint32, len(program.Bodies)), map[uint32]bool{}
	add := func(bits uint32, limit int) {
		body, _ := program.Choose(bits)
		if !seen[bits] && len(byBody[body]) < limit && (!hasLoop(program.Bodies[body]) || s.endsSoon(bits)) {
			byBody[body] = append(byBody[body], bits)
		}
		seen[bits] = true
	}
	for _, bits := range candidates {
		add(bits, math.MaxInt)
	}
	// A wider search serves only the bodies that have too few.
	const enough, tries = 4, 4096
	for _, bits := range slices.Concat(o.boundaries, o.mixed(tries)) {
		add(bits, enough)
	}
	return byBody
}

// endsSoon leaves out a scalar that sends a loop round so often that a tile would take too long to emulate.
func (s *symbol) endsSoon(scalar uint32) bool {
	const maxWords = 4096
	words, err := s.schedule.Call([]uint32{scalar})
	return err == nil && len(words) <= maxWords
}
