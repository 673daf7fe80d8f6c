package asm

import "github.com/sfpugen/sfpugen/arch"

// A Dialect is a way to write a routine in C++.
type Dialect uint8

// The dialects.
const (
	TTI  Dialect = iota // the exact instructions, as macros
	SFPI                // vFloat code, for which the C++ compiler allocates registers
)

// Abilities says what a dialect can express. The passes know a dialect by nothing else.
type Abilities struct {
	Name string
	// Lacks lists the instructions, by opcode and mode, that the dialect has no way to ask for.
	Lacks []arch.Instr
	// Unmasked lists those that it cannot aim at a value's enabled lanes. Their result takes a register, and is then moved.
	Unmasked []arch.Instr
	// GeneralMax says that neither operand of a maximum may be a programmable register.
	GeneralMax bool
	// Margin is how many registers to keep back where paths of scalar control flow meet, for the compiler's own copies.
	Margin int
	// Exact says that the instructions issued are ours, one for one. Only then can others come between
	// the two halves of a constant, can a run of them be replayed, and does a longer search for cycles pay.
	Exact bool
}

var dialects = [...]Abilities{
	TTI: {Name: "tti", Exact: true},
	SFPI: {
		Name: "sfpi", GeneralMax: true, Margin: 1,
		Lacks:    []arch.Instr{{Op: arch.SFPSHFT2, Mod: arch.ShiftBits}},
		Unmasked: []arch.Instr{{Op: arch.SFPSWAP, Mod: arch.MinToVD}, {Op: arch.SFPSWAP, Mod: arch.MaxToVD}, {Op: arch.SFPLZ, Mod: arch.IgnoreSign}},
	},
}

// Abilities describes the dialect.
func (d Dialect) Abilities() Abilities { return dialects[d] }

func (d Dialect) String() string { return dialects[d].Name }
