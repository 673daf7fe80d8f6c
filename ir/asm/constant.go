package asm

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// LoadConstant returns the one or two instructions that put bits in L0.
func LoadConstant(bits uint32) []arch.Instr {
	// The fp16 mode only rebiases: all 32 exponents are ordinary numbers.
	const fp16Bias = 127 - 15
	switch exponent := bits >> 23 & 0xff; {
	case bits&0xffff == 0:
		return []arch.Instr{load(arch.LoadBF16, bits>>16)}
	case bits <= 0xffff:
		return []arch.Instr{load(arch.LoadUnsigned, bits)}
	case bits >= 0xffff8000:
		return []arch.Instr{load(arch.LoadSigned, bits)}
	case bits&0x1fff == 0 && exponent >= fp16Bias && exponent < fp16Bias+32:
		return []arch.Instr{load(arch.LoadFP16, bits>>31<<15|(exponent-fp16Bias)<<10|bits>>13&0x3ff)}
	}
	return loadHalves(bits)
}

func loadHalves(bits uint32) []arch.Instr {
	return []arch.Instr{load(arch.LoadBF16, bits>>16), load(arch.LoadLowHalf, bits)}
}

func load(mode uint8, imm uint32) arch.Instr {
	return arch.Instr{Op: arch.SFPLOADI, Mod: mode, Imm: uint16(imm)}
}

// A Held is what an init puts in a programmable register: a constant, or one of its own arguments.
type Held struct {
	Reg        arch.Reg
	Bits       uint32
	Label      string // the constant as the author wrote it
	IsArgument bool
	Scalar     int // the argument's index among the kernel's scalars
}

// Holds reports whether the register holds a value.
func (h Held) Holds(v *ir.Value) bool {
	if h.IsArgument {
		return v.Op == ir.InitArgument && int(v.Aux) == h.Scalar
	}
	return v.IsConst(h.Bits)
}

// Set returns the instructions that fill the register, by way of L0.
func (h Held) Set(scalars ir.Arguments) []arch.Instr {
	loads := LoadConstant(h.Bits)
	if h.IsArgument {
		loads = loadHalves(scalars.At(h.Scalar))
	}
	return append(loads, arch.Instr{Op: arch.SFPCONFIG, D: h.Reg})
}

// Init returns the vector instructions of the routine's init, given all of the kernel's scalars.
func (r *Routine) Init(scalars ...uint32) []arch.Instr {
	var init []arch.Instr
	for _, held := range r.Programmable {
		init = append(init, held.Set(scalars)...)
	}
	return init
}
