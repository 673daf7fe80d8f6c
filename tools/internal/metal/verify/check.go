package verify

import (
	"context"
	"fmt"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// A check is one compiled trial on its way to a Result.
type check struct {
	*symbol
	*Result
	trial    *trial
	dialect  compile.Dialect
	compiled *bench.Kernel
	matmul   bench.Step // its init, to run between ours and our calls
}

// context names the trial and run in a message.
func (c check) context(r run) string {
	parts := []string{c.trial.name}
	if l := r.layout; c.function == nil && len(l.in) > 1 {
		for operand, tile := range l.in {
			parts = append(parts, fmt.Sprintf("in%d = %d", operand, tile))
		}
		parts = append(parts, fmt.Sprint("out = ", l.out))
	}
	if len(r.batch.scalars) > 0 {
		parts = append(parts, c.describe(r.batch.scalars))
	}
	return "in " + strings.Join(parts, ", ")
}

func (s *symbol) describe(scalars []uint32) string {
	parts := make([]string, len(scalars))
	for i, word := range scalars {
		parts[i] = ir.InputName(len(s.program.Operands)+i) + " = " + text(s.program.Scalars[i], word)
	}
	return strings.Join(parts, ", ")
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
		c.fail(Flow, "%s: %v", c.context(r), r.batch.err)
		return
	}
	if err := c.execute(r); err != nil {
		c.fail(Refused, "%s: %v", c.context(r), err)
	}
}

func (c check) execute(r run) (err error) {
	b := c.newBench(r)
	under := func(rule bench.Rule, step bench.Step) error {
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
	if err := under(bench.Rule{Writes: initMay, Wrapped: c.trial.call.Init == ""}, stream.Init); err != nil {
		return err
	}
	kept := bench.Shared{Registers: initMay.Registers & stream.Init.Effects().Writes.Registers}
	for call := range b.calls() {
		if err := b.meetNeighbours(kept, c.matmul); err != nil {
			return err
		}
		tiles := b.prepare(call)
		rule := bench.Rule{Reads: kept, Writes: callMay, Stores: b.writable(), Counter: b.address(0, b.rows), Saved: b.counter}
		if err := under(rule, stream.Call); err != nil || !c.compare(b, stream, call, tiles) {
			return err
		}
	}
	return nil
}
