package bench

import (
	"fmt"
	"slices"
	"sync"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/rv32"
)

// Args are the run-time values of an init or a call.
type Args struct {
	In     [ir.MaxOperands]uint32 // tiles
	Out    uint32
	Params [ir.MaxInputs - 1]uint32
}

// ArgsFor has the operands in tiles 0, 1 and 2, the result over the first, and some scalars.
func ArgsFor(params ...uint32) Args {
	args := Args{In: [...]uint32{0, 1, 2}}
	copy(args.Params[:], params)
	return args
}

func (a Args) words() []uint32 { return slices.Concat(a.In[:], []uint32{a.Out}, a.Params[:]) }

// A Step is what the scalar core did in one init or one call.
type Step struct {
	Part  string   // "init" or "call"
	Words []uint32 // the Tensix instructions that are executed, with replays expanded
	// Fetched counts all that the core ran: RISC-V instructions, and the Tensix ones among them.
	Fetched int
	// Scalars counts the RISC-V instructions alone.
	Scalars int
	// BytesRun is the size of the code that ran at least once.
	BytesRun int

	chip    *arch.Chip
	tree    *metal.Tree
	effects func() Effects
}

// Effects says which shared places the step reads and writes.
func (s Step) Effects() Effects { return s.effects() }

// VectorCycles is the modelled time of the vector unit: instructions and stalls.
func (s Step) VectorCycles() int { return s.chip.Time(Decode(s.chip, s.Words)).Cycles() }

// Cycles is the modelled time of the step. The scalar core feeds the vector unit and
// also runs one instruction a cycle, so the slower of the two sets the pace.
func (s Step) Cycles() int { return max(s.VectorCycles(), s.Fetched) }

// A Thread is the scalar core and the replay buffer, which turn code into steps. The zero value is ready.
type Thread struct {
	cores  map[*metal.Program]*rv32.Core
	replay interp.Replay
}

// IssueCall runs the scalar code of a kernel's call, and leaves the instructions to be run later.
func (t *Thread) IssueCall(k *Kernel, args Args) (Step, error) { return t.issue(k, "call", args) }

// issue runs the scalar code of a kernel's init or call.
func (t *Thread) issue(k *Kernel, part string, args Args) (Step, error) {
	if k.Refusal != nil {
		return Step{}, k.Refusal
	}
	if t.cores == nil {
		t.cores = map[*metal.Program]*rv32.Core{}
	}
	if t.cores[k.Program] == nil {
		t.cores[k.Program] = k.Program.NewCore()
	}
	trace, err := t.cores[k.Program].Call(k.symbol(part), args.words()...)
	step := Step{Part: part, Fetched: trace.Fetched, Scalars: trace.Scalars, BytesRun: trace.BytesRun, chip: k.Chip, tree: k.tools.Tree}
	if err == nil {
		step.Words, err = t.replay.Expand(trace.Words)
	}
	if err != nil {
		return step, fmt.Errorf("the %s: %w", part, err)
	}
	if k.matrixUnit {
		step.Words = slices.DeleteFunc(step.Words, func(word uint32) bool { return !steersDst(k.Chip, word) })
	}
	step.effects = sync.OnceValue(func() Effects { return effectsOf(k.Chip, trace.Words, step.Words) })
	return step, nil
}

// steersDst picks, from the matrix unit's setup, the words that the vector unit can notice.
func steersDst(chip *arch.Chip, word uint32) bool {
	register, thread := int(word>>16&0xff), chip.Thread
	return word>>24 == opSetRWC || word>>24 == opSetC16 &&
		(register == thread.DstOffset || register == thread.AddrModeBase || register >= thread.AddrModeDst && register < thread.AddrModeDst+addrModes)
}
