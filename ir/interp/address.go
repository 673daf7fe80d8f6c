package interp

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
)

// dstSize is the number of Dst address units. Addresses and counters wrap at it.
const dstSize = 1024

// An AddrMode says what a load or store does to the Dst counter afterwards.
type AddrMode struct {
	Increment int  // in Dst address units, modulo 1024
	FromSaved bool // add to the saved counter, and set both
	Save      bool // add to the counter, and set both
	Clear     bool // set both to zero
}

type addressing struct {
	counter, saved, offset int
	modes                  [8]AddrMode
	upperModes             bool // an instruction's address mode counts from 4
	written                [dstSize / arch.RowStride]bool
}

// Counter returns the Dst counter and its saved copy.
func (m *Machine) Counter() (current, saved int) { return m.counter, m.saved }

// SetCounter sets the Dst counter and its saved copy.
func (m *Machine) SetCounter(current, saved int) { m.counter, m.saved = wrap(current), wrap(saved) }

// DstOffset returns the offset that SETC16 has added to every Dst address.
func (m *Machine) DstOffset() int { return m.offset }

// AddrMode returns ADDR_MOD_0 to ADDR_MOD_7.
func (m *Machine) AddrMode(index int) AddrMode { return m.modes[index] }

// SetAddrMode makes ADDR_MOD_0 to ADDR_MOD_7 a plain increment.
func (m *Machine) SetAddrMode(index, dstIncrement int) {
	m.modes[index] = AddrMode{Increment: wrap(dstIncrement)}
}

func wrap(address int) int { return address & (dstSize - 1) }

func (a *addressing) advance(mode AddrMode) {
	switch {
	case mode.Clear:
		a.counter = 0
	case mode.FromSaved && !mode.Save:
		a.counter = wrap(a.saved + mode.Increment)
	default:
		a.counter = wrap(a.counter + mode.Increment)
	}
	if mode.Clear || mode.FromSaved || mode.Save {
		a.saved = a.counter
	}
}

// access returns the address of a load or store, and applies its address mode.
func (m *Machine) access(in arch.Instr) (int, error) {
	address := wrap(m.counter + m.offset + int(in.Imm))
	if in.Imm%arch.RowStride != 0 || address%arch.RowStride != 0 {
		return 0, fmt.Errorf("the Dst address (%d, counter %d, offset %d) must be even", in.Imm, m.counter, m.offset)
	}
	index := in.AddrMode
	if m.upperModes {
		index += 4
	}
	m.advance(m.modes[index])
	return address, nil
}

// setCounter executes SETRWC. The counters of the matrix unit's sources never reach the SFPU.
func (m *Machine) setCounter(word uint32) error {
	const setsDst, fromSaved, fromCounter = 1 << 2, 1 << 20, 1 << 21
	if word&fromCounter != 0 {
		return fmt.Errorf("SETRWC word %#08x is not modelled: it adds to the Dst counter itself", word)
	}
	if word&setsDst != 0 {
		if word&fromSaved == 0 {
			m.saved = 0
		}
		m.advance(AddrMode{Increment: int(word >> 14 & 15), FromSaved: true})
	}
	return nil
}

// setThreadConfig executes SETC16.
func (m *Machine) setThreadConfig(register int, value uint16) error {
	thread := m.chip.Thread
	within := func(first, count int) bool { return register >= first && register < first+count }
	switch {
	case register == thread.DstOffset:
		m.offset = wrap(int(value))
	case register == thread.AddrModeBase:
		m.upperModes = value&1 != 0
	case within(thread.AddrModeDst, len(m.modes)):
		m.modes[register-thread.AddrModeDst] = AddrMode{
			Increment: wrap(int(value)), FromSaved: value>>10&1 != 0, Clear: value>>11&1 != 0, Save: value>>12&1 != 0,
		}
	case within(thread.AddrModeSrc, thread.AddrModeDst-thread.AddrModeSrc):
	case within(thread.AddrModeBias, len(m.modes)) && value == 0:
	default:
		return fmt.Errorf("SETC16 of register %d to %#x is not modelled on %s", register, value, m.chip.Title)
	}
	return nil
}
