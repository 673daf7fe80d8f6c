package pow

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
)

// A Runner computes some nodes, bit for bit, on a block of lanes. It computes a node again only
// if an argument has changed since the last block. So a sweep that keeps the mantissas and steps
// through the exponents pays once for what depends on the mantissa alone. It serves one goroutine.
type Runner struct {
	unit    eval.Unit
	order   []*Node
	lanes   [][]uint32 // by ID
	changed []bool
	spare   []uint32
	args    [][]uint32
	started bool
}

// NewRunner prepares to compute the roots on blocks of width lanes, a multiple of 32.
func NewRunner(chip *arch.Chip, width int, roots ...*Node) *Runner {
	r := &Runner{unit: eval.NewUnit(chip, width), order: Needed(roots...), spare: make([]uint32, width)}
	size := 0
	for _, n := range r.order {
		size = max(size, n.ID+1)
	}
	r.lanes, r.changed = make([][]uint32, size), make([]bool, size)
	for _, n := range r.order {
		r.lanes[n.ID] = slices.Repeat([]uint32{n.Aux}, width)
	}
	return r
}

// Run takes a block of each input that the roots read, by its number.
// Whether an operation can be computed never depends on the data, and Plan has tried each.
func (r *Runner) Run(inputs ...[]uint32) {
	if err := r.try(inputs...); err != nil {
		panic(err)
	}
}

func (r *Runner) try(inputs ...[]uint32) error {
	for _, n := range r.order {
		r.changed[n.ID] = false
		switch {
		case n.Op == ir.Input:
			copy(r.spare, inputs[n.Aux])
		case n.Op == ir.Const, r.started && !slices.ContainsFunc(n.Args, r.Changed):
			continue
		default:
			r.args = r.args[:0]
			for _, arg := range n.Args {
				r.args = append(r.args, r.lanes[arg.ID])
			}
			if err := r.unit.Compute(n.Op, n.Aux, r.spare, r.args...); err != nil {
				return err
			}
		}
		r.changed[n.ID] = !r.started || !sameWords(r.spare, r.lanes[n.ID])
		r.lanes[n.ID], r.spare = r.spare, r.lanes[n.ID]
	}
	r.started = true
	return nil
}

// Lanes returns what a node held in the last block. It lasts until the next Run.
func (r *Runner) Lanes(n *Node) []uint32 { return r.lanes[n.ID] }

// Changed reports whether the last block differs from the one before it at a node.
func (r *Runner) Changed(n *Node) bool { return r.changed[n.ID] }

// sameWords is slices.Equal by way of the runtime's vectorised comparison of arrays.
func sameWords(a, b []uint32) bool {
	for ; len(a) >= 128; a, b = a[128:], b[128:] {
		if *(*[128]uint32)(a) != *(*[128]uint32)(b) {
			return false
		}
	}
	return slices.Equal(a, b)
}
