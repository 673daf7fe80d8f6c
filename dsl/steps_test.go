package dsl

import (
	"math"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/dsl/fitting"
)

func TestStepsGiveTheFormThatTheySpell(t *testing.T) {
	p := Polynomial{Name: "ratio", Of: math.Tanh, On: Range{Hi: 2}, Start: []float64{1, 0.06, 0.4, 0}}
	p.Form = func(x float64, c []float64) float64 {
		return -x * (c[0] - c[1]*x*x) / (1 + c[2]/4*x*x + c[3]*x + c[3])
	}
	written := (*fitting.Table)(Fit(p))
	p.Form, p.Steps = nil, func(x Float, c []float64) Float {
		square := Mul(x, x)
		return Mul(Mul(Neg(x), Sub(c[0], Mul(square, c[1]))), ApproxRecip(Sub(Horner(x, 1, c[3], c[2]/4), -c[3])))
	}
	derived := (*fitting.Table)(Fit(p))
	c := []float64{math.Pi, math.E, math.Ln2, 0.1} // none is an fp32
	if got, want := derived.Recipe().Form(0.7, c), written.Recipe().Form(0.7, c); math.Abs(got/want-1) > 1e-14 {
		t.Errorf("got %v, want %v", got, want)
	}
	before, _ := written.Record(c, nil)
	after, err := derived.Record(c, nil)
	if err != nil || after.Digest != before.Digest || math.Abs(after.Checksums[2]/before.Checksums[2]-1) > 1e-13 {
		t.Errorf("going from a Form to Steps turns %v into %v, %v", before, after, err)
	}
}

func TestMistakesInSteps(t *testing.T) {
	for _, c := range []struct {
		want  string
		steps func(Float, []float64) Float
	}{
		{"Go arithmetic on coefficient 0", func(x Float, c []float64) Float { return Mad(x, c[0]+1, c[1]) }},
		{"Go arithmetic on coefficient 1", func(x Float, c []float64) Float { return Mul(x, c[0]*c[1]) }},
		{"use abs", func(x Float, c []float64) Float { return Mad(Abs(x), c[0], c[1]) }},
		{"index out of range", func(x Float, c []float64) Float { return Mul(x, c[2]) }},
		{"whatever the coefficients", func(x Float, c []float64) Float { return Horner(x, c[:int(max(0, c[0]))+1]...) }},
	} {
		table := Fit(Polynomial{Name: "p", Of: math.Exp, On: Range{Hi: 1}, Start: []float64{1, 1}, Steps: c.steps})
		if _, err := (*fitting.Table)(table).Terms(nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}
