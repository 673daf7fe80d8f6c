package pow

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// A Scope works out, as they are asked for, the sets that a graph's nodes can hold.
type Scope struct {
	// Outer has the scopes that answer for the nodes that read only input 0, or only input 1. Either may be nil.
	Outer [2]*Scope

	chip  *arch.Chip
	facts []*fact // by ID
	round int
}

// A fact is what is known of a node: that its words are in set, and are those of same.
type fact struct {
	set   Set
	same  *Node
	round int
}

// NewScope returns a scope for a program's nodes, in which an input can be any word.
func NewScope(p *Program) *Scope {
	return &Scope{chip: p.Chip, facts: make([]*fact, len(p.Nodes)), round: 1}
}

// Forget drops all that was assumed and worked out, but not in the outer scopes.
func (s *Scope) Forget() { s.round++ }

// Assume tells the scope what a node holds. It must come before any question about a node that depends on it.
func (s *Scope) Assume(n *Node, set Set) { *s.slot(n) = fact{set, n, s.round} }

// Of returns the words that a node can hold. The set lasts until Forget.
func (s *Scope) Of(n *Node) *Set { return &s.fact(n).set }

// Source returns the earliest node that is known to hold the same word as n.
func (s *Scope) Source(n *Node) *Node { return s.fact(n).same }

func (s *Scope) slot(n *Node) *fact {
	if s.facts[n.ID] == nil {
		s.facts[n.ID] = new(fact)
	}
	return s.facts[n.ID]
}

func (s *Scope) fact(n *Node) *fact {
	if (n.Reads == 1 || n.Reads == 2) && s.Outer[n.Reads-1] != nil {
		return s.Outer[n.Reads-1].fact(n)
	}
	f := s.slot(n)
	if f.round != s.round {
		if passed := s.passed(n); passed != nil {
			*f = *s.fact(passed)
		} else {
			f.set, f.same = s.compute(n), n
		}
		f.round = s.round
	}
	return f
}

// passed returns the argument that a node is sure to pass on unchanged, or nil.
func (s *Scope) passed(n *Node) *Node {
	arg := func(i int) *Set { return s.Of(n.Args[i]) }
	switch n.Op {
	case ir.Select:
		if !arg(0).Has(0) {
			return n.Args[1]
		} else if arg(0).Is(0) {
			return n.Args[2]
		}
	case ir.Or, ir.IAdd, ir.And:
		for i := range n.Args {
			if other := arg(1 - i); n.Op != ir.And && other.Is(0) || n.Op == ir.And && arg(i).Hull().Zeros|other.Hull().Ones == all {
				return n.Args[i]
			}
		}
	case ir.ISub:
		if arg(1).Is(0) {
			return n.Args[0]
		}
	case ir.AbsKeepNaN:
		if arg(0).Only(NaN) || arg(0).Hull().Hi < Sign {
			return n.Args[0]
		}
	case ir.Mad:
		if n.Args[1].IsConst(0) && arg(0).finite() && arg(2).Only(Normal) {
			return n.Args[2]
		}
	}
	return nil
}

func (s *Scope) compute(n *Node) Set {
	switch {
	case n.Op == ir.Input:
		return SetFrom(anything)
	case n.Op == ir.Const:
		return SetOf(n.Aux)
	case n.Op == ir.Select:
		either := *s.Of(n.Args[1])
		either.Join(s.Of(n.Args[2]))
		return either
	case n.Op == ir.CondAnd && s.Of(n.Args[0]).Is(0), n.Op == ir.ISub && s.Source(n.Args[0]) == s.Source(n.Args[1]):
		return SetOf(0)
	}
	var args [3]*Set
	for i, arg := range n.Args {
		args[i] = s.Of(arg)
	}
	return Apply(s.chip, n.Op, n.Aux, args[:len(n.Args)]...)
}
