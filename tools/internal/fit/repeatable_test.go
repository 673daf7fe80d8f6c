package fit

import (
	"math"
	"slices"
	"testing"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/fitting"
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
		_, tuner := started(t, nil, table)
		if got := tuner.declared; !slices.Equal(got, want) {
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
	r, _ := started(t, kernels, a, b)
	tune := func(table *Table) []float64 {
		tuner, err := r.tuner((*fitting.Table)(table), r.now)
		if err != nil {
			t.Fatal(err)
		}
		result, err := r.tuneInOrder(t.Context(), tuner)
		if err != nil || result.Problem != nil {
			t.Fatal(err, result.Problem)
		}
		r.now[tuner.table] = result.Record.Coefficients
		return result.Record.Coefficients
	}
	first := tune(a)
	tune(b)
	if again := tune(a); !slices.Equal(again, first) {
		t.Errorf("a is %x before b is tuned, and %x after", first, again)
	}

	// Beside a b that is too large, those coefficients fail, and a has to make up for it.
	c := r.now[r.tables[1]]
	r.now[r.tables[1]] = []float64{c[0] * 1.01, c[1] * 1.01, c[2] * 1.01}
	if lower := tune(a); lower[0] > 0.995 {
		t.Errorf("a is %v", lower)
	}
}

func TestEarlierCoefficientsStayUnlessBeaten(t *testing.T) {
	table := exp2Table(3)
	bound := Bound{Dst: BF16, X: unit, MaxULP: 1.2}
	rival := fitted(t, table, table.At, bound)
	kernel := Define(Kernel{Name: "k", Body: table.At, Contract: Contract{Reference: ulp.Exp2, Accuracy: []Bound{bound}}})
	_, tuner := started(t, []*Kernel{kernel}, table)
	for name, c := range map[string]struct {
		step float64
		kept bool
	}{"as good": {0x1p-14, true}, "dearer": {0x1p-20, false}, "less accurate": {0x1p-8, false}, "failing": {0x1p-5, false}} {
		earlier := slices.Clone(rival.Record.Coefficients)
		earlier[3] += c.step
		result, err := tuner.keepUnlessBeaten(t.Context(), fitting.Record{Coefficients: earlier}, rival)
		if err != nil || result.Kept != c.kept || slices.Equal(result.Record.Coefficients, earlier) != c.kept {
			t.Errorf("%s: got %v, %v", name, result.Record.Coefficients, err)
		}
	}
}
