package verify

import (
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

const (
	facesPerTile = bench.TileRows / arch.RowsPerCall
	maxWidth     = 512

	signBit      = 1 << 31
	exponentBits = 0xff << 23
)

// A rig plays tt-metal's wrapper for one run.
type rig struct {
	*bench.Machine
	run
	signature   ir.Signature
	rows, width int
	dst         arch.Format
	random      *rand.Rand
	// counter is the Dst counter at the start of the current call.
	counter int
}

// newBench makes the machine narrow enough that a batch takes at least two calls.
func (c check) newBench(r run) *rig {
	rows := c.trial.call.Rows
	copies := len(r.batch.operands[0]) / (2 * rows * arch.Lanes)
	b := &rig{
		run: r, signature: c.program.Signature, rows: rows, width: min(max(copies, 1)*arch.Lanes, maxWidth),
		dst: c.trial.dst, random: rand.New(rand.NewPCG(1, 2)),
	}
	b.Machine = bench.NewMachine(c.program.Chip, b.dst, b.width)
	b.SetCounter(6, 4) // which the init must reset
	return b
}

func (b *rig) calls() int {
	return max(2, (len(b.batch.operands[0])+b.rows*b.width-1)/(b.rows*b.width))
}

// input returns the place in the batch of one lane of a call. A short batch repeats.
func (b *rig) input(call, row, lane int) int {
	return ((call*b.rows+row)*b.width + lane) % len(b.batch.operands[0])
}

func (b *rig) address(tile, row int) int {
	return b.counter + tile*arch.TileStride + row*arch.RowStride
}

// writable lists the addresses that the current call may store to.
func (b *rig) writable() []int {
	var addresses []int
	for _, tile := range append([]int{b.layout.out}, b.layout.kept...) {
		for row := range b.rows {
			addresses = append(addresses, b.address(tile, row))
		}
	}
	return addresses
}

// prepare sets the counter and Dst for a call, and returns what it put in each tile.
func (b *rig) prepare(call int) map[int][]uint32 {
	b.counter = b.layout.start * arch.TileStride
	if b.rows <= arch.RowsPerCall {
		b.counter += call % facesPerTile * arch.RowsPerCall * arch.RowStride
	}
	b.SetCounter(b.counter, b.counter)

	l, tiles := b.layout, map[int][]uint32{}
	for _, tile := range slices.Concat([]int{l.out}, l.in, l.kept, l.masks) {
		if tile == noTile || tiles[tile] != nil {
			continue
		}
		operand := slices.Index(l.in, tile)
		for row := range b.rows {
			lanes := b.Row(b.address(tile, row))
			if operand >= 0 {
				for filled := 0; filled < len(lanes); {
					filled += copy(lanes[filled:], b.batch.operands[operand][b.input(call, row, filled):])
				}
				interp.ToRow(b.signature.Operands[operand], lanes)
			} else {
				for lane := range lanes { // a normal number of either sign, which a store leaves as it is
					lanes[lane] = (b.random.Uint32()&^exponentBits | 140<<23) & b.dst.Mask()
				}
			}
			tiles[tile] = append(tiles[tile], lanes...)
		}
	}
	return tiles
}

// stored returns what the current call has left in a tile, in the order of prepare's tiles.
func (b *rig) stored(tile int) []uint32 {
	words := make([]uint32, 0, b.rows*b.width)
	for row := range b.rows {
		words = append(words, b.Row(b.address(tile, row))...)
	}
	return words
}

// selected reports whether every mask lets the function's result through, at an index into prepare's tiles.
func (b *rig) selected(tiles map[int][]uint32, at int) bool {
	return !slices.ContainsFunc(b.layout.masks, func(tile int) bool { return tiles[tile][at]&signBit == 0 })
}

// flushed is what an fp32 store makes of a value.
func flushed(bits uint32) uint32 {
	if bits&exponentBits == 0 {
		return bits & signBit
	}
	return bits
}
