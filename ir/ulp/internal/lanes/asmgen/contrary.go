package main

import "github.com/mmcloughlin/avo/build"

// contrary is the loop of lanes.Contrary.
func contrary() {
	f := begin("contraryAVX2", "func(got *uint32, want *float64, n int, list *List) int")
	gots, wants, found := f.array("got", 4), f.array("want", 8), newList()
	f.loop(width, func() {
		gotStep := apply(build.VSUBPD, apply(build.VCVTPS2PD, gots), apply(build.VCVTPS2PD, gots.Offset(4)))
		wantStep := apply(build.VSUBPD, wants, apply(build.VMOVUPD, wants.Offset(8)))
		found.addUnless(compare(apply(build.VMULPD, gotStep, wantStep), notLess, word(0)))
	})
	found.returnCount()
	f.end()
}
