package ulp

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// A Bound promises accuracy on a domain.
type Bound struct {
	Dst arch.Format // zero for every format
	// When keeps the bound to some values of boolean template parameters, as in "APPROXIMATION_MODE=true".
	When ir.Variant
	// These restrict the inputs, in the order in which the kernel's body takes them.
	X, Y, Z, U, V, W, P, Q Range

	// A result must be within one of these limits, whichever is widest there: so many units in the last place, so much
	// in all, or such a share of the exact value. With none of them it must be exact, as suits an integer.
	// Within MaxAbs, a wrong zero or sign is no fault.
	MaxULP, MaxAbs, MaxRel float64
	// Exact also promises the exact result wherever the format can hold it.
	Exact bool
	// CorrectlyRounded promises the nearest number of the format, with ties to even. It needs no limit beside it.
	CorrectlyRounded bool
	// EitherZero lets a result that is rightly zero have either sign.
	EitherZero bool
	// Monotonic promises that the result never moves the other way as x grows. Alone, it promises no accuracy.
	Monotonic Direction
}

// A Direction is Rising or Falling. Staying level counts as both.
type Direction int8

// The directions.
const (
	Rising  Direction = 1
	Falling Direction = -1
)

// LimitsError is false for a bound that only promises a direction.
func (b Bound) LimitsError() bool {
	return b.Monotonic == 0 || b.MaxULP+b.MaxAbs+b.MaxRel > 0 || b.Exact || b.CorrectlyRounded
}

// Tolerance returns the error, in ULPs of a format, that b allows at an exact value.
func (b Bound) Tolerance(exact float64, dst arch.Format) float64 {
	limit, p := b.MaxULP, float.PrecisionOf(dst)
	if b.MaxAbs+b.MaxRel > 0 && !math.IsNaN(exact) {
		size := min(max(math.Abs(exact), float.MinNormal), p.Largest())
		limit = max(limit, max(b.MaxAbs, b.MaxRel*size)*p.PerULP(size))
	}
	if b.CorrectlyRounded && (limit == 0 || limit > 0.5) {
		limit = 0.5
	}
	if limit == 0 {
		return 0
	}
	// The reference's own error must not fail a kernel, as it otherwise would beside a tie.
	return limit + p.FromFP32(float.NegligibleULP)
}

// Limits spells what b promises of the error, as "0.6 ULP or 1e-05 absolute".
func (b Bound) Limits() string {
	var parts []string
	for i, limit := range []float64{b.MaxULP, b.MaxAbs, b.MaxRel} {
		if limit > 0 {
			parts = append(parts, BitsOf(limit).String()+[]string{" ULP", " absolute", " relative"}[i])
		}
	}
	if b.CorrectlyRounded {
		return "correctly rounded"
	}
	return cmp.Or(strings.Join(parts, " or "), "exact")
}

// Promise is Limits, and then any direction and any freedom in the sign of zero.
func (b Bound) Promise() string {
	var parts []string
	if b.LimitsError() {
		parts = append(parts, b.Limits())
	}
	if b.Monotonic != 0 {
		parts = append(parts, map[Direction]string{Rising: "rising", Falling: "falling"}[b.Monotonic])
	}
	if b.EitherZero {
		parts = append(parts, "either zero")
	}
	return strings.Join(parts, ", ")
}

// AppliesTo says whether b binds a kernel built for dst.
func (b Bound) AppliesTo(dst arch.Format) bool { return b.Dst.Admits(dst) }

// Domain returns the inputs that b covers.
func (b Bound) Domain() (d Domain) {
	for input, r := range [ir.MaxInputs]Range{b.X, b.Y, b.Z, b.U, b.V, b.W, b.P, b.Q} {
		d.Of(input).Range = r
	}
	return d
}

// A Range is the closed interval from Lo to Hi. The zero Range holds every input, NaN included.
type Range struct{ Lo, Hi float64 }

// At is the Range that holds one value. At(0) holds both zeros, and nothing else.
func At(v float64) Range {
	if v == 0 {
		return Range{Lo: math.Copysign(0, -1)}
	}
	return Range{v, v}
}

// All says that r is the zero Range.
func (r Range) All() bool { return math.Float64bits(r.Lo)|math.Float64bits(r.Hi) == 0 }

// Contains says whether v lies in r.
func (r Range) Contains(v float64) bool { return r.All() || r.Lo <= v && v <= r.Hi }

func (r Range) String() string {
	switch {
	case r.All():
		return "all"
	case r.Lo == r.Hi:
		return "{" + brief(r.Hi) + "}"
	}
	return fmt.Sprintf("[%s, %s]", brief(r.Lo), brief(r.Hi))
}

// brief prints a number with no more digits than its precision needs.
func brief(v float64) string {
	if float64(float32(v)) == v || math.IsNaN(v) {
		return BitsOf(v).String()
	}
	return fmt.Sprint(v)
}

// Values are the values of one input: List if it is not empty, and otherwise all in Range.
// Listed floats are rounded to the input's format.
type Values struct {
	Range Range
	List  []float64
}

// Only lists an input's values.
func Only(values ...float64) Values { return Values{List: values} }

// All says that v leaves the input free.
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
		texts[i] = brief(value)
	}
	return "{" + strings.Join(texts, ", ") + "}"
}

// A Domain restricts a kernel's inputs, in the order in which its body takes them. The zero Domain holds every input.
type Domain struct{ X, Y, Z, U, V, W, P, Q Values }

// Of returns the values of an input, by its number from 0.
func (d *Domain) Of(input int) *Values {
	return [ir.MaxInputs]*Values{&d.X, &d.Y, &d.Z, &d.U, &d.V, &d.W, &d.P, &d.Q}[input]
}

// All says that d leaves every input free.
func (d Domain) All() bool { return d.restrictions() == nil }

func (d Domain) String() string {
	if d.All() {
		return "all inputs"
	}
	return strings.Join(d.restrictions(), ", ")
}

func (d Domain) restrictions() (parts []string) {
	for input := range ir.MaxInputs {
		if values := d.Of(input); !values.All() {
			parts = append(parts, ir.InputName(input)+" in "+values.String())
		}
	}
	return parts
}
