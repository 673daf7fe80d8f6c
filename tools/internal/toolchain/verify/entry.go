package verify

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// otherIterations are the row counts tried beside a face's eight: odd, even and a whole tile.
var otherIterations = []int{1, 2, 3, 32}

// binaryLayouts has the result over each input and apart from both, and one tile as both inputs.
var binaryLayouts = []layout{
	{x: 0, y: 1, out: 0}, {x: 0, y: 1, out: 1}, {x: 0, y: 1, out: 2}, {x: 7, y: 2, out: 5}, {x: 15, y: 8, out: 14},
	{x: 3, y: 3, out: 3}, {x: 2, y: 2, out: 6},
}

// entryTrials lists the calls of a kernel's entry point. The first is the usual one, which is also priced.
func (s *symbol) entryTrials(options Options) []trial {
	k, dst := s.kernel, s.program.Dst
	shape, o, evaluator := k.Shape(), newOperands(s.program, dst, options.Seed), evaluatorFor(s.program, dst)
	layouts := []layout{{y: noTile}, {y: noTile, start: 5}}
	if shape == ulp.Binary {
		layouts = binaryLayouts
	}

	large, small := s.batches(evaluator, o, options.Samples)
	var brief []run
	for _, l := range layouts {
		if l.x == l.y {
			brief = append(brief, run{l, newBatch(evaluator, 0, small[0].x, small[0].x)})
		} else {
			brief = append(brief, runsOf(l, small)...)
		}
	}

	usual := probe.Call{Init: wrapped(k.Init), Call: wrapped(k.Entry, probe.Arguments(shape)...), Dst: dst, Rows: arch.RowsPerCall}
	trials := []trial{{"a call of 8 rows", usual, dst, slices.Concat(runsOf(layouts[0], large), brief), nil}}
	vary := func(name string, runs []run, change func(*probe.Call)) {
		call := usual
		change(&call)
		trials = append(trials, trial{name, call, dst, runs, nil})
	}
	if k.Entry.Takes(dsl.Iterations) {
		for _, rows := range otherIterations {
			if !options.Brief || rows == 3 {
				vary(fmt.Sprint("ITERATIONS = ", rows), brief, func(c *probe.Call) { c.Rows = rows })
			}
		}
	}
	if dst.Width() < arch.FP32.Width() {
		// C++ knows only that Dst is 16 bits wide. If it holds fp16, a store keeps three bits that bf16
		// drops, so the call must not count on their being dropped. An fp32 Dst shows all that it stores.
		trials = append(trials, trial{"a call whose 16-bit Dst is fp16, and keeps bits that bf16 drops", usual, arch.FP32, runsOf(layouts[0], large), nil})
	}
	if options.Brief {
		if brief = brief[:1]; len(s.program.Scalars) == 0 {
			return trials
		}
	} else {
		vary("APPROXIMATION_MODE = true", brief, func(c *probe.Call) { c.Approximate = true })
	}
	if k.NoInit {
		vary("a call without the init", brief, func(c *probe.Call) { c.Init = "" })
	}
	for _, r := range brief {
		switch l := r.layout; {
		case shape == ulp.Binary && l.x == 7:
			vary("constant tile indices", []run{r}, func(c *probe.Call) {
				c.Call = wrapped(k.Entry, fmt.Sprint(l.x, "u"), fmt.Sprint(l.y, "u"), fmt.Sprint(l.out, "u"))
			})
		case len(s.program.Scalars) > 0 && l.start == 0:
			vary("a constant scalar", []run{r}, func(c *probe.Call) { c.Call = wrapped(k.Entry, fmt.Sprintf("%#xu", r.batch.scalar)) })
		}
	}
	return trials
}
