package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
)

// A check is one compiled trial on its way to a Result.
type check struct {
	*symbol
	*Result
	trial    *trial
	dialect  compile.Dialect
	compiled *probe.Kernel
	matmul   probe.Step // its init, to run between ours and our calls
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

// runAll makes every run of the trial, unless the compiler refused it, and reports whether all could be made.
func (c check) runAll(ctx context.Context, refusal error) bool {
	if refusal != nil {
		c.fail(Compile, "in %s: %v", c.trial.name, refusal)
		return false
	}
	for _, r := range c.trial.runs {
		if ctx.Err() == nil && !c.failed(Refused) {
			c.run(r)
		}
	}
	return !c.failed(Refused)
}

func (c check) run(r run) {
	if r.batch.err != nil {
		c.note("not compared %s: %v", c.context(r), r.batch.err)
		return
	}
	if err := c.execute(r); err != nil {
		c.fail(Refused, "%s: %v", c.context(r), err)
	}
}

func (c check) execute(r run) (err error) {
	b := newBench(c.program.Chip, c.trial, r)
	under := func(rule probe.Rule, step probe.Step) error {
		rule.Wrapped = rule.Wrapped || c.trial.op != nil
		fault, err := b.RunUnder(rule, step)
		if fault != "" {
			c.fail(State, "%s: %s", c.context(r), fault)
		}
		return err
	}
	stream, err := c.compiled.Stream(r.args())
	if err != nil {
		return err
	}
	if hazards := append(stream.Init.Hazards(), stream.Call.Hazards()...); len(hazards) > 0 {
		c.fail(Hazard, "%s: %s", c.context(r), hazards[0])
	}
	initMay, callMay := c.entitled()
	if err := under(probe.Rule{Writes: initMay, Wrapped: c.trial.call.Init == ""}, stream.Init); err != nil {
		return err
	}
	kept := probe.Shared{Registers: initMay.Registers & stream.Init.Effects().Writes.Registers}
	for call := range b.calls() {
		if err := b.meetNeighbours(kept, c.matmul); err != nil {
			return err
		}
		tiles := b.prepare(call)
		rule := probe.Rule{Reads: kept, Writes: callMay, Stores: b.writable(), Counter: b.address(0, b.rows), Saved: b.counter}
		if err := under(rule, stream.Call); err != nil || !c.compare(b, stream, call, tiles) {
			return err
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
