package ulp

import (
	"math"
	"slices"
)

// A Doubt says how far float64 may have led a formula astray at one point.
type Doubt struct {
	// Error estimates the absolute error, to first order. Cancels is the part that magnifies the relative error most.
	Error   float64
	Cancels *Expr
	// OutOfRange is the first part that overflows or underflows, if any does.
	// InRange is the value if each such part stops at the end of the range.
	OutOfRange *Expr
	InRange    float64

	growth float64 // at Cancels
}

// Doubt follows the rounding errors through e, given x, y and so on.
func (e *Expr) Doubt(inputs ...float64) Doubt {
	d := Doubt{Cancels: e}
	d.InRange, d.Error = d.follow(e, inputs)
	return d
}

// vanishing lists the operations that give zero of nonzero arguments only by underflow.
var vanishing = []string{"*", "/", "pow", "exp", "exp2", "erfc", "sigmoid", "softplus", "log_sigmoid", "silu", "mish", "gelu", "gelu_tanh", "tanh_derivative"}

func (d *Doubt) follow(e *Expr, inputs []float64) (value, err float64) {
	const epsilon = 0x1p-53
	if len(e.Args) == 0 {
		return e.At(inputs...), 0
	}
	var args, errs [3]float64
	plain, shareBefore, before := true, epsilon, d.OutOfRange
	for i, arg := range e.Args {
		args[i], errs[i] = d.follow(arg, inputs)
		if plain = plain && args[i] != 0 && !math.IsInf(args[i], 0); errs[i] > 0 {
			shareBefore = max(shareBefore, errs[i]/math.Abs(args[i]))
		}
		if e.Op == "where" && i > 0 && args[0] != 0 != (i == 1) { // the branch that is not taken does no harm
			d.OutOfRange = before
		}
		before = d.OutOfRange
	}
	at := e.operation()
	a, b := args[0], args[1]
	value = at(a, b, args[2])
	overflows := math.IsInf(value, 0) && (slices.Contains(vanishing, e.Op) || math.Abs(a) > 700)
	if plain && (overflows || value == 0 && slices.Contains(vanishing, e.Op)) {
		if d.OutOfRange == nil {
			d.OutOfRange = e
		}
		return math.Copysign(min(max(math.Abs(value), 0x1p-1022), math.MaxFloat64), value), 0
	}
	switch e.Op {
	case "+", "-":
		if e.Op == "-" {
			b = -b
		}
		err = math.Abs(a - (value - (value - a)) + (b - (value - a)))
	case "*":
		err = math.Abs(math.FMA(a, b, -value))
	case "/":
		err = math.Abs(math.FMA(value, b, -a) / b)
	case "sqrt":
		err = math.Abs(math.FMA(value, value, -a) / value)
	case OpNegate, "abs", "min", "max", "clamp", "relu", "where", "copysign", "floor", "ceil", "trunc", "round", "fmod":
	default:
		if functions[e.Op] != nil && a != 0 && (e.Op != "pow" || b != 2 || math.FMA(a, a, -value) != 0) {
			err = epsilon * math.Abs(value)
		}
	}
	if math.IsNaN(err) {
		err = 0
	}
	for i := range e.Args {
		// The step is large enough to show the slope, which is then scaled back.
		moved, step := args, max(errs[i], math.Abs(args[i])*0x1p-30)
		moved[i] += step
		if change := math.Abs(at(moved[0], moved[1], moved[2]) - value); errs[i] > 0 && change-change == 0 {
			if e.Op == "+" || e.Op == "-" {
				change = step
			}
			err += change * (errs[i] / step)
		}
	}
	if growth := err / math.Abs(value) / shareBefore; growth > d.growth {
		d.Cancels, d.growth = e, growth
	}
	return value, err
}
