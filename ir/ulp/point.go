package ulp

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// Word returns the word that stands for v. A float is rounded to fp32, and an integer wraps.
func Word(number ir.Number, v float64) uint32 {
	if number == ir.Real {
		return uint32(BitsOf(v))
	}
	return uint32(int64(v)) & (1<<number.Width() - 1)
}

// Value returns the number that a word stands for.
func Value(number ir.Number, word uint32) float64 {
	switch number {
	case ir.Real:
		return Bits(word).Float()
	case ir.Int32:
		return float64(int32(word))
	}
	return float64(word)
}

// Text returns the shortest text that reads back as a word.
func Text(number ir.Number, word uint32) string {
	if number == ir.Real {
		return Bits(word).String()
	}
	return strconv.FormatFloat(Value(number, word), 'f', 0, 64)
}

// A Point is a word for each of a kernel's inputs.
type Point [ir.MaxInputs]uint32

// PointOf returns one lane of a batch.
func PointOf(in [][]uint32, lane int) (p Point) {
	for input, words := range in {
		p[input] = float.WordOf(words, lane)
	}
	return p
}

// Batch returns a batch of one lane, for a kernel with so many inputs.
func (p Point) Batch(inputs int) [][]uint32 {
	in := make([][]uint32, inputs)
	for i := range in {
		in[i] = p[i : i+1]
	}
	return in
}

// Describe spells the point for a message, as "x = 2, y = 0.5".
func (p Point) Describe(numbers []ir.Number) string {
	parts := make([]string, len(numbers))
	for i, number := range numbers {
		parts[i] = ir.InputName(i) + " = " + Text(number, p[i])
	}
	return strings.Join(parts, ", ")
}

// Flags spells the point for a command line, as -x 2 -y 0.5.
func (p Point) Flags(numbers []ir.Number) (args []string) {
	for i, number := range numbers {
		args = append(args, "-"+ir.InputName(i), Text(number, p[i]))
	}
	return args
}

// A Mismatch is an input on which two runs gave different words.
type Mismatch struct {
	Lane          int
	Input         Point
	First, Second uint32
	// Distance counts the fp32 numbers, or the integers, from one result to the other.
	// It is zero between two NaNs or two zeros, and a NaN is further from a number than any other number is.
	Distance int64
}

// Mismatches compares the results of two runs of one batch.
func Mismatches(result ir.Number, in [][]uint32, first, second []uint32) iter.Seq[Mismatch] {
	place := func(word uint32) int64 {
		switch v := Value(result, word); {
		case result != ir.Real:
			return int64(v)
		case math.IsNaN(v):
			return 1 << 40
		}
		return int64(arch.Rank(word)) + int64(word>>31) // which puts -0 with +0
	}
	return func(yield func(Mismatch) bool) {
		for lane, a := range first {
			if b := second[lane]; a != b && !yield(Mismatch{lane, PointOf(in, lane), a, b, max(place(a)-place(b), place(b)-place(a))}) {
				return
			}
		}
	}
}
