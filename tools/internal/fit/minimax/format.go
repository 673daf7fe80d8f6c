package minimax

import (
	"math"
	"slices"
)

// A Format is the set of numbers that a coefficient is chosen from.
type Format uint8

// The formats, cheapest first. BF16 is free as an addend or factor; BF16 and FP16 take one load, and FP32 two.
const (
	Fixed Format = iota // not fitted at all
	BF16
	FP16
	FP32
	OneLoad // FP16, or beyond its range BF16
)

type formatSpec struct {
	name           string
	precision      int // bits of the significand
	minExp, maxExp int
}

var formats = []formatSpec{
	Fixed: {name: "fixed"},
	BF16:  {"bf16", 8, -126, 127},
	FP16:  {"fp16", 11, -15, 16}, // SFPLOADI spends no exponent on zero or infinity
	FP32:  {"fp32", 24, -126, 127},
}

func (f Format) String() string { return f.at(1).name }

// WithPrecision returns the format that has so many bits of significand.
func WithPrecision(bits int) Format {
	return Format(slices.IndexFunc(formats, func(spec formatSpec) bool { return spec.precision == bits }))
}

// Cheapest returns the first format that holds an fp32 value.
func Cheapest(value float64) Format {
	for _, f := range []Format{BF16, FP16} {
		if f.Holds(value) {
			return f
		}
	}
	return FP32
}

func (spec formatSpec) reaches(value float64) bool {
	return spec.minExp <= math.Ilogb(value) && math.Ilogb(value) <= spec.maxExp
}

// at describes the format's numbers near a value.
func (f Format) at(value float64) formatSpec {
	switch {
	case f != OneLoad:
		return formats[f]
	case formats[FP16].reaches(value):
		return formats[FP16]
	}
	return formats[BF16]
}

// Holds reports whether the format has the value. Zero is always there, as a constant register.
func (f Format) Holds(value float64) bool {
	below, _ := f.around(value)
	return value == 0 || below == value && f.at(value).reaches(value)
}

// Spacing returns the distance between the format's numbers near a value.
func (f Format) Spacing(value float64) float64 {
	if value == 0 {
		return math.Ldexp(1, f.at(value).minExp)
	}
	return math.Ldexp(1, math.Ilogb(value)+1-f.at(value).precision)
}

// around returns the neighbours below <= value < above.
func (f Format) around(value float64) (below, above float64) {
	spacing := f.Spacing(value)
	below = math.Floor(value/spacing) * spacing
	return below, below + spacing
}

// Next returns the neighbour of one of the format's numbers.
func (f Format) Next(value, towards float64) float64 {
	if value == 0 {
		return math.Copysign(f.Spacing(0), towards)
	}
	below, above := f.around(math.Nextafter(value, towards))
	if towards > value {
		return above
	}
	return below
}

// reach is how many values to try on each side of the ideal one.
func (f Format) reach() int {
	if f == FP32 {
		return 2
	}
	return 16
}
