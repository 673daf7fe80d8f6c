package ulp

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/ir"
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
	Pow = Batched("pow", 2, func(in [][]uint32, want []float64) { powers(in[0], in[1], want) })
	// Exp2 is 2^x.
	Exp2 = unary("exp2", exp2s)
	// Log2 is the base-2 logarithm.
	Log2 = unary("log2", log2s)
)

// Func1 makes a Reference of a function such as [math.Tanh]. It must be good to
// about 2^-35, and safe for concurrent use.
func Func1(f func(x float64) float64) Reference {
	return &function{inputs: 1, exact: func(s ir.Signature, in [][]uint32, want []float64) {
		for lane, word := range in[0] {
			want[lane] = f(argument(s.Operands[0], word))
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
	return &function{inputs: inputs, exact: func(s ir.Signature, in [][]uint32, want []float64) {
		numbers, values := s.Inputs(), make([]float64, inputs)
		for lane := range want {
			for i, words := range in {
				values[i] = argument(numbers[i], wordOf(words, lane))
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
	return &function{inputs: inputs, exact: func(s ir.Signature, in [][]uint32, want []float64) {
		numbers, values := s.Inputs(), make([]int64, inputs)
		for lane := range want {
			for i, words := range in {
				if values[i] = int64(wordOf(words, lane)); numbers[i] == ir.Int32 {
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

// argument returns the number that a kernel sees in a word.
func argument(number ir.Number, word uint32) float64 {
	if number == ir.Real {
		return operand(word)
	}
	return Value(number, word)
}

// Batched makes a Reference of a function that fills want for a whole batch, which is the fast way.
// Its inputs are as [Reference.Exact] takes them. Files of cases know the function by its name.
func Batched(name string, inputs int, exact func(in [][]uint32, want []float64)) Reference {
	return &function{name, inputs, func(s ir.Signature, in [][]uint32, want []float64) {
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

// A function is a Reference that knows how many inputs it takes, and reads their words as a signature says.
type function struct {
	name   string
	inputs int
	exact  func(s ir.Signature, in [][]uint32, want []float64)
}

func (f *function) Exact(x, y []uint32, want []float64) {
	f.exact(ir.Signature{Operands: make([]ir.Number, f.inputs)}, [][]uint32{x, y}[:f.inputs], want[:len(x)])
}

// function returns the subject's reference in the general form.
func (s Subject) function() *function {
	if f, ok := s.Reference.(*function); ok {
		return f
	}
	inputs := min(len(s.Numbers()), 2)
	return Batched("", inputs, func(in [][]uint32, want []float64) {
		s.Reference.Exact(in[0], append(in[:inputs:inputs], nil)[1], want)
	}).(*function)
}

func arity(s Subject) int {
	if s.Reference == nil {
		return len(s.Numbers())
	}
	return s.function().inputs
}

// Exact fills want with the reference's results for a batch.
func (s Subject) Exact(in [][]uint32, want []float64) {
	s.function().exact(ir.Signature{Operands: s.Numbers(), Result: s.Signature.Result}, in, want)
}

// Op returns the name of the mathematical function that s computes, such as pow, or else the kernel's own name.
func (s Subject) Op() string {
	if name := s.function().name; name != "" {
		return name
	}
	return s.Name
}

// nudge moves an inexact result that happens to look exact by one float64 step.
func nudge(v float64) float64 { return math.Float64frombits(math.Float64bits(v) + 1) }
