package design

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A composer follows a formula as it is written, with a piece for each function.
type composer struct {
	bits int // roughBits, kernels.Coarse or kernels.Fine
	// careful takes the pieces that are right for any argument, and whole those that are built-in fp32 kernels.
	careful, whole bool
	missing        string // a function that has no piece
}

const roughBits = 8

// composers lists those that may be accurate enough, given the error in ULPs of bf16 that is left for the method.
func composers(slack float64, dst arch.Format) (list []composer) {
	for _, careful := range upTo(true) {
		list = append(list, composer{bits: kernels.Fine, careful: careful})
		if slack > 0x1p-7 {
			list = append(list, composer{bits: kernels.Coarse, careful: careful})
		}
		if slack > 0.3 {
			list = append(list, composer{bits: roughBits, careful: careful})
		}
		if dst == dsl.FP32 {
			list = append(list, composer{bits: kernels.Fine, careful: careful, whole: true})
		}
	}
	return list
}

func (c *composer) words() string {
	return fmt.Sprintf("the formula as it is written, from pieces of about %d bits", c.bits)
}

// composed returns the drafts that follow the formula.
func (s *search) composed(region span) (drafts []*draft) {
	seen := map[uint64]bool{}
	for _, c := range composers(s.slack, s.dst) {
		method := asVector(c.value(s.Expr, inputX))
		if c.missing != "" || seen[method.hash] || len(ordered(method)) > mostNodes {
			continue
		}
		seen[method.hash] = true
		signed := method.op == opCopySign && method.args[1] == inputX // which is cheaper after the rounding
		if signed {
			method = asVector(method.args[0])
		}
		drafts = append(drafts, s.end(method, c.words(), region, toNearest, signed))
		if s.rounded {
			drafts = append(drafts, s.end(method, c.words(), region, towardsZero, signed))
		}
	}
	sortDrafts(drafts)
	return drafts
}

// mostNodes keeps the scheduler's time in bounds.
const mostNodes = 400

// identities give functions in terms of others, in ways that neither cancel nor overflow early.
var identities = map[string]string{
	"relu": "max(x, 0)", "clamp": "min(max(x, y), z)", "divide": "x/y", "rpow": "y^x", "exp_scaled": "exp(x*y)",
	"round": "where(abs(x) < 2^23, copysign(abs(x) + 2^23 - 2^23, x), x)", "trunc": "copysign(floor(abs(x)), x)",
	"floor": "round(x) - (round(x) > x)", "ceil": "-floor(-x)", "fmod": "x - trunc(x/y)*y", "hypot": "sqrt(x*x + y*y)",
	"exp2": "exp(x*log(2))", "log2": "log(x)/log(2)", "log10": "log(x)/log(10)", "tan": "sin(x)/cos(x)",
	"sinh": "copysign(expm1(abs(x))*(1 + exp(-abs(x)))/2, x)", "cosh": "(exp(x) + exp(-x))/2",
	"asin": "atan(x*rsqrt((1 - x)*(1 + x)))", "acos": "2*atan(sqrt((1 - x)/(1 + x)))",
	"asinh": "copysign(where(abs(x) < 2^16, log1p(abs(x) + x*x/(1 + sqrt(1 + x*x))), log(abs(x)) + log(2)), x)",
	"acosh": "where(x < 2^16, log1p(x - 1 + sqrt((x - 1)*(x + 1))), log(x) + log(2))", "atanh": "copysign(log1p(2*abs(x)/(1 - abs(x)))/2, x)",
	"softsign": "x/(1 + abs(x))", "silu": "x*sigmoid(x)", "mish": "x*tanh(softplus(x))", "log_sigmoid": "min(x, 0) - log1p(exp(-abs(x)))",
	"softplus": "where(x*y > z, x, -log_sigmoid(-x*y)/y)", "elu": "where(x > 0, x, y*expm1(max(x, -80)))", "celu": "where(x > 0, x, y*expm1(max(x/y, -80)))",
	"selu": "1.0507009873554805*elu(x, 1.6732632423543772)", "gelu": "x*erfc(-x/sqrt(2))/2", "gelu_tanh": "x*sigmoid(sqrt(8/pi)*x*(1 + 0.044715*x*x))",
	"gelu_derivative": "erfc(-x/sqrt(2))/2 + x*exp(-x*x/2)/sqrt(2*pi)", "tanh_derivative": "4*exp(-2*abs(x))/(1 + exp(-2*abs(x)))^2",
}

// functionPieces holds the built-in pieces of (x, bits): one for moderate arguments, and one for any.
var functionPieces = map[string][2]*operation{
	"exp":     {{"kernels.ExpInRange", kernels.ExpInRange, 9}, {"kernels.ExpUnrounded", kernels.ExpUnrounded, 18}},
	"expm1":   {{"kernels.Expm1InRange", kernels.Expm1InRange, 13}},
	"log":     {{"kernels.LogUnrounded", kernels.LogUnrounded, 20}},
	"log1p":   {{"kernels.Log1pInRange", kernels.Log1pInRange, 19}},
	"sigmoid": {{"kernels.SigmoidInRange", kernels.SigmoidInRange, 13}, {"kernels.SigmoidUnrounded", kernels.SigmoidUnrounded, 21}},
	"tanh":    {{"kernels.TanhInRange", kernels.TanhInRange, 21}, {"kernels.TanhUnrounded", kernels.TanhUnrounded, 33}},
	"sqrt":    {opSqrt, {"kernels.SqrtUnrounded", kernels.SqrtUnrounded, 12}},
	"rsqrt":   {opRsqrt, {"kernels.RsqrtUnrounded", kernels.RsqrtUnrounded, 17}},
	"1/":      {opRecipInRange, opRecip},
}

var (
	opPow      = &operation{"kernels.Pow", kernels.Pow, 100}
	primitives = map[string]*operation{"abs": opAbs, "min": opMin, "max": opMax, "copysign": opCopySign}
)

// formula composes a text, whose x, y and z are some nodes.
func (c *composer) formula(text string, inputs ...*node) *node {
	return c.value(parsed("%s", text), inputs...)
}

func (c *composer) value(e *ulp.Expr, inputs ...*node) *node {
	if e.Op == ulp.OpInput {
		return inputs[e.Input]
	} else if cond := c.comparison(e, inputs); cond != nil {
		return opSelect.of(cond, 1, 0)
	} else if e.Op == "where" {
		test, yes, no := c.condition(e.Args[0], inputs), c.value(e.Args[1], inputs...), c.value(e.Args[2], inputs...)
		return opSelect.of(test, yes, no).as("chosen", "")
	}
	args, folded := make([]*node, len(e.Args)), &ulp.Expr{Op: e.Op, Value: e.Value}
	for i, arg := range e.Args {
		if args[i] = c.value(arg, inputs...); args[i].kind == constant {
			folded.Args = append(folded.Args, &ulp.Expr{Op: ulp.OpNumber, Value: args[i].value})
		}
	}
	if len(folded.Args) == len(args) {
		return literal(folded.At())
	}
	n := c.call(e.Op, args).means("") // ideals would double in length with each use of a value
	if n.name == "" && n.kind == call && len(e.Op) > 1 && e.Op != ulp.OpNegate && e.Op != "pow" {
		return n.as(camel(e.Op, false)+"Part", "")
	}
	return n
}

func (c *composer) condition(e *ulp.Expr, inputs []*node) *node {
	if cond := c.comparison(e, inputs); cond != nil {
		return cond
	}
	return c.comparison(&ulp.Expr{Op: "!=", Args: []*ulp.Expr{e, {Op: ulp.OpNumber}}}, inputs)
}

// comparison returns a condition, or nil if e is no comparison.
func (c *composer) comparison(e *ulp.Expr, inputs []*node) *node {
	side := func(i int) *node {
		n := c.value(e.Args[i], inputs...)
		if n.kind == constant || !c.careful {
			return n
		}
		return opFlush.of(n) // Less tells the zeros and the subnormals apart
	}
	less := func(a, b *node) *node {
		if b.kind == constant {
			a = asVector(a)
		}
		return opLess.of(a, b)
	}
	switch e.Op {
	case "&&":
		return opAll.of(c.condition(e.Args[0], inputs), c.condition(e.Args[1], inputs))
	case "||":
		return opAny.of(c.condition(e.Args[0], inputs), c.condition(e.Args[1], inputs))
	case "<":
		return less(side(0), side(1))
	case ">":
		return less(side(1), side(0))
	case "<=":
		return opNot.of(less(side(1), side(0)))
	case ">=":
		return opNot.of(less(side(0), side(1)))
	case "==", "!=":
		a, b := side(0), side(1)
		differ := opAny.of(less(a, b), less(b, a))
		if e.Op == "==" {
			return opNot.of(differ)
		}
		return differ
	}
	return nil
}

func (c *composer) call(name string, args []*node) *node {
	x := args[0]
	if c.whole && len(args) == 1 && kernels.Has(name) {
		return (&operation{fmt.Sprintf("kernels.Call(%q, ", name), func(x float) float { return kernels.Call(name, x) }, 35}).of(x)
	}
	switch name {
	case ulp.OpNegate:
		return neg(x)
	case "+":
		return add(x, args[1])
	case "-":
		return add(x, neg(args[1]))
	case "*":
		return mul(x, args[1])
	case "/":
		if args[1].kind == constant {
			return mul(x, 1/args[1].value)
		}
		return mul(x, c.call("1/", args[1:]).as("inverse", ""))
	case "pow":
		return c.power(x, args[1])
	}
	if op := primitives[name]; op != nil && len(args) == 1 {
		return op.of(x)
	} else if op != nil {
		return op.of(x, args[1])
	} else if own := c.ownPiece(name, x); own != nil {
		return own
	} else if ops, has := functionPieces[name]; has {
		op := *ops[0]
		if c.careful && ops[1] != nil {
			op = *ops[1]
		} else if c.careful && name == "expm1" {
			return opSelect.of(opLess.of(x, 88), op.of(opMax.of(x, -87), max(c.bits, kernels.Coarse)), c.call("exp", args))
		}
		return op.to(c.bits, x)
	} else if text, has := identities[name]; has {
		return c.formula(text, args...)
	}
	c.missing = name
	return x
}

func (c *composer) power(x, y *node) *node {
	switch n := y.value; {
	case x.kind == constant && x.value > 0 && !c.whole:
		return c.call("exp", []*node{mul(y, math.Log(x.value))})
	case y.kind != constant && c.careful, y.kind == constant && c.whole && n != math.Trunc(n):
		return opPow.of(asVector(x), asVector(y))
	case y.kind != constant || 2*n != math.Trunc(2*n) || math.Abs(n) > 16:
		return c.formula("exp(y*log(x))", x, y)
	case n == -0.5:
		return c.call("rsqrt", []*node{x})
	case n < 0:
		return c.formula("(1/x)^y", x, number(-n))
	case n == 0:
		return number(1)
	case n == 0.5:
		return c.call("sqrt", []*node{x})
	case n != math.Trunc(n):
		return mul(c.power(x, number(n-0.5)), c.power(x, number(0.5)))
	case math.Mod(n, 2) == 1:
		return mul(c.power(x, number(n-1)), x)
	}
	half := c.power(x, number(y.value/2))
	return mul(half, half)
}
