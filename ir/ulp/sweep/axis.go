package sweep

import (
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// An axis numbers the values that one input can take, in rising order.
type axis struct {
	number ir.Number
	shift  uint32 // how many of an fp32's bits the format lacks
	size   uint64
	first  int64   // for a range: the rank of its first value
	list   []int64 // for a list: the rank of each value
}

// rank gives neighbouring values neighbouring numbers, after cutting a float to the axis's format.
func (a *axis) rank(word uint32) int64 {
	if a.number == ir.Real {
		return int64(arch.Rank(word) >> (a.shift & 31))
	}
	return int64(ulp.Value(a.number, word))
}

// at returns value number i.
func (a *axis) at(i uint64) uint32 {
	rank, shift := a.first+int64(i), a.shift&31
	if a.list != nil {
		rank = a.list[i]
	}
	if a.number == ir.Real {
		return arch.Ranked(int32(rank)<<shift) >> shift << shift
	}
	return uint32(rank)
}

// find returns the number of a value, and whether the axis has it.
func (a *axis) find(word uint32) (uint64, bool) {
	if a.list != nil {
		i, found := slices.BinarySearch(a.list, a.rank(word))
		return uint64(i), found
	}
	i := uint64(a.rank(word) - a.first)
	return i, i < a.size
}

// axesOf resolves a domain for a subject, with an axis for each input.
func axesOf(d ulp.Domain, s Subject) (axes []axis, err error) {
	axes = make([]axis, len(s.Numbers()))
	for input := range ir.MaxInputs {
		if values := *d.Of(input); input < len(axes) {
			axes[input], err = newAxis(s, input, values)
		} else if !values.All() {
			err = fmt.Errorf("%s has no operand %s", s.Name, ir.InputName(input))
		}
		if err != nil {
			return nil, err
		}
	}
	return axes, nil
}

func newAxis(s Subject, input int, values ulp.Values) (a axis, err error) {
	format, r := s.Format(input), values.Range
	if a.number = s.Numbers()[input]; a.number == ir.Real {
		a.shift = uint32(format.Dropped())
	}
	last, kind := int64(0), a.number.String()
	switch {
	case len(values.List) > 0:
		words := make([]uint32, len(values.List))
		for i, v := range values.List {
			if words[i], err = s.Word(input, v); err != nil {
				return a, err
			}
		}
		return a.listing(words), nil
	case !(r.Lo <= r.Hi):
		return a, fmt.Errorf("the range %v of %s is reversed or not a number: give the lower end first", r, ir.InputName(input))
	case a.number != ir.Real:
		lo, hi := s.limits(input)
		if !r.All() {
			lo, hi = max(lo, min(math.Ceil(r.Lo), hi+1)), min(hi, max(math.Floor(r.Hi), lo-1))
		}
		a.first, last = int64(lo), int64(hi)
	case r.All():
		a.first, last = math.MinInt32>>a.shift, math.MaxInt32>>a.shift
	case r.Lo == r.Hi && r.Lo != 0: // one value, which the author may have written with too many digits or too few
		return a.listing([]uint32{uint32(ulp.Round(r.Lo, format))}), nil
	default:
		a.first, last = a.within(r, format)
		kind = format.String()
	}
	if a.first > last {
		return a, fmt.Errorf("the range %v of %s holds no %s number", r, ir.InputName(input), kind)
	}
	a.size = uint64(last-a.first) + 1
	return a, nil
}

// within returns the ranks of the first and last float in a range. An end at zero takes in both zeros.
func (a *axis) within(r ulp.Range, format arch.Format) (first, last int64) {
	if r.Lo == 0 {
		r.Lo = math.Copysign(0, -1)
	}
	if r.Hi == 0 {
		r.Hi = 0
	}
	lo, hi := ulp.Round(r.Lo, format), ulp.Round(r.Hi, format)
	first, last = a.rank(uint32(lo)), a.rank(uint32(hi))
	if lo.Float() < r.Lo {
		first++
	}
	if hi.Float() > r.Hi {
		last--
	}
	return first, last
}

// listing returns an axis of the same kind with just some words.
func (a *axis) listing(words []uint32) axis {
	ranks := make([]int64, len(words))
	for i, word := range words {
		ranks[i] = a.rank(word)
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	return axis{number: a.number, shift: a.shift, size: uint64(len(ranks)), list: ranks}
}

// subset returns the axis of those candidates that a has, which may be none.
func (a *axis) subset(candidates []uint32) axis {
	return a.listing(slices.DeleteFunc(slices.Clone(candidates), func(word uint32) bool {
		_, found := a.find(word)
		return !found
	}))
}

// fill lists values from number i on.
func (a *axis) fill(out []uint32, i uint64) {
	word, step := a.at(i), uint32(1)<<a.shift
	if a.list != nil || (word^a.at(i+uint64(len(out))-1))&float.SignBit != 0 { // the words are not equally spaced
		for lane := range out {
			out[lane] = a.at(i + uint64(lane))
		}
		return
	}
	if word&float.SignBit != 0 && a.number == ir.Real {
		step = -step
	}
	for lane := range out {
		out[lane] = word
		word += step
	}
}

// ends returns the lowest and highest value.
func (a *axis) ends() (lo, hi float64) {
	return ulp.Value(a.number, a.at(0)), ulp.Value(a.number, a.at(a.size-1))
}
