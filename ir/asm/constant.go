package asm

import "github.com/sfpugen/sfpugen/arch"

// LoadConstant returns the one or two instructions that put bits in L0.
func LoadConstant(bits uint32) []arch.Instr {
	load := func(mode uint8, imm uint32) arch.Instr {
		return arch.Instr{Op: arch.SFPLOADI, Mod: mode, Imm: uint16(imm)}
	}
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
	return []arch.Instr{load(arch.LoadBF16, bits>>16), load(arch.LoadLowHalf, bits)}
}

// A Held is a constant in a programmable register.
type Held struct {
	Reg  arch.Reg
	Bits uint32
}

// Set returns the instructions that put the constant in its register, by way of L0.
func (h Held) Set() []arch.Instr {
	return append(LoadConstant(h.Bits), arch.Instr{Op: arch.SFPCONFIG, D: h.Reg})
}

// Init returns the vector instructions of the routine's init.
func (r *Routine) Init() []arch.Instr {
	var init []arch.Instr
	for _, held := range r.Programmable {
		init = append(init, held.Set()...)
	}
	return init
}
