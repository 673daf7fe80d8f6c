package bench

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A Rule says what one step may do to the state that it shares with its wrapper and with other kernels.
// Any step may use L0 to L7, and read L11 and ADDR_MOD_7.
type Rule struct {
	Reads, Writes Shared
	Stores        []int // the Dst addresses that it may store to
	// Counter and Saved are where it must leave the Dst counter and its saved copy.
	Counter, Saved int
	// Wrapped says that the step includes tt-metal's wrapper, which moves the counters and the Dst offset as it likes.
	Wrapped bool
}

// RunUnder runs a step, and says how it broke the rule, as in "the call changes L13", or else returns "".
func (m *Machine) RunUnder(rule Rule, step Step) (fault string, err error) {
	constants, keepMode := map[arch.Reg]uint32{}, m.AddrMode(addrModes-1)
	for reg := range arch.FirstProgrammable + arch.Programmable {
		if (changeable &^ General &^ rule.Writes.Registers).Has(reg) {
			constants[reg] = m.Reg(reg)[0]
		}
	}
	m.ClearWritten()
	if err := m.Run(step); err != nil {
		return "", err
	}
	// A register is judged by its value, so that a step may borrow one and put it back.
	always := Shared{Registers: General | 1<<arch.RegMinusOne, AddrModes: KeepMode}
	effects := step.Effects()
	reads, writes := effects.Reads.Without(rule.Reads.With(always)), effects.Writes.Without(rule.Writes.With(always))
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
	default:
		fault = m.disorder(rule)
	}
	if fault != "" {
		fault = "the " + step.Part + " " + fault
	}
	return fault, nil
}

// disorder checks Dst, its counters and the flags.
func (m *Machine) disorder(rule Rule) string {
	for _, address := range m.Written() {
		if !slices.Contains(rule.Stores, address) {
			return fmt.Sprintf("writes row %d of tile %d, which is not among its results",
				address%arch.TileStride/arch.RowStride, address/arch.TileStride)
		}
	}
	const dstSize = 16 * arch.TileStride
	switch counter, saved := m.Counter(); {
	case len(m.FlagStack()) != 0:
		return fmt.Sprintf("leaves the flag stack %d deep", len(m.FlagStack()))
	case !m.Flags().AllEnabled():
		return "does not leave predication on with every lane enabled"
	case rule.Wrapped:
		return ""
	case m.DstOffset() != 0:
		return "changes the Dst offset"
	case saved != rule.Saved:
		return fmt.Sprintf("leaves the saved Dst counter at %d, not %d", saved, rule.Saved)
	case counter != rule.Counter%dstSize:
		return fmt.Sprintf("leaves the Dst counter at %d, not %d", counter, rule.Counter)
	}
	return ""
}
