package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/compute"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// apiNames has the compute API's header and function for each entry point that replaces one of tt-metal's.
var apiNames = map[string][2]string{
	"calculate_sfpu_binary_pow":       {"api/compute/eltwise_binary_sfpu.h", "power_binary_tile"},
	"calculate_unary_power":           {"", "power_tile"},
	"calculate_unary_power_iterative": {"", "power_iterative_tile"},
	"calculate_exp2":                  {"", "exp2_tile"},
}

// An apiOp is a call of the compute API, and what the tree's own kernel does in it.
type apiOp struct {
	compute.Op
	priced   bool
	upstream probe.Stream
}

// entitled cuts what a kernel declares down to what the tree's own op overwrites.
func (o *apiOp) entitled(init, call probe.Shared) (probe.Shared, probe.Shared) {
	theirs := o.upstream.Init.Effects().Writes
	init.Registers &= theirs.Registers
	if o.upstream.Call.Effects().Writes.Replay == 0 {
		call.Replay = 0
	}
	return init, call
}

// apiTrials calls the entry point as ttnn does, with constants, and as other kernels do, with run-time values.
func (s *symbol) apiTrials() []trial {
	names, replaces := apiNames[s.kernel.Entry.Name]
	if !replaces || s.function != nil {
		return nil
	}
	signature, runs := s.program.Signature, s.entryRuns()
	call := func(args probe.Spelling, tile string, runs []run, priced bool) trial {
		if signature.InPlace() {
			args.Tiles = []string{tile}
		}
		op := compute.Op{Include: names[0], Init: names[1] + "_init()", Call: names[1] + "(" + strings.Join(append(args.Tiles, args.Scalars...), ", ") + ")"}
		return trial{name: op.Call, call: probe.Call{Init: op.Init, Rows: probe.TileRows}, dst: s.program.Dst, runs: runs, op: &apiOp{Op: op, priced: priced}}
	}
	apart := layout{in: []int{3, 1, 0}[:len(signature.Operands)], out: 2}
	if signature.InPlace() {
		apart.out = apart.in[0]
	}
	return []trial{
		call(probe.Constants(signature, runs[0].args()), "0", runs[:1], true),
		call(probe.Variables(signature), "in0", runsOf(apart, s.inputs.brief), false),
	}
}

// verifyAPI runs whole tiles through one tree's compute API, for the rows of one chip and format:
// first with the tree's own kernels, and then with each set of headers in their place.
func verifyAPI(ctx context.Context, tools *toolchain.Toolchain, column int, symbols []*symbol, options Options) error {
	var trials []trial
	var owners []*symbol
	var ops []compute.Op
	for _, s := range symbols {
		for _, t := range s.apiTrials() {
			trials, owners, ops = append(trials, t), append(owners, s), append(ops, t.op.Op)
		}
	}
	if trials == nil {
		return nil
	}
	chip := symbols[0].program.Chip
	build := compute.Build{Tools: tools, Chip: chip, Dst: symbols[0].program.Dst}
	upstream, err := build.Compile(ctx, ops...)
	for i := 0; i < len(upstream) && err == nil; i++ {
		trials[i].op.upstream, err = upstream[i].Stream(trials[i].runs[0].args())
	}
	if err != nil {
		return fmt.Errorf("the compute API of %s, before any header is replaced: %w", tools.Tree, err)
	}
	matmul, err := matmulInit(ctx, tools, chip)
	if err != nil {
		return err
	}
	for set, headers := range options.Headers {
		if build.Overlay, err = headers.overlay(chip, owners); err != nil {
			return err
		}
		compiled, refusals, err := build.CompileEach(ctx, ops...)
		if err != nil {
			return err
		}
		for i, s := range owners {
			c := check{symbol: s, Result: &s.rows[set].Results[column], dialect: headers.Dialect, trial: &trials[i], compiled: compiled[i], matmul: matmul}
			if c.runAll(ctx, refusals[i]) && c.trial.op.priced {
				c.priceTile()
			}
		}
	}
	return nil
}

func (h Headers) overlay(chip *arch.Chip, symbols []*symbol) (overlay map[string]string, err error) {
	overlay = map[string]string{}
	for _, s := range slices.Compact(slices.Clone(symbols)) {
		file := s.kernel.Header.File
		if overlay[toolchain.KernelFolder(chip.Name)+"/"+file], err = h.text(chip, file); err != nil {
			return nil, err
		}
	}
	return overlay, nil
}

func (c check) priceTile() {
	if ours, err := c.compiled.Stream(c.trial.runs[0].args()); err == nil {
		c.Tile = &Tile{
			Call:     c.trial.op.Call,
			Cycles:   float64(ours.Call.Cycles()) / probe.TileRows,
			Upstream: float64(c.trial.op.upstream.Call.Cycles()) / probe.TileRows,
		}
	}
}
