package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// setupZone holds the values that are the same for every row, when they are computed before the row loop.
const setupZone = -1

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
	// sunk says that the value starts out inside a region, the only place that needs it.
	sunk    bool
	readers []*ir.Value
}

// A plan is the instructions of one body, before they have an order.
type plan struct {
	*selector
	Style
	body       *ir.Body
	nodes      []node
	conditions conditions
	regions    []*region
}

// Select picks an instruction for each value that the result needs, and folds what it can into
// another's: a constant into an immediate, a negation into a multiply-add, an operation into an assignment.
func Select(a *Attempt) {
	body := a.Body.IR
	a.plan = &plan{selector: newSelector(a.Routine), Style: a.Style, body: body, nodes: make([]node, len(body.Values)), conditions: conditions{}}
	a.plan.markZones()
	a.plan.selectForms()
}

func (p *plan) node(v *ir.Value) *node { return &p.nodes[v.ID] }

// loaded reports whether a value is loaded, again if need be, and not computed.
func loaded(v *ir.Value) bool {
	return v.Op == ir.Const || v.Op == ir.Input || v.Op == ir.Broadcast || v.Op == ir.InitArgument
}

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
		if n.zone = zone; n.invariant && p.Setup {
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
			if sel := assignedBy[v]; sel != nil && n.uses == 1 && !p.Plain && n.zone == p.node(sel).zone {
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
	if (f.in[asm.D] == nil || f.in[asm.D] == old) && !slices.Contains(p.Unmasked, f.instr) {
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
