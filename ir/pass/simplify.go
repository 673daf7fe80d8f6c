package pass

import (
	"maps"
	"slices"

	"github.com/sfpugen/sfpugen/ir"
)

const (
	signBit = 1 << 31
	oneBits = 0x3f800000
)

// Simplify makes the rewrites that keep every bit, NaN payloads included. It
// merges equal constants, scalars and conditions, but no vector operations: an
// author may compute a value twice to save a register.
func Simplify(a *Attempt) {
	body, s := a.Body.IR, simplifier{
		constants: map[uint32]*ir.Value{}, known: map[signature]*ir.Value{},
		replaced: map[*ir.Value]*ir.Value{}, conditions: conditions{},
	}
	for _, v := range body.Values {
		for i, arg := range v.Args {
			v.Args[i] = s.replaced[arg]
		}
		s.replaced[v] = s.add(v)
	}
	for i, guard := range body.Guards {
		body.Guards[i] = s.replaced[guard]
	}
	body.Result = s.replaced[body.Result]
	body.Values = nil
	// Constants go first, where every loop can see them.
	for _, v := range slices.Concat(s.leading, s.values) {
		body.Append(v)
	}
}

type signature struct {
	op   ir.Op
	aux  uint32
	args [3]*ir.Value
}

type simplifier struct {
	leading, values []*ir.Value
	constants       map[uint32]*ir.Value
	known           map[signature]*ir.Value
	outsideLoops    []map[signature]*ir.Value
	replaced        map[*ir.Value]*ir.Value
	conditions      conditions
}

// add appends v, or returns the value that stands for it.
func (s *simplifier) add(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Const:
		if s.constants[v.Aux] == nil {
			s.constants[v.Aux], s.leading = v, append(s.leading, v)
		}
		return s.constants[v.Aux]
	case ir.Mad:
		s.foldNegatedFactor(v)
	case ir.IAdd:
		if zero := slices.IndexFunc(v.Args, func(arg *ir.Value) bool { return arg.IsConst(0) }); zero >= 0 {
			return v.Args[1-zero]
		}
		s.subtractKnown(v)
	case ir.Neg:
		if v.Args[0].Op == ir.Neg {
			return v.Args[0].Args[0]
		}
	case ir.Select:
		if v.Args[1] == v.Args[2] {
			return v.Args[1]
		}
	case ir.CondAnd:
		// The flags can complement only all the tests so far.
		if s.conditions.of(v.Args[0]).complements() && s.conditions.of(v.Args[1]).complements() {
			v.Args[1] = s.throughRegister(v.Args[1])
		}
	case ir.Loop:
		s.outsideLoops = append(s.outsideLoops, maps.Clone(s.known))
	case ir.EndLoop:
		last := len(s.outsideLoops) - 1
		s.known, s.outsideLoops = s.outsideLoops[last], s.outsideLoops[:last]
	}
	if v.Type == ir.Cond || v.Op == ir.Broadcast || v.Type == ir.Scalar && v.Op != ir.Loop {
		key := signature{op: v.Op, aux: v.Aux}
		copy(key.args[:], v.Args)
		if same := s.known[key]; same != nil {
			return same
		}
		s.known[key] = v
	}
	s.values = append(s.values, v)
	return v
}

// derive adds a value at the source position of another.
func (s *simplifier) derive(from *ir.Value, op ir.Op, t ir.Type, aux uint32, args ...*ir.Value) *ir.Value {
	return s.add(&ir.Value{Op: op, Type: t, Aux: aux, Args: args, Stack: from.Stack})
}

// foldNegatedFactor moves a factor's negation to the other factor, where that is free.
func (s *simplifier) foldNegatedFactor(mad *ir.Value) {
	for i := range 2 {
		negated, other := mad.Args[i], mad.Args[1-i]
		switch {
		case negated.Op != ir.Neg:
		case other.Op == ir.Neg:
			mad.Args[i], mad.Args[1-i] = negated.Args[0], other.Args[0]
		case other.Op == ir.Const:
			mad.Args[i], mad.Args[1-i] = negated.Args[0], s.derive(other, ir.Const, ir.Float, other.Aux^signBit)
		}
	}
}

// subtractKnown subtracts a constant that the body already has, where it would add its negative.
func (s *simplifier) subtractKnown(add *ir.Value) {
	k := add.Args[1]
	if opposite := s.constants[-k.Aux]; k.Op == ir.Const && !fitsImmediate(k) && opposite != nil && opposite.ID < k.ID {
		add.Op, add.Args[1] = ir.ISub, opposite
	}
}

// throughRegister turns a condition into a single test, of a vector that records it.
func (s *simplifier) throughRegister(cond *ir.Value) *ir.Value {
	cleared, set := s.derive(cond, ir.Const, ir.Int, 0), s.derive(cond, ir.Const, ir.Int, 1)
	return s.derive(cond, ir.Zero, ir.Cond, 0, s.derive(cond, ir.Select, ir.Int, 0, cond, cleared, set))
}
