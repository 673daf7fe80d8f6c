package design

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

var throwaway = compile.Options{Throwaway: true}

// A finalist is a result for one chip, as the scheduler prices it.
type finalist struct {
	words  string
	result *node
	cycles float64
}

// A team has a finalist for each chip, and says on how many inputs the search found them wrong.
type team struct {
	members []finalist
	wrong   int
}

func (t team) cycles() (sum float64) {
	for _, f := range t.members {
		sum += f.cycles
	}
	return sum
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
		for i, t := range p.teams(ctx, batch, drafts) {
			if i > 0 && t.wrong > 0 {
				break
			}
			d := p.judge(ctx, t, bound, e == thorough)
			if d != nil && d.Breach == "" {
				return d
			} else if d != nil && (nearest == nil || d.broken < nearest.broken) {
				nearest = d
			}
		}
		drafts = drafts[len(batch):]
	}
	return nearest
}

// worthTwoMethods is the share of the cycles that it must save to give each chip a method of its own.
const worthTwoMethods = 0.02

// teams schedules a batch of drafts, and whichever others suit one chip best. It returns those that fit, the best first.
func (p *problem) teams(ctx context.Context, batch, others []*draft) (teams []team) {
	for chip := range p.Chips {
		best := slices.MinFunc(others, func(a, b *draft) int { return compareEndings(a.endings[chip][0], b.endings[chip][0]) })
		if !slices.Contains(batch, best) {
			batch = append(slices.Clip(batch), best)
		}
	}
	mixed := team{members: slices.Repeat([]finalist{{cycles: math.Inf(1)}}, len(p.Chips))}
	for _, d := range batch {
		if ctx.Err() != nil || teams != nil && d.best().wrong > 0 {
			continue
		}
		d = d.shortened()
		t := team{wrong: d.best().wrong}
		for chip := range p.Chips {
			if t.members = append(t.members, p.schedule(d, chip)); t.wrong == 0 && t.members[chip].cycles < mixed.members[chip].cycles {
				mixed.members[chip] = t.members[chip]
			}
		}
		if finite(t.cycles()) {
			teams = append(teams, t)
		}
	}
	slices.SortStableFunc(teams, func(a, b team) int { return cmp.Or(cmp.Compare(a.wrong, b.wrong), cmp.Compare(a.cycles(), b.cycles())) })
	if finite(mixed.cycles()) && (teams == nil || mixed.cycles() < (1-worthTwoMethods)*teams[0].cycles()) {
		return append([]team{mixed}, teams...)
	}
	return teams
}

func (p *problem) kernel(body *program) *dsl.Kernel {
	k := dsl.Kernel{Name: p.Name, Body: body.body(), Dst: p.Dst}
	if len(p.Chips) == 1 {
		k.Chip = p.Chips[0]
	}
	return dsl.Define(k)
}

// schedule returns a draft's quickest ending on one chip. If none fits the registers, its cycles are infinite.
func (p *problem) schedule(d *draft, chip int) finalist {
	f, first := finalist{words: d.words, cycles: math.Inf(1)}, d.endings[chip][0]
	for _, e := range d.endings[chip] {
		if e.wrong == first.wrong && e.cycles <= first.cycles+1.5 {
			k := p.kernel(newProgram(p.formula.Inputs(), nil, []*node{e.result}))
			if r, err := compile.Entry(k, dsl.Target{Chip: p.Chips[chip], Dst: p.Dst}, throwaway); err == nil && r.Slowest() < f.cycles {
				f.result, f.cycles = e.result, r.Slowest()
			}
		}
	}
	return f
}

// judge holds a team to a bound. With care it samples as densely as sfpugen check does.
func (p *problem) judge(ctx context.Context, t team, bound float64, care bool) *Design {
	d := &Design{Method: t.members[0].words, Bound: bound, Caveats: p.caveats, problem: p}
	var results []*node
	for i, f := range t.members {
		if results = append(results, f.result); f.words != t.members[0].words {
			d.Method += fmt.Sprintf(". On %s it is %s", p.Chips[i], f.words)
		}
	}
	d.program = newProgram(p.formula.Inputs(), p.Chips, results)
	d.Kernel = p.kernel(d.program)
	d.Kernel.Contract.Reference, d.Kernel.Contract.Accuracy = p.reference.Reference(), p.bounds(bound)
	compiled, err := compile.All([]*dsl.Kernel{d.Kernel}, p.Chips, compile.Options{})
	if err != nil || !d.check(ctx, compiled, contract.Quick) || care && d.Breach == "" && d.Coverage == "sampled" && !d.check(ctx, compiled, contract.Thorough) {
		return nil
	}
	for _, r := range compile.Routines(compiled) {
		d.Cycles = append(d.Cycles, r.Slowest())
	}
	return d
}

// check measures the design, and reports whether it could.
func (d *Design) check(ctx context.Context, compiled []*compile.Kernel, effort contract.Effort) bool {
	verdict, err := contract.Check(ctx, compiled, effort)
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
