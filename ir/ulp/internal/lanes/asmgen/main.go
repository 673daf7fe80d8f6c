// Command asmgen writes the AVX2 code of package lanes.
package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	build.Package("github.com/sfpugen/sfpugen/ir/ulp/internal/lanes")
	log2()
	exp2()
	finishPow()
	curve()
	triage()
	contrary()
	build.Generate()
}

// width is the number of float64 lanes in a vector.
const width = 4

// Fields of a float64.
const (
	signBit       = 1 << 63
	exponentField = 0x7ff << 52
)

// Predicates of VCMPPD.
const (
	equal     operand.U8 = 0x00
	unordered operand.U8 = 0x03
	differs   operand.U8 = 0x04
	notLess   operand.U8 = 0x15 // true of NaN
	less      operand.U8 = 0x11
	atLeast   operand.U8 = 0x1d
)

var constants = map[uint64]operand.Mem{}

// word returns a vector in memory that repeats 64 bits.
func word(bits uint64) operand.Mem {
	if _, ok := constants[bits]; !ok {
		constants[bits] = build.GLOBL(fmt.Sprintf("k%016x", bits), build.RODATA|build.NOPTR)
		for i := range width {
			build.DATA(8*i, operand.U64(bits))
		}
	}
	return constants[bits]
}

func halves(bits uint32) operand.Mem { return word(uint64(bits)<<32 | uint64(bits)) }

func number(v float64) operand.Mem { return word(math.Float64bits(v)) }

// apply returns a new vector holding op's result. As in Go's assembler, operands are in reverse: apply(VSUBPD, b, a) is a - b.
func apply(op func(...operand.Op), operands ...operand.Op) reg.VecVirtual {
	result := build.YMM()
	op(append(operands, result)...)
	return result
}

func compare(a reg.Register, predicate operand.U8, b operand.Op) reg.VecVirtual {
	return apply(build.VCMPPD, predicate, b, a)
}

func and(a reg.Register, b operand.Op) reg.VecVirtual { return apply(build.VANDPD, b, a) }

func or(a reg.Register, b operand.Op) reg.VecVirtual { return apply(build.VORPD, b, a) }

func without(a operand.Op, b reg.Register) reg.VecVirtual { return apply(build.VANDNPD, a, b) }

func abs(a reg.Register) reg.VecVirtual { return and(a, word(signBit-1)) }

func sameBits(a reg.Register, b operand.Op) reg.VecVirtual {
	result := build.YMM()
	build.VPCMPEQQ(b, a, result)
	return result
}

func greater(a reg.Register, b operand.Op) reg.VecVirtual {
	result := build.YMM()
	build.VPCMPGTQ(b, a, result)
	return result
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func zeroed() reg.GPVirtual {
	r := build.GP64()
	build.XORQ(r, r)
	return r
}

// A function is one routine, with a loop over its parameter n.
type function struct{ lane, n reg.Register }

func begin(name, signature string) function {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
	return function{zeroed(), param("n")}
}

// array addresses the current lane's element of an array parameter.
func (f function) array(name string, size uint8) operand.Mem {
	return operand.Mem{Base: param(name), Index: f.lane, Scale: size}
}

func (f function) loop(lanes int, body func()) {
	build.Label("loop")
	body()
	build.ADDQ(operand.U8(lanes), f.lane)
	build.CMPQ(f.lane, f.n)
	build.JLT(operand.LabelRef("loop"))
}

func (function) end() {
	build.VZEROUPPER()
	build.RET()
}

// A stream is an fp32 operand that advances by a parameter's bytes per lane, which may be 0.
type stream struct {
	operand.Mem
	step reg.Register
}

func newStream(name string, lanesPerTrip int) stream {
	s := stream{operand.Mem{Base: param(name)}, param(name + "Step")}
	build.IMUL3Q(operand.U8(lanesPerTrip), s.step, s.step)
	return s
}

func (s stream) advance() { build.ADDQ(s.step, s.Base) }

// A list gathers lane numbers without a branch: it stores four, and advances past those that count.
type list struct{ entries, count, table, first reg.Register }

var packedLanes *operand.Mem

func newList() list {
	if packedLanes == nil {
		table := build.GLOBL("packedLanes", build.RODATA|build.NOPTR)
		for mask := range 1 << width {
			var packed uint64
			for lane := width - 1; lane >= 0; lane-- {
				if mask>>lane&1 == 0 {
					packed = packed<<16 | uint64(lane)
				}
			}
			build.DATA(8*mask, operand.U64(packed))
		}
		packedLanes = &table
	}
	l := list{param("list"), zeroed(), build.GP64(), zeroed()}
	build.LEAQ(*packedLanes, l.table)
	return l
}

// addUnless lists the current vector's lanes that are not done.
func (l list) addUnless(done reg.Register) {
	mask, packed := build.GP64(), build.GP64()
	build.VMOVMSKPD(done, mask.As32())
	build.MOVQ(operand.Mem{Base: l.table, Index: mask, Scale: 8}, packed)
	build.ADDQ(l.first, packed)
	build.MOVQ(packed, operand.Mem{Base: l.entries, Index: l.count, Scale: 2})
	build.XORQ(operand.U8(1<<width-1), mask)
	build.POPCNTQ(mask, mask)
	build.ADDQ(mask, l.count)
	build.ADDQ(word(width*0x0001000100010001), l.first)
}

func (l list) returnCount() { build.Store(l.count, build.ReturnIndex(0)) }
