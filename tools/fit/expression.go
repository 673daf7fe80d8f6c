package main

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
)

type function = func(x float64) float64

var functions = map[string]function{
	"abs": math.Abs, "atan": math.Atan, "atanh": math.Atanh, "cbrt": math.Cbrt, "cos": math.Cos,
	"erf": math.Erf, "exp": math.Exp, "exp2": math.Exp2, "expm1": math.Expm1, "log": math.Log,
	"log1p": math.Log1p, "sin": math.Sin, "sqrt": math.Sqrt, "tan": math.Tan, "tanh": math.Tanh,
	"sq": func(x float64) float64 { return x * x },
	// math.Log2 loses digits just above 1.
	"log2": func(x float64) float64 { return math.Log(x) * math.Log2E },
	// binade is the power of two at or below |x|, so that 1/binade(f) weighs an error in ULPs.
	"binade": func(x float64) float64 { return math.Exp2(math.Logb(x)) },
}

var constants = map[string]float64{"ln2": math.Ln2, "pi": math.Pi}

var operators = map[token.Token]func(a, b float64) float64{
	token.ADD: func(a, b float64) float64 { return a + b },
	token.SUB: func(a, b float64) float64 { return a - b },
	token.MUL: func(a, b float64) float64 { return a * b },
	token.QUO: func(a, b float64) float64 { return a / b },
}

func functionNames() string { return strings.Join(slices.Sorted(maps.Keys(functions)), " ") }

// parseFunction reads an arithmetic expression in x, written as in Go. It may name
// the coefficients as c0, c1 and so on, and reads them whenever it is called.
func parseFunction(text string, coefficients ...float64) (function, error) {
	tree, err := parser.ParseExpr(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", text, err)
	}
	return compile(tree, coefficients)
}

func compile(tree ast.Expr, coefficients []float64) (function, error) {
	switch node := tree.(type) {
	case *ast.ParenExpr:
		return compile(node.X, coefficients)
	case *ast.BasicLit:
		if value, err := strconv.ParseFloat(node.Value, 64); err == nil {
			return func(float64) float64 { return value }, nil
		}
	case *ast.Ident:
		if node.Name == "x" {
			return func(x float64) float64 { return x }, nil
		}
		for i := range coefficients {
			if node.Name == "c"+strconv.Itoa(i) {
				return func(float64) float64 { return coefficients[i] }, nil
			}
		}
		if value, ok := constants[node.Name]; ok {
			return func(float64) float64 { return value }, nil
		}
	case *ast.UnaryExpr:
		if node.Op == token.SUB || node.Op == token.ADD {
			return compile(&ast.BinaryExpr{X: &ast.BasicLit{Value: "0"}, Op: node.Op, Y: node.X}, coefficients)
		}
	case *ast.BinaryExpr:
		if operator, ok := operators[node.Op]; ok {
			left, err := compile(node.X, coefficients)
			if err != nil {
				return nil, err
			}
			right, err := compile(node.Y, coefficients)
			return func(x float64) float64 { return operator(left(x), right(x)) }, err
		}
	case *ast.CallExpr:
		if outer, ok := functions[types.ExprString(node.Fun)]; ok && len(node.Args) == 1 {
			inner, err := compile(node.Args[0], coefficients)
			return func(x float64) float64 { return outer(inner(x)) }, err
		}
	}
	return nil, fmt.Errorf("cannot evaluate %s: use x, numbers, ln2, pi, + - * / and %s", types.ExprString(tree), functionNames())
}
