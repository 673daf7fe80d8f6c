package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// chains is how many vectors are in flight, to hide the latency of a polynomial.
const chains = lanes.Stride / width

type vectors [chains]reg.VecVirtual

func horner(x vectors, coefficients []float64) (p vectors) {
	for i := range p {
		p[i] = apply(build.VMOVUPD, number(coefficients[0]))
	}
	for _, c := range coefficients[1:] {
		shared := apply(build.VMOVUPD, number(c))
		for i := range p {
			build.VFMADD213PD(shared, x[i], p[i])
		}
	}
	return p
}

// log2 mirrors lanes.Log2.
func log2() {
	f := begin("log2AVX2", "func(x *uint32, out *float64, n int)")
	x, out := f.array("x", 4), f.array("out", 8)
	f.loop(lanes.Stride, func() {
		var s, square vectors
		for i := range s {
			offset, exponent := build.XMM(), build.XMM()
			build.VMOVDQU(x.Offset(4*width*i), offset)
			build.VPAND(halves(0x7fffffff), offset, offset)
			build.VPSUBD(halves(lanes.LogOrigin), offset, offset)
			build.VPSRAD(operand.U8(23), offset, exponent)
			build.VMOVUPD(apply(build.VCVTDQ2PD, exponent), out.Offset(8*width*i))
			build.VPAND(halves(0x007fffff), offset, offset)
			build.VPADDD(halves(lanes.LogOrigin), offset, offset)
			m := apply(build.VCVTPS2PD, offset)
			s[i] = apply(build.VDIVPD, apply(build.VADDPD, number(1), m), apply(build.VSUBPD, number(1), m))
			square[i] = apply(build.VMULPD, s[i], s[i])
		}
		for i, p := range horner(square, lanes.LogSeries[:]) {
			build.VFMADD213PD(out.Offset(8*width*i), s[i], p)
			build.VMOVUPD(p, out.Offset(8*width*i))
		}
	})
	f.end()
}

// exp2 replaces t by lanes.Exp2(y*t).
func exp2() {
	f := begin("exp2AVX2", "func(y *uint32, yStep int, t *float64, n int)")
	y, t := newStream("y", lanes.Stride), f.array("t", 8)
	f.loop(lanes.Stride, func() {
		var shifted, r vectors
		for i := range r {
			product := apply(build.VMULPD, t.Offset(8*width*i), apply(build.VCVTPS2PD, y.Offset(4*width*i)))
			size := apply(build.VMINPD, number(lanes.LargestPower), apply(build.VMAXPD, number(lanes.SmallestPower), abs(product)))
			power := or(size, and(product, word(signBit)))
			shifted[i] = apply(build.VADDPD, number(lanes.RoundingShift), power)
			r[i] = apply(build.VSUBPD, apply(build.VSUBPD, number(lanes.RoundingShift), shifted[i]), power)
		}
		for i, p := range horner(r, lanes.ExpSeries[:]) {
			build.VMOVUPD(apply(build.VPADDQ, apply(build.VPSLLQ, operand.U8(52), shifted[i]), p), t.Offset(8*width*i))
		}
		y.advance()
	})
	f.end()
}

// finishPow gives |x|^y the sign or NaN that a negative x calls for, and lists the lanes that need more.
func finishPow() {
	f := begin("finishPowAVX2", "func(x *uint32, xStep int, y *uint32, yStep int, out *float64, n int, list *List) int")
	xs, ys, out, unfinished := newStream("x", width), newStream("y", width), f.array("out", 8), newList()
	f.loop(width, func() {
		x, y, power := apply(build.VCVTPS2PD, xs.Mem), apply(build.VCVTPS2PD, ys.Mem), apply(build.VMOVUPD, out)
		size := abs(x)
		plain := and(and(isNormal(size), isNormal(abs(y))), compare(size, differs, number(1)))
		offset := and(apply(build.VPADDQ, word(lanes.ExactWindow), power), word(lanes.MidpointBits))
		// So near to 1, only 1 itself could be exact, and that takes an operand that is not plain.
		nearOne := compare(abs(apply(build.VSUBPD, number(1), power)), less, number(0x1p-30))
		unfinished.addUnless(and(plain, or(greater(offset, word(2*lanes.ExactWindow-1)), nearOne)))

		odd := isFraction(apply(build.VMULPD, number(0.5), y))
		power = or(power, and(and(x, odd), word(signBit)))
		build.VBLENDVPD(and(x, isFraction(y)), number(math.NaN()), power, power)
		build.VMOVUPD(power, out)
		xs.advance()
		ys.advance()
	})
	unfinished.returnCount()
	f.end()
}

func isNormal(size reg.Register) reg.VecVirtual {
	return and(compare(size, atLeast, number(0x1p-126)), compare(size, less, number(0x1p128)))
}

func isFraction(v reg.Register) reg.VecVirtual {
	const nearestQuietly = operand.U8(8)
	whole := build.YMM()
	build.VROUNDPD(nearestQuietly, v, whole)
	return compare(v, differs, whole)
}
