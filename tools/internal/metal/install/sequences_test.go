package install

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// A rig runs the ops of one tree.
type rig struct {
	build    bench.Build
	kernels  []*bench.Kernel
	operands [ir.MaxOperands][]uint32
	machine  *bench.Machine
	alone    []outcome // of each op after its own init
	known    map[situation]verdict
}

// A situation is a call with all the shared state that it reads.
type situation struct {
	op        int
	constants [arch.Programmable]uint32
	addrModes [8]interp.AddrMode
}

type verdict struct {
	right     bool
	constants [arch.Programmable]uint32 // afterwards
}

type outcome struct {
	bench.Stream
	bench.Effects // of the call
	results       []uint32
	err           error
}

// role is the same for two ops that no neighbour could tell apart, nor make wrong.
func (o outcome) role(op int) string {
	if reads := o.Reads.Without(bench.Shared{Registers: arch.RegMinusOne.Set(), AddrModes: bench.KeepMode}); !reads.Empty() {
		return fmt.Sprint(op)
	}
	return fmt.Sprint(o.Init.Words, o.Writes.Without(general))
}

func newBench(t *testing.T, build bench.Build, ops []bench.Op) *rig {
	compiled, err := build.Compile(t.Context(), ops...)
	if err != nil {
		t.Fatal(err)
	}
	b := &rig{build: build, kernels: compiled, alone: make([]outcome, len(ops)), known: map[situation]verdict{}}
	for tile := range b.operands {
		for lane := range arch.Lanes * bench.TileRows {
			value := math.Sin(float64(lane*(tile+1))) * float64(1+lane%7)
			if pairs := len(specials) * len(specials); lane < pairs { // each special value meets each other
				value = specials[[]int{lane, lane / len(specials), lane}[tile]%len(specials)]
			}
			word := math.Float32bits(float32(value))
			if lane%arch.Lanes == arch.Lanes-1 { // one lane of each row suits the ops that take only small integers
				word = uint32(6 * (1 + lane*(tile+2)%997))
			}
			b.operands[tile] = append(b.operands[tile], word&build.Dst.Mask())
		}
	}
	for i := range ops {
		o := &b.alone[i]
		b.restart()
		if o.Init, o.err = b.machine.Init(compiled[i], bench.ArgsFor()); o.err == nil {
			o.Call, o.results, o.err = b.call(i)
		}
		if o.err != nil {
			continue
		}
		// A write under a predicate counts as a read, so only a trial tells whether the call needs anything in L0 to L7.
		o.Effects = o.Call.Effects()
		b.machine.Scramble(general)
		if _, again, _ := b.call(i); slices.Equal(again, o.results) {
			o.Reads = o.Reads.Without(general)
		}
	}
	return b
}

var specials = []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN()}

var general = bench.Shared{Registers: bench.General}

// restart gives the bench a machine with the same junk each time. It keeps the scalar core, which is slow to load.
func (b *rig) restart() {
	machine := bench.NewMachine(b.build.Chip, b.build.Dst, arch.Lanes)
	if b.machine != nil {
		machine.Thread = b.machine.Thread
		machine.Scramble(bench.Shared{Replay: bench.Everything.Replay})
	}
	b.machine = machine
}

func (b *rig) call(op int) (bench.Step, []uint32, error) {
	for tile, words := range b.operands {
		b.machine.SetTile(tile, words)
	}
	issued, err := b.machine.Call(b.kernels[op], bench.ArgsFor())
	return issued, b.machine.Tile(0), err
}

// rightSteps runs steps until one goes wrong, and counts those up to the last call that was right.
func (b *rig) rightSteps(steps []step) (right int) {
	b.restart()
	for i, s := range steps {
		if !s.call {
			if _, err := b.machine.Init(b.kernels[s.op], bench.ArgsFor()); err != nil {
				return right
			}
			continue
		}
		if !b.callIsRight(s.op) {
			return right
		}
		right = i + 1
		b.machine.Scramble(general) // any call may use them all
	}
	return right
}

// callIsRight saves nearly all of the test's time by interpreting a call only once in each situation.
func (b *rig) callIsRight(op int) bool {
	effects := b.alone[op].Effects
	now := situation{op: op, constants: b.constants(effects.Reads.Registers)}
	for mode := range now.addrModes {
		if effects.Reads.AddrModes>>mode&1 != 0 {
			now.addrModes[mode] = b.machine.AddrMode(mode)
		}
	}
	if v, known := b.known[now]; known {
		b.setConstants(effects.Writes.Registers, v.constants)
		_, err := b.machine.IssueCall(b.kernels[op], bench.ArgsFor()) // it may record in the replay buffer
		return v.right && err == nil
	}
	_, results, err := b.call(op)
	v := verdict{err == nil && slices.Equal(results, b.alone[op].results), b.constants(bench.Programmable)}
	if effects.Reads.Registers&bench.General == 0 && effects.Reads.Replay == 0 && effects.Writes.AddrModes == 0 {
		b.known[now] = v
	}
	return v.right
}

func (b *rig) constants(regs arch.RegSet) (values [arch.Programmable]uint32) {
	for reg := range (regs & bench.Programmable).All() {
		values[reg-arch.FirstProgrammable] = b.machine.Reg(reg)[0]
	}
	return values
}

func (b *rig) setConstants(regs arch.RegSet, values [arch.Programmable]uint32) {
	for reg := range (regs & bench.Programmable).All() {
		copy(b.machine.Reg(reg), slices.Repeat([]uint32{values[reg-arch.FirstProgrammable]}, arch.Lanes))
	}
}
