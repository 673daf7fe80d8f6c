package verify

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// entryRuns puts the result over each operand and apart from all, and has one tile serve as every operand.
// The first run has the usual layout, and the last has no two tiles alike.
func (s *symbol) entryRuns() (runs []run) {
	n, in := len(s.program.Operands), s.inputs
	if s.program.InPlace() {
		return slices.Concat(runsOf(layout{in: []int{0}}, in.brief), runsOf(layout{in: []int{0}, start: 5}, in.brief))
	}
	for out := range n + 1 {
		runs = append(runs, runsOf(layout{in: []int{0, 1, 2}[:n], out: out}, in.brief)...)
	}
	if len(slices.Compact(slices.Clone(s.program.Operands))) == 1 {
		same := in.batch(slices.Repeat(in.sample[:1], n), in.brief[0].scalars)
		runs = append(runs, run{layout{in: slices.Repeat([]int{3}, n), out: 3}, same}, run{layout{in: slices.Repeat([]int{2}, n), out: 6}, same})
	}
	return slices.Concat(runs, runsOf(layout{in: []int{15, 8, 3}[:n], out: 14}, in.brief), runsOf(layout{in: []int{7, 2, 4}[:n], out: 5}, in.brief))
}

// entryTrials lists the calls of a kernel's entry point. The first is the usual one, which is also priced.
func (s *symbol) entryTrials(options Options) ([]trial, error) {
	k, dst, brief := s.kernel, s.program.Dst, s.entryRuns()
	passing := func(args bench.Spelling) bench.Call {
		return bench.Call{Init: s.wrapped(k.Init, args.Init), Call: s.wrapped(k.Entry, args.Tiles, args.Scalars), Dst: dst, Rows: arch.RowsPerCall}
	}
	usual, thorough := passing(bench.Variables(s.program.Signature)), runsOf(brief[0].layout, s.inputs.thorough)
	trials := []trial{{name: "a call of 8 rows", call: usual, dst: dst, runs: slices.Concat(brief, thorough)}}
	vary := func(name string, change func(*bench.Call)) {
		call := usual
		change(&call)
		trials = append(trials, trial{name: name, call: call, dst: dst, runs: brief})
	}
	onlyFloats := s.program.Result == ir.Real && !slices.Contains(s.program.Operands, ir.Uint16)
	if dst.Width() < arch.FP32.Width() && onlyFloats {
		// C++ knows only that Dst is 16 bits wide. If it holds fp16, a store keeps three bits that bf16
		// drops, so the call must not count on their being dropped. An fp32 Dst shows all that it stores.
		trials = append(trials, trial{name: "a call whose 16-bit Dst is fp16, and keeps bits that bf16 drops", call: usual, dst: arch.FP32, runs: thorough})
	}
	for _, rows := range []int{1, 2, 3, bench.TileRows} {
		if k.Entry.Takes(dsl.Iterations) && (!options.Brief || rows == 3) {
			vary(fmt.Sprint("ITERATIONS = ", rows), func(c *bench.Call) { c.Rows = rows })
		}
	}
	constant := brief[len(brief)-len(s.inputs.brief):] // one run for each body
	if options.Brief {
		constant = constant[:1]
	} else {
		vary("a call with APPROXIMATION_MODE and the other ignored flags true", func(c *bench.Call) { c.Approximate = true })
	}
	if k.NoInit {
		vary("a call without the init", func(c *bench.Call) { c.Init = "" })
	}
	for _, r := range constant {
		if call := passing(bench.Constants(s.program.Signature, r.args())); call != usual {
			trials = append(trials, trial{name: "a call with constant arguments", call: call, dst: dst, runs: []run{r}})
		}
	}
	return trials, nil
}
