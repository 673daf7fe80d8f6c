package fit

import (
	"math"
	"slices"
	"testing"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// So many short terms make a search that turns on any bit. The numbers are those of
// one processor, so the test also fails on one whose arithmetic takes another path.
func TestLastBitsDoNotChangeAFit(t *testing.T) {
	want := []float64{
		0x1.000002p0, 0x1.62e4c4p-1, 0x1.ebf96ap-3, 0x1.c6p-5, 0x1.3cp-7, 0x1.d2p-10,
		0x1.dap-14, -0x1.ecp-11, 0x1.44p-16, 0x1.d6p-11, 0x1.52p-19, -0x1.42p-12,
	}
	for _, of := range []func(float64) float64{math.Exp2, func(x float64) float64 { return math.Exp(x * math.Ln2) }} {
		terms := map[int]Term{}
		for i := 3; i <= 11; i++ {
			terms[i] = LoadBF16
		}
		table := Fit(Polynomial{Name: "long", Of: of, On: Range{Lo: -1, Hi: 1}, Weight: RelativeError, Degree: 11, Terms: terms})
		tuner, err := newTuner(table.Fitting())
		if err != nil {
			t.Fatal(err)
		}
		if got := tuner.declared.Coefficients; !slices.Equal(got, want) {
			t.Errorf("got %x", got)
		}
	}
}

func TestAFitDoesNotDependOnWhichTablesWereFittedBefore(t *testing.T) {
	half := func(name string) *Table {
		return Fit(Polynomial{Name: name, Of: func(x float64) float64 { return math.Exp2(x / 2) }, On: Range{Hi: 1}, Degree: 2})
	}
	a, b := half("a"), half("b")
	kernels := []*Kernel{Define(Kernel{
		Name: "k", Body: func(x Float) Float { return Mul(a.At(x), b.At(x)) },
		Contract: Contract{Reference: ulp.Exp2, Accuracy: []Bound{{Dst: BF16, X: Range{Lo: 0.125, Hi: 1}, MaxULP: 0.7}}},
	})}
	r := &run{tables: []Fitting{a.Fitting(), b.Fitting()}}
	for _, table := range r.tables {
		table.Try([]float64{1, 0.3, 0.1}, nil)
	}
	var err error
	if r.places, err = placesOf(r.tables, kernels); err != nil {
		t.Fatal(err)
	}
	tune := func(table *Table) []float64 {
		result, err := r.tuneInOrder(t.Context(), table.Fitting())
		if err != nil || result.Problem != nil {
			t.Fatal(err, result.Problem)
		}
		table.Fitting().Try(result.Record.Coefficients, nil)
		return result.Record.Coefficients
	}
	untuned := func(table *Table) {
		tuner, err := newTuner(table.Fitting())
		if err != nil {
			t.Fatal(err)
		}
		table.Fitting().Try(tuner.declared.Coefficients, nil)
	}
	untuned(b)
	first := tune(a)
	tune(b)
	if again := tune(a); !slices.Equal(again, first) {
		t.Errorf("a is %x before b is tuned, and %x after", first, again)
	}

	// Beside a b that is too large, those coefficients fail, and a has to make up for it.
	c, _ := b.Fitting().Coefficients()
	b.Fitting().Try([]float64{c[0] * 1.01, c[1] * 1.01, c[2] * 1.01}, nil)
	if lower := tune(a); lower[0] > 0.995 {
		t.Errorf("a is %v", lower)
	}
}

func TestEarlierCoefficientsStayUnlessBeaten(t *testing.T) {
	table := exp2Table(3)
	bound := Bound{Dst: BF16, X: unit, MaxULP: 1.2}
	rival := fitted(t, table, table.At, bound)
	kernel := Define(Kernel{Name: "k", Body: table.At, Contract: Contract{Reference: ulp.Exp2, Accuracy: []Bound{bound}}})
	r := &run{places: map[Fitting][]place{table.Fitting(): {{kernel: kernel}}}}
	for name, c := range map[string]struct {
		step float64
		kept bool
	}{"as good": {0x1p-14, true}, "dearer": {0x1p-20, false}, "less accurate": {0x1p-8, false}, "failing": {0x1p-5, false}} {
		earlier := slices.Clone(rival.Record.Coefficients)
		earlier[3] += c.step
		result, err := r.keepUnlessBeaten(t.Context(), earlier, rival)
		if err != nil || result.Kept != c.kept || slices.Equal(result.Record.Coefficients, earlier) != c.kept {
			t.Errorf("%s: got %v, %v", name, result.Record.Coefficients, err)
		}
	}
}
