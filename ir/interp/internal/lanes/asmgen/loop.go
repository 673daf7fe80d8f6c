package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const signature = "func(o *struct{ D, A, B, C []uint32; K, L uint32 }, n int)"

// A loop is a builder inside a kernel, at one vector of its operands.
type loop struct {
	*builder
	K, L value

	slices   map[string]reg.Register
	index    reg.Register
	nextTier string
}

// A tier computes one vector of D. It may give up, and then the next tier
// does that vector and the rest: such failures come in runs, and going back would mispredict.
type tier func(v *loop) value

// A kernel is named as its field of lanes.Kernels is.
type kernel struct {
	name  string
	tiers []tier
}

func define(name string, tiers ...tier) kernel { return kernel{name, tiers} }

func (v *loop) at(slice string) operand.Mem {
	return operand.Mem{Base: v.slices[slice], Index: v.index, Scale: 4}
}

func (v *loop) a() value { return v.copyOf(v.at("A")) }
func (v *loop) b() value { return v.copyOf(v.at("B")) }
func (v *loop) c() value { return v.copyOf(v.at("C")) }

func (v *loop) giveUpIf(m mask)          { v.giveUpIfEither(m, m) }
func (v *loop) giveUpIfEither(m, n mask) { v.jumpIfAny(m, n, v.nextTier) }

func (b *builder) function(name string, tiers []tier) {
	b.Function(name)
	b.Attributes(attr.NOSPLIT)
	b.SignatureExpr(signature)
	v := &loop{builder: b, slices: map[string]reg.Register{}}
	operands := v.Dereference(v.Param("o"))
	for _, slice := range []string{"D", "A", "B", "C"} {
		v.slices[slice] = v.Load(operands.Field(slice).Base(), v.GP64())
	}
	word := func(field string) value {
		resolved, err := operands.Field(field).Resolve()
		if err != nil {
			panic(err)
		}
		return v.broadcast(resolved.Addr)
	}
	v.K, v.L = word("K"), word("L")
	n := v.Load(v.Param("n"), v.GP64())
	v.index = v.GP64()
	v.XORQ(v.index, v.index)
	for i, body := range tiers {
		label := fmt.Sprint("tier", i)
		v.nextTier = fmt.Sprint("tier", i+1)
		v.Label(label)
		v.VMOVUPS(body(v), v.at("D"))
		v.ADDQ(operand.U8(v.lanesPerVector()), v.index)
		v.CMPQ(v.index, n)
		v.JLT(operand.LabelRef(label))
		v.VZEROUPPER()
		v.RET()
	}
}
