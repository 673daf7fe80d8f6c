package interp

import (
	"errors"
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
)

// Opcodes outside the vector unit, which the table leaves out.
const (
	opNop       arch.Opcode = 0x02
	opReplay    arch.Opcode = 0x04
	opSetRWC    arch.Opcode = 0x37
	opDMANop    arch.Opcode = 0x60
	opStallWait arch.Opcode = 0xa2
	opSetC16    arch.Opcode = 0xb2
)

func (m *Machine) translateWord(word uint32) error {
	switch arch.Opcode(word >> 24) {
	case opNop, opDMANop, opStallWait:
		return nil
	case opSetRWC:
		return m.setCounter(word)
	case opSetC16:
		return m.setThreadConfig(int(word>>16&0xff), uint16(word))
	case opReplay:
		return errors.New("REPLAY must be expanded before it is executed")
	default:
		in, err := m.chip.Decode(word)
		if err != nil {
			return err
		}
		return m.translate(in)
	}
}

func (m *Machine) translate(in arch.Instr) error {
	err := m.checkOperands(in)
	if err == nil {
		err = m.addSteps(in)
	}
	if err != nil {
		return m.refuse(in, err)
	}
	return nil
}

// addSteps turns an instruction into steps. The table has already vouched for its mode.
func (m *Machine) addSteps(in arch.Instr) error {
	switch in.Op {
	case arch.SFPNOP:
	case arch.INCRWC:
		m.advance(AddrMode{Increment: int(in.Imm), FromSaved: in.Mod == arch.FromSavedCounter})
	case arch.SFPLOAD:
		return m.load(in)
	case arch.SFPSTORE:
		return m.store(in)
	case arch.SFPCONFIG:
		return m.configure(in)
	case arch.SFPSETCC, arch.SFPENCC, arch.SFPCOMPC, arch.SFPPUSHC, arch.SFPPOPC:
		return m.changeFlags(in)
	case arch.SFPLE, arch.SFPGT:
		m.compare(in)
	case arch.SFPMOV:
		m.moveRegister(in)
	case arch.SFPLOADI:
		m.loadImmediate(in)
	case arch.SFPMAD, arch.SFPADD, arch.SFPMUL, arch.SFPADDI, arch.SFPMULI:
		m.multiplyAdd(in)
	case arch.SFPLUT:
		m.lookUp8(in)
	case arch.SFPLUTFP32:
		m.lookUp16(in)
	case arch.SFPSHFT:
		m.shift(in)
	case arch.SFPSWAP:
		m.swap(in)
	case arch.SFPSHFT2:
		m.shiftLanes(in)
	case arch.SFPTRANSP:
		m.transpose()
	default:
		return m.simple(in)
	}
	return nil
}

func (m *Machine) refuse(in arch.Instr, cause error) error {
	return fmt.Errorf("%s is not modelled on %s: %w", m.chip.Macro(in, ""), m.chip.Title, cause)
}

// checkOperands refuses the operands that the vendor's simulator refuses, since nothing says what they do.
func (m *Machine) checkOperands(in arch.Instr) error {
	if limit := immediateLimit(in); in.Imm > limit {
		return fmt.Errorf("the immediate must be at most %d in this mode", limit)
	}
	if limit := destinationLimit(in); in.D > limit {
		return fmt.Errorf("VD must be at most %d", limit)
	}
	switch {
	case in.Op == arch.SFPADD && in.A != arch.RegOne && in.B != arch.RegOne:
		return fmt.Errorf("VA or VB must be %s", arch.RegOne)
	case (in.Op == arch.SFPMUL || in.Op == arch.SFPMUL24) && in.C != arch.RegZero:
		return fmt.Errorf("VC must be %s", arch.RegZero)
	case in.Op == arch.SFPDIVP2 && signed12(in.Imm) != int32(int8(in.Imm)):
		return errors.New("the immediate must be a byte, sign-extended to 12 bits")
	}
	return nil
}

func immediateLimit(in arch.Instr) uint16 {
	const unlimited = 0xffff
	ifUsed := func(used bool, limit uint16) uint16 { return limit & uint16(maskIf(used)) }
	switch in.Op {
	case arch.SFPSETEXP:
		return ifUsed(in.Mod == arch.Immediate, 255)
	case arch.SFPSETSGN:
		return ifUsed(in.Mod == arch.Immediate, 1)
	case arch.SFPSHFT:
		return ifUsed(in.Mod&arch.Immediate != 0, unlimited)
	case arch.SFPENCC:
		return ifUsed(in.Mod == arch.EnableFromImm, unlimited)
	case arch.SFPSETMAN, arch.SFPSETCC, arch.SFPAND, arch.SFPOR, arch.SFPSHFT2, arch.SFPARECIP, arch.SFPCONFIG:
		return 0
	default:
		return unlimited
	}
}

func destinationLimit(in arch.Instr) arch.Reg {
	if (in.Op == arch.SFPGT || in.Op == arch.SFPLE) && in.Mod == arch.CompareToFlags {
		return arch.RegMinusOne // VD is only read, and SFPI compares with the constant zero in this way
	}
	switch in.Op {
	case arch.SFPSETCC, arch.SFPENCC, arch.SFPCOMPC, arch.SFPPUSHC, arch.SFPPOPC, arch.SFPTRANSP:
		return 0
	case arch.SFPLOAD, arch.SFPSTORE, arch.SFPSWAP:
		return arch.RegMinusOne
	case arch.SFPCONFIG:
		return laneConfig
	default:
		return arch.Registers - 1
	}
}

func signed12(imm uint16) int32 { return int32(imm) << 20 >> 20 }
