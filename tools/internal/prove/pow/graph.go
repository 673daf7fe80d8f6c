package pow

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/sfpugen/sfpugen/ir"
)

// Lifting turns a routine's emitted instructions back into a graph of operations, which a
// proof can cut into stages and run one stage at a time. Registers, schedule and lane flags
// disappear on the way: a write under a mask becomes a Select.

// A Node is one operation. A condition holds 0 or 1, and a scalar is the same in every lane.
type Node struct {
	ID   int // a node comes after its arguments
	Op   ir.Op
	Aux  uint32 // as in ir.Value; an Input's is its number among the kernel's inputs
	Args []*Node
	// Reads has bit i set if the node depends on Input i.
	Reads uint64
	// Hash is the same for the same computation, in any graph.
	Hash [sha256.Size]byte
}

// IsConst reports whether the node is the constant with these bits.
func (n *Node) IsConst(bits uint32) bool { return n.Op == ir.Const && n.Aux == bits }

// A Graph holds each distinct computation once, so nodes can be compared as pointers.
type Graph struct {
	Nodes  []*Node
	byHash map[[sha256.Size]byte]*Node
}

// Input returns the node for an input.
func (g *Graph) Input(index int) *Node { return g.add(ir.Input, uint32(index)) }

// Const returns the node for a constant.
func (g *Graph) Const(bits uint32) *Node { return g.add(ir.Const, bits) }

// Op returns the node for an operation. A product's constant factor comes second.
func (g *Graph) Op(op ir.Op, args ...*Node) *Node { return g.add(op, 0, args...) }

// AddExponent returns the node for the one operation that has an immediate.
func (g *Graph) AddExponent(n *Node, step uint32) *Node { return g.add(ir.AddExponent, step, n) }

func (g *Graph) add(op ir.Op, aux uint32, args ...*Node) *Node {
	if (op == ir.Mad || op.Info().Commutes) && inWrongOrder(args[0], args[1]) {
		args = slices.Concat([]*Node{args[1], args[0]}, args[2:])
	}
	n := &Node{ID: len(g.Nodes), Op: op, Aux: aux, Args: args}
	if op == ir.Input {
		n.Reads = 1 << aux
	}
	text := binary.LittleEndian.AppendUint32([]byte(op.String()), aux)
	for _, arg := range args {
		text, n.Reads = append(text, arg.Hash[:]...), n.Reads|arg.Reads
	}
	n.Hash = sha256.Sum256(text)
	if known := g.byHash[n.Hash]; known != nil {
		return known
	}
	if g.byHash == nil {
		g.byHash = map[[sha256.Size]byte]*Node{}
	}
	g.Nodes, g.byHash[n.Hash] = append(g.Nodes, n), n
	return n
}

func inWrongOrder(a, b *Node) bool {
	if aConst, bConst := a.Op == ir.Const, b.Op == ir.Const; aConst != bConst {
		return aConst
	}
	return bytes.Compare(a.Hash[:], b.Hash[:]) > 0
}

// Copy builds n in g, with the nodes in replaced standing for their keys. It adds what it builds to replaced.
func (g *Graph) Copy(n *Node, replaced map[*Node]*Node) *Node {
	if replaced[n] == nil {
		args := make([]*Node, len(n.Args))
		for i, arg := range n.Args {
			args[i] = g.Copy(arg, replaced)
		}
		replaced[n] = g.add(n.Op, n.Aux, args...)
	}
	return replaced[n]
}

// Cut returns n as a function of some of the nodes that it is computed from, which become inputs 0, 1 and so on.
// It returns nil if n also depends on the kernel's inputs in another way.
func Cut(n *Node, at ...*Node) *Node {
	g, replaced := new(Graph), map[*Node]*Node{}
	for _, below := range Needed(n) {
		if below.Op == ir.Input {
			replaced[below] = g.Input(len(at))
		}
	}
	for i, cut := range at {
		replaced[cut] = g.Input(i)
	}
	if copied := g.Copy(n, replaced); copied.Reads>>len(at) == 0 {
		return copied
	}
	return nil
}

// Needed lists the roots and all that they are computed from, each after its arguments.
func Needed(roots ...*Node) (needed []*Node) {
	seen := map[*Node]bool{}
	var visit func(n *Node)
	visit = func(n *Node) {
		if !seen[n] {
			seen[n] = true
			for _, arg := range n.Args {
				visit(arg)
			}
			needed = append(needed, n)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return needed
}
