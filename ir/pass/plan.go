package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// setupZone holds the values that are the same for every row, when they are computed before the row loop.
const setupZone = -1

// A style is one way to lower a body. Several are tried, and the quickest that fits is kept.
type style struct {
	rows int // interleaved in one trip of the row loop
	// setup computes what depends only on the scalar once, before the row loop.
	setup bool
	// plain gives each Select a region of its own with nothing folded in, which needs the fewest registers.
	plain bool
}

// A node is what instruction selection decided about one value.
type node struct {
	form
	uses int
	// zone changes at each loop boundary. Only values of one zone share a region.
	zone      int
	invariant bool
	// onto is set if the value is only ever assigned over that one, by a predicated write.
	onto *ir.Value
	// region is the predicated region that computes the value, if one does.
	region *region
}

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

// A plan is the instructions of one body, before they have an order.
type plan struct {
	*selector
	style
	body       *ir.Body
	nodes      []node
	conditions conditions
	regions    []*region
}

func newPlan(s *selector, body *ir.Body, st style) *plan {
	p := &plan{selector: s, style: st, body: body, nodes: make([]node, len(body.Values)), conditions: conditions{}}
	p.markZones()
	p.selectForms()
	p.formRegions()
	if !p.plain {
		p.takeFlagsAsByProducts()
	}
	return p
}

func (p *plan) node(v *ir.Value) *node { return &p.nodes[v.ID] }

// loaded reports whether a value is loaded, again if need be, and not computed.
func loaded(v *ir.Value) bool { return v.Op == ir.Const || v.Op == ir.Input || v.Op == ir.Broadcast }

func (p *plan) markZones() {
	zone, depth := 0, 0
	for _, v := range p.body.Values {
		switch v.Op {
		case ir.Loop:
			zone, depth = zone+1, depth+1
		case ir.EndLoop:
			zone, depth = zone+1, depth-1
		}
		n := p.node(v)
		n.invariant = v.Op != ir.Input && (depth == 0 || v.Op == ir.ScalarConst) && v.Op != ir.EndLoop &&
			!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !p.node(arg).invariant })
		if n.zone = zone; n.invariant && p.setup {
			n.zone = setupZone
		}
	}
}

// selectForms works backwards, so that a value's uses are known when its turn
// comes, and what the chosen instructions do not read is never computed.
func (p *plan) selectForms() {
	p.node(p.body.Result).uses++
	assignedBy := map[*ir.Value]*ir.Value{}
	for _, v := range slices.Backward(p.body.Values) {
		n := p.node(v)
		if n.uses == 0 && v.Op != ir.Carry && v.Op != ir.Phi {
			continue
		}
		if v.Op == ir.Select {
			assignedBy[v.Args[1]] = v
		} else if v.Op.Info().Fields != nil {
			n.form = p.form(v, func(operand *ir.Value) bool { return p.node(operand).uses == 0 })
			if sel := assignedBy[v]; sel != nil && n.uses == 1 && !p.plain && n.zone == p.node(sel).zone {
				p.foldInto(v, sel.Args[2])
			}
		}
		for _, operand := range p.operands(v) {
			p.node(operand).uses++
		}
	}
}

// foldInto lets the instruction for v write straight over old, if it can.
func (p *plan) foldInto(v, old *ir.Value) {
	f := p.form(v, func(operand *ir.Value) bool { return operand == old })
	if f.commutes && f.in[asm.C] == old {
		f.in[asm.C], f.in[asm.D] = f.in[asm.D], f.in[asm.C]
	}
	if f.in[asm.D] == nil || f.in[asm.D] == old {
		f.in[asm.D], f.commutes = nil, false
		p.node(v).form, p.node(v).onto = f, old
	}
}

// operands returns the distinct values that the instructions for v read.
func (p *plan) operands(v *ir.Value) []*ir.Value {
	if v.Op.Info().Fields == nil {
		return v.Args
	}
	var operands []*ir.Value
	for _, operand := range p.node(v).in {
		if operand != nil && !slices.Contains(operands, operand) {
			operands = append(operands, operand)
		}
	}
	return operands
}

// reads is operands with each lane condition replaced by the vectors that it tests.
func (p *plan) reads(v *ir.Value) []*ir.Value {
	if v.Op != ir.Select || v.Args[0].Type != ir.Cond {
		return p.operands(v)
	}
	var reads []*ir.Value
	for _, ch := range p.conditions.of(v.Args[0]) {
		if ch != complement {
			reads = append(reads, ch.test.Args...)
		}
	}
	return append(reads, v.Args[1:]...)
}

// formRegions gives each Select on lanes a region: the one before it, where the flags can be carried on.
func (p *plan) formRegions() {
	var last *region
	for _, v := range p.body.Values {
		if v.Op != ir.Select || v.Args[0].Type != ir.Cond || p.node(v).uses == 0 {
			continue
		}
		members := []*ir.Value{v}
		if p.node(v.Args[1]).onto != nil {
			members = append(members, v.Args[1])
		}
		cond := p.conditions.of(v.Args[0])
		checks, continues := cond, false
		if last != nil && !p.plain && p.node(last.members[0]).zone == p.node(v).zone {
			checks, continues = cond.after(last.current)
		}
		if !continues || !p.join(last, members) {
			checks, last = cond, &region{}
			p.regions = append(p.regions, last)
			p.add(last, members)
		}
		for _, ch := range checks {
			last.actions = append(last.actions, action{check: ch})
		}
		last.actions, last.current = append(last.actions, action{assign: v}), cond
	}
}

func (p *plan) add(r *region, members []*ir.Value) {
	r.members = append(r.members, members...)
	for _, v := range members {
		p.node(v).region = r
	}
}

// join adds members to a region, unless something outside it would then have to run in its middle.
func (p *plan) join(r *region, members []*ir.Value) bool {
	p.add(r, members)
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
	for _, member := range r.members {
		for _, operand := range p.reads(member) {
			if p.node(operand).region != r && needsRegion(operand) {
				r.members = r.members[:len(r.members)-len(members)]
				for _, v := range members {
					p.node(v).region = nil
				}
				return false
			}
		}
	}
	return true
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
			if possible && whole && n.region == nil && n.onto == nil && n.zone == p.node(r.members[0]).zone {
				a.byProduct = p.join(r, []*ir.Value{tested})
			}
		}
	}
}
