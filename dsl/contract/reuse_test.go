package contract_test

import (
	"path/filepath"
	"testing"

	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

func scaling(factor float64, reference ulp.Reference, maxULP float64) Kernel {
	return Kernel{
		Name: "k", Body: func(x Float) Float { return Mul(x, factor) },
		Contract: Contract{Reference: reference, Accuracy: []Bound{{Dst: BF16, X: Range{Lo: 1, Hi: 2}, MaxULP: maxULP}}},
	}
}

func TestACheckIsReusedOnlyForTheSameClaim(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(store.Variable, dir)
	factor := 2.0
	own := ulp.Batched("exp2", 1, func(in [][]uint32, want []float64) {
		for i, x := range in[0] {
			want[i] = factor * ulp.Bits(x).Float()
		}
	})
	kept := 0
	for _, c := range []struct {
		what         string
		kernel       Kernel
		factor       float64
		holds, added bool
	}{
		{"the first check", scaling(2, ulp.MustFormula("2*x"), 0.5), 0, true, true},
		{"the same again", scaling(2, ulp.MustFormula("(2 * x)"), 0.5), 0, true, false},
		{"other instructions", scaling(4, ulp.MustFormula("2*x"), 0.5), 0, false, true},
		{"a failure again", scaling(4, ulp.MustFormula("2*x"), 0.5), 0, false, false},
		{"another bound", scaling(4, ulp.MustFormula("2*x"), 999), 0, true, true},
		{"another formula", scaling(2, ulp.MustFormula("3*x"), 0.5), 0, false, true},
		{"Go code", scaling(2, own, 0.5), 2, true, false},
		{"Go code that gives other values", scaling(2, own, 0.5), 3, false, false},
	} {
		factor = c.factor
		verdict := check(t, c.kernel)
		files, _ := filepath.Glob(filepath.Join(dir, "checks", "*"))
		if holds, added := len(verdict.Failures) == 0, len(files) > kept; holds != c.holds || added != c.added {
			t.Errorf("%s: %d results kept after %d, and the failures %v", c.what, len(files), kept, verdict.Failures)
		}
		kept = len(files)
	}
}

func TestTheShareIsOfTheLimitThatIsWidestAtEachInput(t *testing.T) {
	k := scaling(1, ulp.MustFormula("where(x < 1.5, x - 1/8, x + 1/4)"), 0)
	k.Contract.Accuracy[0].MaxAbs, k.Contract.Accuracy[0].MaxRel = 0.125, 1.0/7
	verdict := check(t, k)
	if share := verdict.Figures[0].Share(); len(verdict.Failures) > 0 || share < 0.99 || share > 1 {
		t.Errorf("the share is %v, and the failures %v", share, verdict.Failures)
	}
}
