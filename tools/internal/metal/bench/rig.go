package bench

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
)

const (
	facesPerTile = TileRows / arch.RowsPerCall
	maxWidth     = 512

	signBit      = 1 << 31
	exponentBits = 0xff << 23
)

// A rig plays the unpacker and tt-metal's wrapper for one trial.
type rig struct {
	*Machine
	Trial
	rows, width int
	// At the start of the current call, counter was the Dst counter, and before had what was in each tile.
	counter int
	before  map[int][]uint32
}

// newRig makes the machine narrow enough that many operands take at least two calls.
func (k *Kernel) newRig(t Trial) *rig {
	t.Dst = cmp.Or(t.Dst, k.Dst)
	copies := len(t.Operands[0]) / (2 * k.Rows * arch.Lanes)
	width := min(max(copies, 1)*arch.Lanes, maxWidth)
	return &rig{Machine: NewMachine(k.Chip, t.Dst, width), Trial: t, rows: k.Rows, width: width}
}

func (r *rig) calls() int { return max(2, (len(r.Operands[0])+r.rows*r.width-1)/(r.rows*r.width)) }

// input returns the place among the operands of one lane of a call.
func (r *rig) input(call, row, lane int) int {
	return ((call*r.rows+row)*r.width + lane) % len(r.Operands[0])
}

func (r *rig) address(tile, row int) int {
	return r.counter + tile*arch.TileStride + row*arch.RowStride
}

// addresses lists the current call's rows of some tiles.
func (r *rig) addresses(tiles ...int) (addresses []int) {
	for _, tile := range tiles {
		for row := range r.rows {
			addresses = append(addresses, r.address(tile, row))
		}
	}
	return addresses
}

// prepare sets the counter and Dst for a call. Calls of one face take the faces in turn.
func (r *rig) prepare(call int) {
	l := r.Layout
	r.counter, r.before = l.Start*arch.TileStride, map[int][]uint32{}
	if r.rows <= arch.RowsPerCall {
		r.counter += call % facesPerTile * arch.RowsPerCall * arch.RowStride
	}
	r.SetCounter(r.counter, r.counter)
	for _, tile := range slices.Concat([]int{l.Out}, l.In, l.Kept, l.Masks) {
		if tile == NoTile || r.before[tile] != nil {
			continue
		}
		operand := slices.Index(l.In, tile)
		for row, address := range r.addresses(tile) {
			lanes := r.Row(address)
			if operand >= 0 {
				for filled := 0; filled < len(lanes); {
					filled += copy(lanes[filled:], r.Operands[operand][r.input(call, row, filled):])
				}
				interp.ToRow(r.Signature.Operands[operand], lanes)
			} else {
				for lane := range lanes { // a normal number of either sign, which a store leaves as it is
					lanes[lane] = (r.random.Uint32()&^exponentBits | 140<<23) & r.Dst.Mask()
				}
			}
		}
		r.before[tile] = r.stored(tile)
	}
}

// stored returns the current call's rows of a tile.
func (r *rig) stored(tile int) []uint32 {
	words := make([]uint32, 0, r.rows*r.width)
	for _, address := range r.addresses(tile) {
		words = append(words, r.Row(address)...)
	}
	return words
}

// strayed names a row that was stored and is not among some addresses, or returns "".
func (r *rig) strayed(allowed []int) string {
	for _, address := range r.Written() {
		if !slices.Contains(allowed, address) {
			return fmt.Sprintf("writes row %d of tile %d, which is not among its results", address%arch.TileStride/arch.RowStride, address/arch.TileStride)
		}
	}
	return ""
}

// selected reports whether every mask lets a function's result through, at an index into a stored tile.
func (r *rig) selected(at int) bool {
	return !slices.ContainsFunc(r.Layout.Masks, func(tile int) bool { return r.before[tile][at]&signBit == 0 })
}

// flushed is what an fp32 store makes of a value.
func flushed(bits uint32) uint32 {
	if bits&exponentBits == 0 {
		return bits & signBit
	}
	return bits
}
