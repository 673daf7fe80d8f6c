package contract_test

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

func compiled(t *testing.T, chips []*arch.Chip, kernels ...*Kernel) []*compile.Kernel {
	t.Helper()
	all, err := compile.All(kernels, chips, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// check runs on Blackhole, whose multiply-add keeps the sign of zero.
func check(t *testing.T, k Kernel) contract.Verdict {
	t.Helper()
	return checkWith(t, k, contract.Quick)
}

func checkWith(t *testing.T, k Kernel, effort contract.Effort) contract.Verdict {
	t.Helper()
	k.Name = "k"
	verdict, err := contract.Check(t.Context(), compiled(t, []*arch.Chip{arch.Blackhole}, Define(k)), effort)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

// expect matches the failures, in order, against patterns.
func expect(t *testing.T, verdict contract.Verdict, patterns ...string) {
	t.Helper()
	if !slices.EqualFunc(verdict.Failures, patterns, func(f contract.Failure, pattern string) bool {
		return regexp.MustCompile(pattern).MatchString(f.Message) && strings.HasSuffix(f.Pos.File, "_test.go")
	}) {
		t.Errorf("want failures like %q, got:", patterns)
		for _, failure := range verdict.Failures {
			t.Error(failure)
		}
	}
}

func twice(x Float) Float { return Mad(x, 2, math.Copysign(0, -1)) }

var doubling = Contract{
	Reference: ulp.Func1(func(x float64) float64 { return 2 * x }),
	Accuracy:  []Bound{{MaxULP: 0.5, Exact: true}},
}

func TestFiguresCoverEveryRoutineAndBound(t *testing.T) {
	promises := doubling
	promises.Accuracy = append([]Bound{{Dst: FP32, X: Range{Lo: 1, Hi: 1.01}}}, promises.Accuracy...)
	promises.Cycles = []CycleBudget{{Blackhole: 6}, {Function: "f", Blackhole: 6}}
	verdict := check(t, Kernel{Body: twice, Functions: []Function{{Name: "f", Dst: FP32}}, Contract: promises})
	expect(t, verdict)
	var got []string
	for _, figure := range verdict.Figures {
		got = append(got, figure.String())
	}
	if want := []string{
		"kernel k on blackhole, fp32, x in [1, 1.01]: at most 0.000 ULP (promised: exact), and 0 wrong classes, in 83887 exhaustive cases",
		"kernel k on blackhole, fp32, all inputs: at most 0.000 ULP (promised: 0.5 ULP), and 0 wrong classes, in 1048576 sampled cases",
		"kernel k on blackhole, bf16, all inputs: at most 0.000 ULP (promised: 0.5 ULP), and 0 wrong classes, in 65536 exhaustive cases",
		"kernel k, function f, on blackhole, fp32, x in [1, 1.01]: at most 0.000 ULP (promised: exact), and 0 wrong classes, in 83887 exhaustive cases",
		"kernel k, function f, on blackhole, fp32, all inputs: at most 0.000 ULP (promised: 0.5 ULP), and 0 wrong classes, in 1048576 sampled cases",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// Doubling needs no rounding until its argument has more bits than the result.
func TestABF16FunctionMustTakeFP32Arguments(t *testing.T) {
	promises := doubling
	promises.Accuracy = []Bound{{X: Range{Lo: 1, Hi: 2}, MaxULP: 0.5}}
	truncated := func(x Float) Float { return TruncateToDst(twice(x)) }
	expect(t, check(t, Kernel{Body: truncated, Functions: []Function{{Name: "f", Dst: BF16}}, Contract: promises}),
		"function f, on blackhole, bf16: more than 0.5 ULP off .* as the fp32 arguments")
}

func TestAllFailuresAreReported(t *testing.T) {
	promises := doubling
	promises.Accuracy = []Bound{{Dst: FP32, MaxULP: 0.5, Exact: true}}
	promises.Cycles = []CycleBudget{{Dst: BF16, Blackhole: 1}, {Function: "f", WormholeB0: 1}}
	expect(t, check(t, Kernel{
		Body:      func(x Float) Float { return Mul(x, 0x1.000002p1) },
		Functions: []Function{{Name: "f", Dst: BF16}}, Contract: promises,
	}),
		`^kernel k on blackhole, fp32: more than 0.5 ULP off on [\d,]+ of 1,048,576 sampled cases \(all inputs\): x = .* \(2.000 ULP\)$`,
		`fp32: wrong infinity .* x = -?1.7014116e\+38 gives`, `fp32: wrong sign .* x = -0 gives 0 for -0$`,
		`fp32: a representable result missed`, `bf16: [\d.]+ cycles per row, over its budget of 1$`)
}

func TestEachBranchIsHeldToItsBudgetAndTried(t *testing.T) {
	// No sample would land on this exponent, were it not a constant of the kernel.
	const odd = 0x40abcdef
	expect(t, check(t, Kernel{
		Body: func(x Float, y Scalar) Float {
			if Branch("odd", y.Eq(odd)) {
				return Mul(Add(Abs(x), 1), x)
			}
			return x
		},
		Contract: Contract{
			Reference: ulp.Func2(func(x, _ float64) float64 { return x }),
			Accuracy:  []Bound{{Dst: FP32, X: Range{Lo: 1, Hi: 2}, MaxULP: 1}},
			Cycles:    []CycleBudget{{Dst: BF16, Blackhole: 3}, {Dst: BF16, At: []float64{2, ulp.Bits(odd).Float()}, Blackhole: 4}},
		},
	}), `more than 1 ULP off .* y = 5.3688884 gives`, `in branch "odd", over its budget of 3`, `at y = 5.3688884, over its budget of 4`)
}

func TestPromisesThatCannotBeCheckedFail(t *testing.T) {
	for pattern, promises := range map[string]Contract{
		"set Contract.Reference":              {Accuracy: []Bound{{MaxULP: 1}}},
		"has a Reference but no bound":        {Reference: ulp.Exp2},
		"has MaxRel -1":                       {Reference: ulp.Exp2, Accuracy: []Bound{{MaxRel: -1}}},
		`has When "FAST=true"`:                {Reference: ulp.Exp2, Accuracy: []Bound{{When: "FAST=true", MaxULP: 1}}},
		"has MaxULP NaN":                      {Reference: ulp.Exp2, Accuracy: []Bound{{MaxULP: math.NaN()}}},
		`Accuracy\[0\].* of x is reversed`:    {Reference: ulp.Exp2, Accuracy: []Bound{{X: Range{Lo: 1}, MaxULP: 1}}},
		"has no operand y":                    {Reference: ulp.Exp2, Accuracy: []Bound{{Y: Range{Hi: 1}, MaxULP: 1}}},
		"its reference takes two":             {Reference: ulp.Pow, Accuracy: []Bound{{MaxULP: 1}}},
		"names g, which is not":               {Cycles: []CycleBudget{{Function: "g", Blackhole: 9}}},
		`Cycles\[1\] caps nothing`:            {Cycles: []CycleBudget{{Blackhole: 9}, {}}},
		"the kernel takes no run-time scalar": {Cycles: []CycleBudget{{At: []float64{1}, Blackhole: 9}}},
	} {
		expect(t, check(t, Kernel{Body: twice, Contract: promises}), pattern)
	}
}

func TestCheckStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	kernels := compiled(t, arch.Chips, Define(Kernel{Name: "k", Body: twice, Contract: doubling}))
	if _, err := contract.Check(ctx, kernels, contract.Thorough); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// No sound compiler makes a function differ from its entry point, so one is given another kernel's instructions.
func TestAFunctionThatDiffersFromItsEntryPointIsJudgedAlone(t *testing.T) {
	k := Kernel{Name: "k", Body: twice, Functions: []Function{{Name: "f", Dst: FP32}}, Contract: doubling}
	right := compiled(t, arch.Chips[1:], Define(k))
	k.Body = func(x Float) Float { return Select(Equal(x.Bits(), 0x40000000), 5, twice(x)) }
	wrong := compiled(t, arch.Chips[1:], Define(k))
	right[0].Routines[2].Routine = wrong[0].Routines[2].Routine
	verdict, err := contract.Check(t.Context(), right, 1<<14)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, verdict, "function f, .* x = 2 gives 5 for 4", "function f, .* a representable result missed")
}
