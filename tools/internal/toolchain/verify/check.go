package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// A check is one compiled trial on its way to a Result.
type check struct {
	*symbol
	*Result
	trial    *trial
	compiled *probe.Kernel
}

// context names the trial and run in a message.
func (c check) context(r run) string {
	parts := []string{c.trial.name}
	if l := r.layout; c.function == nil && c.kernel.Shape() == ulp.Binary {
		parts = append(parts, fmt.Sprintf("in0 = %d, in1 = %d, out = %d", l.x, l.y, l.out))
	} else if len(c.program.Scalars) > 0 {
		parts = append(parts, scalarText(c.kernel.Shape(), r.batch.scalar))
	}
	return "in " + strings.Join(parts, ", ")
}

func (c check) run(r run) {
	if r.batch.err != nil {
		c.note("not compared %s: %v", c.context(r), r.batch.err)
		return
	}
	stream, err := c.compiled.Stream(r.args())
	if err == nil {
		err = c.execute(r, stream)
	}
	if err != nil {
		c.fail(Refused, "%s: %v", c.context(r), err)
		return
	}
	c.hazards(r, stream.Init)
	c.hazards(r, stream.Call)
}

func (c check) hazards(r run, step probe.Step) {
	chip, part, words := c.program.Chip, step.Part, step.Words
	if hazards := step.Hazards(); len(hazards) > 0 {
		c.fail(Hazard, "%s: %s", c.context(r), hazards[0])
	}
	for _, last := range probe.Decode(chip, words[max(0, len(words)-1):]) {
		if spec := chip.Spec(last.Op, last.Mod); spec != nil && spec.Slow {
			c.fail(Hazard, "%s: the %s ends with %s, whose result is not ready for what follows", c.context(r), part, chip.Macro(last, ""))
		}
	}
}

func (c check) execute(r run, stream probe.Stream) error {
	b := newBench(c.program.Chip, c.trial, r)
	before := b.snapshot(!c.kernel.NoProgrammable, true)
	if err := b.Run(stream.Init); err != nil {
		return err
	}
	if c.trial.call.Init != "" {
		if fault := b.disturbed(before, 0, 0, nil); fault != "" {
			c.fail(State, "the init %s", fault)
		}
	}
	if c.function != nil {
		b.SetAddrMode(addrModeOwn, junkIncrement) // it is the calling kernel's
	}
	for call := range b.calls() {
		tiles := b.prepare(call)
		before = b.snapshot(false, false)
		if err := b.Run(stream.Call); err != nil {
			return err
		}
		if fault := b.disturbed(before, b.address(0, b.rows), b.counter, b.writable()); fault != "" {
			c.fail(State, "%s: the call %s", c.context(r), fault)
		}
		if !c.compare(b, stream, call, tiles) {
			break
		}
	}
	return nil
}

// compare checks what one call has stored, and reports whether all of it is right.
func (c check) compare(b *bench, stream probe.Stream, call int, tiles map[int][]uint32) bool {
	for row := range b.rows {
		for lane, got := range b.Row(b.address(b.layout.out, row)) {
			i, selected := b.input(call, row, lane), b.selected(tiles, row*b.width+lane)
			if !selected && got != flushed(b.batch.x[i]) {
				c.fail(State, "%s: a lane that the caller had disabled holds %s, not %s", c.context(b.run), number(got), number(b.batch.x[i]))
				return false
			}
			if selected && got != b.batch.want[i] {
				if !c.failed(Bits) {
					c.fail(Bits, "%s, row %d of call %d: %s", c.context(b.run), row, call+1, c.mismatch(b.run, stream, i, got))
				}
				return false
			}
		}
		c.Compared += b.width
		for _, tile := range b.layout.kept {
			if !slices.EqualFunc(b.Row(b.address(tile, row)), tiles[tile][row*b.width:][:b.width], func(now, was uint32) bool { return now == flushed(was) }) {
				c.fail(State, "%s: the function changes %s", c.context(b.run), keptName(tile))
				return false
			}
		}
	}
	return true
}

func keptName(tile int) string {
	if tile >= tileLive {
		return "a value that its caller keeps live"
	}
	return fmt.Sprint("its argument number ", tile-tileX+1)
}
