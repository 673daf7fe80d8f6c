package interp

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
)

// A Job is a kernel call as a plain instruction stream.
type Job struct {
	Chip    *arch.Chip
	Dst     arch.Format
	Init    []uint32 // words run once; may be empty
	Advance bool     // ADDR_MOD_6 adds arch.RowStride, as the generated inits arrange
	Rows    int      // rows that one call computes
	Tiles   []int    // the Dst tile of each input, one or two
	Out     int      // the Dst tile of the result
	// Call returns the words of one call, with REPLAY expanded. They may depend on a run-time scalar.
	Call func(scalar uint32) ([]uint32, error)

	Portable bool // run in plain Go even where the host has vector instructions
}

// runnerWidth keeps the registers of a Runner in the host's first-level cache.
const runnerWidth = 256

// A Runner calls a job's kernel on any number of lanes. It serves one goroutine.
type Runner struct {
	job     Job
	machine *Machine
	err     error    // why the job cannot run at all
	junk    []uint32 // what a kernel finds where it may assume nothing
	entry   control  // the state in which every call starts

	calls    []*call // the least recently used first
	prepared bool    // the machine holds the steps for scalar
	scalar   uint32
}

// NewRunner runs the job's init. If that fails, every Run reports it.
func (j Job) NewRunner() *Runner {
	r := &Runner{job: j}
	if r.err = j.validate(); r.err == nil {
		r.err = r.start()
	}
	return r
}

// Use makes the runner run on one of [Engines].
func (r *Runner) Use(e Engine) {
	if r.err == nil {
		r.machine.Use(e)
		r.calls, r.prepared = nil, false
	}
}

func (j Job) validate() error {
	const tileRows, tiles = arch.TileStride / arch.RowStride, dstSize / arch.TileStride
	switch {
	case j.Chip == nil || j.Call == nil || !slices.Contains(arch.Formats, j.Dst):
		return errors.New("a job needs a chip, a Dst format and a call")
	case j.Rows < 1 || j.Rows > tileRows:
		return fmt.Errorf("a call computes 1 to %d rows, not %d", tileRows, j.Rows)
	case len(j.Tiles) != 1 && (len(j.Tiles) != 2 || j.Tiles[0] == j.Tiles[1]):
		return fmt.Errorf("a job takes one input tile or two different ones, not %v", j.Tiles)
	case min(slices.Min(j.Tiles), j.Out) < 0 || max(slices.Max(j.Tiles), j.Out) >= tiles:
		return fmt.Errorf("tiles are numbered 0 to %d, but the inputs are %v and the result is %d", tiles-1, j.Tiles, j.Out)
	}
	return nil
}

func (r *Runner) start() error {
	m := New(r.job.Chip, r.job.Dst, runnerWidth)
	r.machine = m
	if r.job.Portable {
		m.Use(Portable())
	}
	if r.job.Advance {
		m.SetAddrMode(6, arch.RowStride)
	}
	random := rand.New(rand.NewPCG(1, 1))
	r.junk = make([]uint32, runnerWidth+regLaneNumber*junkStride)
	for i := range r.junk {
		r.junk[i] = random.Uint32()
	}
	for reg := range arch.Reg(regLaneNumber) {
		if reg.General() || reg >= arch.FirstProgrammable {
			copy(m.regs[reg], r.junk[int(reg)*junkStride:])
		}
	}
	for i, word := range r.job.Init {
		if err := m.ExecWord(word); err != nil {
			return fmt.Errorf("word %d of the init: %w", i, err)
		}
	}
	if m.depth != 0 || !m.Flags().AllEnabled() {
		return errors.New("the init must leave predication on, every lane enabled and the flag stack empty")
	}
	m.predicate.flags = nil
	m.SetCounter(0, 0)
	r.entry = m.control
	return nil
}

// junkStride gives each register its own junk, from views that start on a cache line.
const junkStride = 16

func (r *Runner) row(tile, row int) []uint32 {
	return r.machine.Row(tile*arch.TileStride + row*arch.RowStride)
}

// Run computes len(out) lanes. x is as long as out. With two input tiles so is y;
// with one, y is nil or the single word of the run-time scalar.
// Each call starts with junk in L0 to L7, every lane enabled and the Dst counter at zero.
func (r *Runner) Run(x, y, out []uint32) error {
	if r.err != nil {
		return r.err
	}
	binary := len(r.job.Tiles) == 2
	if len(x) != len(out) || binary && len(y) != len(out) || !binary && len(y) > 1 {
		return fmt.Errorf("%d values of x and %d of y do not suit %d results from %d input tiles", len(x), len(y), len(out), len(r.job.Tiles))
	}
	var scalar uint32
	if !binary && len(y) == 1 {
		scalar = y[0]
	}
	if err := r.prepare(scalar); err != nil {
		return err
	}
	for at := 0; at < len(out); at += r.job.Rows * runnerWidth {
		// The last call narrows its rows to what is left.
		copies := (len(out) - at + r.job.Rows*arch.Lanes - 1) / (r.job.Rows * arch.Lanes)
		width := min(copies*arch.Lanes, runnerWidth)
		r.fill(r.job.Tiles[0], x[at:], width)
		if binary {
			r.fill(r.job.Tiles[1], y[at:], width)
		}
		if err := r.machine.run(width); err != nil {
			return err
		}
		rest := out[at:]
		for row := range r.job.Rows {
			rest = rest[copy(rest, r.row(r.job.Out, row)[:width]):]
		}
	}
	return nil
}

// fill deals values into the rows of a tile, and zeros once they run out.
func (r *Runner) fill(tile int, values []uint32, width int) {
	for row := range r.job.Rows {
		to := r.row(tile, row)[:width]
		n := copy(to, values)
		clear(to[n:])
		values = values[n:]
	}
}
