package verify

import (
	"fmt"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp"
)

// shared is the state that a kernel shares with its wrapper and with other kernels.
type shared struct {
	constants map[arch.Reg][]uint32
	modes     map[int]interp.AddrMode
}

// snapshot records L11 and the address modes, and unless they are free to change, L12 to L14 and ADDR_MOD_6.
func (b *bench) snapshot(programmableFree, addrModeFree bool) shared {
	s := shared{map[arch.Reg][]uint32{}, map[int]interp.AddrMode{}}
	for reg := arch.RegMinusOne; reg < arch.FirstProgrammable+arch.Programmable; reg++ {
		if reg == arch.RegMinusOne || !programmableFree {
			s.constants[reg] = slices.Clone(b.Reg(reg))
		}
	}
	for mode := range addrModes {
		if mode != addrModeOwn || !addrModeFree {
			s.modes[mode] = b.AddrMode(mode)
		}
	}
	return s
}

const addrModes = 8

// disturbed says what differs from a snapshot, or breaks a rule that holds after any init or call.
func (b *bench) disturbed(before shared, counter, saved int, writable []int) string {
	for reg := arch.RegMinusOne; reg < arch.FirstProgrammable+arch.Programmable; reg++ {
		for lane, was := range before.constants[reg] {
			if now := b.Reg(reg)[lane]; now != was && reg == arch.RegMinusOne {
				return fmt.Sprintf("leaves %s in %s, which other kernels rely on to hold -1.0", number(now), reg)
			} else if now != was {
				return fmt.Sprintf("changes %s, a programmable constant that is not its own to change", reg)
			}
		}
	}
	for mode := range addrModes {
		if was, watched := before.modes[mode]; watched && b.AddrMode(mode) != was {
			return fmt.Sprintf("changes ADDR_MOD_%d", mode)
		}
	}
	for _, address := range b.Written() {
		if !slices.Contains(writable, address) {
			return fmt.Sprintf("writes row %d of tile %d, which is not among its results",
				address%arch.TileStride/arch.RowStride, address/arch.TileStride)
		}
	}
	const dstSize = 16 * arch.TileStride
	switch nowCounter, nowSaved := b.Counter(); {
	case len(b.FlagStack()) != 0:
		return fmt.Sprintf("leaves the flag stack %d deep", len(b.FlagStack()))
	case !b.Flags().AllEnabled():
		return "does not leave predication on with every lane enabled"
	case b.DstOffset() != 0:
		return "changes the Dst offset"
	case nowSaved != saved:
		return fmt.Sprintf("leaves the saved Dst counter at %d, not %d", nowSaved, saved)
	case nowCounter != counter%dstSize:
		return fmt.Sprintf("leaves the Dst counter at %d, not %d", nowCounter, counter)
	}
	return ""
}

// writable lists the addresses that the current call may store to.
func (b *bench) writable() []int {
	var addresses []int
	for _, tile := range append([]int{b.layout.out}, b.layout.kept...) {
		for row := range b.rows {
			addresses = append(addresses, b.address(tile, row))
		}
	}
	return addresses
}
