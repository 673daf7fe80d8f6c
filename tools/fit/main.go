// Command fit prints the coefficients of a minimax polynomial as Go hex floats.
// A kernel keeps the command line above its coefficients, as their recipe.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/sfpugen/sfpugen/tools/fit/minimax"
)

const usage = `usage: fit -f FUNCTION -on LO,HI [-weight FUNCTION | -relative] -terms TERM,...
           [-form FUNCTION -start NUMBER,...]

Minimises the largest |weight(x) * (p(x) - f(x))|. Each TERM, from x^0 upwards, is
a number that fixes the coefficient, or the format to fit it in: bf16 or fp16 (one
load), fp32 (two loads) or real (not rounded).

With -form, p is that function of x and of the terms c0, c1 and so on, which can save
a constant or an operation. The fit is the best one near the values in -start.

Functions are expressions in x with + - * /, ln2, pi and
%s.

Example:
  go run ./tools/fit -f 'exp2(x)' -on -0.5,0.5 -relative -terms 1,fp32,fp32,fp16
`

var formats = map[string]minimax.Format{"bf16": minimax.BF16, "fp16": minimax.FP16, "fp32": minimax.FP32, "real": minimax.Real}

func main() {
	err := run(os.Args[1:], os.Stdout)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Printf(usage, functionNames())
	case err != nil:
		fmt.Fprintf(os.Stderr, "fit: %v (see -help)\n", err)
		os.Exit(2)
	}
}

func run(args []string, out io.Writer) error {
	problem, err := parseProblem(args)
	if err != nil {
		return err
	}
	fit, err := problem.Solve()
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, problem.Text(fit))
	return err
}

func parseProblem(args []string) (minimax.Problem, error) {
	var p minimax.Problem
	flags := flag.NewFlagSet("fit", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("f", "", func(text string) (err error) { p.F, err = parseFunction(text); return err })
	flags.Func("weight", "", func(text string) (err error) { p.Weight, err = parseFunction(text); return err })
	flags.Func("on", "", func(text string) (err error) { p.Lo, p.Hi, err = parseInterval(text); return err })
	flags.Func("terms", "", func(text string) (err error) { p.Terms, err = parseTerms(text); return err })
	flags.Func("start", "", func(text string) (err error) { p.Start, err = parseNumbers(text); return err })
	form := flags.String("form", "", "")
	relative := flags.Bool("relative", false, "")
	switch err := flags.Parse(args); {
	case err != nil:
		return p, err
	case flags.NArg() > 0:
		return p, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case p.F == nil || p.Terms == nil || p.Lo == 0 && p.Hi == 0:
		return p, errors.New("-f, -on and -terms are required")
	case (*form == "") != (p.Start == nil):
		return p, errors.New("give -form and -start together")
	case *relative && p.Weight != nil:
		return p, errors.New("give -weight or -relative, not both")
	case *relative:
		p.Weight = func(x float64) float64 { return 1 / p.F(x) }
	}
	if *form == "" {
		return p, nil
	}
	current := make([]float64, len(p.Terms))
	f, err := parseFunction(*form, current...)
	p.Form = func(x float64, coefficients []float64) float64 {
		copy(current, coefficients)
		return f(x)
	}
	return p, err
}

func parseNumbers(text string) ([]float64, error) {
	var numbers []float64
	for field := range strings.SplitSeq(text, ",") {
		value, err := parseNumber(field)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, value)
	}
	return numbers, nil
}

func parseInterval(text string) (lo, hi float64, err error) {
	first, second, ok := strings.Cut(text, ",")
	if !ok {
		return 0, 0, errors.New("write the interval as LO,HI")
	}
	if lo, err = parseNumber(first); err == nil {
		hi, err = parseNumber(second)
	}
	return lo, hi, err
}

func parseTerms(text string) ([]minimax.Term, error) {
	var terms []minimax.Term
	for field := range strings.SplitSeq(text, ",") {
		if format, ok := formats[strings.ToLower(strings.TrimSpace(field))]; ok {
			terms = append(terms, minimax.Term{Format: format})
			continue
		}
		value, err := parseNumber(field)
		if err != nil {
			return nil, fmt.Errorf("%q is not a number, bf16, fp16, fp32 or real", field)
		}
		terms = append(terms, minimax.Term{Value: value})
	}
	return terms, nil
}

// parseNumber reads an expression without x.
func parseNumber(text string) (float64, error) {
	f, err := parseFunction(text)
	if err != nil {
		return 0, err
	}
	value := f(math.NaN())
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	return value, nil
}
