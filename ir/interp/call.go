package interp

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
)

// A call is the steps of one instruction stream. Translating costs about as much as running,
// and a new scalar mostly changes just some immediates, so a Runner keeps a few calls and patches them.
type call struct {
	words  []uint32
	places []place // by word
	steps  []step
}

// A place is what translating a word again needs.
type place struct {
	firstStep int
	predicate predicate
}

// keptCalls exceeds the number of scalar branches in a real kernel.
const keptCalls = 16

// prepare leaves the steps of the call for the runner's scalars in the machine.
func (r *Runner) prepare() error {
	if r.prepared {
		return nil
	}
	words, err := r.job.Call(r.scalars)
	if err != nil {
		return err
	}
	c := new(call)
	found := slices.IndexFunc(r.calls, func(c *call) bool { return slices.EqualFunc(c.words, words, interchangeable) })
	if found >= 0 {
		c = r.calls[found]
		r.calls = slices.Delete(r.calls, found, found+1)
		err = r.patch(c, words)
	} else {
		if len(r.calls) == keptCalls {
			c = r.calls[0]
			r.calls = slices.Delete(r.calls, 0, 1)
		}
		err = r.translate(c, words)
	}
	if err != nil {
		return err
	}
	r.calls = append(r.calls, c)
	r.machine.steps, r.prepared = c.steps, true
	return nil
}

// interchangeable reports whether one word can replace another with no change to the number
// of steps or to the control state. It knows the instructions that bring in a run-time scalar.
func interchangeable(old, word uint32) bool {
	op := arch.Opcode(word >> 24)
	return old == word || old>>24 == word>>24 && (op == arch.SFPLOADI || op == arch.SFPADDI || op == arch.SFPMULI)
}

func (r *Runner) translate(c *call, words []uint32) error {
	m := r.machine
	m.control, m.steps = r.entry, c.steps[:0]
	for reg := range arch.Registers {
		m.copyAll(m.regs[reg], r.initial[reg])
	}
	c.places = c.places[:0]
	for i, word := range words {
		c.places = append(c.places, place{len(m.steps), m.predicate})
		if err := m.translateWord(word); err != nil {
			return callError(i, err)
		}
	}
	c.words, c.steps = append(c.words[:0], words...), m.steps
	return nil
}

func (r *Runner) patch(c *call, words []uint32) error {
	m := r.machine
	for i, word := range words {
		if word == c.words[i] {
			continue
		}
		c.words[i] = word
		m.steps, m.predicate = c.steps[:c.places[i].firstStep], c.places[i].predicate
		if err := m.translateWord(word); err != nil {
			return callError(i, err)
		}
	}
	return nil
}

func callError(position int, err error) error {
	return fmt.Errorf("word %d of the call: %w", position, err)
}
