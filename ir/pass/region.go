package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir"
)

// A region is a run of instructions that set the flags, write under them and enable all lanes again.
type region struct {
	actions []action
	members []*ir.Value
	current condition
}

// An action is a check or, if assign is set, a Select.
type action struct {
	check
	assign *ir.Value
	// byProduct says that the tested value's own instruction sets the flag.
	byProduct bool
}

// FormRegions gives each Select on lanes a region: the one before it, where the flags can be carried on.
// So "if a { x = 1; if b { y = 2 } }" is one region: test a, write x, test b, write y, enable all lanes.
func FormRegions(a *Attempt) {
	p := a.plan
	for _, v := range p.body.Values {
		if v.Type != ir.Cond && (p.node(v).uses > 0 || v.Op == ir.Carry || v.Op == ir.Phi) {
			for _, operand := range p.reads(v) {
				p.node(operand).readers = append(p.node(operand).readers, v)
			}
		}
	}
	var last *region
	for _, v := range p.body.Values {
		if v.Op != ir.Select || v.Args[0].Type != ir.Cond || p.node(v).uses == 0 {
			continue
		}
		cond := p.conditions.of(v.Args[0])
		checks, continues := cond, false
		if last != nil && !p.Plain && p.node(last.members[0]).zone == p.node(v).zone {
			checks, continues = cond.after(last.current)
		}
		if !continues || !p.extend(last, checks, v) {
			last = &region{}
			p.regions = append(p.regions, last)
			p.extend(last, cond, v)
		}
		last.current = cond
	}
	if !p.Plain {
		p.takeFlagsAsByProducts()
	}
	for _, r := range p.regions {
		for v, run := range p.sinkable(r) {
			p.node(v).sunk = p.node(v).sunk || run != outsideRegion
		}
	}
}

// extend adds checks and an assignment to a region, if it can take them.
func (p *plan) extend(r *region, checks condition, sel *ir.Value) bool {
	count := len(r.actions)
	for _, ch := range checks {
		r.actions = append(r.actions, action{check: ch})
	}
	r.actions = append(r.actions, action{assign: sel})
	members := []*ir.Value{sel}
	if p.node(sel.Args[1]).onto != nil {
		members = append(members, sel.Args[1])
	}
	joined := p.join(r, members)
	if !joined {
		r.actions = r.actions[:count]
	}
	return joined
}

// join adds members to a region, unless something that needs all lanes would then have to run in its middle.
func (p *plan) join(r *region, members []*ir.Value) bool {
	count := len(r.members)
	r.members = append(r.members, members...)
	for _, v := range members {
		p.node(v).region = r
	}
	if count == 0 || p.selfContained(r) {
		return true
	}
	r.members = r.members[:count]
	for _, v := range members {
		p.node(v).region = nil
	}
	return false
}

func (p *plan) selfContained(r *region) bool {
	seen := make([]bool, len(p.nodes))
	var needsRegion func(v *ir.Value) bool
	needsRegion = func(v *ir.Value) bool {
		n := p.node(v)
		if n.region == r || seen[v.ID] {
			return n.region == r
		}
		seen[v.ID] = true
		if n.region != nil && slices.ContainsFunc(n.region.members, needsRegion) {
			return true
		}
		return slices.ContainsFunc(p.reads(v), needsRegion)
	}
	for v, run := range p.sinkable(r) {
		if run == outsideRegion && needsRegion(v) {
			return false
		}
	}
	return true
}

// operandsOf returns the values that an action reads under the mask, and the one that it needs whole, if any.
func (p *plan) operandsOf(a action) (masked []*ir.Value, whole *ir.Value) {
	switch {
	case a.assign != nil && p.node(a.assign.Args[1]).onto != nil:
		return p.operands(a.assign.Args[1]), a.assign.Args[2]
	case a.assign != nil:
		return a.assign.Args[1:2], a.assign.Args[2]
	case a.byProduct:
		return p.operands(a.test.Args[0]), nil
	case a.test != nil:
		return a.test.Args, nil
	}
	return nil, nil
}

const outsideRegion = -1

// sinkable finds the values that could be computed inside a region. It maps each to
// its run, a stretch in which the mask only narrows, and what they read from outside to outsideRegion.
func (p *plan) sinkable(r *region) map[*ir.Value]int {
	runs, newest := map[*ir.Value]int{}, 0
	need := func(v *ir.Value, run int) {
		if earlier, known := runs[v]; known && earlier != run {
			run = outsideRegion
		}
		if v != nil && p.node(v).region != r {
			runs[v], newest = run, max(newest, v.ID)
		}
	}
	run := outsideRegion
	for i, a := range r.actions {
		masked, whole := p.operandsOf(a)
		for _, v := range masked {
			need(v, run)
		}
		need(whole, outsideRegion)
		if i == 0 || a.assign == nil && a.check == complement {
			run++
		}
	}
	for _, v := range slices.Backward(p.body.Values[:newest+1]) {
		run, needed := runs[v]
		if !needed || run == outsideRegion {
			continue
		}
		n := p.node(v)
		elsewhere := func(reader *ir.Value) bool {
			readerRun, inside := runs[reader]
			return p.node(reader).region != r && (!inside || readerRun != run)
		}
		if v.Op.Info().Fields == nil || n.region != nil || n.zone != p.node(r.members[0]).zone ||
			v == p.body.Result || slices.ContainsFunc(n.readers, elsewhere) {
			runs[v] = outsideRegion
			continue
		}
		for _, operand := range p.operands(v) {
			need(operand, run)
		}
	}
	return runs
}

// takeFlagsAsByProducts moves an instruction that can test its own result into the region that tests it.
func (p *plan) takeFlagsAsByProducts() {
	evaluations := map[*ir.Value]int{}
	for _, r := range p.regions {
		for _, a := range r.actions {
			evaluations[a.test]++
		}
	}
	for _, r := range p.regions {
		for i := range r.actions {
			a := &r.actions[i]
			if a.test == nil || a.test.Op != ir.Negative {
				continue
			}
			tested := a.test.Args[0]
			n := p.node(tested)
			_, possible := settingFlag(n.form, a.negated)
			// After the first check some lanes are off, so the result is good for this test alone.
			whole := i == 0 || n.uses == 1 && evaluations[a.test] == 1
			if possible && whole && n.region == nil && n.zone == p.node(r.members[0]).zone {
				a.byProduct = true
				a.byProduct = p.join(r, []*ir.Value{tested})
			}
		}
	}
}
