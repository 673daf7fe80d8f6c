package arch

import "slices"

// A Gap says what happens when one instruction directly follows another.
type Gap uint8

// The possible gaps.
const (
	NoGap  Gap = iota
	Stall      // the chip waits one cycle by itself
	Hazard     // the second instruction reads a stale value unless an SFPNOP comes between
)

// Reads returns the registers that an instruction reads.
func (c *Chip) Reads(in Instr) RegSet {
	spec := c.Spec(in.Op, in.Mod)
	if spec == nil {
		return 0
	}
	return in.Regs(spec.Reads) | spec.FixedReads
}

// Writes returns the registers that an instruction names as its results.
func (c *Chip) Writes(in Instr) RegSet {
	spec := c.Spec(in.Op, in.Mod)
	if spec == nil {
		return 0
	}
	return in.Regs(spec.Writes) | spec.FixedWrites
}

// barredAfterShuffle must not directly follow a shuffle on a chip with no interlock, whatever they read.
var barredAfterShuffle = []Opcode{
	SFPDIVP2, SFPEXEXP, SFPEXMAN, SFPSETEXP, SFPSETMAN, SFPSETSGN, SFPABS, SFPMOV, SFPCAST, SFPSTOCHRND,
	SFPIADD, SFPAND, SFPOR, SFPXOR, SFPNOT, SFPLZ, SFPSHFT, SFPSHFT2,
}

// Gap applies the manual's scheduling rules to two consecutive instructions.
// An instruction outside the table neither causes nor suffers a gap.
func (c *Chip) Gap(first, second Instr) Gap {
	before, after := c.Spec(first.Op, first.Mod), c.Spec(second.Op, second.Mod)
	if before == nil || after == nil || second.Op == SFPNOP || second.Op < SFPLOAD {
		return NoGap
	}
	if before.Blocks || before.shuffles && c.Interlocked {
		return Stall
	}
	if before.shuffles && !after.shuffles && slices.Contains(barredAfterShuffle, second.Op) {
		return Hazard
	}
	if !before.Slow {
		return NoGap
	}
	pending := c.Writes(first)
	if c.Interlocked {
		watched := second.Regs(after.Reads&^after.missed | after.phantom)
		if !after.missesFixed {
			watched |= after.FixedReads
		}
		if watched&pending != 0 {
			return Stall
		}
	}
	if c.Reads(second)&pending != 0 {
		return Hazard
	}
	return NoGap
}

// Timing is the modelled cost of an instruction stream.
type Timing struct {
	Issued, Stalls int
	Hazards        []int // positions of the instructions that read too early
}

// Cycles is the issued instructions plus the stalls.
func (t Timing) Cycles() int { return t.Issued + t.Stalls }

// Time models a stream that issues one instruction per cycle.
func (c *Chip) Time(stream []Instr) Timing {
	timing := Timing{Issued: len(stream)}
	for i := 1; i < len(stream); i++ {
		switch c.Gap(stream[i-1], stream[i]) {
		case Stall:
			timing.Stalls++
		case Hazard:
			timing.Hazards = append(timing.Hazards, i)
		case NoGap:
		}
	}
	return timing
}
