package bench

import (
	"fmt"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// Shared is a set of the places that outlive a call, and so are shared with other kernels.
type Shared struct {
	Registers arch.RegSet // among L0 to L7 and L11 to L14
	AddrModes uint8       // bit i for ADDR_MOD_i
	Replay    uint32      // bit i for slot i of the replay buffer
}

// The kinds of register that a kernel can change.
const (
	General      arch.RegSet = 1<<arch.Registers - 1
	Programmable arch.RegSet = (1<<arch.Programmable - 1) << arch.FirstProgrammable
	changeable               = General | 1<<arch.RegMinusOne | Programmable
)

// KeepMode is ADDR_MOD_7, the one address mode that every op leaves as it is: it adds nothing to the Dst counter.
const KeepMode = 1 << 7

// Everything is all that one kernel may leave changed for the next.
var Everything = Shared{Registers: General | Programmable, AddrModes: ^uint8(KeepMode), Replay: 1<<32 - 1}

const addrModes = 8

// With returns the places in either set.
func (s Shared) With(other Shared) Shared {
	return Shared{s.Registers | other.Registers, s.AddrModes | other.AddrModes, s.Replay | other.Replay}
}

// Without returns the places of s that are not in other.
func (s Shared) Without(other Shared) Shared {
	return Shared{s.Registers &^ other.Registers, s.AddrModes &^ other.AddrModes, s.Replay &^ other.Replay}
}

// Empty reports whether the set has no place.
func (s Shared) Empty() bool { return s == Shared{} }

// String lists the places, as in "L12-14, ADDR_MOD_6, replay slot 0-15".
func (s Shared) String() string {
	var names []string
	list := func(prefix string, set uint64) {
		for first := 0; set>>first != 0; first++ {
			if set>>first&1 == 0 {
				continue
			}
			name, last := fmt.Sprint(prefix, first), first
			for set>>(last+1)&1 != 0 {
				last++
			}
			if last > first {
				name += fmt.Sprint("-", last)
			}
			names, first = append(names, name), last
		}
	}
	list("L", uint64(s.Registers))
	list("ADDR_MOD_", uint64(s.AddrModes))
	list("replay slot ", uint64(s.Replay))
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}

// Effects is what some code does with shared places.
type Effects struct {
	Reads  Shared // before it has written them itself
	Writes Shared
}

func (e *Effects) read(s Shared)  { e.Reads = e.Reads.With(s.Without(e.Writes)) }
func (e *Effects) write(s Shared) { e.Writes = e.Writes.With(s) }

const (
	opReplay    = 0x04
	opSetRWC    = 0x37
	opLoadMacro = 0x93
	opSetC16    = 0xb2
)

// effectsOf reads them off the words that the scalar core issued, and the same with replays expanded.
func effectsOf(chip *arch.Chip, issued, executed []uint32) Effects {
	var e Effects
	for _, word := range issued {
		if word>>24 == opReplay {
			slots := (uint64(1)<<(word>>4&63) - 1) << (word >> 14 & 31)
			if used := (Shared{Replay: uint32(slots | slots>>32)}); word&1 != 0 {
				e.write(used)
			} else {
				e.read(used)
			}
		}
	}
	firstMode := uint8(0) // on a chip with a base, the wrappers call a kernel with modes 4 to 7 in reach
	if chip.Thread.AddrModeBase >= 0 {
		firstMode = 4
	}
	for i, in := range Decode(chip, executed) {
		switch mode := int(executed[i]>>16&0xff) - chip.Thread.AddrModeDst; {
		case in.Op == opSetC16 && mode >= 0 && mode < addrModes:
			e.write(Shared{AddrModes: 1 << mode})
		case in.Op == arch.SFPLOAD || in.Op == arch.SFPSTORE:
			e.read(Shared{AddrModes: 1 << (firstMode + in.AddrMode)})
		}
		if in.Op != arch.SFPLOADI { // which reads its register only to fill it by halves
			e.read(Shared{Registers: chip.Reads(in) & changeable})
		}
		writable := General // any other instruction that names a constant as its result, as SFPSWAP may, leaves it as it is
		if in.Op == arch.SFPCONFIG {
			writable = changeable
		}
		e.write(Shared{Registers: chip.Writes(in) & writable})
	}
	return e
}
