package design

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

var Debug bool //DBG
var throwaway = compile.Options{Throwaway: true}

// A finalist is a draft with its quickest ending on each chip, as the scheduler prices them.
type finalist struct {
	words   string
	results []*node
	cycles  float64 // of all chips
	wrong   int
}

// design returns the quickest kernel that holds a bound. Failing that it returns the nearest, or nil.
func (p *problem) design(ctx context.Context, bound float64, e effort, say func(string, ...any)) (nearest *Design) {
	drafts := p.drafts(ctx, bound, e, say)
	say("scheduling and checking the best of %d methods", len(drafts))
	// The drafts come in batches, since the first may lack registers, or fail between the inputs that the search saw.
	for batch := range slices.Chunk(drafts[:min(len(drafts), 4*e.finalists)], e.finalists) {
		if nearest != nil && batch[0].best().wrong > 0 {
			break
		}
		var finalists []finalist
		for _, d := range batch {
			if f, fits := p.schedule(d.shortened()); fits && ctx.Err() == nil {
				finalists = append(finalists, f)
			}
		}
		slices.SortStableFunc(finalists, func(a, b finalist) int { return cmp.Or(cmp.Compare(a.wrong, b.wrong), cmp.Compare(a.cycles, b.cycles)) })
		for i, f := range finalists {
			if i > 0 && f.wrong > 0 {
				break
			}
			d := p.judge(ctx, f, bound, e == thorough)
			if d != nil && d.Breach == "" {
				return d
			} else if d != nil && (nearest == nil || d.broken < nearest.broken) {
				nearest = d
			}
		}
	}
	return nearest
}

func (p *problem) kernel(body *program) *dsl.Kernel {
	k := dsl.Kernel{Name: p.Name, Body: body.body(), Dst: p.Dst}
	if len(p.Chips) == 1 {
		k.Chip = p.Chips[0]
	}
	return dsl.Define(k)
}

func (p *problem) cycles(k *dsl.Kernel, chip *arch.Chip) float64 {
	r, err := compile.Entry(k, dsl.Target{Chip: chip, Dst: p.Dst}, throwaway)
	if err != nil {
		return math.Inf(1)
	}
	return r.Slowest()
}

func (p *problem) schedule(d *draft) (f finalist, fits bool) {
	f = finalist{words: d.words, results: make([]*node, len(p.Chips)), wrong: d.best().wrong}
	for i, chip := range p.Chips {
		least := math.Inf(1)
		for _, e := range d.endings[i] {
			if first := d.endings[i][0]; e.wrong == first.wrong && e.cycles <= first.cycles+1.5 {
				if cycles := p.cycles(p.kernel(newProgram(p.formula.Inputs(), nil, []*node{e.result})), chip); cycles < least {
					f.results[i], least = e.result, cycles
				}
			}
		}
		f.cycles += least
		if Debug { println(fmt.Sprintf("    est %.1f got %.2f wrong %d %s\n%s", d.endings[i][0].cycles, least, f.wrong, d.words, newProgram(2, nil, []*node{cmp.Or(f.results[i], inputX)}).statements(nil))) } //DBG
	}
	return f, finite(f.cycles)
}

// judge holds a finalist to a bound. With care it gives the scheduler more tries, and samples as densely as sfpugen check does.
func (p *problem) judge(ctx context.Context, f finalist, bound float64, care bool) *Design {
	d := &Design{Method: f.words, Bound: bound, problem: p, program: newProgram(p.formula.Inputs(), p.Chips, f.results)}
	d.Kernel = p.kernel(d.program)
	d.Kernel.Contract.Reference, d.Kernel.Contract.Accuracy = p.reference.Reference(), p.bounds(bound)
	if !d.check(ctx, contract.Quick) {
		return nil
	} else if d.Breach != "" || !care {
		return d
	}
	// The scheduler tries more seeds for a body that misses its budget, and finds the same ones again for a budget that it can meet.
	d.Kernel.Contract.Cycles = []dsl.CycleBudget{{WormholeB0: 1, Blackhole: 1}}
	budget := dsl.CycleBudget{}
	for _, chip := range p.Chips {
		if cycles := p.cycles(d.Kernel, chip); chip == arch.Blackhole {
			budget.Blackhole = cycles
		} else {
			budget.WormholeB0 = cycles
		}
	}
	if d.Kernel.Contract.Cycles[0] = budget; !d.check(ctx, contract.Thorough) {
		return nil
	}
	return d
}

// check measures the design, and reports whether it could.
func (d *Design) check(ctx context.Context, effort contract.Effort) bool {
	compiled, err := compile.All([]*dsl.Kernel{d.Kernel}, d.problem.Chips, throwaway)
	if err != nil {
		return false
	}
	verdict, err := contract.Check(ctx, compiled, effort)
	d.Cycles = nil
	for _, r := range compile.Routines(compiled) {
		d.Cycles = append(d.Cycles, r.Slowest())
	}
	for _, f := range verdict.Figures {
		if f.MaxULP > d.MaxULP || d.Worst == "" {
			d.MaxULP, d.Worst = f.MaxULP, f.Worst
		}
		d.Coverage = max(d.Coverage, f.Coverage) // sampled, if any is
		for _, b := range f.Breaches {
			if d.broken += b.Count; d.Breach == "" {
				d.Breach = fmt.Sprintf("%d of %d results that are %s on %s: %s", b.Count, f.Cases, b.Kind, f.Routine.Program.Chip, b.Example)
			}
		}
	}
	if d.Breach == "" && verdict.Failures != nil {
		d.Breach = verdict.Failures[0].Message
	}
	return err == nil
}

// rightOn suggests the interval of x round 1 on which a failed design of one operand showed no fault, if there is one.
func (p *problem) rightOn(d *Design) string {
	if len(p.factors) != 1 {
		return ""
	}
	g := newGoal(p.factors[0], p.Dst, d.Bound)
	var wrong tally
	for i, chip := range p.Chips {
		wrong = append(wrong, g.wrongOf(evaluate(d.program.own[i][len(d.program.own[i])-1], chip, everyWord()))...)
	}
	slices.Sort(wrong)
	var best ulp.Range
	reach := func(r ulp.Range) float64 { return math.Atan(r.Hi/4) - math.Atan(r.Lo/4) }
	for _, r := range p.ranges(p.X, func(input int) bool {
		_, isWrong := slices.BinarySearch(wrong, int32(input))
		return g.cared[input] && !isWrong
	}) {
		if reach(r) > max(reach(best), 0.1) {
			best = r
		}
	}
	if best.All() {
		return ""
	}
	return fmt.Sprintf(". It may hold with -x %v:%v", ulp.BitsOf(best.Lo), ulp.BitsOf(best.Hi))
}
