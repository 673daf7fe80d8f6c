package compare_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/compare"
)

var target = Target{Chip: arch.WormholeB0, Dst: FP32}

func run(t *testing.T, c compare.Pair) *compare.Result {
	t.Helper()
	r, err := c.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := json.Marshal(r); err != nil {
		t.Error(err)
	}
	return r
}

func side(name string, body any) compare.Side {
	return compare.Side{Kernel: Define(Kernel{Name: name, Body: body})}
}

func narrowing(format NarrowFormat, mode Rounding) compare.Side {
	return side("narrow", func(x Float) Float { return Narrow(x, format, mode) })
}

func TestControlBand(t *testing.T) {
	want := map[string]int{
		"e4m3fn(bf16(x)) against e4m3fn(x)":                               2048,
		"e4m3fn(bf16(bf16(x) * 1.5)) against e4m3fn(x * 1.5)":             3071,
		"e4m3fn(bf16_away(x)) against e4m3fn(x)":                          2044,
		"e4m3fn(bf16_away(bf16_away(x) * 1.5)) against e4m3fn(x * 1.5)":   2219,
		"e4m3fn(bf16_trunc(x)) against e4m3fn(x)":                         2044,
		"e4m3fn(bf16_trunc(bf16_trunc(x) * 1.5)) against e4m3fn(x * 1.5)": 3751,
	}
	for _, chip := range arch.Chips {
		got := map[string]int{}
		for _, c := range compare.Control(chip) {
			r := run(t, c)
			got[strings.Join(slices.Concat(r.A.Expression, r.B.Expression), " against ")] = r.Differ
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", chip, diff)
		}
	}
}

// The two modes part only at exact ties, which are one input in two million. e5m2 has 123 positive
// numbers, so 124 ties with zero and overflow. Every other one rounds down to even, and each has two signs.
func TestFindsEveryTie(t *testing.T) {
	r := run(t, compare.Pair{A: narrowing(Float8E5M2, NearestEven), B: narrowing(Float8E5M2, TiesAway), Target: target})
	if r.Differ != 124 || r.NotFinite != 0 || r.Largest.Size != 8192 || r.LargestRelative.Size != 1 || len(r.Examples) != 5 {
		t.Errorf("got %s", r)
	}
}

func TestInputsFollowTheRangeAndTheFormat(t *testing.T) {
	for _, c := range []struct {
		dst           arch.Format
		x             ulp.Values
		cases, differ int
	}{
		{BF16, ulp.Values{}, 65536, 124},
		{BF16, ulp.Values{Range: ulp.Range{Lo: -2, Hi: -1}}, 129, 2},
		{FP32, ulp.Values{Range: ulp.Range{Lo: 1.125, Hi: 1.125 + 0x1p-13}}, 1025, 1},
		{FP32, ulp.Only(1.125, 1.375, math.NaN()), 3, 1},
	} {
		a, b := narrowing(Float8E5M2, NearestEven), narrowing(Float8E5M2, TiesAway)
		if r := run(t, compare.Pair{A: a, B: b, Target: Target{Chip: arch.Blackhole, Dst: c.dst}, Inputs: ulp.Domain{X: c.x}}); r.Cases != c.cases || r.Differ != c.differ {
			t.Errorf("%s, %s: want %d of %d, got %s", c.dst, c.x, c.differ, c.cases, r)
		}
	}
}

func TestLeavesOutOneRoundingPoint(t *testing.T) {
	a := side("scale", func(x Float, y Scalar) Float {
		product := NarrowAt("product", Mul(x, y.Float()), Float16, NearestEven)
		return NarrowAt("sum", Mad(product, product, x), BFloat16, NearestEven)
	})
	r := run(t, compare.Pair{A: a, B: compare.Side{Kernel: a.Kernel, Without: "product"}, Target: target, Inputs: ulp.Domain{Y: ulp.Only(3)}})
	want := [][]string{
		{"product = fp16(x * broadcast(y))", "bf16(product * product + x)"},
		{"product = x * broadcast(y)", "bf16(product * product + x)"},
	}
	if diff := cmp.Diff(want, [][]string{r.A.Expression, r.B.Expression}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if r.NotFinite == 0 || r.Differ <= r.NotFinite || !strings.Contains(r.String(), `scale without "product"`) {
		t.Errorf("fp16 both overflows and rounds, but got %s", r)
	}
}

func TestEqualKernelsDoNotDiffer(t *testing.T) {
	twice := side("twice", func(x, y Float) Float { return Mul(Add(x, x), y) })
	double := side("double", func(x, y Float) Float { return Mul(Mul(x, 2), y) })
	if r := run(t, compare.Pair{A: twice, B: double, Target: target, Inputs: ulp.Domain{Y: ulp.Only(0.3)}}); r.Differ != 0 || r.Largest != nil || r.Cases < 1<<16 {
		t.Errorf("got %s", r)
	}
}

func TestRefusals(t *testing.T) {
	a := narrowing(Float16, Truncate)
	for want, b := range map[string]compare.Side{
		"same operands":            side("sum", func(x, y Float) Float { return Add(x, y) }),
		`no rounding point "typo"`: {Kernel: a.Kernel, Without: "typo"},
	} {
		if _, err := (compare.Pair{A: a, B: b, Target: target}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
