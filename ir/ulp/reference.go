package ulp

import (
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// A Reference gives exact results, to well under 0.001 ULP of fp32.
// A type of your own serves a kernel of one or two inputs; [FuncN] and [Batched] serve any.
type Reference interface {
	// Exact fills want. x and y hold fp32 bits, also for an integer input. y is nil for a kernel with one
	// input, and one word if it is a scalar. Subnormals count as zero of the same sign.
	// A value that fp32 can hold is taken to be the true result, and not a rounding of it.
	Exact(x, y []uint32, want []float64)
}

// The built-in references. Each returns a number that fp32 can hold only when
// that is the true result, so "exact wherever representable" can be judged.
var (
	// Pow is x^y with the special cases of C99.
	Pow = builtin("pow", 2, func(in [][]uint32, want []float64) { powers(in[0], in[1], want) })
	// Exp2 is 2^x.
	Exp2 = unary("exp2", exp2s)
	// Log2 is the base-2 logarithm.
	Log2 = unary("log2", func(x []uint32, want []float64) { logarithms(x, want, 1) })
)

// Func1 makes a Reference of a function such as [math.Tanh]. It must be good to
// about 2^-35, and safe for concurrent use.
func Func1(f func(x float64) float64) Reference {
	return &Resolved{Inputs: 1, Fill: func(s ir.Signature, in [][]uint32, want []float64) {
		for lane, word := range in[0] {
			want[lane] = f(Argument(s.Operands[0], word))
		}
	}}
}

// Func2 is Func1 for a kernel with two inputs.
func Func2(f func(x, y float64) float64) Reference {
	return FuncN(2, func(in []float64) float64 { return f(in[0], in[1]) })
}

// Func3 is Func1 for a kernel with three inputs.
func Func3(f func(x, y, z float64) float64) Reference {
	return FuncN(3, func(in []float64) float64 { return f(in[0], in[1], in[2]) })
}

// FuncN is Func1 for any number of inputs, in the order in which the kernel's body takes them.
func FuncN(inputs int, f func(in []float64) float64) Reference {
	return &Resolved{Inputs: inputs, Fill: func(s ir.Signature, in [][]uint32, want []float64) {
		numbers, values := s.Inputs(), make([]float64, inputs)
		for lane := range want {
			for i, words := range in {
				values[i] = Argument(numbers[i], float.WordOf(words, lane))
			}
			want[lane] = f(values)
		}
	}}
}

// Int1 makes a Reference for a kernel of integers. f's result wraps to the kernel's type.
func Int1(f func(x int64) int64) Reference {
	return IntN(1, func(in []int64) int64 { return f(in[0]) })
}

// Int2 is Int1 for a kernel with two inputs.
func Int2(f func(x, y int64) int64) Reference {
	return IntN(2, func(in []int64) int64 { return f(in[0], in[1]) })
}

// IntN is Int1 for any number of inputs. A float input is given as its bits.
// To leave some results open, such as a quotient by zero, use [FuncN] and return NaN for them.
func IntN(inputs int, f func(in []int64) int64) Reference {
	return &Resolved{Inputs: inputs, Fill: func(s ir.Signature, in [][]uint32, want []float64) {
		numbers, values := s.Inputs(), make([]int64, inputs)
		for lane := range want {
			for i, words := range in {
				if values[i] = int64(float.WordOf(words, lane)); numbers[i] == ir.Int32 {
					values[i] = int64(int32(values[i]))
				}
			}
			result := f(values)
			if want[lane] = float64(result); s.Result != ir.Real {
				want[lane] = Value(s.Result, uint32(result)&(1<<s.Result.Width()-1))
			}
		}
	}}
}

// Argument returns the number that a kernel sees in a word.
func Argument(number ir.Number, word uint32) float64 {
	if number == ir.Real {
		return float.Operand(word)
	}
	return Value(number, word)
}

// Batched makes a Reference of a function that fills want for a whole batch, which is the fast way.
// Its inputs are as [Reference.Exact] takes them. Files of cases know the function by its name.
func Batched(name string, inputs int, exact func(in [][]uint32, want []float64)) Reference {
	return &Resolved{Name: name, Inputs: inputs, Fill: func(s ir.Signature, in [][]uint32, want []float64) {
		for i, number := range s.Inputs() {
			if number != ir.Real {
				in = slices.Clone(in)
				in[i] = slices.Clone(in[i])
				for lane, word := range in[i] {
					in[i][lane] = Word(ir.Real, Value(number, word))
				}
			}
		}
		exact(in, want)
	}}
}

// A Resolved is a Reference that knows how many inputs it takes, and reads their words as a signature says.
type Resolved struct {
	Name   string // of the mathematical function, if it has one
	Inputs int
	// Definition decides every value, together with this package's source. It is empty for a user's Go code.
	Definition string
	Fill       func(s ir.Signature, in [][]uint32, want []float64)
}

func (f *Resolved) Exact(x, y []uint32, want []float64) {
	f.Fill(ir.Signature{Operands: make([]ir.Number, f.Inputs)}, [][]uint32{x, y}[:f.Inputs], want[:len(x)])
}

// Resolve returns any reference in the general form. One of a user's own type is given up to two of a kernel's inputs.
func Resolve(r Reference, inputs int) *Resolved {
	if f, ok := r.(*Resolved); ok {
		return f
	}
	inputs = min(inputs, 2)
	return Batched("", inputs, func(in [][]uint32, want []float64) {
		r.Exact(in[0], append(in[:inputs:inputs], nil)[1], want)
	}).(*Resolved)
}

// builtin is Batched for a function of this package.
func builtin(name string, inputs int, exact func(in [][]uint32, want []float64)) Reference {
	return defined(fmt.Sprint(name, " of ", inputs), Batched(name, inputs, exact))
}

func defined(definition string, r Reference) Reference {
	r.(*Resolved).Definition = definition
	return r
}

// nudge moves an inexact result that happens to look exact by one float64 step.
func nudge(v float64) float64 { return math.Float64frombits(math.Float64bits(v) + 1) }
