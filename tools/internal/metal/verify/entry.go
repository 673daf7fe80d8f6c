package verify

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// inEachLayout repeats some runs in each of the bench's layouts.
func (s *symbol) inEachLayout(some []run, wrapped bool) (runs []run) {
	for _, l := range bench.Layouts(s.program.Signature, wrapped) {
		for _, r := range some {
			r = s.inputs.run(l.Seen(r.Operands), r.Scalars)
			r.Layout = l
			runs = append(runs, r)
		}
	}
	return runs
}

// entryCallers lists the calls of a kernel's entry point. The first is the usual one, which is also priced.
func (s *symbol) entryCallers(options Options) ([]caller, error) {
	k, brief := s.kernel, s.inEachLayout(s.inputs.brief, false)
	tiles, scalars, init := bench.Arguments(s.program.Signature)
	usual := bench.Op{Init: s.wrapped(k.Init, init...), Call: s.wrapped(k.Entry, append(tiles, scalars...)...)}
	thorough := inLayout(brief[0].Layout, s.inputs.thorough)
	callers := []caller{{name: "a call of 8 rows", op: usual, runs: slices.Concat(brief, thorough)}}
	vary := func(name string, op bench.Op) { callers = append(callers, caller{name: name, op: op, runs: brief}) }
	onlyFloats := s.program.Result == ir.Real && !slices.Contains(s.program.Operands, ir.Uint16)
	if s.program.Dst.Width() < arch.FP32.Width() && onlyFloats {
		// A store to an fp16 Dst keeps three bits that bf16 drops, so the call must not count on their being dropped.
		// An fp32 Dst shows all that it stores.
		callers = append(callers, caller{name: "a call whose 16-bit Dst is fp16, and keeps bits that bf16 drops", op: usual, dst: arch.FP32, fp16: true, runs: thorough})
	}
	for _, rows := range bench.OtherRows {
		if k.Entry.Takes(dsl.Iterations) && (!options.Brief || rows == 3) {
			vary(fmt.Sprint("ITERATIONS = ", rows), bench.Op{Init: usual.Init, Call: usual.Call, Rows: rows})
		}
	}
	constant := brief[len(brief)-len(s.inputs.brief):] // one run for each body
	if options.Brief {
		constant = constant[:1]
	} else {
		vary("a call with APPROXIMATION_MODE and the other ignored flags true", bench.Op{Init: usual.Init, Call: usual.Call, Approximate: true})
	}
	if k.NoInit {
		vary("a call without the init", bench.Op{Call: usual.Call})
	}
	for _, r := range constant {
		if len(tiles)+len(s.program.Scalars) > 0 {
			callers = append(callers, caller{name: "a call with constant arguments", op: usual.Fixed(r.Args()), runs: []run{r}})
		}
	}
	return callers, nil
}
