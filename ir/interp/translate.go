package interp

import (
	"errors"
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
)

// translators turn an instruction into steps. The table has already vouched for its mode.
var translators = [256]func(*Machine, arch.Instr) error{
	arch.INCRWC:   (*Machine).incrementCounter,
	arch.SFPNOP:   func(*Machine, arch.Instr) error { return nil },
	arch.SFPLOAD:  (*Machine).load,
	arch.SFPSTORE: (*Machine).store,

	arch.SFPLOADI:  (*Machine).loadImmediate,
	arch.SFPMOV:    (*Machine).moveRegister,
	arch.SFPCONFIG: (*Machine).configure,
	arch.SFPIADD:   (*Machine).addIntegers,
	arch.SFPMUL24:  (*Machine).multiplyIntegers,
	arch.SFPAND:    (*Machine).bitwise,
	arch.SFPOR:     (*Machine).bitwise,
	arch.SFPXOR:    (*Machine).bitwise,
	arch.SFPNOT:    (*Machine).invert,
	arch.SFPLZ:     (*Machine).countLeadingZeros,
	arch.SFPSHFT:   (*Machine).shift,
	arch.SFPABS:    (*Machine).absolute,

	arch.SFPMAD:      (*Machine).multiplyAdd,
	arch.SFPADD:      (*Machine).multiplyAdd,
	arch.SFPMUL:      (*Machine).multiplyAdd,
	arch.SFPADDI:     (*Machine).addImmediate,
	arch.SFPMULI:     (*Machine).multiplyImmediate,
	arch.SFPLUT:      (*Machine).lookUp8,
	arch.SFPLUTFP32:  (*Machine).lookUp16,
	arch.SFPARECIP:   (*Machine).reciprocal,
	arch.SFPDIVP2:    (*Machine).scaleByImmediate,
	arch.SFPEXEXP:    (*Machine).extractExponent,
	arch.SFPEXMAN:    (*Machine).extractMantissa,
	arch.SFPSETEXP:   (*Machine).setExponent,
	arch.SFPSETMAN:   (*Machine).setMantissa,
	arch.SFPSETSGN:   (*Machine).setSign,
	arch.SFPSTOCHRND: (*Machine).round,
	arch.SFPCAST:     (*Machine).cast,

	arch.SFPSETCC: (*Machine).setFlagsByValue,
	arch.SFPLE:    (*Machine).compare,
	arch.SFPGT:    (*Machine).compare,
	arch.SFPENCC:  (*Machine).resetFlags,
	arch.SFPCOMPC: (*Machine).complementFlags,
	arch.SFPPUSHC: (*Machine).pushFlags,
	arch.SFPPOPC:  (*Machine).popFlags,

	arch.SFPSWAP:   (*Machine).swap,
	arch.SFPSHFT2:  (*Machine).shiftLanes,
	arch.SFPTRANSP: (*Machine).transpose,
}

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
		err = translators[in.Op](m, in)
	}
	if err != nil {
		return m.refuse(in, err)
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
