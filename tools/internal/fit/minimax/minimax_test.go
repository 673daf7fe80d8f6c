package minimax

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func problem(f func(float64) float64, lo, hi float64, formats ...Format) Problem {
	p := Problem{MinGain: 1e-3, MaxBranches: 1000}
	for i := range 1001 {
		x := lo + (hi-lo)*(1-math.Cos(math.Pi*float64(i)/1000))/2
		p.Points = append(p.Points, Point{X: x, Y: f(x), Weight: 1})
	}
	for _, format := range formats {
		p.Terms = append(p.Terms, Term{Format: format})
	}
	return p
}

// The best fit of degree n-1 to x^n on [-1, 1] is off by 2^(1-n) (Chebyshev).
func TestReachesTheKnownOptimum(t *testing.T) {
	for n := 2; n <= 9; n++ {
		power := func(x float64) float64 { return math.Pow(x, float64(n)) }
		got, ok := problem(power, -1, 1, slices.Repeat([]Format{FP32}, n)...).Unrounded()
		if want := math.Ldexp(1, 1-n); !ok || math.Abs(got/want-1) > 1e-3 {
			t.Errorf("x^%d: error %g, %v; want %g", n, got, ok, want)
		}
	}
}

func TestRoundedFitBeatsRoundingTheWideOne(t *testing.T) {
	p := problem(math.Exp2, -0.5, 0.5, Fixed, FP32, FP32, FP32, FP32)
	p.Terms[0].Value = 1
	wide, err := p.Solve()
	if err != nil {
		t.Fatal(err)
	}
	formats := []Format{Fixed, FP32, FP16, FP16, BF16}
	for i := 1; i < len(formats); i++ {
		spacing := formats[i].Spacing(wide.Coefficients[i])
		p.Terms[i] = Term{Value: math.Round(wide.Coefficients[i]/spacing) * spacing}
	}
	naive, err := p.Solve()
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i < len(formats); i++ {
		p.Terms[i].Format = formats[i]
	}
	fit, err := p.Solve()
	if err != nil || fit.Error < wide.Error || fit.Error >= naive.Error || fit.Coefficients[0] != 1 {
		t.Fatalf("got %v, %v; want 1 first and an error from %g to %g", fit, err, wide.Error, naive.Error)
	}
	for i, format := range formats {
		spare := [...]uint32{BF16: 0xffff, FP16: 0x1fff, FP32: 0}[format]
		if c := fit.Coefficients[i]; float64(float32(c)) != c || math.Float32bits(float32(c))&spare != 0 {
			t.Errorf("coefficient %d, %x, is not in its format", i, c)
		}
	}
}

func TestOneLoadIsBF16BeyondTheRangeOfFP16(t *testing.T) {
	fit, err := problem(func(x float64) float64 { return 1.2345 + 1.2345e-9*x }, 0, 1e9, OneLoad, OneLoad).Solve()
	if err != nil || !FP16.Holds(fit.Coefficients[0]) || !BF16.Holds(fit.Coefficients[1]) || fit.Error > 0.003 {
		t.Errorf("got %v, %v", fit, err)
	}
}

func TestFindsTheCoefficientsOfAForm(t *testing.T) {
	p := problem(func(x float64) float64 { return (3*x+0.5)*(3*x+0.5) + 1e-9*math.Sin(40*x) }, 0, 1, BF16, FP16)
	p.Form, p.Start = func(x float64, c []float64) float64 { return (c[0]*x + c[1]) * (c[0]*x + c[1]) }, []float64{2, 1}
	if fit, err := p.Solve(); err != nil || !slices.Equal(fit.Coefficients, []float64{3, 0.5}) {
		t.Errorf("got %v, %v; want 3 and 0.5", fit, err)
	}
}

// The line through the windows' middles would miss the narrow one.
func TestThreadsWindows(t *testing.T) {
	windows := [][3]float64{{0, -9, 0.1}, {1, 0.99, 1.01}, {2, -9, 2.1}, {3, 2.9, 20}}
	p := Problem{Terms: []Term{{Format: FP32}, {Format: FP32}}, MaxBranches: 100}
	for _, w := range windows {
		p.Points = append(p.Points, Window(w[0], w[1], w[2], 1))
	}
	fit, err := p.Solve()
	if err != nil || fit.Error >= 1 {
		t.Fatalf("got %v, %v", fit, err)
	}
	for _, w := range windows {
		if v := p.Value(w[0], fit.Coefficients); v < w[1] || v > w[2] {
			t.Errorf("p(%v) = %v is outside [%v, %v]", w[0], v, w[1], w[2])
		}
	}
}

func TestRefusesACoefficientOutOfRange(t *testing.T) {
	if _, err := problem(math.Exp, 30, 31, FP16, FP16).Solve(); err == nil || !strings.Contains(err.Error(), "format's range") {
		t.Errorf("got %v", err)
	}
}
