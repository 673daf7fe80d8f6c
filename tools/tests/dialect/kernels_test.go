package dialect

import (
	_ "embed"
	"errors"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/examples"
	"github.com/sfpugen/sfpugen/dsl/examples/powchange"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/regalloc"
	"github.com/sfpugen/sfpugen/tests/testdata/overbudget"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
)

func inBothDialects(t *testing.T, options verify.Options, kernels ...*Kernel) {
	t.Helper()
	metaltest.Toolchain(t)
	for _, dialect := range dialects {
		verified(t, mustFit(t, dialect, together(kernels...)...), options)
	}
}

// Upstream's version of this kernel ran out of registers, once it was inlined many times over.
func TestDekkerFitsEvenInlined16Times(t *testing.T) {
	metaltest.Slow(t)
	dekker := powchange.Dekker.Body.(func(x, y Float) Float)
	chained := Define(Kernel{Name: "dekker_16", Body: func(x, y Float) Float {
		for range 16 {
			x = dekker(x, y)
		}
		return x
	}})
	inBothDialects(t, verify.Options{Brief: true, Formats: []arch.Format{arch.FP32}}, powchange.Dekker, chained)
}

//go:embed testdata/plain_dekker.h
var plainDekker string

func TestTheCompilerFitsDekkerWrittenByHandToo(t *testing.T) {
	header := &bench.Header{Path: powchange.Dekker.Header.File, Text: plainDekker, Standalone: true}
	for _, chip := range arch.Chips {
		if _, err := (bench.Build{Tools: metaltest.Toolchain(t), Chip: chip, Dst: FP32, Header: header}).Compile(t.Context(), bench.CallOf(powchange.Dekker)); err != nil {
			t.Errorf("on %s: %v", chip, err)
		}
	}
}

func TestTheCompilerAlsoRefusesAKernelOverBudget(t *testing.T) {
	tools, k := metaltest.Toolchain(t), overbudget.Overbudget
	nearest, err := compile.Entry(k, Target{Chip: arch.WormholeB0, Dst: FP32}, compile.Options{Dialect: compile.SFPI})
	if _, refused := errors.AsType[*regalloc.BudgetError](err); !refused {
		t.Fatalf("the budget gives %v", err)
	}
	files, err := emit.Headers([]*compile.Kernel{{Decl: k, Chip: arch.WormholeB0, Routines: []*compile.Routine{nearest, nearest}}})
	if err != nil {
		t.Fatal(err)
	}
	header := &bench.Header{Path: k.Header.File, Text: string(files[0].Text), Standalone: true}
	_, err = bench.Build{Tools: tools, Chip: arch.WormholeB0, Dst: FP32, Header: header}.Compile(t.Context(), bench.CallOf(k))
	if refusal, refused := errors.AsType[*metal.CompileError](err); !refused || !strings.Contains(refusal.Output, "too few lregs") {
		t.Errorf("the compiler gives %v", err)
	}
}

func TestExamplesAndRoundingPoints(t *testing.T) {
	all := []*Kernel{examples.Cbrt, examples.Tanh, examples.Expm1}
	for name, format := range map[string]NarrowFormat{"bf16": BFloat16, "fp16": Float16, "e4m3": Float8E4M3FN, "e5m2": Float8E5M2} {
		all = append(all, Define(Kernel{Name: "narrow_" + name, Body: func(x Float) Float {
			even := Narrow(Mul(x, 1.5), format, NearestEven)
			away := Narrow(Mul(even, 0.3), format, TiesAway)
			return Narrow(Mad(away, 1.7, 0.01), format, Truncate)
		}}))
	}
	inBothDialects(t, verify.Options{Brief: true, Formats: []arch.Format{arch.FP32}}, all...)
}

func TestLookUpsIntegersAndThreeOperands(t *testing.T) {
	three, six := [3]LinePiece{{Slope: 0.25}, {Slope: 0.25}, {Intercept: 0.5}}, [6]LinePiece{{Slope: 1}, {Slope: -3, Intercept: 4}, 5: {Intercept: 7}}
	var all []*Kernel
	for name, body := range map[string]any{
		"lut_sigmoid": func(x Float) Float { return Add(LUT3(x, three), 0.5) },
		"lut_gelu":    func(x Float) Float { return Add(LUT6(x, six), Mul(x, 0.5)) },
		"two_tables":  func(x Float) Float { return Add(LUT6(x, six), LUT3(Mul(x, 3), three)) },
		"lerp":        func(a, b, weight Float) Float { return Mad(Sub(b, a), weight, a) },
		"not_int32":   func(a Int) Int { return Invert(a) },
		"add_uint16":  func(a, b Uint16) Uint16 { return IAdd(a.Int, b.Int).AsUint16() },
		"shift":       func(a Uint32, n Count) Uint32 { return Shift(a.Int, n.And(31).Int()).AsUint32() },
	} {
		all = append(all, Define(Kernel{Name: name, Body: body}))
	}
	inBothDialects(t, verify.Options{Brief: true}, all...)
}

// Written plainly in C++, each of these crashes the compiler or gives other bits.
func TestWhatTheCompilerGetsWrong(t *testing.T) {
	var all []*Kernel
	for name, body := range map[string]any{
		"negated_sum":          func(x, y Float) Float { return Neg(Mad(x, y, Neg(x))) },
		"constant_mantissa":    func(x Float) Float { return WithMantissa(Add(Abs(x), 1), 5) },
		"programmable_max":     func(x Float) Float { return Max(Mul(x, 1.1), 1.1) },
		"constant_comparison":  func(x Float) Float { return Select(Greater(1, x), 2.7, x) },
		"magnitude_zeros":      func(x Float) Float { return ToFloat(MagnitudeLeadingZeros(x.Bits())) },
		"biased_exponent_sign": func(x Float) Float { return Select(Negative(BiasedExponent(x)), 2.7, Add(x, 1)) },
		"two_complements": func(x, y Float) Float {
			return Select(Not(All(Any(Negative(x), Negative(y)), Negative(Add(x, y)))), 3, Add(x, 1))
		},
		"assigned_scalar": func(x Float, y Scalar) Float { return Select(Negative(x), y.Or(1<<30).Float(), Add(x, 1)) },
		"argument_in_a_loop": func(x Float, n Count) Float {
			power := x
			Loop(n.And(3), func(left Scalar) Scalar { power = Mul(power, x); return left.Sub(1) }, &power)
			return Add(power, 1)
		},
		"conditions_as_numbers": func(x Float, y Scalar) Float {
			// In C++ this is an int, and negative, unless each condition is made unsigned.
			borrow := Choose(y.Less(7), y.Eq(1), y.Eq(2)).Sub(y.Less(1 << 31))
			return Add(x, ToFloat(borrow.ShiftRight(28).Int()))
		},
	} {
		all = append(all, Define(Kernel{Name: name, Body: body, Functions: []Function{{Name: name + "_vector"}}}))
	}
	inBothDialects(t, verify.Options{Brief: true, Formats: []arch.Format{arch.FP32}}, all...)
}
