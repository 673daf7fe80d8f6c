package contract_test

import (
	"flag"
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// These tests plant faults in real kernels, which then go through the compiler and the interpreter.

var whole = flag.Bool("whole", false, "look for the one wrong input among all 2^32, and not in one binade")

func TestFindsACoefficientChangedInItsLastBit(t *testing.T) {
	taylor := func(steps ulp.Bits) Kernel {
		c := []float64{1}
		for k := 1.0; k <= 8; k++ {
			c = append(c, c[len(c)-1]*math.Ln2/k)
		}
		c[1] = (ulp.BitsOf(c[1]) + steps).Float()
		return Kernel{
			Body:     func(x Float) Float { return Horner(x, c...) },
			Contract: Contract{Reference: ulp.Exp2, Accuracy: []Bound{{Dst: FP32, X: Range{Lo: -0.5, Hi: 0.5}, MaxULP: 0.95}}},
		}
	}
	expect(t, check(t, taylor(0)))
	expect(t, check(t, taylor(1)), "more than 0.95 ULP off")
}

func exp2With(flaw func(x, right Float) Float) Kernel {
	return Kernel{
		Name:     "k",
		Body:     func(x Float) Float { return flaw(x, kernels.Exp2FP32(x)) },
		Contract: Contract{Reference: ulp.Exp2, Accuracy: []Bound{{Dst: FP32, MaxULP: 0.95}}},
	}
}

func TestFindsALostNaN(t *testing.T) {
	expect(t, check(t, exp2With(func(_, right Float) Float { return right })))
	expect(t, check(t, exp2With(func(_, right Float) Float { return Min(right, math.Inf(1)) })), "wrong NaN .* x = nan gives inf")
}

func TestFindsAWrongSignOfZero(t *testing.T) {
	expect(t, check(t, exp2With(func(x, right Float) Float { return Select(Zero(right), CopySign(right, x), right) })),
		"wrong sign .* x = -inf gives -0 for 0")
}

func TestFindsOneWrongInput(t *testing.T) {
	const planted = 0x3fa5c3e1
	k := Define(exp2With(func(x, right Float) Float {
		return Select(Equal(x.Bits(), planted), IAdd(right.Bits(), 2).AsFloat(), right)
	}))
	routine, err := compile.Entry(k, Target{Chip: arch.WormholeB0, Dst: FP32}, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	domain := Bound{X: Range{Lo: 1, Hi: 2}}.Domain()
	if *whole {
		domain = ulp.Domain{}
	}
	result, err := sweep.Run(t.Context(), routine.Subject(), sweep.Exhaustive(domain), sweep.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if result.Broken.Count != 1 || result.Worst[0].X != planted {
		t.Errorf("of %d inputs, these broke the bound: %+v", result.Cases, result.Broken)
	}
}
