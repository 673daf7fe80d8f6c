package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// A trial is one way to call a symbol: C++ to compile, and what to run it on.
type trial struct {
	name string
	call bench.Call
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

// noTile marks an operand that is not in Dst: the caller makes it from a scalar that follows the kernel's own.
const noTile = -1

// A layout says what the call does with each tile of Dst.
type layout struct {
	in  []int // by operand
	out int
	// start is the tile at which the wrapper has put the Dst counter; the others count from it.
	start int
	// kept tiles are loaded before a function and stored again after it.
	kept []int
	// Where a mask tile is not negative, the result is the first operand.
	masks []int
}

func (r run) args() bench.Args {
	args := bench.ArgsFor(r.batch.scalars...)
	for operand, tile := range r.layout.in {
		if args.In[operand] = uint32(tile); tile == noTile {
			args.Params[len(r.batch.scalars)] = r.batch.operands[operand][0]
		}
	}
	args.Out = uint32(r.layout.out)
	return args
}

func runsOf(l layout, batches []*batch) []run {
	runs := make([]run, len(batches))
	for i, b := range batches {
		runs[i] = run{l, b}
	}
	return runs
}

// wrapped passes a function and its arguments on as tt-metal's wrappers do, which rules out overloads.
func (s *symbol) wrapped(function dsl.Symbol, args ...[]string) string {
	return fmt.Sprintf("[](auto&& f, auto... args) __attribute__((always_inline)) { f(args...); }(%s)",
		strings.Join(slices.Insert(slices.Concat(args...), 0, bench.Instance(function, s.program.Variant)), ", "))
}
