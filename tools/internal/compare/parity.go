package compare

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

const maxExamples = 5

// ErrOperands marks the error for two kernels that no input suits alike.
var ErrOperands = errors.New("do not take the same operands")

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

// A Pair is two sides, and what to run them on.
type Pair struct {
	A, B   Side
	Target dsl.Target
	// Inputs lists x, or gives the range in which to seek the results' rounding boundaries. It has one value for each other input.
	Inputs  ulp.Domain
	Options compile.Options
}

// A Sample is an input on which the sides differ.
type Sample struct {
	X ulp.Bits `json:"x"`
	A ulp.Bits `json:"a"`
	B ulp.Bits `json:"b"`

	operand, result ir.Number
}

func (e Sample) results() (a, b float64) {
	return ulp.Value(e.result, uint32(e.A)), ulp.Value(e.result, uint32(e.B))
}

// Difference is |A - B|.
func (e Sample) Difference() float64 {
	a, b := e.results()
	return math.Abs(a - b)
}

// Relative is the difference as a share of the larger result.
func (e Sample) Relative() float64 {
	if e.Difference() == 0 {
		return 0 // the two zeros
	}
	a, b := e.results()
	return e.Difference() / max(math.Abs(a), math.Abs(b))
}

// A Largest is the greatest difference by some measure, and the first input that shows it.
type Largest struct {
	Size float64 `json:"size"`
	Sample
}

// A Formula is what one side computes.
type Formula struct {
	Name string `json:"name"`
	// Expression has a line for each value that is used twice or is long, and then the result.
	Expression []string `json:"expression"`
}

// A Result says how two sides differ. Results differ if their bits do, but all NaNs are alike.
type Result struct {
	Chip    string     `json:"arch"`
	Dst     string     `json:"dst"`
	Variant ir.Variant `json:"variant,omitempty"`
	A       Formula    `json:"a"`
	B       Formula    `json:"b"`
	Y       *ulp.Bits  `json:"y,omitempty"`
	With    string     `json:"with,omitempty"` // the inputs after x
	Inputs  string     `json:"inputs"`
	Cases   int        `json:"cases"`
	Differ  int        `json:"differ"`
	// NotFinite counts the differences that involve an infinity or a NaN. The largest ones leave those out.
	NotFinite       int      `json:"not_finite"`
	Largest         *Largest `json:"largest,omitempty"`
	LargestRelative *Largest `json:"largest_relative,omitempty"`
	Examples        []Sample `json:"examples"`
}

// Expand repeats a pair on each of the wanted targets that A has code for.
// If it has no B, then B is A without each of its rounding points in turn.
func (p Pair) Expand(wanted []dsl.Target) (pairs []Pair, err error) {
	targets, err := compile.Targets(p.A.Kernel, nil, wanted)
	for _, p.Target = range targets {
		if p.B.Kernel != nil {
			pairs = append(pairs, p)
			continue
		}
		program, err := p.A.Kernel.Build(p.Target)
		if err != nil {
			return nil, err
		}
		for _, point := range program.RoundingPoints {
			without := p
			without.B = Side{Kernel: p.A.Kernel, Without: point}
			pairs = append(pairs, without)
		}
	}
	return pairs, err
}

// Run compiles both sides and compares them.
func (p Pair) Run(ctx context.Context) (*Result, error) {
	if !reflect.DeepEqual(p.A.Kernel.Signature(), p.B.Kernel.Signature()) {
		return nil, fmt.Errorf("%s and %s %w", p.A, p.B, ErrOperands)
	}
	a, err := p.prepare(p.A)
	if err != nil {
		return nil, err
	}
	b, err := p.prepare(p.B)
	if err != nil {
		return nil, err
	}
	inputs, description, err := p.inputs(ctx, a, b)
	if err != nil {
		return nil, err
	}
	fromA, err := a.results(ctx, inputs)
	if err != nil {
		return nil, err
	}
	fromB, err := b.results(ctx, inputs)
	if err != nil {
		return nil, err
	}
	var differing []Sample
	for m := range ulp.Mismatches(a.Signature.Result, a.batch(inputs), fromA, fromB) {
		differing = append(differing, Sample{ulp.Bits(m.Input[0]), ulp.Bits(m.First), ulp.Bits(m.Second), a.Numbers()[0], a.Signature.Result})
	}
	r := &Result{Chip: p.Target.Chip.Name, Dst: p.Target.Dst.String(), Variant: p.Target.Variant, A: a.formula, B: b.formula, Inputs: description, Cases: len(inputs)}
	if numbers := a.Numbers(); len(numbers) > 1 {
		r.Y = new(ulp.Bits(a.others[1]))
		_, r.With, _ = strings.Cut(a.others.Describe(numbers), ", ")
	}
	r.summarize(differing)
	return r, nil
}

func (r *Result) summarize(differing []Sample) {
	r.Differ, r.Examples = len(differing), []Sample{}
	for i, n := 0, min(maxExamples, len(differing)); i < n; i++ {
		r.Examples = append(r.Examples, differing[i*len(differing)/n])
	}
	keep := func(largest **Largest, size float64, e Sample) {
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
	sweep.Subject
	formula  Formula
	evaluate sweep.Evaluator
	others   ulp.Point
}

func (p Pair) prepare(side Side) (*runnable, error) {
	target := p.Target
	target.Without = side.Without
	program, err := side.Kernel.Build(target)
	if err != nil {
		return nil, err
	}
	if side.Without != "" && !slices.Contains(program.RoundingPoints, side.Without) {
		return nil, fmt.Errorf("%s has no rounding point %q for %s, %s", side.Kernel.Name, side.Without, target.Chip, target.Dst)
	}
	routine, err := compile.Entry(side.Kernel, target, p.Options)
	if err != nil {
		return nil, err
	}
	subject := routine.Subject()
	r := &runnable{Subject: subject, evaluate: subject.NewEvaluator()}
	for input := 1; input < len(r.Numbers()); input++ {
		for _, value := range p.Inputs.Of(input).List {
			if r.others[input], err = subject.Word(input, value); err != nil {
				return nil, err
			}
		}
	}
	body, _ := program.Choose(r.others[len(program.Operands):][:len(program.Scalars)]...)
	r.formula = Formula{side.String(), expression(program, program.Bodies[body], p.Options.Sources)}
	return r, nil
}

// batch varies x, and holds the other inputs still.
func (r *runnable) batch(x []uint32) [][]uint32 {
	in := r.others.Batch(len(r.Numbers()))
	for operand := range r.Signature.Operands {
		in[operand] = slices.Repeat(in[operand], len(x))
	}
	in[0] = x
	return in
}

// results runs the side, and makes all NaNs one.
func (r *runnable) results(ctx context.Context, x []uint32) ([]uint32, error) {
	out := make([]uint32, len(x))
	err := errors.Join(ctx.Err(), r.evaluate(r.batch(x), out))
	for i, word := range out {
		if math.IsNaN(ulp.Value(r.Signature.Result, word)) {
			out[i] = 0x7fc00000
		}
	}
	return out, err
}
