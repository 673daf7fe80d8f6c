// Package guide reads a program's IR for ir/ulp, so that samples can aim at the places where it changes course.
package guide

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

type guide struct {
	program   *ir.Program
	evaluator *eval.Evaluator
	constants []uint32
}

// New returns a program's guide.
func New(program *ir.Program) sweep.Guide {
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
	run := Follow(g.program, p, sweep.MostTrips)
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
		for i, c := range comparisons {
			gaps[i] = c.appendGaps(gaps[i], g.evaluator.Values(), len(block))
		}
	}
	return gaps
}

// dependents returns the comparisons of a body that depend on an input. For a scalar it leaves out those that an operand
// or a loop also feeds, which lines along the operands find, and lists the values that the others are computed from.
func (g *guide) dependents(body *ir.Body, input int) (comparisons []comparison, needed []*ir.Value) {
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
		if needed = append(needed, v); sources[v.ID]>>input&1 != 0 {
			comparisons = append(comparisons, comparisonsIn(v)...)
		}
	}
	for _, guard := range body.Guards {
		if input >= operands && sources[guard.ID]>>input&1 != 0 && comparisonsIn(guard) == nil {
			comparisons = append(comparisons, comparison{left: guard})
		}
	}
	return comparisons, needed
}

// A comparison is of two values, or of one value with a fixed level. Floats are compared by their place in order.
type comparison struct {
	left, right *ir.Value
	level       float64
	signed      bool // the values are two's complement integers
	magnitude   bool // the left value's sign is ignored
}

// pieceEnds are the sizes at which a lookup table passes to its next piece.
var pieceEnds = []float32{0.5, 1, 1.5, 2, 3}

// comparisonsIn returns those that an operation makes.
func comparisonsIn(v *ir.Value) (all []comparison) {
	switch v.Op {
	case ir.Zero, ir.Negative:
		c := comparison{left: v.Args[0]}
		if v.Op == ir.Zero && c.left.Op == ir.Xor { // a test of equality
			c.left, c.right = c.left.Args[0], c.left.Args[1]
		}
		c.signed = c.left.Type == ir.Int
		return []comparison{c}
	case ir.Greater, ir.GreaterMask, ir.Min, ir.Max, ir.ScalarEq, ir.ScalarLess:
		return []comparison{{left: v.Args[0], right: v.Args[1]}}
	case ir.CopySign:
		return []comparison{{left: v.Args[1]}}
	case ir.Shift, ir.ShiftSigned, ir.And: // which can pick out a sign
		for i, arg := range v.Args {
			if arg.Op == ir.Const && (v.Op == ir.And && arg.Aux == 1<<31 || v.Op != ir.And && int32(arg.Aux) == -31) {
				return []comparison{{left: v.Args[1-i]}}
			}
		}
	case ir.LUT3, ir.LUT6:
		for _, end := range pieceEnds {
			all = append(all, comparison{left: v.Args[0], level: float64(math.Float32bits(end)), magnitude: true})
		}
	}
	return all
}

func (c comparison) appendGaps(gaps []float64, lanes [][]uint32, n int) []float64 {
	place := func(side *ir.Value, lane int) float64 {
		switch word := lanes[side.ID][lane]; {
		case side.Type == ir.Scalar:
			return float64(word)
		case c.signed:
			return float64(int32(word))
		case c.magnitude:
			return float64(word << 1 >> 1)
		default:
			return float64(arch.Rank(word))
		}
	}
	for lane := range n {
		gap := place(c.left, lane) - c.level
		if c.right != nil {
			gap -= place(c.right, lane)
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
