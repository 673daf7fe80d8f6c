package bench

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A Rule says what an op may do with the state that it shares with other kernels. Under any rule it may
// overwrite L0 to L7, and its call may rely on L11, on ADDR_MOD_7 and on the constants that its init sets.
// A call stores only its results, and leaves the flags and the Dst counters as the wrapper expects them.
type Rule struct {
	Init, Call Shared // what each may leave changed
	Reads      Shared // what else the call may rely on
	// Resets says that the init must reset the Dst counters.
	Resets bool
	// AnyCounters leaves the Dst counters and offset to the op, as they are left to the compute API.
	AnyCounters bool
}

// Declared is the rule for one of our own kernels, called directly.
func Declared(kernel *dsl.Kernel, chip *arch.Chip, dst arch.Format) Rule {
	allowed := kernel.Allowed(chip, dst)
	rule := Rule{Init: Shared{Registers: allowed.Registers()}, Resets: true}
	if allowed&dsl.Replay != 0 {
		rule.Call.Replay = 1<<16 - 1
	}
	return rule
}

// InPlaceOf is the rule for a replacement, which must work wherever the tree's own op did, and so may do no more.
func InPlaceOf(theirs Stream) Rule {
	init, call := theirs.Init.Effects(), theirs.Call.Effects()
	rule := Rule{
		Init:  init.Writes,
		Call:  call.Writes.Without(Shared{Registers: init.Writes.Registers | arch.RegMinusOne.Set()}),
		Reads: call.Reads.Without(Shared{Registers: General &^ init.Writes.Registers}),
	}
	if rule.Call.Replay != 0 { // no neighbour can count on some slots and not on others
		rule.Call.Replay = Everything.Replay
	}
	return rule
}

// HandWritten is the rule for a header that declares nothing. It gets all that a kernel could declare,
// and its call finds in L0 to L7 what its init left there, as a lookup table needs.
func HandWritten(own Stream) Rule {
	return Rule{Init: Shared{Registers: Programmable}, Call: Shared{Replay: Everything.Replay}, Reads: Shared{Registers: own.Init.Effects().Writes.Registers}}
}

// Shipped is the rule for a tree's own code, which need only work after its own init.
func Shipped(own Stream) Rule {
	return Rule{Init: Everything, Call: Everything, Reads: own.Init.Effects().Writes, AnyCounters: true}
}

// always is what any op may read.
var always = Shared{Registers: General | 1<<arch.RegMinusOne, AddrModes: KeepMode}

// runUnder runs a step that may read and change some places. It says what else the step touched, as in "changes L13", or returns "".
func (m *Machine) runUnder(mayRead, mayWrite Shared, step Step) (fault string, err error) {
	constants, keepMode := map[arch.Reg]uint32{}, m.AddrMode(addrModes-1)
	for reg := range arch.FirstProgrammable + arch.Programmable {
		if (changeable &^ General &^ mayWrite.Registers).Has(reg) {
			constants[reg] = m.Reg(reg)[0]
		}
	}
	m.ClearWritten()
	if err := m.Run(step); err != nil {
		return "", err
	}
	// A register is judged by its value, so that a step may borrow one and put it back.
	effects := step.Effects()
	reads, writes := effects.Reads.Without(mayRead.With(always)), effects.Writes.Without(mayWrite.With(always))
	writes.Registers = 0
	for reg, was := range constants {
		if m.Reg(reg)[0] != was {
			writes.Registers |= reg.Set()
		}
	}
	if m.AddrMode(addrModes-1) != keepMode {
		writes.AddrModes |= KeepMode
	}
	switch {
	case writes.Registers.Has(arch.RegMinusOne):
		fault = fmt.Sprintf("leaves %s in %s, which other kernels rely on to hold -1.0", ulp.Bits(m.Reg(arch.RegMinusOne)[0]), arch.RegMinusOne)
	case !writes.Empty():
		fault = fmt.Sprintf("changes %s, which other kernels may be relying on", writes)
	case !reads.Empty():
		fault = fmt.Sprintf("relies on %s, where another kernel may have left anything", reads)
	case len(m.FlagStack()) != 0:
		fault = fmt.Sprintf("leaves the flag stack %d deep", len(m.FlagStack()))
	case !m.Flags().AllEnabled():
		fault = "does not leave predication on with every lane enabled"
	}
	return fault, nil
}

// miscounted says how the Dst offset, the counter or its saved copy is not where a wrapper expects it, or returns "".
func (m *Machine) miscounted(wantCounter, wantSaved int) string {
	const dstSize = 16 * arch.TileStride
	switch counter, saved := m.Counter(); {
	case m.DstOffset() != 0:
		return "changes the Dst offset"
	case saved != wantSaved:
		return fmt.Sprintf("leaves the saved Dst counter at %d, not %d", saved, wantSaved)
	case counter != wantCounter%dstSize:
		return fmt.Sprintf("leaves the Dst counter at %d, not %d", counter, wantCounter)
	}
	return ""
}
