package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

// An apiOp is a call of the compute API, and what the tree's own kernel does in it.
type apiOp struct {
	bench.Op
	priced   bool
	upstream bench.Stream
}

// entitled turns what a kernel declares into what it may overwrite in place of the tree's op.
// The init is often still the tree's, so it may do all that the tree's does.
func (o *apiOp) entitled(init, call bench.Shared) (bench.Shared, bench.Shared) {
	theirs := o.upstream.Init.Effects().Writes
	theirs.Registers &= bench.Programmable | init.Registers
	if o.upstream.Call.Effects().Writes.Replay == 0 {
		call.Replay = 0
	}
	return theirs, call
}

// apiTrials calls the entry point as ttnn does, with constants, and as other kernels do, with run-time values.
func (s *symbol) apiTrials(call install.Call) []trial {
	signature, batches := s.program.Signature, s.apiBatches()
	usual := run{layout{in: []int{0, 1, 2}[:len(signature.Operands)]}, batches[0]}
	constants, variables := bench.Constants(signature, usual.args()), bench.Variables(signature)
	constant, variable := call.Op(slices.Concat(constants.Scalars, constants.Init)...), call.Op(slices.Concat(variables.Scalars, variables.Init)...)
	name := constant.Call
	constant.Call = "{ constexpr std::uint32_t in0 = 0, in1 = 1, in2 = 2, out = 0; " + constant.Call + "; }"

	apart := layout{in: []int{3, 1, 0}[:len(signature.Operands)], out: 2}
	if signature.InPlace() {
		apart.out = apart.in[0]
	}
	whole := bench.Call{Init: constant.Init, Rows: bench.TileRows}
	return []trial{
		{name: name, call: whole, dst: s.program.Dst, runs: []run{usual}, op: &apiOp{Op: constant, priced: true}},
		{name: variable.Call, call: whole, dst: s.program.Dst, runs: runsOf(apart, batches), op: &apiOp{Op: variable}},
	}
}

// apiBatches is the brief batches, with the scalars that the compute API takes as bf16 cut to that.
func (s *symbol) apiBatches() (batches []*batch) {
	for _, b := range s.inputs.brief {
		scalars := slices.Clone(b.scalars)
		for i, argument := range s.kernel.Replaces.Scalars {
			if argument.BF16 {
				scalars[i] &^= 0xffff
			}
		}
		batches = append(batches, s.inputs.batch(b.operands, scalars))
	}
	return batches
}

// verifyAPI runs whole tiles through the tree's compute API, for the symbols of one chip and format:
// first with the tree's own kernels, and then with ours installed.
func (in *installation) verifyAPI(ctx context.Context, symbols []*symbol) error {
	chip, dst := symbols[0].program.Chip, symbols[0].program.Dst
	calls := in.plan.Calls(install.Setting{Chip: chip, Dst: dst})
	var checks []check
	var ops []bench.Op
	for _, s := range symbols {
		first := slices.IndexFunc(calls, func(c install.Call) bool { return c.Routine.ID() == s.routine.ID() })
		if first < 0 {
			continue
		}
		for _, t := range s.apiTrials(calls[first]) {
			checks = append(checks, check{symbol: s, Result: in.result(s), dialect: in.headers.Dialect, trial: &t})
			ops = append(ops, t.op.Op)
		}
	}
	if checks == nil {
		return nil
	}
	matmul, err := matmulInit(ctx, in.tools, chip)
	if err != nil {
		return err
	}
	upstream, upstreamRefusals, err := in.upstream(ctx, bench.Build{Tools: in.tools, Chip: chip, Dst: dst, Overlay: in.before}, ops)
	if err != nil {
		return err
	}
	compiled, refusals, err := bench.Build{Tools: in.tools, Chip: chip, Dst: dst, Overlay: in.after}.CompileEach(ctx, ops...)
	if err != nil {
		return err
	}
	for i, c := range checks {
		refusal := upstreamRefusals[i]
		if refusal == nil {
			c.trial.op.upstream, refusal = upstream[i].Stream(c.trial.runs[0].args())
		}
		if c.compiled, c.matmul = compiled[i], matmul; refusal != nil {
			c.note("%s was not run, since with the tree's own kernel %s", c.trial.name, metal.Reason(refusal))
		} else if c.runAll(ctx, refusals[i]) && c.trial.op.priced {
			c.priceTile()
		}
	}
	return nil
}

// upstream compiles the tree's own ops, once for all sets of headers.
func (in *installation) upstream(ctx context.Context, build bench.Build, ops []bench.Op) ([]*bench.Kernel, []error, error) {
	type outcome struct {
		kernels  []*bench.Kernel
		refusals []error
	}
	key := fmt.Sprint(build.Chip, build.Dst, ops)
	if known, ok := in.compiled.Load(key); ok {
		return known.(outcome).kernels, known.(outcome).refusals, nil
	}
	kernels, refusals, err := build.CompileEach(ctx, ops...)
	if err == nil {
		in.compiled.Store(key, outcome{kernels, refusals})
	}
	return kernels, refusals, err
}

func (c check) priceTile() {
	if ours, err := c.compiled.Stream(c.trial.runs[0].args()); err == nil {
		c.Tile = &Tile{
			Call:     c.trial.name,
			Cycles:   float64(ours.Call.Cycles()) / bench.TileRows,
			Upstream: float64(c.trial.op.upstream.Call.Cycles()) / bench.TileRows,
		}
	}
}
