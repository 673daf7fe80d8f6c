package survey

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A term computes part of a formula in float64, from the operands of one lane.
type term = func(operands []float64) float64

var unaryFunctions = map[string]func(float64) float64{
	"abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.RoundToEven,
	"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp, "exp2": math.Exp2, "expm1": math.Expm1, "log": math.Log, "log1p": math.Log1p,
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
	"erf": math.Erf, "erfc": math.Erfc, "erfinv": math.Erfinv,
	// math.Log2 and math.Log10 lose digits just above 1.
	"log2":    func(x float64) float64 { return math.Log(x) / math.Ln2 },
	"log10":   func(x float64) float64 { return math.Log(x) / math.Ln10 },
	"lgamma":  func(x float64) float64 { size, _ := math.Lgamma(x); return size },
	"sigmoid": func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	"silu":    func(x float64) float64 { return x / (1 + math.Exp(-x)) },
	"gelu":    func(x float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 },
}

var binaryFunctions = map[string]func(a, b float64) float64{
	"pow": math.Pow, "atan2": math.Atan2, "hypot": math.Hypot, "fmod": math.Mod, "copysign": math.Copysign,
	"min": func(a, b float64) float64 { return min(a, b) },
	"max": func(a, b float64) float64 { return max(a, b) },
}

var ternaryFunctions = map[string]func(a, b, c float64) float64{
	"where": func(test, yes, no float64) float64 {
		if test != 0 {
			return yes
		}
		return no
	},
	"softplus": func(x, beta, threshold float64) float64 {
		if x*beta > threshold {
			return x
		}
		return math.Log1p(math.Exp(x*beta)) / beta
	},
}

var operators = map[token.Token]func(a, b float64) float64{
	token.ADD:  func(a, b float64) float64 { return a + b },
	token.SUB:  func(a, b float64) float64 { return a - b },
	token.MUL:  func(a, b float64) float64 { return a * b },
	token.QUO:  func(a, b float64) float64 { return a / b },
	token.LSS:  func(a, b float64) float64 { return truth(a < b) },
	token.LEQ:  func(a, b float64) float64 { return truth(a <= b) },
	token.GTR:  func(a, b float64) float64 { return truth(a > b) },
	token.GEQ:  func(a, b float64) float64 { return truth(a >= b) },
	token.EQL:  func(a, b float64) float64 { return truth(a == b) },
	token.NEQ:  func(a, b float64) float64 { return truth(a != b) },
	token.LAND: func(a, b float64) float64 { return truth(a != 0 && b != 0) },
	token.LOR:  func(a, b float64) float64 { return truth(a != 0 || b != 0) },
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var constants = map[string]float64{"pi": math.Pi, "inf": math.Inf(1), "nan": math.NaN()}

// operandNamed returns 0, 1 or 2 for x, y or z, and otherwise -1.
func operandNamed(name string) int {
	for operand := range ir.MaxOperands {
		if name == ir.InputName(operand) {
			return operand
		}
	}
	return -1
}

// A formula is an expression in Go's syntax, while it is being read.
type formula struct {
	scalars  map[string]float32
	operands int // up to the last one that it names
}

// parseFormula returns a formula as a reference, and how many operands that takes.
func parseFormula(text string, scalars map[string]float32) (_ ulp.Reference, operands int, err error) {
	tree, err := parser.ParseExpr(text)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read %q: %w", text, err)
	}
	f := &formula{scalars: scalars, operands: 1}
	value, err := f.compile(tree)
	if err != nil {
		return nil, 0, err
	}
	if reference := f.shipped(tree); reference != nil {
		return reference, f.operands, nil
	}
	return ulp.FuncN(f.operands, value), f.operands, nil
}

// constant gives the value of a number or of its name.
func (f *formula) constant(tree ast.Expr) (value float64, is bool) {
	switch node := tree.(type) {
	case *ast.BasicLit:
		value, err := strconv.ParseFloat(node.Value, 64)
		return value, err == nil
	case *ast.Ident:
		if scalar, is := f.scalars[node.Name]; is {
			return float64(scalar), true
		}
		value, is = constants[node.Name]
	case *ast.UnaryExpr:
		value, is = f.constant(node.X)
		return -value, is && node.Op == token.SUB
	}
	return value, is
}

func (f *formula) compile(tree ast.Expr) (term, error) {
	if value, is := f.constant(tree); is {
		return func([]float64) float64 { return value }, nil
	}
	switch node := tree.(type) {
	case *ast.ParenExpr:
		return f.compile(node.X)
	case *ast.Ident:
		if operand := operandNamed(node.Name); operand >= 0 {
			f.operands = max(f.operands, operand+1)
			return func(in []float64) float64 { return in[operand] }, nil
		}
		return nil, fmt.Errorf("%s is not x, y, z, pi, inf, nan or one of the op's scalars", node.Name)
	case *ast.UnaryExpr:
		if node.Op == token.SUB {
			inner, err := f.compile(node.X)
			return func(in []float64) float64 { return -inner(in) }, err
		}
	case *ast.BinaryExpr:
		if operator := operators[node.Op]; operator != nil {
			args, err := f.compileAll(node.X, node.Y)
			return func(in []float64) float64 { return operator(args[0](in), args[1](in)) }, err
		}
	case *ast.CallExpr:
		return f.call(node)
	}
	return nil, fmt.Errorf("cannot evaluate %s: use numbers, + - * /, comparisons, && || and functions such as pow", types.ExprString(tree))
}

func (f *formula) compileAll(trees ...ast.Expr) (terms []term, err error) {
	terms = make([]term, len(trees))
	for i := 0; i < len(trees) && err == nil; i++ {
		terms[i], err = f.compile(trees[i])
	}
	return terms, err
}

func (f *formula) call(node *ast.CallExpr) (term, error) {
	name := types.ExprString(node.Fun)
	args, err := f.compileAll(node.Args...)
	switch one, two, three := unaryFunctions[name], binaryFunctions[name], ternaryFunctions[name]; {
	case one != nil && len(args) == 1:
		return func(in []float64) float64 { return one(args[0](in)) }, err
	case two != nil && len(args) == 2:
		return func(in []float64) float64 { return two(args[0](in), args[1](in)) }, err
	case three != nil && len(args) == 3:
		return func(in []float64) float64 { return three(args[0](in), args[1](in), args[2](in)) }, err
	}
	return nil, fmt.Errorf("there is no function %s of %d argument(s). These take one: %s; these two: %s; and these three: %s",
		name, len(args), names(unaryFunctions), names(binaryFunctions), names(ternaryFunctions))
}

func names[F any](functions map[string]F) string {
	return strings.Join(slices.Sorted(maps.Keys(functions)), " ")
}

var shippedUnary = map[string]ulp.Reference{
	"exp": ulp.Exp, "exp2": ulp.Exp2, "log": ulp.Log, "log2": ulp.Log2, "log10": ulp.Log10,
	"sigmoid": ulp.Sigmoid, "silu": ulp.Silu, "gelu": ulp.Gelu,
}

// shipped returns the reference that kernels' contracts use, if the whole formula is one of those. They are faster, and tested.
func (f *formula) shipped(tree ast.Expr) ulp.Reference {
	call, isCall := tree.(*ast.CallExpr)
	if !isCall {
		return nil
	}
	var pattern []string // the arguments, with c for a constant that fp32 holds
	var values []float32
	for _, arg := range call.Args {
		if value, is := f.constant(arg); is && float64(float32(value)) == value {
			pattern, values = append(pattern, "c"), append(values, float32(value))
		} else {
			pattern = append(pattern, types.ExprString(arg))
		}
	}
	withScalar := func(r ulp.Reference) ulp.Reference {
		y := []uint32{math.Float32bits(values[0])}
		return ulp.Batched("", 1, func(in [][]uint32, want []float64) { r.Exact(in[0], y, want) })
	}
	name := types.ExprString(call.Fun)
	switch name + "(" + strings.Join(pattern, ", ") + ")" {
	case name + "(x)":
		return shippedUnary[name]
	case "pow(x, y)":
		return ulp.Pow
	case "pow(x, c)":
		return withScalar(ulp.Pow)
	case "pow(c, x)":
		return withScalar(ulp.RPow)
	case "softplus(x, c, c)":
		return ulp.Softplus(values[0], values[1])
	}
	return nil
}
