package design

import (
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/fit/minimax"
)

// A node is one value of a kernel: a call of a Go function on other nodes, or a leaf. Nodes never change.
// Both the body that is priced and judged, and the source that is written, are read off them.
type node struct {
	kind  kind
	op    *operation
	args  []*node
	value float64 // of a number; for an operand, a coefficient or a part, its index
	table *table  // if op evaluates one
	// hash is the same for nodes that compute the same way, so that they are computed once.
	hash uint64

	name, note, fallback string // for the source
	// ideal is a formula for what the node stands for, where it is known. Its x is the folded operand.
	ideal string
}

type kind uint8

const (
	call        kind = iota
	operand          // of the kernel
	constant         // a Go number
	part             // one result of a call that has several
	coefficient      // in the Steps of a table
	hole             // see fill
	choice           // see byChip
)

// An operation is a Go function, and how the source spells it.
type operation struct {
	text   string
	fn     any
	cycles float64 // roughly, to rank designs before any is scheduled
}

func newNode(n node) *node {
	mix := func(word uint64) { n.hash = (n.hash ^ word ^ n.hash>>29 ^ word>>32) * 0x9e3779b97f4a7c15 }
	n.hash = uint64(n.kind) + 1
	mix(math.Float64bits(n.value))
	if n.op != nil {
		for _, letter := range n.op.text {
			mix(uint64(letter))
		}
	}
	if n.table != nil {
		for _, c := range n.table.coefficients {
			mix(math.Float64bits(c))
		}
	}
	for _, arg := range n.args {
		mix(arg.hash)
	}
	return &n
}

var (
	inputX = newNode(node{kind: operand, name: "x", ideal: "x"})
	inputY = newNode(node{kind: operand, name: "y", value: 1})
)

func number(v float64) *node { return newNode(node{kind: constant, value: v, ideal: decimal(v)}) }

// decimal spells a number for a formula.
func decimal(v float64) string {
	if v < 0 {
		return fmt.Sprintf("(%.15g)", v)
	}
	return fmt.Sprintf("%.15g", v)
}

// of calls the operation. An argument is a node or a Go number.
func (op *operation) of(args ...any) *node {
	n := node{op: op}
	for _, arg := range args {
		n.args = append(n.args, asNode(arg))
	}
	return newNode(n)
}

func asNode(arg any) *node {
	switch arg := arg.(type) {
	case int:
		return number(float64(arg))
	case float64:
		return number(arg)
	}
	return arg.(*node)
}

// parts names the results of a call that has several.
func (n *node) parts(names ...string) (results []*node) {
	for i, name := range names {
		results = append(results, newNode(node{kind: part, args: []*node{n}, value: float64(i), name: name}))
	}
	return results
}

// as gives the node a line of its own in the source.
func (n *node) as(name, note string) *node {
	named := *n
	if n.kind == call {
		named.name, named.note = name, note
	}
	return &named
}

// called names the node if it comes to have a line.
func (n *node) called(name string) *node {
	named := *n
	named.fallback = name
	return &named
}

// means says what the node stands for.
func (n *node) means(format string, args ...any) *node {
	meant := *n
	meant.ideal = fmt.Sprintf(format, args...)
	return &meant
}

func (n *node) is(v float64) bool { return n.kind == constant && n.value == v }

// fill returns n with another node in the place of a leaf.
func (n *node) fill(leaf, with *node) *node {
	return n.rewritten(func(n *node) *node {
		if n.hash == leaf.hash {
			return with
		}
		return n
	})
}

// byChip is one node where arithmetic has IEEE's special values, as on Blackhole, and another elsewhere.
func byChip(ieee, other *node) *node { return newNode(node{kind: choice, args: []*node{ieee, other}}) }

// on settles the choices of byChip.
func (n *node) on(chip *arch.Chip) *node {
	return n.rewritten(func(n *node) *node {
		if n.kind != choice {
			return n
		} else if (dsl.Target{Chip: chip}).IEEESpecials() {
			return n.args[0]
		}
		return n.args[1]
	})
}

// rewritten passes each node through a function, from the leaves up.
func (n *node) rewritten(change func(*node) *node) *node {
	done := map[*node]*node{}
	var visit func(n *node) *node
	visit = func(n *node) *node {
		if done[n] == nil {
			copied := *n
			copied.args = nil
			for _, arg := range n.args {
				copied.args = append(copied.args, visit(arg))
			}
			done[n] = change(newNode(copied))
		}
		return done[n]
	}
	return visit(n)
}

// ordered lists the distinct nodes below some roots, each after its arguments.
func ordered(roots ...*node) (nodes []*node) {
	seen := map[uint64]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		if !seen[n.hash] {
			seen[n.hash] = true
			for _, arg := range n.args {
				visit(arg)
			}
			nodes = append(nodes, n)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return nodes
}

const (
	// rowOverhead is a row's load, store and step.
	rowOverhead = 2.25
	// loadCost is that of a constant in one instruction. Two rows share it, and a few constants stay in registers.
	loadCost = 0.4
)

// estimate guesses a result's cycles. The scheduler has the last word.
func estimate(roots ...*node) float64 {
	cycles := rowOverhead
	for _, n := range ordered(roots...) {
		if n.kind == call {
			cycles += n.op.cycles
		} else if n.kind == constant && !slices.Contains([]float64{0, 1, -1}, n.value) {
			cycles += loadCost
		}
	}
	return cycles
}

// estimateOn also counts the longer reciprocal of a chip that has no instruction for it.
func estimateOn(chip *arch.Chip, root *node) float64 {
	cycles := estimate(root)
	for _, n := range ordered(root) {
		if divides := n.op == opCoarseRecip || n.op == opApproxRecip || n.table != nil && n.table.chain.quotient; divides && !(dsl.Target{Chip: chip}).HasApproxRecip() {
			cycles += 3
		}
	}
	return cycles
}

// shortened rounds a number to the nearest that one instruction loads.
func shortened(v float64) float64 {
	spacing := minimax.OneLoad.Spacing(v)
	return math.Round(v/spacing) * spacing
}
