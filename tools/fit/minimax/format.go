package minimax

import "math"

// A Format is the set of numbers that a coefficient is chosen from.
type Format uint8

// The formats. BF16 is free as an addend or factor; BF16 and FP16 take one load, and FP32 two.
const (
	Fixed Format = iota // not fitted at all
	BF16
	FP16
	FP32
	Real // not rounded: shows what the rounding costs
)

var formats = [...]struct {
	bits           int // of the significand
	minExp, maxExp int
}{
	BF16: {8, -126, 127},
	FP16: {11, -15, 16}, // SFPLOADI spends no exponent on zero or infinity
	FP32: {24, -126, 127},
	Real: {53, -1022, 1023},
}

// Holds reports whether the format has the value. Zero is always there, as a constant register.
func (f Format) Holds(value float64) bool {
	if value == 0 || f == Fixed {
		return true
	}
	below, _ := f.around(value)
	exp := math.Ilogb(value)
	return below == value && formats[f].minExp <= exp && exp <= formats[f].maxExp
}

// around returns the neighbours below <= value < above.
func (f Format) around(value float64) (below, above float64) {
	if value == 0 {
		return 0, math.Ldexp(1, formats[f].minExp)
	}
	spacing := math.Ldexp(1, math.Ilogb(value)+1-formats[f].bits)
	below = math.Floor(value/spacing) * spacing
	return below, below + spacing
}

func (f Format) next(value, towards float64) float64 {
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
