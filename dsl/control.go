package dsl

import (
	"slices"

	"github.com/sfpugen/sfpugen/ir"
)

// A scope is the inside of a body, a conditional or a loop.
type scope struct {
	parent       *scope
	cond         Cond
	depth        int
	loop, closed bool
	assigns      bool // to a variable from outside
}

func (b *builder) within(inner *scope, code func()) {
	inner.parent, inner.depth = b.scope, b.scope.depth+1
	if inner.depth > MaxNesting {
		fail("conditionals and loops nest deeper than the flag stack's %d levels: join conditions with All", MaxNesting)
	}
	b.scope = inner
	code()
	b.scope, inner.closed = inner.parent, true
}

// A Conditional is an If that may still take an Else.
type Conditional struct{ cond Cond }

// If runs then, whose Assign calls take effect only where c holds.
// Values made inside end with it. Go's own = is not conditional, so an If with no Assign is an error.
func If(c Cond, then func()) Conditional {
	b := c.owner()
	b.use(c.handle)
	inside := &scope{cond: c}
	b.within(inside, then)
	if !inside.assigns {
		fail("nothing is assigned in this If or Else: Go's = takes effect in every lane, so write Assign(&variable, value)")
	}
	return Conditional{c}
}

// Else runs otherwise for where the If's condition does not hold.
func (c Conditional) Else(otherwise func()) { If(Not(c.cond), otherwise) }

// Assign sets a variable where all the conditionals that enclose the call, and not the variable, hold.
func Assign[V Vector, O Operand](variable *V, value O) {
	old := Int(*variable)
	b := old.owner()
	b.use(old.handle)
	var lanes, scalars []Cond
	for s := b.scope; s != old.scope; s = s.parent {
		switch s.assigns = true; {
		case s.loop:
			fail("this assigns to a variable from outside the Loop: list it among those that the Loop carries")
		case s.cond.scalar():
			scalars = append(scalars, s.cond)
		default:
			lanes = append(lanes, s.cond)
		}
	}
	assigned := V(Int{b.vector(value, typeOf[V]())})
	for _, conds := range [][]Cond{lanes, scalars} {
		if len(conds) > 0 {
			slices.Reverse(conds)
			assigned = Select(All(conds[0], conds[1:]...), assigned, *variable)
		}
	}
	*variable = V(Int{handle{b, Int(assigned).value, old.scope}})
}

// Branch splits the kernel on a condition of the run-time scalar, for use in
// Go's own if or switch. Each way through becomes a row loop of its own, chosen
// once per call. The label names that body in headers and reports.
func Branch(label string, c Cond) bool {
	b := c.owner()
	if !c.scalar() {
		fail("Branch needs a condition on the run-time scalar: for one on lanes, use If")
	}
	if b.scope.parent != nil {
		fail("Branch cannot be used inside If or Loop: use If there")
	}
	if b.taken == MaxBranches {
		fail("more than %d calls of Branch on one path: use If or Loop", MaxBranches)
	}
	if b.taken == len(b.turns) {
		b.turns = append(b.turns, true)
	}
	taken := b.turns[b.taken]
	b.taken++
	if taken {
		b.body.Guards = append(b.body.Guards, c.value)
		b.labels = append(b.labels, label)
	}
	return taken
}

// A Variable is a *Float or an *Int.
type Variable interface{ variable() *handle }

func (x *Float) variable() *handle { return &x.handle }

func (i *Int) variable() *handle { return &i.handle }

// Loop repeats trip at run time while a scalar is nonzero. The scalar begins as
// start, and trip returns its next value. The carried variables keep what trip
// assigns to them from one trip to the next, and afterwards.
func Loop(start Scalar, trip func(n Scalar) (next Scalar), carried ...Variable) {
	b := start.owner()
	phis := make([]handle, len(carried))
	var end handle
	b.within(&scope{loop: true}, func() {
		loop := b.emit(ir.Loop, start.handle)
		for i, variable := range carried {
			phis[i] = b.emit(ir.Phi, loop, *variable.variable())
			phis[i].value.Type = variable.variable().value.Type
		}
		for i, variable := range carried {
			*variable.variable() = phis[i]
		}
		next := trip(Scalar{loop})
		for i, variable := range carried {
			b.emit(ir.Carry, phis[i], *variable.variable())
		}
		end = b.emit(ir.EndLoop, loop, next.handle)
	})
	end.scope = b.scope
	for i, variable := range carried {
		phis[i].scope = b.scope
		exit := b.emit(ir.Exit, phis[i], end)
		exit.value.Type = phis[i].value.Type
		*variable.variable() = exit
	}
}

// RoundingPoint applies a narrowing conversion under a name, so that sfpugen
// parity can compare the kernel with and without it.
func RoundingPoint(name string, x Float, round func(Float) Float) Float {
	b := x.owner()
	if !slices.Contains(b.program.RoundingPoints, name) {
		b.program.RoundingPoints = append(b.program.RoundingPoints, name)
	}
	if name != "" && name == b.target.Without {
		return x
	}
	return round(x)
}
