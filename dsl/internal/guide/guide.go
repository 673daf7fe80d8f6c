// Package guide reads a program's IR for ir/ulp, so that samples can aim at the places where it changes course.
package guide

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

type guide struct {
	program   *ir.Program
	evaluator *eval.Evaluator
	constants []uint32
}

// New returns a program's guide.
func New(program *ir.Program) ulp.Guide {
	g := &guide{program: program, evaluator: eval.New(program)}
	for _, body := range program.Bodies {
		for _, v := range body.Values {
			if v.Op == ir.Const || v.Op == ir.ScalarConst {
				g.constants = append(g.constants, v.Aux)
			}
		}
	}
	slices.Sort(g.constants)
	g.constants = slices.Compact(g.constants)
	return g
}

func (g *guide) Constants() []uint32 { return g.constants }

func (g *guide) Branches() int { return len(g.program.Bodies) }

func (g *guide) Route(p ulp.Point) (branch, trips int) {
	run := Follow(g.program, p, ulp.MostTrips)
	return run.Branch, run.Trips
}

func (g *guide) Gaps(branch, input int, points []ulp.Point) [][]float64 {
	operands := len(g.program.Operands)
	comparisons, needed := g.dependents(g.program.Bodies[branch], input)
	gaps := make([][]float64, len(comparisons))
	for block := range slices.Chunk(points, eval.MostLanes) {
		if len(comparisons) == 0 {
			break
		}
		in := make([][]uint32, operands+len(g.program.Scalars))
		for i := range in {
			for _, p := range block {
				in[i] = append(in[i], p[i])
			}
		}
		// A program that cannot be run fails in the sweep itself, so here it only gives poor guidance.
		if input >= operands {
			_ = g.evaluator.Spread(needed, in[operands:])
		} else {
			for scalar := operands; scalar < len(in); scalar++ {
				in[scalar] = in[scalar][:1]
			}
			_ = g.evaluator.Run(in, make([]uint32, len(block)))
		}
		for i, v := range comparisons {
			gaps[i] = appendGaps(gaps[i], v, g.evaluator.Values(), len(block))
		}
	}
	return gaps
}

// dependents returns the comparisons of a body that depend on an input. For a scalar it leaves out those that an operand
// or a loop also feeds, which lines along the operands find, and lists the values that the others are computed from.
func (g *guide) dependents(body *ir.Body, input int) (comparisons, needed []*ir.Value) {
	operands := len(g.program.Operands)
	const looped = 1 << ir.MaxInputs
	sources := make([]int, len(body.Values)) // a bit for each input
	for _, v := range body.Values {
		switch v.Op {
		case ir.Input:
			sources[v.ID] = 1 << v.Aux
		case ir.Param, ir.InitArgument:
			sources[v.ID] = 1 << (operands + int(v.Aux))
		case ir.Loop:
			sources[v.ID] = looped
		case ir.Phi: // what it carries is not known yet
			sources[v.ID] = 1<<operands - 1
		}
		for _, arg := range v.Args {
			sources[v.ID] |= sources[arg.ID]
		}
		if input >= operands && sources[v.ID]&(looped|(1<<operands-1)) != 0 {
			continue
		}
		if needed = append(needed, v); compared(v) != nil && sources[v.ID]>>input&1 != 0 {
			comparisons = append(comparisons, v)
		}
	}
	for _, guard := range body.Guards {
		if input >= operands && sources[guard.ID]>>input&1 != 0 && compared(guard) == nil {
			comparisons = append(comparisons, guard)
		}
	}
	return comparisons, needed
}

// compared returns the two values whose order decides v, or the one whose sign does. It is nil unless v is a comparison.
func compared(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.Zero:
		if v.Args[0].Op == ir.Xor {
			return v.Args[0].Args
		}
		return v.Args
	case ir.Negative, ir.Greater, ir.GreaterMask, ir.Min, ir.Max, ir.ScalarEq, ir.ScalarLess:
		return v.Args
	}
	return nil
}

func appendGaps(gaps []float64, v *ir.Value, lanes [][]uint32, n int) []float64 {
	sides := compared(v)
	if sides == nil {
		sides = []*ir.Value{v}
	}
	place := func(side *ir.Value, lane int) float64 {
		switch word := lanes[side.ID][lane]; {
		case side.Type == ir.Scalar:
			return float64(word)
		case sides[0].Type == ir.Int && (v.Op == ir.Zero || v.Op == ir.Negative):
			return float64(int32(word))
		default:
			return float64(arch.Rank(word))
		}
	}
	for lane := range n {
		gap := place(sides[0], lane)
		if len(sides) > 1 {
			gap -= place(sides[1], lane)
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
