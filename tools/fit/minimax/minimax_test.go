package minimax

import (
	"math"
	"strings"
	"testing"
)

func terms(format Format, n int) []Term {
	all := make([]Term, n)
	for i := range all {
		all[i].Format = format
	}
	return all
}

// The best fit of degree n-1 to x^n on [-1, 1] is off by 2^(1-n) (Chebyshev).
func TestReachesTheKnownOptimum(t *testing.T) {
	for n := 2; n <= 9; n++ {
		power := func(x float64) float64 { return math.Pow(x, float64(n)) }
		fit, err := Problem{F: power, Lo: -1, Hi: 1, Terms: terms(Real, n)}.Solve()
		if want := math.Ldexp(1, 1-n); err != nil || math.Abs(fit.Error/want-1) > 1e-3 {
			t.Errorf("x^%d: error %g, %v; want %g", n, fit.Error, err, want)
		}
	}
}

func TestRoundedFitBeatsRoundingTheRealOne(t *testing.T) {
	p := Problem{F: math.Exp2, Weight: func(x float64) float64 { return math.Exp2(-x) }, Lo: -0.5, Hi: 0.5, Terms: terms(Real, 5)}
	p.Terms[0] = Term{Value: 1}
	ideal, err := p.Solve()
	if err != nil {
		t.Fatal(err)
	}
	formats := []Format{Fixed, FP32, FP16, FP16, BF16}
	for i := 1; i < len(formats); i++ {
		below, above := formats[i].around(ideal.Coefficients[i])
		if p.Terms[i] = (Term{Value: below}); above-ideal.Coefficients[i] < ideal.Coefficients[i]-below {
			p.Terms[i].Value = above
		}
	}
	naive, err := p.Solve()
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i < len(formats); i++ {
		p.Terms[i].Format = formats[i]
	}
	fit, err := p.Solve()
	if err != nil || fit.Error < ideal.Error || fit.Error >= naive.Error || fit.Coefficients[0] != 1 {
		t.Fatalf("got %v, %v; want 1 first and an error from %g to %g", fit, err, ideal.Error, naive.Error)
	}
	for i, format := range formats {
		spare := [...]uint32{BF16: 0xffff, FP16: 0x1fff, FP32: 0}[format]
		if c := fit.Coefficients[i]; float64(float32(c)) != c || math.Float32bits(float32(c))&spare != 0 {
			t.Errorf("coefficient %d, %x, is not in its format", i, c)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, p := range map[string]Problem{
		"0 terms":         {F: math.Exp, Hi: 1},
		"17 terms":        {F: math.Exp, Hi: 1, Terms: terms(Real, MaxTerms+1)},
		"empty":           {F: math.Exp, Lo: 1, Terms: terms(Real, 2)},
		"not finite at x": {F: math.Log, Lo: -1, Hi: 1, Terms: terms(Real, 2)},
		"format's range":  {F: math.Exp, Lo: 30, Hi: 31, Terms: terms(FP16, 2)},
	} {
		if _, err := p.Solve(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
