package verify

import (
	"context"
	"fmt"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// matmuls holds a func() (bench.Step, error) for each toolchain and chip.
var matmuls sync.Map

// matmulInit returns the instructions of the tree's throttled matmul init, which it compiles once.
func matmulInit(ctx context.Context, tools *metal.Toolchain, chip *arch.Chip) (bench.Step, error) {
	key := [2]any{tools, chip}
	once, _ := matmuls.LoadOrStore(key, sync.OnceValues(func() (bench.Step, error) {
		compiled, err := bench.Build{Tools: tools, Chip: chip, Dst: arch.Formats[0]}.Compile(ctx, bench.ThrottledMatmul)
		if err != nil {
			matmuls.Delete(key)
			return bench.Step{}, fmt.Errorf("compiling a matmul's init with the compute API of %s: %w", tools.Tree, err)
		}
		return new(bench.Thread).IssueInit(compiled[0], bench.Args{})
	}))
	return once.(func() (bench.Step, error))()
}

// meetNeighbours does what other kernels may do between an init and a call: it
// spoils all shared state but what the init was entitled to, and runs a matmul's init.
func (b *rig) meetNeighbours(kept bench.Shared, matmul bench.Step) error {
	b.Scramble(bench.Everything.Without(kept))
	return b.Run(matmul)
}

// entitled returns what the trial's init and call may overwrite.
func (c check) entitled() (init, call bench.Shared) {
	allowed := c.kernel.Allowed(c.program.Chip, c.program.Dst)
	if c.trial.call.Init != "" {
		init.Registers = allowed.Registers()
	}
	if allowed&dsl.Replay != 0 {
		call.Replay = 1<<16 - 1
	}
	if c.trial.op != nil {
		init, call = c.trial.op.entitled(init, call)
	}
	if c.function != nil { // the compiler replays the loop of a vFloat function's caller as it likes
		call.Replay = bench.Everything.Replay
	}
	return init, call
}
