package interp

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// A Job is a kernel call as a plain instruction stream.
// Its operands are in Dst tiles 0, 1 and 2, and its result replaces the first.
type Job struct {
	Chip      *arch.Chip
	Dst       arch.Format
	Signature ir.Signature
	Rows      int // rows that one call computes
	// Init and Call return the words of each, with REPLAY expanded. Both get all the run-time scalars. Init may be nil.
	Init, Call func(scalars []uint32) ([]uint32, error)

	Portable bool // run in plain Go even where the host has vector instructions
}

// runnerWidth keeps the registers of a Runner in the host's first-level cache.
const runnerWidth = 256

// A Runner calls a job's kernel on any number of lanes. It serves one goroutine.
type Runner struct {
	job     Job
	engine  Engine
	machine *Machine                 // nil until an init has run
	junk    []uint32                 // what a kernel finds where it may assume nothing
	initial [arch.Registers][]uint32 // L0 to L7 as the init left them
	entry   control                  // the state in which every call starts

	calls    []*call // the least recently used first
	prepared bool    // the machine holds the steps for scalars
	scalars  []uint32
}

// NewRunner returns a runner, which runs the job's init before its first call and whenever the init's arguments change.
func (j Job) NewRunner() *Runner {
	r := &Runner{job: j, engine: Engines()[0], scalars: make([]uint32, len(j.Signature.Scalars))}
	if j.Portable {
		r.engine = Portable()
	}
	random := rand.New(rand.NewPCG(1, 1))
	r.junk = make([]uint32, runnerWidth+regLaneNumber*junkStride)
	for i := range r.junk {
		r.junk[i] = random.Uint32()
	}
	return r
}

// NewEvaluator returns the Run of a new Runner.
func (j Job) NewEvaluator() func(in [][]uint32, out []uint32) error { return j.NewRunner().Run }

// Use makes the runner run on one of [Engines].
func (r *Runner) Use(e Engine) { r.engine, r.machine = e, nil }

func (j Job) validate() error {
	const tileRows = arch.TileStride / arch.RowStride
	switch {
	case j.Chip == nil || j.Call == nil || !j.Dst.Known() || len(j.Signature.Operands) == 0:
		return errors.New("a job needs a chip, a Dst format, an operand and a call")
	case j.Rows < 1 || j.Rows > tileRows:
		return fmt.Errorf("a call computes 1 to %d rows, not %d", tileRows, j.Rows)
	}
	return nil
}

// start runs the init on a new machine.
func (r *Runner) start() (err error) {
	if err := r.job.validate(); err != nil {
		return err
	}
	var words []uint32
	if r.job.Init != nil {
		if words, err = r.job.Init(r.scalars); err != nil {
			return err
		}
	}
	m := New(r.job.Chip, r.job.Dst, runnerWidth)
	m.Use(r.engine)
	for reg := range arch.Reg(regLaneNumber) {
		if reg.General() || reg >= arch.FirstProgrammable {
			copy(m.regs[reg], r.junk[int(reg)*junkStride:])
		}
	}
	for i, word := range words {
		if err := m.ExecWord(word); err != nil {
			return fmt.Errorf("word %d of the init: %w", i, err)
		}
	}
	if m.depth != 0 || !m.Flags().AllEnabled() {
		return errors.New("the init must leave predication on, every lane enabled and the flag stack empty")
	}
	m.predicate.flags = nil
	m.SetCounter(0, 0)
	for reg := range r.initial {
		r.initial[reg] = slices.Clone(m.regs[reg])
	}
	r.machine, r.entry, r.calls, r.prepared = m, m.control, nil, false
	return nil
}

// junkStride gives each register its own junk, from views that start on a cache line.
const junkStride = 16

func (r *Runner) row(tile, row int) []uint32 {
	return r.machine.Row(tile*arch.TileStride + row*arch.RowStride)
}

// Run computes len(out) lanes. in has a word per lane for each operand, and then one word for each scalar.
// Each call starts with L0 to L7 as the init left them, which is junk unless it wrote them,
// every lane enabled and the Dst counter at zero.
func (r *Runner) Run(in [][]uint32, out []uint32) error {
	signature := &r.job.Signature
	if err := r.accept(in, len(out)); err != nil {
		return err
	}
	for at := 0; at < len(out); at += r.job.Rows * runnerWidth {
		// The last call narrows its rows to what is left.
		copies := (len(out) - at + r.job.Rows*arch.Lanes - 1) / (r.job.Rows * arch.Lanes)
		width := min(copies*arch.Lanes, runnerWidth)
		for tile, number := range signature.Operands {
			r.fill(tile, number, in[tile][at:], width)
		}
		if err := r.machine.run(width); err != nil {
			return err
		}
		rest := out[at:]
		for row := range r.job.Rows {
			rest = rest[copy(rest, r.row(0, row)[:width]):]
		}
	}
	FromRow(signature.Result, out)
	return nil
}

// accept makes the machine ready for the scalars of a batch.
func (r *Runner) accept(in [][]uint32, lanes int) error {
	operands := len(r.job.Signature.Operands)
	if len(in) != operands+len(r.scalars) {
		return fmt.Errorf("the job takes %d inputs, not %d", operands+len(r.scalars), len(in))
	}
	for input, words := range in {
		switch scalar := input - operands; {
		case scalar < 0 && len(words) != lanes, scalar >= 0 && len(words) != 1:
			return fmt.Errorf("%d values of %s do not suit %d results", len(words), ir.InputName(input), lanes)
		case scalar >= 0 && r.scalars[scalar] != words[0]:
			r.scalars[scalar], r.prepared = words[0], false
			if scalar >= len(r.scalars)-r.job.Signature.InitScalars {
				r.machine = nil
			}
		}
	}
	if r.machine == nil {
		if err := r.start(); err != nil {
			return err
		}
	}
	return r.prepare()
}

// fill deals values into the rows of a tile, and zeros once they run out.
func (r *Runner) fill(tile int, number ir.Number, values []uint32, width int) {
	for row := range r.job.Rows {
		to := r.row(tile, row)[:width]
		n := copy(to, values)
		clear(to[n:])
		ToRow(number, to)
		values = values[n:]
	}
}
