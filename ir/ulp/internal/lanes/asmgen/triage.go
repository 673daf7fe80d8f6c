package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// triage is the loop of lanes.Triage.Run.
func triage() {
	f := begin("triageAVX2", "func(t *Triage, y *uint32, yStep int, got *uint32, want, errors *float64, bins *uint64, n int, list *List) int")
	t := build.Dereference(build.Param("t"))
	broadcast := func(field string) reg.VecVirtual { return apply(build.VBROADCASTSD, address(t.Field(field))) }
	ys := newStream("y", width)
	gots, wants, errors, bins := f.array("got", 4), f.array("want", 8), f.array("errors", 8), f.array("bins", 8)
	ordinaries, exacts, sum := apply(build.VMOVUPD, word(0)), apply(build.VMOVUPD, word(0)), apply(build.VMOVUPD, word(0))
	rest := newList()
	f.loop(width, func() {
		got, want := apply(build.VCVTPS2PD, gots), apply(build.VMOVUPD, wants)
		size := abs(want)
		perULP := apply(build.VPSUBQ, and(want, word(exponentField)), broadcast("Scale"))
		err := apply(build.VMULPD, perULP, abs(apply(build.VSUBPD, want, got)))

		ordinary := and(compare(size, atLeast, number(0x1p-126)), compare(size, less, broadcast("Largest")))
		ordinary = and(ordinary, compare(abs(got), atLeast, number(0x1p-126)))
		y, errorLimit, distanceLimit := apply(build.VCVTPS2PD, ys.Mem), broadcast("ErrorLimit"), broadcast("DistanceLimit")
		narrow := and(compare(y, atLeast, broadcast("NarrowLo")), compare(broadcast("NarrowHi"), atLeast, y))
		build.VBLENDVPD(narrow, broadcast("NarrowLimit"), errorLimit, errorLimit)
		ordinary = and(ordinary, compare(err, less, errorLimit))
		ordinary = and(ordinary, greater(distanceLimit, apply(build.VPSUBQ, want, got)))
		ordinary = and(ordinary, greater(distanceLimit, apply(build.VPSUBQ, got, want)))
		hit := compare(got, equal, want)
		ordinary = without(ordinary, without(sameBits(and(want, broadcast("Spare")), word(0)), hit))
		rest.addUnless(or(ordinary, isSpecial(got, want, size)))

		build.VPSUBQ(ordinary, ordinaries, ordinaries)
		build.VPSUBQ(and(ordinary, hit), exacts, exacts)
		err = and(err, ordinary)
		build.VPADDQ(apply(build.VADDPD, number(lanes.SumShift), err), sum, sum)
		build.VMOVUPD(or(err, without(number(-1), ordinary)), errors)
		above := apply(build.VPSUBQ, word(lanes.FirstBinTop-1<<lanes.BinShift+1), apply(build.VMAXPD, word(lanes.FirstBinTop), err))
		build.VMOVUPD(apply(build.VPSRLQ, operand.U8(lanes.BinShift), above), bins)
		ys.advance()
	})
	storeTotal(ordinaries, t.Field("Ordinary"))
	storeTotal(exacts, t.Field("Exact"))
	storeTotal(sum, t.Field("Sum"))
	rest.returnCount()
	f.end()
}

func isSpecial(got, want, size reg.Register) reg.VecVirtual {
	huge, tiny := compare(size, atLeast, number(0x1p128)), compare(size, less, number(0x1p-126))
	due := or(and(want, word(signBit)), and(huge, word(exponentField)))
	bothNaN := and(compare(got, unordered, got), compare(want, unordered, want))
	return or(and(or(huge, tiny), sameBits(got, due)), bothNaN)
}

func address(field gotypes.Component) operand.Mem {
	resolved, err := field.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// storeTotal adds up a vector's four integers.
func storeTotal(v reg.VecVirtual, field gotypes.Component) {
	pair, other := build.XMM(), build.XMM()
	build.VEXTRACTI128(operand.U8(1), v, pair)
	build.VPADDQ(v.AsX(), pair, pair)
	build.VPUNPCKHQDQ(pair, pair, other)
	build.VPADDQ(other, pair, pair)
	build.VMOVQ(pair, address(field))
}
