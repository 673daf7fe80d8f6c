package ulp

import (
	"math"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

// The built-in references. Each returns a number that fp32 can hold only when
// that is the true result, so "exact wherever representable" can be judged.
var (
	// Pow is x^y with the special cases of C99.
	Pow Reference = powReference{}
	// Exp2 is 2^x.
	Exp2 Reference = exp2Reference{}
	// Log2 is the base-2 logarithm.
	Log2 Reference = log2Reference{}
)

// Func1 makes a Reference of a function such as [math.Tanh]. It must be good to
// about 2^-35, and safe for concurrent use.
func Func1(f func(x float64) float64) Reference { return unaryFunc(f) }

// Func2 is Func1 for a kernel with two operands.
func Func2(f func(x, y float64) float64) Reference { return binaryFunc(f) }

type unaryFunc func(x float64) float64

func (f unaryFunc) Exact(x, _ []uint32, want []float64) {
	for i, bits := range x {
		want[i] = f(operand(bits))
	}
}

type binaryFunc func(x, y float64) float64

func (f binaryFunc) Exact(x, y []uint32, want []float64) {
	for i, bits := range x {
		want[i] = f(operand(bits), operand(wordOf(y, i)))
	}
}

// Op returns the name of the mathematical function that s computes: pow, exp2,
// log2, or else the kernel's own name.
func (s Subject) Op() string {
	switch s.Reference.(type) {
	case powReference:
		return "pow"
	case exp2Reference:
		return "exp2"
	case log2Reference:
		return "log2"
	}
	return s.Name
}

// operands returns how many operands a reference reads, or 0 if that is unknown.
func operands(reference Reference) int {
	switch reference.(type) {
	case powReference, binaryFunc:
		return 2
	case exp2Reference, log2Reference, unaryFunc:
		return 1
	}
	return 0
}

type exp2Reference struct{}

func (exp2Reference) Exact(x, _ []uint32, want []float64) {
	powers([]uint32{twoBits}, x, want[:len(x)])
}

type log2Reference struct{}

func (log2Reference) Exact(x, _ []uint32, want []float64) {
	want = want[:len(x)]
	lanes.Log2s(x, want)
	for i, bits := range x {
		switch {
		case !isNormal(bits):
			want[i] = math.Log(operand(bits))
		case bits&signBit != 0:
			want[i] = math.NaN()
		case midpoints.holds(want[i]) && bits&mantissaField != 0:
			want[i] = nudge(want[i])
		}
	}
}

// nudge moves an inexact result that happens to look exact by one float64 step.
func nudge(v float64) float64 { return math.Float64frombits(math.Float64bits(v) + 1) }

// wordOf and span index an operand that may be one word for all lanes.
func wordOf(words []uint32, lane int) uint32 { return words[min(lane, len(words)-1)] }

func span(words []uint32, first, end int) []uint32 {
	if len(words) == 1 {
		return words
	}
	return words[first:end]
}
