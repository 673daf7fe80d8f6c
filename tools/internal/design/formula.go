package design

import (
	"errors"
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// A problem is a request whose formula has been read, and found fit to be a reference.
type problem struct {
	Request
	formula *ulp.Expr
	// reference is the formula, with its limits spelt out where float64 would give NaN at an infinity.
	reference *ulp.Expr
	// factors has the function of x and, if the formula is their product, that of y. It is empty for any other formula of two operands.
	factors []*function
}

func (q Request) read() (*problem, error) {
	e, err := ulp.ParseFormula(q.Formula, nil)
	switch {
	case err != nil:
		return nil, err
	case e.Inputs() > 2:
		return nil, errors.New("a design takes the operands x and y, and no more")
	case !e.Uses(0):
		return nil, fmt.Errorf("the formula %s does not depend on x, which is the first operand", e.Text())
	}
	p := &problem{Request: q, formula: e, reference: e}
	parts := []*ulp.Expr{e}
	if e.Inputs() == 2 {
		if parts = separated(e); parts == nil {
			return p, p.vouchForPairs()
		}
	}
	var references []*ulp.Expr
	for i, part := range parts {
		domain := []ulp.Range{q.X, q.Y}[i]
		f, reference := tabulate(part, domain, q.Finite)
		if err := p.vouchFor(f, "xy"[i:i+1]); err != nil {
			return nil, err
		}
		p.factors, references = append(p.factors, f), append(references, reference)
	}
	if p.reference = references[0]; len(parts) == 2 {
		p.reference = parsed("%v*%s", references[0], substitutedY(references[1]).String())
	}
	return p, nil
}

// separated returns g and h if e is g(x)*h(y), each as a formula in x.
func separated(e *ulp.Expr) []*ulp.Expr {
	parts, separable := make([]*ulp.Expr, 2), true
	var visit func(e *ulp.Expr, op string)
	visit = func(e *ulp.Expr, op string) {
		operand := e.Inputs() - 1
		switch mixed := e.Uses(0) && e.Uses(1); {
		case mixed && (e.Op == "*" || e.Op == "/"):
			visit(e.Args[0], op)
			visit(e.Args[1], map[bool]string{true: "*", false: "/"}[e.Op == op])
		case mixed && e.Op == ulp.OpNegate:
			visit(e.Args[0], op)
			visit(parsed("-1"), "*")
		case mixed:
			separable = false
		case parts[operand] == nil && op == "*":
			parts[operand] = e
		case parts[operand] == nil:
			parts[operand] = parsed("1/%v", e)
		default:
			parts[operand] = &ulp.Expr{Op: op, Args: []*ulp.Expr{parts[operand], e}}
		}
	}
	if visit(e, "*"); !separable {
		return nil
	}
	parts[1] = parsed("%s", letterY.ReplaceAllLiteralString(parts[1].String(), "x"))
	return parts
}

// tabulate evaluates a formula of one operand on every input, and also returns it as a reference.
func tabulate(e *ulp.Expr, domain ulp.Range, onlyFinite bool) (*function, *ulp.Expr) {
	reference := e
	for _, end := range []float64{math.Inf(1), math.Inf(-1)} {
		if limit := e.Limit(end); math.IsNaN(e.At(end)) && !math.IsNaN(limit) && domain.Contains(end) && !onlyFinite {
			reference = parsed("where(x == %v, %v, %v)", &ulp.Expr{Op: ulp.OpNumber, Value: end}, &ulp.Expr{Op: ulp.OpNumber, Value: limit}, reference)
		}
	}
	f := &function{Expr: e, exact: make([]float64, inputs), cared: make([]bool, inputs), eitherZero: onlyFinite}
	reference.Reference().Exact(everyWord(), nil, f.exact)
	for input, word := range everyWord() {
		x := ulp.Bits(word).Float()
		// An overflow has infinite neighbours. A pole, which is outside the domain, has none.
		next := input - input%sizes + max(input%sizes+1, firstNormal)
		pole := math.IsInf(f.exact[input], 0) && input%sizes < infinite && !math.IsInf(f.exact[next], 0) && (input%sizes < firstNormal || !math.IsInf(f.exact[input-1], 0))
		f.cared[input] = domain.Contains(x) && (!onlyFinite || finite(x) && !math.IsNaN(f.exact[input]) && !pole)
	}
	return f, reference
}

// A reference may be this many ULPs of the result's format off.
const tolerableNoise = 0.01

// doubts returns an error if float64 cannot vouch for a formula at a point.
func (p *problem) doubts(e *ulp.Expr, place string, point ...float64) error {
	value, doubt := e.At(point...), e.Doubt(point...)
	size := min(max(math.Abs(value), minNormal), math.MaxFloat32)
	const advice = "so it is no good as a reference: rewrite it, as with expm1, log1p, erfc, sigmoid or softplus, or limit its domain with -x"
	narrowed := func(v float64) uint32 { return uint32(ulp.BitsOf(math.Abs(flushed(uint32(ulp.Round(v, p.Dst)))))) }
	switch {
	case doubt.OutOfRange != nil && !math.IsNaN(doubt.InRange) && narrowed(doubt.InRange) != narrowed(value):
		return fmt.Errorf("the formula leaves float64's range in %s at %s, %s", doubt.OutOfRange.Text(), place, advice)
	case finite(value) && math.Abs(value)-doubt.Error < math.MaxFloat32 && doubt.Error > math.Ldexp(size*tolerableNoise, -p.Dst.Precision()):
		return fmt.Errorf("the formula cancels in float64 in %s at %s, %s", doubt.Cancels.Text(), place, advice)
	}
	return nil
}

// vouchFor refuses a function that has no value, or whose values float64 gets wrong.
func (p *problem) vouchFor(f *function, operand string) error {
	// One doubtful input is a root that happens to be hit. The message names the plainest of the others.
	var found error
	hasValue, last, plainest := false, -2, sizes
	for input, word := range everyWord() {
		size := input % sizes
		if !f.cared[input] || size < firstNormal && size > 0 || size >= infinite {
			continue
		}
		hasValue = hasValue || finite(f.exact[input])
		fromOne := max(size-0x3f80, 0x3f80-size)
		if fromOne > plainest {
			continue
		}
		if err := p.doubts(f.Expr, fmt.Sprintf("%s = %v", operand, ulp.Bits(word)), valueOf(input)); err != nil {
			if last == input-1 {
				found, plainest = err, fromOne
			}
			last = input
		}
	}
	if !hasValue {
		return fmt.Errorf("the formula %s has no finite value for any %s of bf16 on its domain", p.formula.Text(), operand)
	}
	return found
}

// vouchForPairs is vouchFor on a grid of two operands.
func (p *problem) vouchForPairs() error {
	hasValue, doubtful := false, 0
	for i := range inputs {
		x, y := valueOf(i), valueOf(i*40503%inputs)
		if !finite(x+y) || !p.X.Contains(x) || !p.Y.Contains(y) {
			continue
		}
		hasValue = hasValue || finite(p.formula.At(x, y))
		if err := p.doubts(p.formula, fmt.Sprintf("x = %v, y = %v", float32(x), float32(y)), x, y); err != nil {
			if doubtful++; doubtful > 16 {
				return err
			}
		}
	}
	if !hasValue && p.X.All() && p.Y.All() {
		return fmt.Errorf("the formula %s has no finite value on its domain", p.formula.Text())
	}
	return nil
}

// mostRanges is how many separate intervals a contract lists.
const mostRanges = 6

// ranges returns the intervals of the inputs that meet a condition. If those are all, that is the one Range that holds NaN too.
func (p *problem) ranges(given ulp.Range, meets func(input int) bool) (list []ulp.Range) {
	open, all := false, true
	for place := -infinite - 1; place <= infinite; place++ {
		input := place
		if place < 0 {
			input = sizes - place - 1
		}
		x := ulp.Bits(input << 16).Float()
		if all = all && meets(input); meets(input) && !open {
			list = append(list, ulp.Range{Lo: x})
		}
		if open = meets(input); open {
			list[len(list)-1].Hi = x
		}
	}
	if all && given.All() {
		return []ulp.Range{{}}
	}
	// An end that was given, or the last finite number, may lie between two of bf16's.
	for i := range list {
		r := &list[i]
		for _, end := range []struct {
			at     *float64
			wanted float64
		}{{&r.Lo, given.Lo}, {&r.Hi, given.Hi}} {
			if p.Dst == dsl.FP32 && !given.All() && math.Abs(*end.at-end.wanted) < math.Abs(*end.at)*0x1p-7 {
				*end.at = end.wanted
			} else if p.Dst == dsl.FP32 && math.Abs(*end.at) == valueOf(infinite-1) {
				*end.at = math.Copysign(math.MaxFloat32, *end.at)
			}
		}
		if r.Lo == 0 && r.Hi == 0 {
			*r = ulp.At(0)
		}
	}
	return list
}

// bounds returns the contract's promises for some largest error.
func (p *problem) bounds(maxULP float64) (list []ulp.Bound) {
	over := func(xs, ys []ulp.Range) {
		for _, x := range xs {
			for _, y := range ys {
				list = append(list, ulp.Bound{X: x, Y: y, MaxULP: maxULP, EitherZero: p.Finite})
			}
		}
	}
	given := []ulp.Range{p.X, p.Y}
	domains := [][]ulp.Range{{p.X}, {p.Y}}
	for i := range p.formula.Inputs() {
		meets := func(input int) bool {
			x := ulp.Bits(input << 16).Float()
			return given[i].Contains(x) && (finite(x) || !p.Finite)
		}
		if p.factors != nil {
			f := p.factors[i]
			meets = func(input int) bool { return f.cared[input] && (len(p.factors) == 1 || f.fitsFP32(input)) }
		}
		domains[i] = p.ranges(given[i], meets)
	}
	over(domains[0], domains[1])
	return list
}

// fitsFP32 says that a value neither underflows nor overflows, so that a product can be made of it.
func (f *function) fitsFP32(input int) bool {
	size := math.Abs(f.exact[input])
	if size == 0 || !finite(size) {
		return true
	}
	return minNormal <= size && size <= math.MaxFloat32
}
