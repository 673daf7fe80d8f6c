package interp

import (
	"errors"
	"math"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/interp/internal/lanes"
)

// simple translates an instruction that is one loop, with its result in VD.
func (m *Machine) simple(in arch.Instr) error {
	o := operands{D: m.regs[in.D], A: m.regs[in.C], B: m.regs[in.D]}
	switch {
	case in.Op == arch.SFPMUL24:
		o.A, o.B = m.regs[in.A], m.regs[in.B]
	case (in.Op == arch.SFPAND || in.Op == arch.SFPOR) && in.Mod == arch.FromVB:
		o.B = m.regs[in.B]
	}
	var kernel lanes.Kernel
	if kernel, o.K, o.L = loopOf(m.kernels, in); kernel == nil {
		return errors.New("the interpreter has no such instruction")
	}
	m.write(kernel, o)
	switch {
	case !m.chip.Spec(in.Op, in.Mod).SetsFlag:
	case in.Op == arch.SFPLZ:
		m.test(m.kernels.Equal, operands{A: o.D, K: 32, L: lanes.AllBits})
	default:
		m.test(m.kernels.Negative, operands{A: o.D, L: maskIf(in.Mod&arch.InvertFlag != 0)})
	}
	return nil
}

var intLimits = [...]uint32{arch.ToUint8: math.MaxUint8, arch.ToInt8: math.MaxInt8, arch.ToUint16: math.MaxUint16, arch.ToInt16: math.MaxInt16}

// loopOf is the table of the simple instructions: the loop of each mode, and its constants K and L.
func loopOf(loops *lanes.Kernels, in arch.Instr) (kernel lanes.Kernel, k, l uint32) {
	op, imm := in.Op, uint32(in.Imm)
	has := func(bit uint8) bool { return in.Mod&bit != 0 }
	switch {
	case op == arch.SFPIADD && has(arch.Immediate):
		return loops.AddConst, uint32(signed12(in.Imm)), 0
	case op == arch.SFPIADD && has(arch.Subtract):
		return loops.Sub, 0, 0
	case op == arch.SFPIADD:
		return loops.Add, 0, 0
	case op == arch.SFPMUL24 && in.Mod == arch.HighProduct:
		return loops.MulHigh, 0, 0
	case op == arch.SFPMUL24:
		return loops.MulLow, 0, 0
	case op == arch.SFPAND:
		return loops.And, 0, 0
	case op == arch.SFPOR:
		return loops.Or, 0, 0
	case op == arch.SFPXOR:
		return loops.Xor, 0, 0
	case op == arch.SFPNOT:
		return loops.Bits, lanes.AllBits, lanes.AllBits
	case op == arch.SFPLZ:
		return loops.LeadingZeros, ^signIf(has(arch.IgnoreSign)), 0
	case op == arch.SFPABS && in.Mod == arch.AbsFloat:
		return loops.AbsFloat, 0, 0
	case op == arch.SFPABS:
		return loops.AbsInt, 0, 0

	case op == arch.SFPEXEXP:
		return loops.Exponent, lanes.Bias & maskIf(!has(arch.KeepBias)), 0
	case op == arch.SFPEXMAN:
		return loops.Bits, lanes.MantissaBits, lanes.HiddenBit & maskIf(in.Mod != arch.NoHiddenBit)
	case op == arch.SFPDIVP2 && in.Mod == arch.AddToExponent:
		return loops.AddExponent, imm, 0
	case op == arch.SFPDIVP2, op == arch.SFPSETEXP && in.Mod == arch.Immediate:
		return loops.Bits, ^uint32(lanes.ExponentBits), imm << 23 & lanes.ExponentBits
	case op == arch.SFPSETEXP && in.Mod == arch.ExponentFromVD:
		return loops.Merge, lanes.ExponentBits, 0
	case op == arch.SFPSETEXP:
		return loops.SetExponent, 0, 0
	case op == arch.SFPSETMAN && in.Mod == arch.Immediate:
		return loops.Bits, ^uint32(lanes.MantissaBits), 0
	case op == arch.SFPSETMAN:
		return loops.Merge, lanes.MantissaBits, 0
	case op == arch.SFPSETSGN && in.Mod == arch.Immediate:
		return loops.Bits, ^uint32(lanes.SignBit), signIf(imm != 0)
	case op == arch.SFPSETSGN:
		return loops.Merge, lanes.SignBit, 0

	case op == arch.SFPARECIP:
		return loops.Reciprocal, 0, 0
	case op == arch.SFPSTOCHRND && in.Mod == arch.ToBF16:
		return loops.ToBF16, 0, 0
	case op == arch.SFPSTOCHRND:
		return loops.ToInt, intLimits[in.Mod], signIf(in.Mod == arch.ToInt8 || in.Mod == arch.ToInt16)
	case op == arch.SFPCAST && in.Mod == arch.Plain:
		return loops.ToFloat, 0, 0
	case op == arch.SFPCAST:
		return loops.FlipEncoding, lanes.SignBit, 0
	}
	return nil, 0, 0
}
