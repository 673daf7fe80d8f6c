package measure_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

// expectReports measures a kernel in both formats, and compares a line for each report.
func expectReports(t *testing.T, plan measure.Plan, variant ir.Variant, k Kernel, want ...string) {
	t.Helper()
	k.Name = "k"
	targets := []Target{{Chip: arch.Blackhole, Dst: FP32, Variant: variant}, {Chip: arch.Blackhole, Dst: BF16, Variant: variant}}
	contests, err := plan.Contests(t.Context(), targets, measure.Source{Kernel: Define(k)})
	if err == nil {
		contests, err = plan.Assign(contests)
	}
	if err != nil {
		t.Fatal(err)
	}
	reports, err := plan.Run(t.Context(), contests, io.Discard)
	var got []string
	for _, r := range reports {
		got = append(got, fmt.Sprintf("%s: %d of %d", r.Target, r.Broken.Count+r.Unexpected.Count+r.Disputed.Count, r.Cases))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func TestEachVariantIsHeldToItsOwnBounds(t *testing.T) {
	k := Kernel{
		Body: func(x Float) Float {
			if x.Template(Approximation) {
				return Mul(x, 1.25)
			}
			return x
		},
		Contract: Contract{
			Reference: ulp.Func1(func(x float64) float64 { return x }),
			Accuracy:  []Bound{{When: "APPROXIMATION_MODE=false"}, {When: "APPROXIMATION_MODE=true", MaxAbs: 0.3}},
		},
	}
	plan := measure.Plan{Domain: ulp.Domain{X: ulp.Only(1, 2)}}
	all := []string{
		"k, blackhole, fp32, APPROXIMATION_MODE=false: 0 of 2", "k, blackhole, fp32, APPROXIMATION_MODE=true: 1 of 2",
		"k, blackhole, bf16, APPROXIMATION_MODE=false: 0 of 2", "k, blackhole, bf16, APPROXIMATION_MODE=true: 1 of 2",
	}
	expectReports(t, plan, "", k, all...)
	expectReports(t, plan, "APPROXIMATION_MODE=true", k, all[1], all[3])
}

func TestIntegersAreMeasuredInTheOneFormatThatHoldsThem(t *testing.T) {
	k := Kernel{
		Body:     func(a, b Uint16, n Count) Uint16 { return IAdd(IAdd(a.Int, b.Int), n.Int()).AsUint16() },
		Contract: Contract{Reference: ulp.IntN(3, func(in []int64) int64 { return in[0] + in[1] + in[2] }), Accuracy: []Bound{{}}},
	}
	expectReports(t, measure.Plan{Samples: 5000}, "", k, "k, blackhole, bf16: 0 of 5000")

	cases := filepath.Join(t.TempDir(), "cases.csv")
	if err := os.WriteFile(cases, []byte("dtype,x,y,z,expected\nuint16,0xffff,1,4294967295,65535\nuint16,1,2,3,7\nint32,1,1,1,0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectReports(t, measure.Plan{Cases: cases}, "", k, "k, blackhole, bf16: 1 of 2")
}

// withCases measures a built-in kernel on the rows of a file.
func withCases(t *testing.T, k *Kernel, rows string) (*measure.Report, error) {
	t.Helper()
	plan := measure.Plan{Cases: filepath.Join(t.TempDir(), "cases.csv")}
	if err := os.WriteFile(plan.Cases, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	source := measure.Source{Kernel: k, Options: compile.Options{Sources: naming.FromFS(ir.DSLPackage+"/kernels", kernels.Sources)}}
	contests, err := plan.Contests(t.Context(), []Target{{Chip: arch.Blackhole, Dst: FP32}}, source)
	if err == nil {
		contests, err = plan.Assign(contests)
	}
	if err != nil {
		return nil, err
	}
	reports, err := plan.Run(t.Context(), contests, io.Discard)
	return reports[0], err
}

func TestColumnsMayHaveTheBodysOwnNames(t *testing.T) {
	for _, rows := range []string{
		"x,beta,threshold,expected\n1,2,9,1.06346401\n", "Threshold;expected;BETA;x\n9;1,06346401;2;1\n", "x,y,z,u,expected\n1,2,0.5,9,1.06346401\n",
	} {
		if r, err := withCases(t, kernels.Softplus, rows); err != nil || r.Expected != 1 || r.Failed() {
			t.Errorf("%q: %+v, %v", rows, r, err)
		}
	}
	if _, err := withCases(t, kernels.Softplus, "x,beta\n1,2\n"); err == nil || !strings.Contains(err.Error(), "no u or threshold") {
		t.Errorf("without a threshold: %v", err)
	}
}

func TestARowIsFoundByItsFunctionAndTakesItsDefaults(t *testing.T) {
	k := Define(Kernel{Name: "own", Body: func(x Float, a Scalar) Float { return Mul(x, a.Float()) }, Contract: Contract{Reference: ulp.Function("elu")}})
	if r, err := withCases(t, k, "op,x,y,expected\nelu,3,,3\nerf,3,,1\n"); err != nil || r.Expected != 1 || r.Failed() {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestAWrongRowIsNotBlamedOnTheKernel(t *testing.T) {
	r, err := withCases(t, kernels.Exp2, "x,expected\n3,8.001\n")
	if err != nil {
		t.Fatal(err)
	}
	want := "rows that disagree with the reference:\n    line 2: x = 3 gives 8; the row has 8.0010004044, but the reference 8\n"
	if text := measure.Text([]*measure.Report{r}, 3); r.Unexpected.Count > 0 || !r.Failed() || !strings.Contains(text, want) {
		t.Error(text)
	}
}
