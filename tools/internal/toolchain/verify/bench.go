package verify

import (
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

const (
	facesPerTile = probe.TileRows / arch.RowsPerCall
	maxWidth     = 512
)

// A bench plays tt-metal's wrapper for one run, and leaves junk wherever a kernel may assume nothing.
type bench struct {
	*probe.Machine
	run
	rows, width int
	dst         arch.Format
	random      *rand.Rand
	// counter is the Dst counter at the start of the current call.
	counter int
}

// newBench makes the machine narrow enough that a batch takes at least two calls.
func newBench(chip *arch.Chip, t *trial, r run) *bench {
	copies := len(r.batch.x) / (2 * t.call.Rows * arch.Lanes)
	b := &bench{run: r, rows: t.call.Rows, width: min(max(copies, 1)*arch.Lanes, maxWidth), dst: t.dst, random: rand.New(rand.NewPCG(1, 2))}
	b.Machine = probe.NewMachine(chip, t.dst, b.width)
	b.SetCounter(6, 4)
	return b
}

func (r run) args() probe.Args {
	return probe.Args{In: [3]uint32{uint32(r.layout.x), uint32(r.layout.y)}, Out: uint32(r.layout.out), Params: probe.ArgsFor(r.batch.scalar).Params}
}

func (b *bench) calls() int { return max(2, (len(b.batch.x)+b.rows*b.width-1)/(b.rows*b.width)) }

// input returns the place in the batch of one lane of a call. A short batch repeats.
func (b *bench) input(call, row, lane int) int {
	return ((call*b.rows+row)*b.width + lane) % len(b.batch.x)
}

func (b *bench) address(tile, row int) int {
	return b.counter + tile*arch.TileStride + row*arch.RowStride
}

// writable lists the addresses that the current call may store to.
func (b *bench) writable() []int {
	var addresses []int
	for _, tile := range append([]int{b.layout.out}, b.layout.kept...) {
		for row := range b.rows {
			addresses = append(addresses, b.address(tile, row))
		}
	}
	return addresses
}

// prepare sets the counter and Dst for a call, and returns what it put in each tile.
func (b *bench) prepare(call int) map[int][]uint32 {
	b.counter = b.layout.start * arch.TileStride
	if b.rows <= arch.RowsPerCall {
		b.counter += call % facesPerTile * arch.RowsPerCall * arch.RowStride
	}
	b.SetCounter(b.counter, b.counter)

	l, tiles := b.layout, map[int][]uint32{}
	for _, tile := range slices.Concat([]int{l.out, l.x, l.y}, l.kept, l.masks) {
		if tile == noTile || tiles[tile] != nil {
			continue
		}
		for row := range b.rows {
			lanes := b.Row(b.address(tile, row))
			for lane := range lanes {
				switch tile {
				case l.x:
					lanes[lane] = b.batch.x[b.input(call, row, lane)]
				case l.y:
					lanes[lane] = b.batch.y[b.input(call, row, lane)]
				default: // a normal number of either sign, which a store leaves as it is
					lanes[lane] = (b.random.Uint32()&^(0xff<<23) | 140<<23) & -spacing(b.dst)
				}
			}
			tiles[tile] = append(tiles[tile], lanes...)
		}
	}
	return tiles
}

// selected reports whether every mask lets the function's result through, at an index into prepare's tiles.
func (b *bench) selected(tiles map[int][]uint32, at int) bool {
	return !slices.ContainsFunc(b.layout.masks, func(tile int) bool { return tiles[tile][at]&signBit == 0 })
}

// flushed is what an fp32 store makes of a value.
func flushed(bits uint32) uint32 {
	if bits&(0xff<<23) == 0 {
		return bits & signBit
	}
	return bits
}
