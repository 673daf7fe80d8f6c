package ulp

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
)

// The limits of a formula: its length in bytes, and how deeply its parentheses, calls, signs and powers nest.
const (
	MaxFormulaLength  = 10000
	MaxFormulaNesting = 100
)

// Formula returns the reference that a text such as "x*sigmoid(1.702*x)" describes.
func Formula(text string) (Reference, error) {
	e, err := ParseFormula(text, nil)
	if err != nil {
		return nil, err
	}
	return e.Reference(), nil
}

// MustFormula is [Formula] for a contract. It panics if the text is no formula.
func MustFormula(text string) Reference {
	r, err := Formula(text)
	if err != nil {
		panic("ulp.MustFormula: " + err.Error())
	}
	return r
}

// MustFunc returns a formula in x as a Go function, as for the Of of a table. It panics if the text is no such formula.
func MustFunc(text string) func(x float64) float64 {
	e, err := ParseFormula(text, nil)
	if err != nil {
		panic("ulp.MustFunc: " + err.Error())
	} else if e.Inputs() > 1 {
		panic(fmt.Sprintf("ulp.MustFunc: %q has an input other than x", text))
	}
	return e.Func()
}

// ParseFormula reads a formula. A name in constants stands for that value, even if it is an input's.
func ParseFormula(text string, constants map[string]float64) (*Expr, error) {
	if len(text) > MaxFormulaLength {
		return nil, fmt.Errorf("the formula has %d bytes, and the limit is %d", len(text), MaxFormulaLength)
	}
	p := &parser{rest: typeset.Replace(text), constants: constants}
	p.advance()
	e := p.binary(0)
	if p.token != "" {
		p.fail("an operator is missing, or is not one of + - * / ^ ** < <= > >= == != && ||")
	}
	if p.err != nil {
		return nil, fmt.Errorf("cannot read %q %w", text, p.err)
	}
	return e, nil
}

var (
	// typeset undoes what a formula picks up in a paper or a web page.
	typeset = strings.NewReplacer("−", "-", "×", "*", "·", "*", "π", "pi", "∞", "inf", "≤", "<=", "≥", ">=", "\u00a0", " ")
	// nextToken skips spaces and /* comments */, and then matches a number, a name, an operator or any other character.
	nextToken = regexp.MustCompile(`(?s)^(?:\s|/\*.*?\*/)*(0[xX][\w.]+[pP][-+]?\d+|[\d.]+(?:[eE][-+]?\d+)?|\w+|\*\*|//|&&|\|\||[<>=!]=|.|$)`)

	namedNumbers = map[string]float64{"pi": math.Pi, "e": math.E, "inf": math.Inf(1), "nan": math.NaN()}
	// precedence lists the operators between two terms, from the loosest.
	precedence = [][]string{{"||"}, {"&&"}, {"<", "<=", ">", ">=", "==", "!="}, {"+", "-"}, {"*", "/", "//"}}
)

// A parser reads by recursive descent. After its first error it sees only the end of the text.
type parser struct {
	token, rest string
	constants   map[string]float64
	nesting     int
	err         error
}

func (p *parser) advance() {
	match := nextToken.FindStringSubmatch(p.rest)
	p.token, p.rest = match[1], p.rest[len(match[0]):]
}

// take passes over the token, if it is one of those given.
func (p *parser) take(tokens ...string) bool {
	found := slices.Contains(tokens, p.token)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		place := "its end"
		if p.token != "" {
			place = fmt.Sprintf("%.20q", p.token+p.rest)
		}
		p.err = fmt.Errorf("at %s: %s", place, fmt.Sprintf(format, args...))
	}
	p.token, p.rest = "", ""
}

func (p *parser) binary(level int) *Expr {
	if level == len(precedence) {
		return p.signed()
	}
	e := p.binary(level + 1)
	for count := 0; slices.Contains(precedence[level], p.token); count++ {
		op := p.token
		switch {
		case op == "//":
			p.fail("// is neither a comment nor a division here: write floor(a / b)")
		case count > 0 && precedence[level][0] == "<":
			p.fail("comparisons do not chain: write a < x && x < b")
		}
		p.advance()
		e = &Expr{Op: op, Args: []*Expr{e, p.binary(level + 1)}}
	}
	return e
}

// signed reads a power with any signs before it. As in mathematics, -x^2 is -(x^2), and 2^3^x is 2^(3^x).
func (p *parser) signed() *Expr {
	defer func() { p.nesting-- }()
	if p.nesting++; p.nesting > MaxFormulaNesting {
		p.fail("it nests more than %d deep", MaxFormulaNesting)
	}
	switch {
	case p.take("+"):
		return p.signed()
	case p.take("-"):
		e := p.signed()
		if e.Op == OpNumber {
			return number(-e.Value)
		}
		return &Expr{Op: OpNegate, Args: []*Expr{e}}
	}
	e := p.term()
	if p.take("^", "**") {
		return &Expr{Op: "pow", Args: []*Expr{e, p.signed()}}
	}
	return e
}

func (p *parser) term() *Expr {
	if p.take("(") {
		defer p.close()
		return p.binary(0)
	}
	name := p.token
	if nextToken.FindStringSubmatch(p.rest)[1] == "(" && functions[name] != nil {
		return p.call()
	}
	defer p.advance()
	for _, names := range []map[string]float64{p.constants, namedNumbers} {
		if value, is := names[name]; is {
			return number(value)
		}
	}
	for input := range ir.MaxInputs {
		if name == ir.InputName(input) {
			return &Expr{Op: OpInput, Input: input}
		}
	}
	value, err := strconv.ParseFloat(name, 64)
	switch {
	case err == nil:
	case name == "" || strings.ContainsAny(name, "()*/^,<>=&|"):
		p.fail("a number, a name or ( is missing")
	case strings.HasPrefix(strings.TrimSpace(p.rest), "("):
		p.fail("%s", noFunction(name))
	default:
		p.fail("%s is not x, y, z, a number of float64, pi, e, inf, nan or a named scalar", name)
	}
	return number(value)
}

func (p *parser) call() *Expr {
	e, d := &Expr{Op: p.token}, functions[p.token]
	p.advance()
	for p.advance(); p.token != ")"; {
		if e.Args = append(e.Args, p.binary(0)); !p.take(",") {
			break
		}
	}
	if given := len(e.Args); p.token == ")" && (given > d.arguments || given < d.arguments-len(d.defaults)) {
		p.fail("there is no function %s of %d argument(s): it takes %d", e.Op, given, d.arguments)
	}
	p.close()
	for len(e.Args) < d.arguments {
		value, _ := Default(e.Op, len(e.Args))
		e.Args = append(e.Args, number(value))
	}
	return e
}

func (p *parser) close() {
	if !p.take(")") {
		p.fail("an operator or ) is missing")
	}
}
