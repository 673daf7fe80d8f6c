package ulp

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A definition is a row of the table of functions.
type definition struct {
	arguments int
	// at ignores the arguments that it does not take. docs/checking.md says how accurate it is.
	at func(x, y, z float64) float64
	// defaults are the values of the last arguments, if they may be left out.
	defaults []float64
	// side tells, by its sign, where the true result lies from a value v that float64 has rounded to a short number,
	// as it rounds tanh(30) to 1. Zero says that v is exact.
	side func(x, y, v float64) float64
	// reference is the whole function, with its arguments as a kernel's inputs. Those written here are batched by hand.
	reference Reference
}

// functions is the one table of functions, for contracts, formulas and files of cases.
var functions = map[string]*definition{
	"abs": ofOne(math.Abs, nil), "floor": ofOne(math.Floor, nil), "ceil": ofOne(math.Ceil, nil),
	"trunc": ofOne(math.Trunc, nil), "round": ofOne(math.RoundToEven, nil),
	"min":      ofTwo(func(x, y float64) float64 { return min(x, y) }),
	"max":      ofTwo(func(x, y float64) float64 { return max(x, y) }),
	"copysign": ofTwo(math.Copysign), "fmod": ofTwo(math.Mod),
	"divide": ofTwo(func(x, y float64) float64 { return x / y }),
	"clamp":  {arguments: 3, at: func(x, lo, hi float64) float64 { return min(max(x, lo), hi) }},
	"where":  {arguments: 3, at: where},

	"sqrt":  ofOne(math.Sqrt, nil),
	"rsqrt": ofOne(func(x float64) float64 { return 1 / math.Sqrt(x) }, func(x, _, v float64) float64 { return math.FMA(-x, v*v, 1) }),
	"cbrt":  ofOne(math.Cbrt, func(x, _, v float64) float64 { return math.FMA(-v, v*v, x) }),
	"hypot": ofTwo(math.Hypot),
	"pow":   ofTwo(power).batched(Pow),
	"rpow":  ofTwo(func(x, y float64) float64 { return power(y, x) }).batched(RPow),

	"exp":        ofOne(math.Exp, nil).batched(Exp),
	"exp2":       ofOne(math.Exp2, nil).batched(Exp2),
	"exp_scaled": ofTwo(func(x, y float64) float64 { return math.Exp(x * y) }).batched(ScaledExp),
	"expm1":      ofOne(math.Expm1, above),
	"log":        ofOne(math.Log, nil).batched(Log),
	// math.Log2 and math.Log10 lose digits just above 1.
	"log2":   ofOne(func(x float64) float64 { return math.Log(x) / math.Ln2 }, nil).batched(Log2),
	"log10":  ofOne(func(x float64) float64 { return math.Log(x) / math.Ln10 }, nil).batched(Log10),
	"log1p":  ofOne(math.Log1p, below),
	"lgamma": ofOne(func(x float64) float64 { size, _ := math.Lgamma(x); return size }, nil),

	"sin": ofOne(math.Sin, inward), "cos": ofOne(math.Cos, inward), "tan": ofOne(math.Tan, outward),
	"asin": ofOne(math.Asin, outward), "acos": ofOne(arccosine, above), "atan": ofOne(math.Atan, inward), "atan2": ofTwo(math.Atan2),
	"sinh": ofOne(math.Sinh, outward), "cosh": ofOne(math.Cosh, outward), "tanh": ofOne(math.Tanh, inward),
	"asinh": ofOne(math.Asinh, inward), "acosh": ofOne(math.Acosh, above), "atanh": ofOne(math.Atanh, outward),
	"erf": ofOne(math.Erf, inward), "erfinv": ofOne(math.Erfinv, above),
	"erfc": ofOne(math.Erfc, func(x, _, _ float64) float64 { return -x * (1 + x) }),

	"relu":            ofOne(func(x float64) float64 { return max(x, 0) }, nil),
	"softsign":        ofOne(softsign, softsignSide),
	"sigmoid":         ofOne(sigmoid, nil).batched(Sigmoid),
	"log_sigmoid":     ofOne(func(x float64) float64 { return -logOnePlusExp(-x) }, below),
	"silu":            ofOne(gated(sigmoid), nil).batched(Silu),
	"gelu":            ofOne(gated(normal), nil).batched(Gelu),
	"gelu_tanh":       ofOne(gated(nearlyNormal), func(x, _, _ float64) float64 { return 1 - x }),
	"gelu_derivative": ofOne(geluDerivative, func(x, _, _ float64) float64 { return x }),
	"tanh_derivative": ofOne(func(x float64) float64 { c := math.Cosh(x); return 1 / (c * c) }, below),
	"mish":            ofOne(gated(func(x float64) float64 { return math.Tanh(logOnePlusExp(x)) }), below),
	"selu":            ofOne(func(x float64) float64 { return seluScale * elu(x, seluAlpha, 0) }, above),
	"elu":             {arguments: 2, at: elu, defaults: []float64{1}, side: eluSide},
	"celu":            {arguments: 2, at: celu, defaults: []float64{1}, side: eluSide},
	"softplus":        {arguments: 3, at: softplusAt, defaults: []float64{1, 20}, reference: builtin("softplus", 3, softpluses)},
}

func init() {
	for name, d := range functions {
		if d.reference == nil {
			call := &Expr{Op: name}
			for input := range d.arguments {
				call.Args = append(call.Args, &Expr{Op: OpInput, Input: input})
			}
			d.reference = call.evaluated(name)
		}
	}
}

// Functions lists the names in the table of functions.
func Functions() []string { return slices.Sorted(maps.Keys(functions)) }

// Function returns a function of the table, such as "erf". Its arguments are the kernel's inputs, in order.
// It panics if there is none of that name.
func Function(name string) Reference {
	if functions[name] == nil {
		panic("ulp.Function: " + noFunction(name))
	}
	return functions[name].reference
}

func noFunction(name string) string {
	return fmt.Sprintf("there is no function %s; these exist: %s", name, strings.Join(Functions(), " "))
}

// Default returns the value of a function's argument, by its number from 0, if that may be left out: 1 for elu's alpha.
func Default(function string, argument int) (value float64, exists bool) {
	d := functions[function]
	if d == nil || argument >= d.arguments || argument < d.arguments-len(d.defaults) {
		return 0, false
	}
	return d.defaults[len(d.defaults)-(d.arguments-argument)], true
}

func ofOne(f func(x float64) float64, side func(x, y, v float64) float64) *definition {
	return &definition{arguments: 1, at: func(x, _, _ float64) float64 { return f(x) }, side: side}
}

func ofTwo(f func(x, y float64) float64) *definition {
	return &definition{arguments: 2, at: func(x, y, _ float64) float64 { return f(x, y) }}
}

func (d *definition) batched(r Reference) *definition {
	d.reference = r
	return d
}

// The usual sides.
func above(_, _, _ float64) float64   { return 1 }
func below(_, _, _ float64) float64   { return -1 }
func inward(_, _, v float64) float64  { return -v }
func outward(_, _, v float64) float64 { return v }

func where(test, yes, no float64) float64 {
	if test != 0 {
		return yes
	}
	return no
}

// power mends math.Pow, which multiplies repeatedly, and so loses a bit each time that y doubles.
func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	if math.Abs(y) > 2048 && math.Abs(x) != 1 && !math.IsNaN(rough) {
		return math.Copysign(math.Exp(y*math.Log(math.Abs(x))), rough)
	}
	return rough
}

// arccosine does not cancel near 1, as math.Acos does.
func arccosine(x float64) float64 { return 2 * math.Atan2(math.Sqrt(1-x), math.Sqrt(1+x)) }

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func logOnePlusExp(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// gated returns x times a gate, which wins at minus infinity.
func gated(gate func(x float64) float64) func(x float64) float64 {
	return func(x float64) float64 { return max(x, -math.MaxFloat64) * gate(x) }
}

// normal is the standard normal distribution function, and density is its derivative.
func normal(x float64) float64  { return math.Erfc(-x/math.Sqrt2) / 2 }
func density(x float64) float64 { return math.Exp(-x*x/2) / (math.Sqrt2 * math.SqrtPi) }

// nearlyNormal is (1 + tanh(sqrt(2/pi) (x + 0.044715 x^3)))/2, in a form that does not cancel.
func nearlyNormal(x float64) float64 {
	return sigmoid(2 * math.Sqrt2 / math.SqrtPi * x * (1 + 0.044715*x*x))
}

func geluDerivative(x float64) float64 {
	const (
		root     = -0.751791524693564457457904946779
		rootHead = -12612969 * 0x1p-24 // short, so that x - rootHead is exact
	)
	switch step := x - rootHead - (root - rootHead); {
	case math.Abs(x) > 2*tailLimit:
		return math.Copysign(truth(x > 0), x)
	case math.Abs(step) < 0x1p-9:
		// The two terms cancel here, so integrate their derivative from the root, by Gauss's rule of two points.
		slope := func(t float64) float64 { return density(t) * (2 - t*t) }
		middle, reach := root+step/2, step/math.Sqrt(12)
		return step * (slope(middle-reach) + slope(middle+reach)) / 2
	}
	return normal(x) + x*density(x)
}

const seluScale, seluAlpha = 1.0507009873554804934, 1.6732632423543772848

func elu(x, alpha, _ float64) float64 {
	if x > 0 {
		return x
	}
	return alpha * math.Expm1(x)
}

func celu(x, alpha, _ float64) float64 {
	if x > 0 {
		return x
	}
	return alpha * math.Expm1(x/alpha)
}

func eluSide(x, alpha, _ float64) float64 { return where(truth(x < 0), alpha, 0) }

func softsign(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(1, x)
	}
	return x / (1 + math.Abs(x))
}

// softsignSide is the sign of x - v(1 + |x|), summed in an order that loses nothing.
func softsignSide(x, _, v float64) float64 {
	if math.Abs(x) < 1 {
		return math.FMA(-v, math.Abs(x), x-v)
	}
	return math.FMA(-v, math.Abs(x), x) - v
}
