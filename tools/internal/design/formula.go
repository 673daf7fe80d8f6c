package design

import (
	"errors"
	"fmt"
	"math"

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
	// headroom is a power of two by which one of two factors is too large, so that it does not underflow.
	headroom float64
	// caveats say where the kernel promises less than the formula on every input.
	caveats []string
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
	p := &problem{Request: q, formula: e, reference: e, headroom: 1}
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
		p.fitProduct(references)
	}
	return p, nil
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
