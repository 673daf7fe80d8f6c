package dsl

import "github.com/sfpugen/sfpugen/arch"

// Shared is a set of the things that outlast a call, and that other kernels may be relying on.
type Shared uint16

// The shared state that a kernel can be allowed to overwrite.
const (
	// L12, L13 and L14 are the programmable constants. The init sets them, and calls read them.
	L12 Shared = 1 << (arch.FirstProgrammable + iota)
	L13
	L14
	// Replay is slots 0 to 15 of the replay buffer. A call records part of its first row
	// there and plays it for the others, which leaves the scalar core less to do.
	Replay

	// Programmable is all three constants.
	Programmable = L12 | L13 | L14
)

// Registers returns the programmable constants in the set.
func (s Shared) Registers() arch.RegSet { return arch.RegSet(s & Programmable) }

// An Allowance says what a kernel may overwrite on each chip.
type Allowance struct {
	Dst                   arch.Format // zero for every format
	WormholeB0, Blackhole Shared
}

// Allowed returns what the kernel may overwrite on a chip, for one format.
func (k *Kernel) Allowed(chip *arch.Chip, dst arch.Format) (allowed Shared) {
	if k.MayUse == nil {
		allowed = Programmable
	}
	for _, a := range k.MayUse {
		if a.Dst.Admits(dst) {
			allowed |= map[*arch.Chip]Shared{arch.WormholeB0: a.WormholeB0, arch.Blackhole: a.Blackhole}[chip]
		}
	}
	if k.NoProgrammable {
		allowed &^= Programmable
	}
	return allowed
}
