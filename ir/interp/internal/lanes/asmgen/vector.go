package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// A value is a vector of 32-bit lanes: a register, or a constant in memory.
// No operation changes its operands. A constant is cheapest as the last one.
type value operand.Op

// A mask is a truth per lane: an opmask register with AVX-512, a vector with AVX2.
type mask struct{ reg.Register }

// A builder writes vector operations for one instruction set. All that tells AVX2 from AVX-512 is in this file.
type builder struct {
	*build.Context
	wide      bool // AVX-512
	constants map[uint32]bool
}

func (v *builder) lanesPerVector() int {
	if v.wide {
		return 16
	}
	return 8
}

func (v *builder) vector() reg.Register {
	if v.wide {
		return v.ZMM()
	}
	return v.YMM()
}

func (v *builder) maskRegister() mask {
	if v.wide {
		return mask{v.K()}
	}
	return mask{v.YMM()}
}

func constantName(bits uint32) string { return fmt.Sprintf("const%08x", bits) }

// k returns a constant in every lane.
func (v *builder) k(bits uint32) value {
	v.constants[bits] = true
	return operand.NewDataAddr(operand.NewStaticSymbol(constantName(bits)), 0)
}

func (v *builder) broadcast(word operand.Op) value {
	d := v.vector()
	v.VBROADCASTSS(word, d)
	return d
}

func (v *builder) inRegister(x value) value {
	if operand.IsMem(x) {
		return v.broadcast(x)
	}
	return x
}

// copyOf serves loads, and the instructions that overwrite an operand.
func (v *builder) copyOf(x operand.Op) value {
	d := v.vector()
	v.VMOVUPS(x, d)
	return d
}

type form func(...operand.Op) (*ir.Instruction, error)

// instruct adds an instruction. With AVX-512 it reads one word of a constant, so that alignment does not matter.
func (v *builder) instruct(f form, operands ...operand.Op) {
	instruction, err := f(operands...)
	if err != nil {
		panic(fmt.Sprint(err, operands))
	}
	for _, o := range operands {
		if v.wide && operand.IsMem(o) {
			instruction.Suffixes = []string{"BCST"}
		}
	}
	v.Instruction(instruction)
}

func (v *builder) op1(f form, x value) value {
	d := v.vector()
	v.instruct(f, x, d)
	return d
}

func (v *builder) op2(f form, x, y value) value {
	d := v.vector()
	v.instruct(f, y, v.inRegister(x), d)
	return d
}

func (v *builder) and(x, y value) value    { return v.op2(x86.VANDPS, x, y) }
func (v *builder) andNot(x, y value) value { return v.op2(x86.VANDNPS, y, x) }
func (v *builder) or(x, y value) value     { return v.op2(x86.VORPS, x, y) }
func (v *builder) xor(x, y value) value    { return v.op2(x86.VXORPS, x, y) }
func (v *builder) plus(x, y value) value   { return v.op2(x86.VPADDD, x, y) }
func (v *builder) minus(x, y value) value  { return v.op2(x86.VPSUBD, x, y) }
func (v *builder) times(x, y value) value  { return v.op2(x86.VPMULLD, x, y) }
func (v *builder) min(x, y value) value    { return v.op2(x86.VPMINSD, x, y) }
func (v *builder) max(x, y value) value    { return v.op2(x86.VPMAXSD, x, y) }
func (v *builder) abs(x value) value       { return v.op1(x86.VPABSD, x) }

func (v *builder) minUnsigned(x, y value) value { return v.op2(x86.VPMINUD, x, y) }
func (v *builder) maxUnsigned(x, y value) value { return v.op2(x86.VPMAXUD, x, y) }

func (v *builder) left(x value, n uint8) value        { return v.op2(x86.VPSLLD, x, operand.U8(n)) }
func (v *builder) right(x value, n uint8) value       { return v.op2(x86.VPSRLD, x, operand.U8(n)) }
func (v *builder) rightSigned(x value, n uint8) value { return v.op2(x86.VPSRAD, x, operand.U8(n)) }
func (v *builder) leftBy(x, n value) value            { return v.op2(x86.VPSLLVD, x, n) }
func (v *builder) rightBy(x, n value) value           { return v.op2(x86.VPSRLVD, x, n) }
func (v *builder) rightSignedBy(x, n value) value     { return v.op2(x86.VPSRAVD, x, n) }

func (v *builder) floatAdd(x, y value) value { return v.op2(x86.VADDPS, x, y) }
func (v *builder) floatMul(x, y value) value { return v.op2(x86.VMULPS, x, y) }
func (v *builder) floatDiv(x, y value) value { return v.op2(x86.VDIVPS, x, y) }
func (v *builder) toFloat(x value) value     { return v.op1(x86.VCVTDQ2PS, x) }
func (v *builder) toInt(x value) value       { return v.op1(x86.VCVTPS2DQ, x) }

func (v *builder) fusedAdd(x, y, z value) value { return v.fused(x86.VFMADD231PS, x, y, z) }
func (v *builder) fusedSub(x, y, z value) value { return v.fused(x86.VFMSUB231PS, x, y, z) }

func (v *builder) fused(f form, x, y, z value) value {
	d := v.copyOf(z)
	v.instruct(f, y, x, d)
	return d
}

// andOr is x&bits | y.
func (v *builder) andOr(x, bits, y value) value {
	if !v.wide {
		return v.or(v.and(x, bits), y)
	}
	const truthTable = 0xf0&0xaa | 0xcc
	d := v.copyOf(x)
	v.instruct(x86.VPTERNLOGD, operand.U8(truthTable), bits, v.inRegister(y), d)
	return d
}

// floorPlusCeil is an integer: twice the float x, rounded to odd.
func (v *builder) floorPlusCeil(x value) value {
	floor, ceil := v.vector(), v.vector()
	if v.wide {
		v.VCVTPS2DQ_RD_SAE(x, floor)
		v.VCVTPS2DQ_RU_SAE(x, ceil)
		return v.plus(floor, ceil)
	}
	const down, up = 9, 10
	v.VROUNDPS(operand.U8(down), x, floor)
	v.VROUNDPS(operand.U8(up), x, ceil)
	return v.toInt(v.floatAdd(floor, ceil))
}

func (v *builder) compare(f form, x, y value) mask {
	m := v.maskRegister()
	v.instruct(f, y, v.inRegister(x), m.Register)
	return m
}

func (v *builder) equal(x, y value) mask   { return v.compare(x86.VPCMPEQD, x, y) }
func (v *builder) greater(x, y value) mask { return v.compare(x86.VPCMPGTD, x, y) }

// has tests for any of some bits, which must not include the sign.
func (v *builder) has(x value, bits uint32) mask {
	if v.wide {
		return v.compare(x86.VPTESTMD, x, v.k(bits))
	}
	return v.greater(v.and(x, v.k(bits)), v.k(0))
}

func (v *builder) both(m, n mask) mask   { return v.combine(v.KANDW, v.VPAND, m, n) }
func (v *builder) either(m, n mask) mask { return v.combine(v.KORW, v.VPOR, m, n) }

func (v *builder) combine(wide, narrow func(x, y, d operand.Op), m, n mask) mask {
	d, instruction := v.maskRegister(), narrow
	if v.wide {
		instruction = wide
	}
	instruction(m.Register, n.Register, d.Register)
	return d
}

// choose is ifSet where the mask is set and ifClear elsewhere.
func (v *builder) choose(m mask, ifSet, ifClear value) value {
	if !v.wide {
		d := v.vector()
		v.VBLENDVPS(m.Register, ifSet, v.inRegister(ifClear), d)
		return d
	}
	d := v.copyOf(v.inRegister(ifClear))
	v.VMOVUPS(v.inRegister(ifSet), m.Register, d)
	return d
}

// keep is x where the mask is set and zero elsewhere.
func (v *builder) keep(m mask, x value) value {
	if !v.wide {
		return v.and(m.Register, x)
	}
	d := v.vector()
	v.VMOVUPS_Z(v.inRegister(x), m.Register, d)
	return d
}

// spread is all ones where the mask is set.
func (v *builder) spread(m mask) value {
	if !v.wide {
		return m.Register
	}
	d := v.vector()
	v.VPMOVM2D(m.Register, d)
	return d
}

func (v *builder) jumpIfAny(m, n mask, label string) {
	if v.wide {
		v.KORTESTW(m.Register, n.Register)
	} else {
		if m != n {
			m = v.either(m, n)
		}
		v.VTESTPS(m.Register, m.Register)
	}
	v.JNE(operand.LabelRef(label))
}
