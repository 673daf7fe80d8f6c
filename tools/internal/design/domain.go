package design

import (
	"math"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// mostRanges is how many separate intervals a contract lists.
const mostRanges = 6

// ranges returns the intervals of the inputs that meet a condition. If those are all, that is the one Range that holds NaN too.
func (p *problem) ranges(given ulp.Range, meets func(input int) bool) (list []ulp.Range) {
	open, all := false, true
	for place := -infinite - 1; place <= infinite; place++ {
		input := place
		if place < 0 {
			input = sizes - place - 1
		}
		x := ulp.Bits(input << 16).Float()
		if all = all && meets(input); meets(input) && !open {
			list = append(list, ulp.Range{Lo: x})
		}
		if open = meets(input); open {
			list[len(list)-1].Hi = x
		}
	}
	if all && given.All() {
		return []ulp.Range{{}}
	}
	// An end that was given, or the last finite number, may lie between two of bf16's.
	for i := range list {
		r := &list[i]
		for _, end := range []struct {
			at     *float64
			wanted float64
		}{{&r.Lo, given.Lo}, {&r.Hi, given.Hi}} {
			if p.Dst == dsl.FP32 && !given.All() && math.Abs(*end.at-end.wanted) < math.Abs(*end.at)*0x1p-7 {
				*end.at = end.wanted
			} else if p.Dst == dsl.FP32 && math.Abs(*end.at) == valueOf(infinite-1) {
				*end.at = math.Copysign(math.MaxFloat32, *end.at)
			}
		}
		if r.Lo == 0 && r.Hi == 0 {
			*r = ulp.At(0)
		}
	}
	return list
}

// bounds returns the contract's promises for some largest error.
func (p *problem) bounds(maxULP float64) (list []ulp.Bound) {
	given := []ulp.Range{p.X, p.Y}
	domains := [][]ulp.Range{{p.X}, {p.Y}}
	for i := range p.formula.Inputs() {
		meets := func(input int) bool {
			x := ulp.Bits(input << 16).Float()
			return given[i].Contains(x) && (finite(x) || !p.Finite)
		}
		if p.factors != nil {
			meets = func(input int) bool { return p.factors[i].cared[input] }
		}
		domains[i] = p.ranges(given[i], meets)
	}
	for _, x := range domains[0] {
		for _, y := range domains[1] {
			list = append(list, ulp.Bound{X: x, Y: y, MaxULP: maxULP, EitherZero: p.Finite})
		}
	}
	return list
}

// fitsFP32 says that a value neither underflows nor overflows, so that a product can be made of it.
func (f *function) fitsFP32(input int) bool {
	size := math.Abs(f.exact[input])
	if size == 0 || !finite(size) {
		return true
	}
	return minNormal <= size && size <= math.MaxFloat32
}
