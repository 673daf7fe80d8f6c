package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
)

// NoTile marks an operand that is not in Dst: the caller makes it from a scalar that follows the kernel's own.
const NoTile = -1

// A Layout says what a call does with each tile of Dst.
type Layout struct {
	In  []int // by operand
	Out int
	// Start is the tile at which the wrapper has put the Dst counter. The others count from it.
	Start int
	// Kept tiles are loaded before a vFloat function and stored again after it.
	Kept []int
	// Where a mask tile is not negative, the result is the first operand.
	Masks []int
}

// Usual has the operands in tiles 0, 1 and 2, and the result over the first.
func Usual(operands int) Layout { return Layout{In: []int{0, 1, 2}[:operands]} }

// Layouts puts the result over each operand and apart from all, and has one tile serve as every operand.
// The first is the usual one, and the last has no two tiles alike. wrapped is for a call of the compute API.
func Layouts(signature ir.Signature, wrapped bool) (layouts []Layout) {
	n := len(signature.Operands)
	if signature.InPlace() && wrapped {
		return []Layout{Usual(n), {In: []int{3}, Out: 3}}
	} else if signature.InPlace() {
		return []Layout{Usual(n), {In: []int{0}, Start: 5}}
	}
	for out := range n + 1 {
		layouts = append(layouts, Layout{In: Usual(n).In, Out: out})
	}
	if len(slices.Compact(slices.Clone(signature.Operands))) == 1 {
		layouts = append(layouts, Layout{In: slices.Repeat([]int{3}, n), Out: 3}, Layout{In: slices.Repeat([]int{2}, n), Out: 6})
	}
	return append(layouts, Layout{In: []int{15, 8, 3}[:n], Out: 14}, Layout{In: []int{7, 2, 4}[:n], Out: 5})
}

// layouts leaves out those that move a tile whose number the call does not take.
func (k *Kernel) layouts(signature ir.Signature) []Layout {
	return slices.DeleteFunc(Layouts(signature, k.wrapped), func(l Layout) bool {
		for operand, tile := range l.In {
			if tile != operand && !k.takes(argNames[operand]) {
				return true
			}
		}
		return l.Out != l.In[0] && !k.takes("out")
	})
}

// Seen returns the operands as the call finds them: those that share a tile are the first of them.
func (l Layout) Seen(operands [][]uint32) (seen [][]uint32) {
	for _, tile := range l.In {
		seen = append(seen, operands[slices.Index(l.In, tile)])
	}
	return seen
}

// String names the tiles, as in "in0 = 3, in1 = 1, out = 2".
func (l Layout) String() string {
	var text strings.Builder
	for operand, tile := range l.In {
		fmt.Fprintf(&text, "in%d = %d, ", operand, l.Start+tile)
	}
	return fmt.Sprint(text.String(), "out = ", l.Start+l.Out)
}
