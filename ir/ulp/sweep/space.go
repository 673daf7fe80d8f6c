package sweep

import (
	"math/bits"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

// Samples are drawn a cell at a time, which spreads the cost of aiming and of remembering what was drawn.
const (
	cellLanes = 64
	// cellOffset keeps the borders of cells, across which no reversal is seen, away from round numbers.
	cellOffset = 13
)

// A cell is some of cellLanes inputs that differ only in one operand, in which they are neighbours.
type cell struct {
	at    ulp.Point // the cell's number in place of that operand, and the words of the other inputs
	lanes uint64
}

// A space cuts a domain into cells, and deals the cells into classes, one for each chunk.
// The class is the remainder of one input's number, so any spot has inputs of every class a few steps away.
type space struct {
	axes     []axis
	operands int
	along    int // the operand that varies within a cell
	split    int // the input that decides the class
	classes  uint64
}

func newSpace(s Subject, axes []axis) space {
	sp := space{axes: axes, operands: s.operands(), classes: 1}
	for operand := range sp.operands {
		if size := axes[sp.along].size; size < cellLanes && axes[operand].size > size {
			sp.along = operand
		}
	}
	sp.narrow(axes)
	return sp
}

// narrow changes the axes of the scalars, which leaves every cell as it was.
func (sp *space) narrow(axes []axis) {
	sp.axes = axes
	for input := range axes {
		if sp.units(input) >= sp.units(sp.split) {
			sp.split = input
		}
	}
}

// units is how many values an input has, or for the operand that cells lie along, how many cells.
func (sp *space) units(input int) uint64 {
	if input == sp.along {
		return (sp.axes[input].size + cellOffset + cellLanes - 1) / cellLanes
	}
	return sp.axes[input].size
}

// set puts one of an input's units into a cell.
func (sp *space) set(c *cell, input int, unit uint64) {
	if input != sp.along {
		c.at[input] = sp.axes[input].at(unit)
		return
	}
	c.at[input], c.lanes = uint32(unit), 1<<cellLanes-1
	if unit == 0 {
		c.lanes &^= 1<<cellOffset - 1
	}
	if end := sp.axes[input].size + cellOffset - unit*cellLanes; end < cellLanes {
		c.lanes &= 1<<end - 1
	}
}

// cellOf returns a cell with the one lane of a point of the domain.
func (sp *space) cellOf(p ulp.Point) cell {
	i, _ := sp.axes[sp.along].find(p[sp.along])
	p[sp.along] = uint32((i + cellOffset) / cellLanes)
	return cell{p, 1 << ((i + cellOffset) % cellLanes)}
}

// classOf returns the class that a cell is dealt to.
func (sp *space) classOf(c cell) uint64 {
	if sp.split == sp.along {
		return uint64(c.at[sp.split]) % sp.classes
	}
	i, _ := sp.axes[sp.split].find(c.at[sp.split])
	return i % sp.classes
}

// A ledger has the lanes that have been drawn from each cell, by its key.
type ledger map[uint64]uint64

// key is different for every cell of up to two inputs. With more, two may share one, and the later is passed over.
func (sp *space) key(c *cell) (key uint64) {
	const goldenRatio = 0x9e3779b97f4a7c15 // 2^64 over that ratio, which spreads neighbouring numbers evenly
	for input := 0; input < len(sp.axes); input += 2 {
		key = bits.RotateLeft64(key*goldenRatio, 29) ^ (uint64(c.at[input]) | uint64(c.at[input+1])<<32)
	}
	return key
}

// add gives a cell's lanes to a worker.
func (sp *space) add(w *worker, c cell) (err error) {
	for rest := c.lanes; rest != 0 && err == nil; {
		first := bits.TrailingZeros64(rest)
		n := bits.TrailingZeros64(^(rest >> first))
		err = w.add(c.at, sp.along, &sp.axes[sp.along], uint64(c.at[sp.along])*cellLanes+uint64(first)-cellOffset, n)
		rest &^= (1<<n - 1) << first
	}
	return err
}
