// Package parity finds out what a rounding point changes. It compiles two kernels,
// or one with and without a named rounding point, and runs both on the interpreter.
package parity

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

const maxExamples = 5

// A Side is a kernel, with the rounding point named by Without left out if there is one.
type Side struct {
	Kernel  *dsl.Kernel
	Without string
}

func (s Side) String() string {
	if s.Without == "" {
		return s.Kernel.Name
	}
	return fmt.Sprintf("%s without %q", s.Kernel.Name, s.Without)
}

// A Comparison is two sides, and what to run them on.
type Comparison struct {
	A, B   Side
	Target dsl.Target
	// X lists the inputs, or gives the range in which to seek the results' rounding boundaries.
	X ulp.Values
	// Y is the second operand of a kernel that takes one.
	Y       float64
	Options compile.Options
}

// An Example is an input on which the sides differ.
type Example struct {
	X ulp.Bits `json:"x"`
	A ulp.Bits `json:"a"`
	B ulp.Bits `json:"b"`
}

// Difference is |A - B|.
func (e Example) Difference() float64 { return math.Abs(e.A.Float() - e.B.Float()) }

// Relative is the difference as a share of the larger result.
func (e Example) Relative() float64 {
	if e.Difference() == 0 {
		return 0 // the two zeros
	}
	return e.Difference() / max(math.Abs(e.A.Float()), math.Abs(e.B.Float()))
}

// A Largest is the greatest difference by some measure, and the first input that shows it.
type Largest struct {
	Size float64 `json:"size"`
	Example
}

// A Formula is what one side computes.
type Formula struct {
	Name string `json:"name"`
	// Expression has a line for each value that is used twice or is long, and then the result.
	Expression []string `json:"expression"`
}

// A Result says how two sides differ. Results differ if their bits do, but all NaNs are alike.
type Result struct {
	Chip   string    `json:"arch"`
	Dst    string    `json:"dst"`
	A      Formula   `json:"a"`
	B      Formula   `json:"b"`
	Y      *ulp.Bits `json:"y,omitempty"`
	Inputs string    `json:"inputs"`
	Cases  int       `json:"cases"`
	Differ int       `json:"differ"`
	// NotFinite counts the differences that involve an infinity or a NaN. The largest ones leave those out.
	NotFinite       int       `json:"not_finite"`
	Largest         *Largest  `json:"largest,omitempty"`
	LargestRelative *Largest  `json:"largest_relative,omitempty"`
	Examples        []Example `json:"examples"`
}

// Run compiles both sides and compares them.
func (c Comparison) Run(ctx context.Context) (*Result, error) {
	if c.A.Kernel.Shape() != c.B.Kernel.Shape() {
		return nil, fmt.Errorf("%s and %s do not take the same operands", c.A, c.B)
	}
	a, err := c.prepare(c.A)
	if err != nil {
		return nil, err
	}
	b, err := c.prepare(c.B)
	if err != nil {
		return nil, err
	}
	inputs, description, err := c.inputs(ctx, a, b)
	if err != nil {
		return nil, err
	}
	fromA, err := a.results(inputs)
	if err != nil {
		return nil, err
	}
	fromB, err := b.results(inputs)
	if err != nil {
		return nil, err
	}
	var differing []Example
	for i, x := range inputs {
		if fromA[i] != fromB[i] {
			differing = append(differing, Example{ulp.Bits(x), ulp.Bits(fromA[i]), ulp.Bits(fromB[i])})
		}
	}
	r := &Result{Chip: c.Target.Chip.Name, Dst: c.Target.Dst.String(), A: a.formula, B: b.formula, Inputs: description, Cases: len(inputs)}
	if a.shape != ulp.Unary {
		r.Y = &a.y
	}
	r.summarize(differing)
	return r, nil
}

func (r *Result) summarize(differing []Example) {
	r.Differ, r.Examples = len(differing), []Example{}
	for i, n := 0, min(maxExamples, len(differing)); i < n; i++ {
		r.Examples = append(r.Examples, differing[i*len(differing)/n])
	}
	keep := func(largest **Largest, size float64, e Example) {
		if *largest == nil || size > (*largest).Size {
			*largest = &Largest{size, e}
		}
	}
	for _, e := range differing {
		if !(e.Difference() < math.Inf(1)) {
			r.NotFinite++
			continue
		}
		keep(&r.Largest, e.Difference(), e)
		keep(&r.LargestRelative, e.Relative(), e)
	}
}

// A runnable is a compiled side.
type runnable struct {
	formula  Formula
	evaluate ulp.Evaluator
	shape    ulp.Shape
	y        ulp.Bits
}

func (c Comparison) prepare(side Side) (*runnable, error) {
	target := c.Target
	target.Without = side.Without
	program, err := side.Kernel.Build(target)
	if err != nil {
		return nil, err
	}
	if side.Without != "" && !slices.Contains(program.RoundingPoints, side.Without) {
		return nil, fmt.Errorf("%s has no rounding point %q for %s, %s", side.Kernel.Name, side.Without, target.Chip, target.Dst)
	}
	routine, err := compile.Entry(side.Kernel, target, c.Options)
	if err != nil {
		return nil, err
	}
	subject := routine.Subject()
	r := &runnable{evaluate: subject.NewEvaluator(), shape: subject.Shape, y: ulp.Round(c.Y, subject.YFormat())}
	body, _ := program.Choose(r.shape.Word(r.y.Float()))
	r.formula = Formula{side.String(), expression(program, program.Bodies[body], c.Options.Sources)}
	return r, nil
}

// results runs the side, and makes all NaNs one.
func (r *runnable) results(x []uint32) ([]uint32, error) {
	var y []uint32
	switch r.shape {
	case ulp.Unary:
	case ulp.Binary:
		y = slices.Repeat([]uint32{uint32(r.y)}, len(x))
	default:
		y = []uint32{r.shape.Word(r.y.Float())}
	}
	out := make([]uint32, len(x))
	if len(x) == 0 {
		return out, nil
	}
	err := r.evaluate(x, y, out)
	for i, bits := range out {
		if bits&^signBit > 0x7f800000 {
			out[i] = 0x7fc00000
		}
	}
	return out, err
}
