package ulp

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// Values are the values of one operand: List if it is not empty, and otherwise all in Range.
// Listed values are rounded to the operand's format.
type Values struct {
	Range Range
	List  []float64
}

// Only lists an operand's values.
func Only(values ...float64) Values { return Values{List: values} }

// All says that v leaves the operand free.
func (v Values) All() bool { return len(v.List) == 0 && v.Range.All() }

func (v Values) String() string {
	const shown = 8
	if len(v.List) == 0 {
		return v.Range.String()
	}
	if len(v.List) > shown {
		return fmt.Sprintf("%d values from %v to %v", len(v.List), BitsOf(v.List[0]), BitsOf(v.List[len(v.List)-1]))
	}
	texts := make([]string, len(v.List))
	for i, value := range v.List {
		texts[i] = BitsOf(value).String()
	}
	return "{" + strings.Join(texts, ", ") + "}"
}

// A Domain restricts a kernel's operands. The zero Domain holds every input.
type Domain struct{ X, Y Values }

func (d Domain) String() string {
	var parts []string
	if !d.X.All() {
		parts = append(parts, "x in "+d.X.String())
	}
	if !d.Y.All() {
		parts = append(parts, "y in "+d.Y.String())
	}
	if parts == nil {
		return "all inputs"
	}
	return strings.Join(parts, ", ")
}

// key orders bit patterns by value, with the NaNs of each sign beyond its infinity.
func key(bits uint32) uint32 { return bits ^ (uint32(int32(bits)>>31) | signBit) }

func fromKey(key uint32) uint32 { return key ^ (uint32(int32(^key)>>31) | signBit) }

// An axis numbers the values that one operand can take, in rising order.
type axis struct {
	format arch.Format
	size   uint64
	keys   []uint32 // for a list
	first  uint32   // for a range: the first key, without the bits that the format lacks
	shift  uint32   // how many bits the format lacks
}

// axes resolves a domain for a subject. A Unary kernel's y is the single value 0.
func (d Domain) axes(s Subject) (x, y axis, err error) {
	if x, err = newAxis("x", d.X, s.XFormat()); err != nil {
		return x, y, err
	}
	switch s.Shape {
	case Unary:
		if !d.Y.All() {
			return x, y, fmt.Errorf("%s has no operand y", s.Name)
		}
		y, err = newAxis("y", Only(0), arch.FP32)
	case WithCount:
		y, err = countAxis(d.Y)
	default:
		y, err = newAxis("y", d.Y, s.YFormat())
	}
	return x, y, err
}

// XFormat returns the format of x.
func (s Subject) XFormat() arch.Format {
	if s.wide {
		return arch.FP32
	}
	return s.Dst
}

// YFormat returns the format of y: x's for a Binary kernel, and fp32 for a scalar.
func (s Subject) YFormat() arch.Format {
	if s.Shape == Binary {
		return s.XFormat()
	}
	return arch.FP32
}

func newAxis(name string, values Values, format arch.Format) (axis, error) {
	a := axis{format: format, shift: uint32(fp32 - precisionOf(format))}
	r := values.Range
	switch {
	case len(values.List) > 0:
		for _, v := range values.List {
			a.keys = append(a.keys, key(uint32(Round(v, format))))
		}
		slices.Sort(a.keys)
		a.keys = slices.Compact(a.keys)
		a.size = uint64(len(a.keys))
		return a, nil
	case r.All():
		a.size = 1 << (32 - a.shift)
		return a, nil
	case !(r.Lo <= r.Hi):
		return a, fmt.Errorf("the range %v of %s is reversed or not a number: give the lower end first", r, name)
	}
	if r.Lo == 0 {
		r.Lo = math.Copysign(0, -1)
	}
	if r.Hi == 0 {
		r.Hi = 0
	}
	lo, hi := Round(r.Lo, format), Round(r.Hi, format)
	first, last := key(uint32(lo))>>a.shift, key(uint32(hi))>>a.shift
	if lo.Float() < r.Lo {
		first++
	}
	if hi.Float() > r.Hi {
		last--
	}
	if first > last {
		return a, fmt.Errorf("the range %v of %s holds no %v number", r, name, format)
	}
	a.first, a.size = first, uint64(last-first)+1
	return a, nil
}

// Counts are passed to references as fp32, which holds every integer up to maxCount.
const (
	maxCount      = 1 << 24
	maxCountRange = 1 << 16
)

// countAxis lists unsigned integers. With no restriction, those up to 64 stand for all.
func countAxis(values Values) (axis, error) {
	counts := values.List
	if len(counts) == 0 {
		r := values.Range
		if r.All() {
			r = Range{0, 64}
		}
		first, last := max(math.Ceil(r.Lo), 0), math.Floor(r.Hi)
		if !(first <= last && last-first < maxCountRange) {
			return axis{}, fmt.Errorf("the range %v of y must hold from 1 to %d unsigned integers", r, maxCountRange)
		}
		for n := range int(last-first) + 1 {
			counts = append(counts, first+float64(n))
		}
	}
	for _, n := range counts {
		if err := checkCount(n); err != nil {
			return axis{}, err
		}
	}
	return newAxis("y", Only(counts...), arch.FP32)
}

func checkCount(n float64) error {
	if n < 0 || n > maxCount || n != math.Trunc(n) {
		return fmt.Errorf("y is a count here, and %v is not an integer from 0 to %d", n, maxCount)
	}
	return nil
}

// at returns value number i.
func (a *axis) at(i uint64) uint32 {
	if a.keys != nil {
		return fromKey(a.keys[i])
	}
	shift := a.shift & 31
	return fromKey((a.first+uint32(i))<<shift) >> shift << shift
}

// run says whether values i to i+n-1 are equally spaced bit patterns, and if so returns the first and the step.
func (a *axis) run(i, n uint64) (first, step uint32, ok bool) {
	first, step = a.at(i), 1<<a.shift
	if first&signBit != 0 {
		step = -step
	}
	return first, step, n == 1 || a.keys == nil && (first^a.at(i+n-1))&signBit == 0
}

// fill lists values from number i on.
func (a *axis) fill(out []uint32, i uint64) {
	if bits, step, ok := a.run(i, uint64(len(out))); ok {
		for lane := range out {
			out[lane] = bits
			bits += step
		}
		return
	}
	for lane := range out {
		out[lane] = a.at(i + uint64(lane))
	}
}

// find returns the number of a value, cut to the axis's format, and whether the axis has it.
func (a *axis) find(bits uint32) (uint64, bool) {
	if a.keys != nil {
		i, found := slices.BinarySearch(a.keys, key(bits))
		return uint64(i), found
	}
	i := uint64(key(bits)>>a.shift - a.first)
	return i, i < a.size
}

// ends returns the lowest and highest value.
func (a *axis) ends() (lo, hi float64) { return Bits(a.at(0)).Float(), Bits(a.at(a.size - 1)).Float() }

// subset returns the axis of those candidates that a has, which may be none.
func (a *axis) subset(candidates []uint32) axis {
	sub := axis{format: a.format, shift: a.shift}
	for _, bits := range candidates {
		if i, ok := a.find(bits); ok {
			sub.keys = append(sub.keys, key(a.at(i)))
		}
	}
	slices.Sort(sub.keys)
	sub.keys = slices.Compact(sub.keys)
	sub.size = uint64(len(sub.keys))
	return sub
}
