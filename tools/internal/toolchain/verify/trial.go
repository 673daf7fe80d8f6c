package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// A trial is one way to call a symbol: C++ to compile, and what to run it on.
type trial struct {
	name string
	call probe.Call
	// dst is the format of the modelled Dst, which need not be the one that the call is told.
	dst  arch.Format
	runs []run
	op   *apiOp // set if the call goes through the compute API
}

// A run is one init, and then as many calls as a batch needs.
type run struct {
	layout layout
	batch  *batch
}

// noTile marks an operand that is not in Dst.
const noTile = -1

// A layout says what the call does with each tile of Dst.
type layout struct {
	x, y, out int
	// start is the tile at which the wrapper has put the Dst counter; the others count from it.
	start int
	// kept tiles are loaded before a function and stored again after it.
	kept []int
	// Where a mask tile is not negative, the result is x.
	masks []int
}

// A batch is inputs that share a run-time scalar, with the IR's results.
type batch struct {
	scalar     uint32
	x, y, want []uint32
	err        error // why the IR has no results
}

func newBatch(evaluator *eval.Evaluator, scalar uint32, x, y []uint32) *batch {
	b := &batch{scalar: scalar, x: x, y: y, want: make([]uint32, len(x))}
	if y == nil {
		y = []uint32{scalar}
	}
	b.err = evaluator.Run([][]uint32{x, y}, b.want)
	return b
}

// evaluatorFor runs a program's IR, and stores the results to a Dst of the given format.
func evaluatorFor(program *ir.Program, dst arch.Format) *eval.Evaluator {
	stored := *program
	stored.Dst = dst
	return eval.New(&stored)
}

// batches returns a thorough set, with a large batch for each body and a small one
// for every other scalar, and a brief set, with a small batch for each body.
func (s *symbol) batches(evaluator *eval.Evaluator, o *operands, samples int) (thorough, brief []*batch) {
	draw := func(scalar uint32, samples int) *batch {
		if s.kernel.Shape() == ulp.Binary {
			x, y := o.pairs(samples)
			return newBatch(evaluator, scalar, x, y)
		}
		return newBatch(evaluator, scalar, o.singles(samples), nil)
	}
	for _, scalars := range s.scalars {
		for i, scalar := range scalars {
			if i == 0 {
				thorough, brief = append(thorough, draw(scalar, samples)), append(brief, draw(scalar, 0))
			} else {
				thorough = append(thorough, draw(scalar, 0))
			}
		}
	}
	return thorough, brief
}

func runsOf(l layout, batches []*batch) []run {
	runs := make([]run, len(batches))
	for i, b := range batches {
		runs[i] = run{l, b}
	}
	return runs
}

// wrapped passes a function and its arguments on as tt-metal's wrappers do, which rules out overloads.
func wrapped(symbol dsl.Symbol, args ...string) string {
	return fmt.Sprintf("[](auto&& f, auto... args) __attribute__((always_inline)) { f(args...); }(%s)",
		strings.Join(slices.Insert(args, 0, probe.Instance(symbol)), ", "))
}
