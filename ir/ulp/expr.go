package ulp

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/float"
)

// An Expr is a formula, or a part of one.
type Expr struct {
	// Op is OpNumber, OpInput, OpNegate, an operator such as "+" or "<=", or one of [Functions]. A power is "pow".
	Op    string
	Args  []*Expr // with any defaults filled in
	Value float64 // of a number
	Input int     // of an input: 0 for x, 1 for y, and so on
}

// The kinds of Expr that have no symbol or function to name them.
const (
	OpNumber = "number"
	OpInput  = "input"
	OpNegate = "negate"
)

func number(v float64) *Expr { return &Expr{Op: OpNumber, Value: v} }

// String returns a formula that reads back as e. It has parentheses round every operator.
func (e *Expr) String() string {
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.String()
	}
	switch {
	case e.Op == OpNumber:
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(e.Value, 'g', -1, 64), "+"))
	case e.Op == OpInput:
		return ir.InputName(e.Input)
	case e.Op == OpNegate:
		return "-" + args[0]
	case operators[e.Op] != nil:
		return "(" + strings.Join(args, " "+e.Op+" ") + ")"
	}
	return e.Op + "(" + strings.Join(args, ", ") + ")"
}

// Text is String as a person would write it, with only the parentheses that it needs.
func (e *Expr) Text() string {
	text, _ := e.text()
	return text
}

// text also says how tightly the result binds: as a row of precedence, or beyond them a sign, a power and a term.
func (e *Expr) text() (text string, binds int) {
	signed := len(precedence)
	arg := func(i, atLeast int) string {
		text, binds := e.Args[i].text()
		if binds < atLeast {
			return "(" + text + ")"
		}
		return text
	}
	switch level := slices.IndexFunc(precedence, func(row []string) bool { return slices.Contains(row, e.Op) }); {
	case e.Op == OpNumber && math.Signbit(e.Value):
		return e.String(), signed
	case len(e.Args) == 0:
		return e.String(), signed + 2
	case e.Op == OpNegate:
		return "-" + arg(0, signed+1), signed
	case e.Op == "pow":
		return arg(0, signed+2) + "^" + arg(1, signed), signed + 1
	case level == signed-1:
		return arg(0, level) + e.Op + arg(1, level+1), level
	case level >= 0 && precedence[level][0] == "<":
		return arg(0, level+1) + " " + e.Op + " " + arg(1, level+1), level
	case level >= 0:
		return arg(0, level) + " " + e.Op + " " + arg(1, level+1), level
	}
	var args []string
	for i, given := range e.Args {
		args = append(args, given.Text())
		if usual, exists := Default(e.Op, i); !exists || given.Op != OpNumber || given.Value != usual {
			text = strings.Join(args, ", ")
		}
	}
	return e.Op + "(" + text + ")", signed + 2
}

// Inputs counts the inputs up to the last that e names, and is at least 1.
func (e *Expr) Inputs() int { return max(bits.Len(e.uses()), 1) }

// Uses reports whether e names an input, by its number from 0.
func (e *Expr) Uses(input int) bool { return e.uses()>>input&1 != 0 }

// uses has a bit for each input that e names.
func (e *Expr) uses() (inputs uint) {
	if e.Op == OpInput {
		return 1 << e.Input
	}
	for _, arg := range e.Args {
		inputs |= arg.uses()
	}
	return inputs
}

// At returns e's value in float64, given x, y and so on.
func (e *Expr) At(inputs ...float64) float64 {
	var in [ir.MaxInputs][]float64
	for i := range inputs {
		in[i] = inputs[i : i+1]
	}
	var out [1]float64
	e.evaluate(in[:len(inputs)], out[:])
	return out[0]
}

// Func returns a formula in x as a Go function.
func (e *Expr) Func() func(x float64) float64 { return func(x float64) float64 { return e.At(x) } }

// stride is how many lanes go through a formula together.
const stride = 64

// evaluate fills out, which has at most stride lanes.
func (e *Expr) evaluate(in [][]float64, out []float64) {
	switch e.Op {
	case OpNumber:
		float.Fill(out, e.Value)
		return
	case OpInput:
		copy(out, in[e.Input])
		return
	}
	var others [2][stride]float64
	e.Args[0].evaluate(in, out)
	for i, arg := range e.Args[1:] {
		arg.evaluate(in, others[i][:len(out)])
	}
	at, mayHaveLimit := e.operation(), e.Op == "*" || e.Op == "/"
	for i, a := range out {
		b := others[0][i]
		if out[i] = at(a, b, others[1][i]); mayHaveLimit && math.IsNaN(out[i]) && (math.IsInf(a, 0) && !math.IsNaN(b) || a == 0 && math.IsInf(b, 0)) {
			out[i] = e.limit(in, i)
		}
	}
}

func (e *Expr) operation() func(a, b, c float64) float64 {
	if at := operators[e.Op]; at != nil {
		return at
	}
	return functions[e.Op].at
}

var operators = map[string]func(a, b, _ float64) float64{
	OpNegate: func(a, _, _ float64) float64 { return -a },
	"+":      func(a, b, _ float64) float64 { return a + b },
	"-":      func(a, b, _ float64) float64 { return a - b },
	"*":      func(a, b, _ float64) float64 { return a * b },
	"/":      func(a, b, _ float64) float64 { return a / b },
	"<":      func(a, b, _ float64) float64 { return truth(a < b) },
	"<=":     func(a, b, _ float64) float64 { return truth(a <= b) },
	">":      func(a, b, _ float64) float64 { return truth(a > b) },
	">=":     func(a, b, _ float64) float64 { return truth(a >= b) },
	"==":     func(a, b, _ float64) float64 { return truth(a == b) },
	"!=":     func(a, b, _ float64) float64 { return truth(a != b) },
	"&&":     func(a, b, _ float64) float64 { return truth(a != 0 && b != 0) },
	"||":     func(a, b, _ float64) float64 { return truth(a != 0 || b != 0) },
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// limit settles inf*0 or inf/inf in one lane, if a single input is infinite and both sides depend on it.
// Without a clear trend the result stays NaN.
func (e *Expr) limit(in [][]float64, lane int) float64 {
	point, infinite := make([]float64, len(in)), uint(0)
	for i := range in {
		if point[i] = in[i][lane]; math.IsInf(point[i], 0) {
			infinite |= 1 << i
		}
	}
	if infinite &= e.uses(); bits.OnesCount(infinite) != 1 || infinite&e.Args[0].uses()&e.Args[1].uses() == 0 {
		return math.NaN()
	}
	return e.trend(point, bits.TrailingZeros(infinite))
}

// Limit returns what a formula in x tends to at an infinity, or NaN if it shows no clear trend.
func (e *Expr) Limit(infinity float64) float64 { return e.trend([]float64{infinity}, 0) }

// trend follows e along the largest powers of two in fp32 that give it a value, with the sign that one input has.
func (e *Expr) trend(point []float64, moved int) float64 {
	at := func(exponent int) float64 {
		point[moved] = math.Copysign(math.Ldexp(1, exponent), point[moved])
		return e.At(point...)
	}
	top := 127
	for top > 2 && math.IsNaN(at(top)) {
		top--
	}
	switch a, b, c := at(top-2), at(top-1), at(top); {
	case c == 0, math.IsInf(c, 0), math.Abs(c-b) <= 0x1p-40*math.Abs(c):
		return c
	case b/a > 0 && b/a < 0.9 && math.Abs(c/b-b/a) < 0.01: // it shrinks like a power
		return math.Copysign(0, c)
	case b/a > 1 && (c-b)/(b-a) > 0.999: // it grows at least like a logarithm
		return math.Copysign(math.Inf(1), c)
	}
	return math.NaN()
}

// Reference returns e as a reference of [Expr.Inputs] inputs. A single call on x, y and so on is the table's own reference.
func (e *Expr) Reference() Reference {
	d := functions[e.Op]
	if d == nil || e.uses() == 0 {
		return e.evaluated("")
	}
	inOrder, name := true, e.Op
	for i, arg := range e.Args {
		if arg.Op != OpInput && (arg.Op != OpNumber || arg.Value != float.Operand(uint32(BitsOf(arg.Value)))) {
			return e.evaluated("")
		}
		if arg.Op != OpInput || arg.Input != i {
			inOrder = false
			if usual, exists := Default(e.Op, i); !exists || arg.Op != OpNumber || arg.Value != usual {
				name = ""
			}
		}
	}
	if inOrder {
		return d.reference
	}
	// The table's reference serves, with its inputs exchanged or held at numbers of fp32.
	return defined("batched "+e.String(), Batched(name, e.Inputs(), func(in [][]uint32, want []float64) {
		args := make([][]uint32, len(e.Args))
		for i, arg := range e.Args {
			if args[i] = in[arg.Input]; arg.Op == OpNumber {
				args[i] = []uint32{uint32(BitsOf(arg.Value))}
			}
		}
		if len(args[0]) < len(want) {
			args[0] = slices.Repeat(args[0], len(want))
		}
		d.reference.(*Resolved).Fill(ir.Signature{Operands: make([]ir.Number, len(args))}, args, want)
	}))
}

// evaluated returns a reference that evaluates e. With a name, e is a call of that function on the inputs.
func (e *Expr) evaluated(name string) Reference {
	return &Resolved{Name: name, Inputs: e.Inputs(), Definition: e.String(), Fill: func(s ir.Signature, in [][]uint32, want []float64) {
		var columns [ir.MaxInputs][stride]float64
		var values [ir.MaxInputs][]float64
		numbers, d := s.Inputs(), functions[name]
		for first := 0; first < len(want); first += stride {
			out := want[first:min(first+stride, len(want))]
			for i, words := range in {
				values[i] = columns[i][:len(out)]
				for lane := range out {
					values[i][lane] = Argument(numbers[i], float.WordOf(words, first+lane))
				}
			}
			e.evaluate(values[:len(in)], out)
			if d != nil && d.side != nil {
				d.keepInexact(values[0], columns[1][:], out)
			}
		}
	}}
}

// keepInexact moves each result that only looks exact by one step of float64, toward the true one.
func (d *definition) keepInexact(x, y, results []float64) {
	for i, v := range results {
		if float.Midpoints.Holds(v) && v != 0 && x[i] != 0 && !math.IsInf(v, 0) && !math.IsInf(x[i], 0) {
			if side := d.side(x[i], y[i], v); side != 0 {
				results[i] = math.Nextafter(v, side*math.Inf(1))
			}
		}
	}
}
