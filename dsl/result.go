package dsl

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// RoundToDst rounds x to the nearest number of the Dst format, ties away from zero.
// Every kernel's result goes through it, so a body need call it only to round
// earlier. It is free for fp32 and for a value that is already rounded, and cheapest
// straight after arithmetic or after CopySign. A subnormal may become zero, as it would in Dst.
func RoundToDst(x Float) Float {
	b := x.owner()
	if b.fitsDst(b.use(x.handle)) {
		return x
	}
	format, v := dstFormat(b.target.Dst), x.value
	if v.Op == ir.CopySign {
		// The sign is put on afterwards, so the rounding need not keep that of a zero.
		magnitude, sign := Float{handle{b, v.Args[0], x.scope}}, Float{handle{b, v.Args[1], x.scope}}
		if !b.target.IEEESpecials() {
			return CopySign(roundInHardware(magnitude), sign)
		}
		return CopySign(RoundToDst(magnitude), sign)
	}
	if b.target.IEEESpecials() && v.Op != ir.Mad {
		x = Mad(x, 1, math.Copysign(0, -1)) // makes any NaN the canonical one, which is cheaper than testing for it
	}
	return Narrow(x, format, TiesAway)
}

// TruncateToDst cuts x to the Dst format, towards zero. A body returns it to keep its result from
// being rounded. It turns a NaN with a small payload, which Wormhole's arithmetic gives, into infinity.
func TruncateToDst(x Float) Float {
	if b := x.owner(); !b.fitsDst(b.use(x.handle)) {
		return Head(x, b.target.Dst.Precision())
	}
	return x
}

func dstFormat(dst arch.Format) NarrowFormat {
	if dst.Precision() != BFloat16.mantissaBits+1 {
		fail("there is no rounding to a Dst of %s: return TruncateToDst of a value that you have rounded", dst)
	}
	return BFloat16
}

// fitsDst reports whether the bits that the Dst format lacks are sure to be zero.
func (b *builder) fitsDst(v *ir.Value) bool {
	fits, known := b.fits[v]
	if !known {
		fits = b.keepsLowBitsClear(v)
		b.fits[v] = fits
	}
	return fits
}

func (b *builder) keepsLowBitsClear(v *ir.Value) bool {
	dst := b.target.Dst
	if dst.Dropped() == 0 {
		return true
	}
	switch v.Op {
	case ir.Input:
		return !b.fp32Operands && b.program.Operands[v.Aux] == ir.Real
	case ir.Const:
		return v.Aux&^dst.Mask() == 0
	case ir.Broadcast:
		return v.Args[0].PossibleBits()&^dst.Mask() == 0
	case ir.RoundBF16:
		return dst.Precision() >= arch.BF16.Precision()
	case ir.ToFloat:
		small := []ir.Op{ir.RoundUint8, ir.RoundInt8, ir.BiasedExponent, ir.LeadingZeros, ir.MagnitudeLeadingZeros}
		return dst.Precision() >= 8 && slices.Contains(small, v.Args[0].Op)
	case ir.Shift:
		return v.Args[1].Op == ir.Const && int32(v.Args[1].Aux) >= int32(dst.Dropped())
	case ir.And:
		return slices.ContainsFunc(v.Args, b.fitsDst)
	case ir.Neg, ir.Abs, ir.AbsKeepNaN, ir.CopySign, ir.WithExponent, ir.CopyExponent, ir.AddExponent:
		return b.fitsDst(v.Args[0])
	case ir.WithMantissa:
		return b.fitsDst(v.Args[1])
	case ir.Or, ir.Xor, ir.IAdd, ir.ISub, ir.Min, ir.Max:
		return b.fitsDst(v.Args[0]) && b.fitsDst(v.Args[1])
	case ir.Select:
		return b.fitsDst(v.Args[1]) && b.fitsDst(v.Args[2])
	}
	return false
}
