package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// verifyTiles runs whole tiles through the tree's compute API, for the symbols of one chip and format.
// It calls them as ttnn does, with constants, and as other kernels do, with run-time values.
func (in *installation) verifyTiles(ctx context.Context, symbols []*symbol) error {
	var constant, variable []check
	for _, s := range symbols {
		call, reached := in.callOf(s)
		if !reached {
			continue
		}
		admitted := slices.Clone(s.inputs.brief)
		for i := range admitted {
			admitted[i].Scalars = call.Admitted(admitted[i].Scalars)
		}
		runs := s.inEachLayout(admitted, true)
		var literals []string
		for _, word := range runs[0].Scalars {
			literals = append(literals, fmt.Sprintf("%#x", word))
		}
		fixed, free := call.Op(literals...), call.Op(bench.ParamNames(len(literals))...)
		constant = append(constant, check{symbol: s, Result: in.result(s), caller: caller{name: fixed.Call, op: fixed.Fixed(bench.ArgsFor()), runs: runs[:1]}})
		variable = append(variable, check{symbol: s, Result: in.result(s), caller: caller{name: free.Call, op: free, runs: runs}})
	}
	build := bench.Build{Tools: in.tools, Chip: symbols[0].program.Chip, Dst: symbols[0].program.Dst}
	if err := in.replace(ctx, build, in.plan.Overlay(), constant); err != nil {
		return err
	}
	build.Together = true // these are not priced
	if err := in.replace(ctx, build, in.plan.Overlay(), slices.Clone(variable)); err != nil {
		return err
	}
	copied, err := in.withDropIns(build.Chip, symbols)
	if err != nil {
		return err
	}
	return in.replace(ctx, build, copied, slices.DeleteFunc(variable, func(c check) bool { return !slices.Contains(dropIns, c.kernel.Header.File) }))
}

// dropIns are the generated headers that can also be copied over tt-metal's own.
var dropIns = []string{"ckernel_sfpu_binary_pow.h", "ckernel_sfpu_unary_power.h", "ckernel_sfpu_exp2.h"}

// withDropIns is the overlay that has those of them which are under test.
func (in *installation) withDropIns(chip *arch.Chip, symbols []*symbol) (overlay map[string]string, err error) {
	overlay = in.plan.Originals()
	for _, s := range symbols {
		if file := s.kernel.Header.File; slices.Contains(dropIns, file) && err == nil {
			overlay[metal.KernelFolder(chip.Name)+"/"+file], err = in.headers.text(chip, file)
		}
	}
	return overlay, err
}

// replace compiles each call with the tree's own kernels and then with ours, which must do no more to shared state.
func (in *installation) replace(ctx context.Context, build bench.Build, ours map[string]string, checks []check) error {
	upstream := slices.Clone(checks)
	build.Overlay = in.plan.Originals()
	if err := compileAll(ctx, build, upstream); err != nil {
		return err
	}
	build.Overlay = ours
	if err := compileAll(ctx, build, checks); err != nil {
		return err
	}
	for i, c := range checks {
		args := c.caller.runs[0].Args()
		theirs, err := upstream[i].compiled.Stream(args)
		if err != nil {
			c.note("%s was not run, since with the tree's own kernel %s", c.caller.name, metal.Reason(err))
		} else if c.runAll(ctx, bench.InPlaceOf(theirs)) && !build.Together {
			ours, _ := c.compiled.Cost(args) // it has just run
			c.Tile = &Tile{Call: c.caller.name, Cycles: ours.TileCycles, Upstream: float64(theirs.Call.Cycles()) / bench.TileRows}
		}
	}
	return nil
}
