package ulp_test

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

func exactAt(r ulp.Reference, x, y float64) float64 {
	var want [1]float64
	r.Exact([]uint32{uint32(ulp.BitsOf(x))}, []uint32{uint32(ulp.BitsOf(y))}, want[:])
	return want[0]
}

func TestFunctionsAgreeWithMultiplePrecision(t *testing.T) {
	text, err := os.ReadFile("testdata/functions.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		var name string
		var x, want float64
		if _, err := fmt.Sscan(line, &name, &x, &want); err != nil {
			t.Fatal(err)
		}
		got := exactAt(ulp.MustFormula(name+"(x)"), x, 0)
		if off := fp32Error(got, wide(want)); !(off < 1e-5) {
			t.Errorf("%s: got %v, which is %.2g ULP off", line, got, off)
		}
	}
}

func TestFormulas(t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	under := func(v float64) float64 { return math.Nextafter(v, -inf) }
	over := func(v float64) float64 { return math.Nextafter(v, inf) }
	for _, c := range []struct {
		text       string
		x, y, want float64
	}{
		{"-x * (y + 1) / 4 - 0x1p-1", -1.5, 3, 1},
		{"where(x < 0 && y >= 3 || x == y, 7, 9)", -1.5, 3, 7},
		{"-x^2 + 2**3**y", 3, 2, 503},
		{"2^-x × 3 − 1 /* a third */", 1, 0, 0.5},
		{"pow(y, x)", 3, -2, -8}, {"pow(4, x)", -1.5, 0, 0.125}, {"clamp(x, -1, y)", 5, 2, 2},
		{"softplus(x, y, 4)", 3, 2, 3}, {"elu(x, y)", -inf, 3, -3}, {"exp(0)", 5, 0, 1},

		// Limits, and what has none.
		{"x*sigmoid(1.702*x)", -inf, 0, minusZero}, {"x*sigmoid(x)*y", -inf, -2, 0},
		{"x/sqrt(1 + x*x)", -inf, 0, -1}, {"exp(x)/(1 + exp(x))", inf, 0, 1},
		{"log(x)/x", inf, 0, 0}, {"x*x/(1 - x)", inf, 0, -inf},
		{"x/y", inf, inf, nan}, {"x*y", inf, 0, nan}, {"0*x", inf, 0, nan}, {"x - x", inf, 0, nan}, {"x*sin(x)", inf, 0, nan},
		{"2*gelu(x)", -inf, 0, minusZero}, {"gelu_tanh(x)", -inf, 0, minusZero}, {"mish(x)", -inf, 0, minusZero},
		{"gelu_derivative(x)", -inf, 0, minusZero}, {"gelu_derivative(x)", inf, 0, 1}, {"tanh_derivative(x)", inf, 0, 0},
		{"log_sigmoid(x)", inf, 0, minusZero}, {"softsign(x)", -inf, 0, -1}, {"rsqrt(x)", minusZero, 0, -inf}, {"erfinv(x)", 1, 0, inf},

		// A result is short only if it is exact, and otherwise lies on the true side.
		{"tanh(x)", 30, 0, under(1)}, {"cosh(x)", 1e-20, 0, over(1)}, {"erfc(x)", -30, 0, under(2)}, {"elu(x)", -99, 0, over(-1)},
		{"softsign(x)", 1e30, 0, under(1)}, {"softsign(x)", 3, 0, 0.75}, {"rsqrt(x)", 16, 0, 0.25}, {"cosh(x)", 0, 0, 1},
	} {
		got := exactAt(ulp.MustFormula(c.text), c.x, c.y)
		if math.Float64bits(got) != math.Float64bits(c.want) && (!math.IsNaN(got) || !math.IsNaN(c.want)) {
			t.Errorf("%s at %v, %v is %v, want %v", c.text, c.x, c.y, got, c.want)
		}
		e, _ := ulp.ParseFormula(c.text, nil)
		if back, err := ulp.ParseFormula(e.String(), nil); err != nil || !reflect.DeepEqual(back, e) {
			t.Errorf("%s is printed as %s, which reads back as %v (%v)", c.text, e, back, err)
		}
	}
	for root := 1.0; root <= 256; root++ {
		if got := exactAt(ulp.Function("cbrt"), root*root*root, 0); got != root {
			t.Errorf("the cube root of %v cubed is %v", root, got)
		}
	}
}

func TestOneCallIsTheTablesReference(t *testing.T) {
	for text, want := range map[string]ulp.Reference{"((gelu((x))))": ulp.Gelu, "x ** y": ulp.Pow, " erf (x)": ulp.Function("erf")} {
		if ulp.MustFormula(text) != want {
			t.Errorf("%s is another reference", text)
		}
	}
}

func TestACallWithinAFormulaAgreesWithTheTable(t *testing.T) {
	inf := math.Inf(1)
	for _, name := range ulp.Functions() {
		for _, call := range []string{name + "(x)", name + "(x, y)"} {
			alone, err := ulp.Formula(call)
			if err != nil {
				continue // it takes another number of arguments
			}
			for _, in := range [][2]float64{{0.75, 3}, {-13, 2}, {1 + 0x1p-23, 5e8}, {0, 1}, {inf, 2}, {-inf, 2}, {math.NaN(), 2}} {
				want, got := exactAt(alone, in[0], in[1]), exactAt(ulp.MustFormula("1*"+call), in[0], in[1])
				if sweep.ResultText(got) != sweep.ResultText(want) && !(math.Abs(got/want-1) < 5e-12) {
					t.Errorf("%s at %v is %v alone, and %v within a formula", call, in, want, got)
				}
			}
		}
	}
}

func TestTheDocsListEveryFunction(t *testing.T) {
	page, err := os.ReadFile("../../docs/checking.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "### Formulas")
	section, _, _ = strings.Cut(section, "\n#")
	words := strings.FieldsFunc(section, func(r rune) bool { return strings.ContainsRune(" `(\n", r) })
	for _, name := range ulp.Functions() {
		if !slices.Contains(words, name) {
			t.Errorf("%s is missing", name)
		}
	}
}

func TestBadFormulasAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "at its end: a number", "exp2(x) // 2": "floor(a / b)", "-2 < x < 2": "a < x && x < b", "2x": `at "x": an operator`,
		"x % 2": "an operator", "(x": ") is missing", "exp(x": ") is missing", "x)": "an operator", "x * * 2": "a number", "1e999": "1e999 is not",
		"pow(x)": "no function pow of 1 argument", "ln(x)": "no function ln; these exist: abs", "x * k": "k is not x, y, z", "\xff": "is not x",
		strings.Repeat("(", 200): "nests more than 100", strings.Repeat("-", 200): "nests more than 100", strings.Repeat("x+", 6000): "the limit is 10000",
	} {
		if _, err := ulp.Formula(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func BenchmarkFormula(b *testing.B) {
	r, x, want := ulp.MustFormula("x*sigmoid(1.702*x)"), make([]uint32, 4096), make([]float64, 4096)
	for i := range x {
		x[i] = uint32(ulp.BitsOf(float64(i)/256 - 8))
	}
	for b.Loop() {
		r.Exact(x, nil, want)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(x)), "ns/input")
}
