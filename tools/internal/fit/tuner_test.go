package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

var unit = Range{Lo: 0x1p-6, Hi: 1}

func fitted(t *testing.T, table *Table, body func(Float) Float, bound Bound) Result {
	t.Helper()
	kernel := Define(Kernel{Name: "k", Body: body, Contract: Contract{Reference: ulp.Exp2, Accuracy: []Bound{bound}}})
	_, results, err := Tables(t.Context(), []*Table{table}, []*Kernel{kernel})
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

// started returns a run that has yet to tune its tables, and a tuner for the first.
func started(t *testing.T, kernels []*Kernel, tables ...*Table) (*run, *tuner) {
	t.Helper()
	r := &run{asked: func(*fitting.Table) bool { return true }}
	for _, table := range tables {
		r.tables = append(r.tables, (*fitting.Table)(table))
	}
	if err := r.start(kernels); err != nil {
		t.Fatal(err)
	}
	tuner, err := r.tuner(r.tables[0], r.now)
	if err != nil {
		t.Fatal(err)
	}
	return r, tuner
}

func exp2Table(degree int) *Table {
	return Fit(Polynomial{Name: "exp2", Of: math.Exp2, On: Range{Hi: 1}, Degree: degree})
}

func TestFormatsFollowTheContract(t *testing.T) {
	wide := func(maxULP float64) int {
		table := exp2Table(6)
		result := fitted(t, table, table.At, Bound{Dst: FP32, X: Range{Lo: 0.9875, Hi: 1}, MaxULP: maxULP})
		if result.Problem != nil || result.Record.Provisional {
			t.Fatalf("at %v ULP: %v", maxULP, result.Problem)
		}
		return strings.Count(strings.Join(result.Formats(), " "), "fp32")
	}
	if tight, loose := wide(1.5), wide(20000); tight == 0 || loose != 0 {
		t.Errorf("%d coefficients are fp32 under a tight bound and %d under a loose one: want some and none", tight, loose)
	}
}

// The declaration knows nothing of the half ULP that truncation loses, nor of where the ties lie.
func TestThreadsTheWindowsOfTheFinishedKernel(t *testing.T) {
	table := exp2Table(5)
	truncated := func(x Float) Float { return TruncateToDst(table.At(x)) }
	bound := Bound{Dst: BF16, X: Range{Lo: unit.Lo, Hi: 0.99}, MaxULP: 0.5}
	result := fitted(t, table, truncated, bound)
	if result.Problem != nil || len(result.Figures) == 0 || result.Figures[0].MaxULP > 0.5 {
		t.Fatalf("got %v, %v; want correct rounding", result.Figures, result.Problem)
	}
	if result.DeclaredError < 0x1p-9 {
		t.Errorf("the polynomial is within %g of its declaration, so nothing was learnt from the kernel", result.DeclaredError)
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if again := fitted(t, table, truncated, bound); !slices.Equal(again.Record.Coefficients, result.Record.Coefficients) {
		t.Errorf("a second fit on one core gives %x, not %x", again.Record.Coefficients, result.Record.Coefficients)
	}
}

func TestSettledTermsStay(t *testing.T) {
	source := exp2Table(3)
	table := Fit(Polynomial{
		Name: "exp2", Of: math.Exp2, On: Range{Hi: 1}, Degree: 4,
		Terms: map[int]Term{0: Pinned(1), 1: SharedWith(source, 1), 2: LoadFP32, 4: LoadBF16},
	})
	kernel := Define(Kernel{Name: "k", Body: table.At, Contract: Contract{Reference: ulp.Exp2, Accuracy: []Bound{{Dst: BF16, X: unit, MaxULP: 0.9}}}})
	_, results, err := Tables(t.Context(), []*Table{source, table}, []*Kernel{kernel})
	if err != nil {
		t.Fatal(err)
	}
	shared, result := results[0].Record.Coefficients[1], results[1]
	c, formats := result.Record.Coefficients, result.Formats()
	if result.Problem != nil || c[0] != 1 || c[1] != shared || formats[2] != "fp32" || formats[3] == "fp32" || formats[4] != "bf16" {
		t.Errorf("got %v in %v, %v", c, formats, result.Problem)
	}
}

func TestBF16IsChosenForAnImmediate(t *testing.T) {
	table := exp2Table(3)
	body := func(x Float) Float {
		c := table.Coefficients(x)
		return Mad(Mad(Add(Mul(x, c[3]), c[2]), x, c[1]), x, c[0])
	}
	result := fitted(t, table, body, Bound{Dst: BF16, X: unit, MaxULP: 0.7})
	if formats := result.Formats(); result.Problem != nil || formats[2] != "bf16" || formats[3] != "bf16" {
		t.Errorf("got %v, %v", formats, result.Problem)
	}
}

func TestAFitThatNoContractVouchesForIsProvisional(t *testing.T) {
	table := exp2Table(1)
	bound := Bound{Dst: BF16, X: unit, MaxULP: 0.6}
	if result := fitted(t, table, table.At, bound); result.Problem == nil || !result.Record.Provisional || result.Share() < 5 || result.Share() > 15 {
		t.Errorf("a line is said to be good enough: %+v", result)
	}
	if result := fitted(t, table, Abs, bound); result.Problem != nil || !result.Record.Provisional || result.DeclaredError > 0.044 {
		t.Errorf("an unused table gives %+v", result)
	}
}

func TestAFailurePointsAtANarrowInterval(t *testing.T) {
	table := exp2Table(2)
	result := fitted(t, table, table.At, Bound{Dst: BF16, X: Range{Lo: 0.5, Hi: 3}, MaxULP: 0.6})
	if result.Problem == nil || !strings.Contains(result.Problem.Error(), "but On is only [0, 1]") {
		t.Errorf("got %v", result.Problem)
	}
}

func TestOtherLimitsThanULPs(t *testing.T) {
	for _, bound := range []Bound{{MaxAbs: 0.0045}, {CorrectlyRounded: true}, {MaxULP: 0.6, Monotonic: ulp.Rising}} {
		table := exp2Table(5)
		bound.Dst, bound.X = BF16, unit
		result := fitted(t, table, func(x Float) Float { return TruncateToDst(table.At(x)) }, bound)
		if result.Problem != nil || result.Record.Provisional {
			t.Errorf("%s: %v", bound.Limits(), result.Problem)
		}
	}
}

// By the weighted error alone, the slope c1 would look as good a lever as the level c0, and it has finer steps.
func TestTheLeverMovesThePolynomialEverywhere(t *testing.T) {
	atEnds := func(x, _ float64) float64 { return math.Pow(x, 100) }
	_, tuner := started(t, nil, Fit(Polynomial{Name: "ends", Of: math.Exp2, On: Range{Lo: -1, Hi: 1}, Weight: atEnds, Degree: 1}))
	if lever, ok := tuner.chooseLever(); !ok || lever.index != 0 {
		t.Errorf("got %+v, %v", lever, ok)
	}
}

func TestReversalsAreCountedInOrderOfInput(t *testing.T) {
	const one, two, three = 0x3f800000, 0x40000000, 0x40400000
	p := &gauge{threaded: true, Claim: contract.Claim{Bound: Bound{Monotonic: ulp.Rising}}}
	p.sample = sample{calls: []call{{{three, one, two}}}, lanes: []lane{{at: 0}, {at: 1}, {at: 2}}}
	if level, back := p.reversals([]uint32{two, one, two}), p.reversals([]uint32{one, one, two}); level != 0 || back != 1 {
		t.Errorf("got %d and %d reversals, want 0 and 1", level, back)
	}
}

func TestTablesAreFittedAtOnceAndLeaveNothingBehind(t *testing.T) {
	table := Fit(Polynomial{Name: "square", Of: math.Exp2, On: Range{Hi: 1}, Start: []float64{0.6, 0.55, 0.7}, Steps: func(x Float, c []float64) Float {
		line := Mad(x, c[0], c[1])
		return Mad(line, line, c[2])
	}})
	// One table serves two functions, so each fit has to see its own coefficients alone.
	for _, scale := range []float64{1, 1.02} {
		t.Run(fmt.Sprint(scale), func(t *testing.T) {
			t.Parallel()
			kernel := Define(Kernel{Name: "k", Body: table.At, Contract: Contract{
				Reference: ulp.Func1(func(x float64) float64 { return scale * math.Exp2(x) }), Accuracy: []Bound{{Dst: BF16, X: unit, MaxULP: 1}},
			}})
			trial, results, err := Tables(t.Context(), []*Table{table}, []*Kernel{kernel})
			if err != nil || results[0].Problem != nil || results[0].Share() < 0.5 || results[0].Share() > 1 {
				t.Fatalf("got %+v, %v", results, err)
			}
			compiled, err := compile.All([]*Kernel{kernel.With(trial)}, arch.Chips, compile.Options{})
			verdict, _ := contract.Check(t.Context(), compiled, contract.Quick)
			if err != nil || len(verdict.Figures) == 0 || len(verdict.Failures) > 0 {
				t.Errorf("with the trial: %v, %v", verdict.Failures, err)
			}
			if _, err := kernel.Build(Target{Chip: arch.Blackhole, Dst: BF16}); err == nil {
				t.Error("the kernel builds without the trial")
			}
		})
	}
}

// The result near 0 is millions of ULPs off and the one near 16 is 0.03 off, each within the other limit.
func TestTheShareOfSeveralLimitsIsTakenInputByInput(t *testing.T) {
	table := Fit(Polynomial{Name: "expm1", Of: math.Expm1, On: Range{Hi: 3}, Degree: 6, Terms: map[int]Term{0: Pinned(1e-4)}})
	kernel := Define(Kernel{Name: "k", Body: table.At, Contract: Contract{
		Reference: ulp.Func1(math.Expm1), Accuracy: []Bound{{Dst: BF16, X: Range{Lo: 1e-12, Hi: 3}, MaxULP: 1, MaxAbs: 1e-3}},
	}})
	_, results, err := Tables(t.Context(), []*Table{table}, []*Kernel{kernel})
	if err != nil || results[0].Problem != nil {
		t.Fatal(results, err)
	}
	if r := results[0]; r.Figures[0].MaxULP < 1e6 || r.Share() < 0.45 || r.Share() > 1 {
		t.Errorf("%v is said to use %v of its bound", r.Figures[0], r.Share())
	}
}

// Each build of the kernel is a step of the fit, so stopping at ever later ones reaches each of its phases.
func TestAnInterruptionEndsAnyStepOfAFit(t *testing.T) {
	table := exp2Table(3)
	for _, last := range []int64{20, 40, 80, 200, 400} {
		ctx, cancel := context.WithCancel(t.Context())
		var builds atomic.Int64
		body := func(x Float) Float {
			if builds.Add(1) == last {
				cancel()
			}
			return table.At(x)
		}
		kernel := Define(Kernel{Name: "k", Body: body, Contract: Contract{Reference: ulp.Exp2, Accuracy: []Bound{{Dst: BF16, X: unit, MaxULP: 0.7}}}})
		if _, _, err := Tables(ctx, []*Table{table}, []*Kernel{kernel}); !errors.Is(err, context.Canceled) {
			t.Errorf("interrupted at build %d of %d: got %v", last, builds.Load(), err)
		}
		cancel()
	}
}
