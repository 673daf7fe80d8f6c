package kernels_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// powKernels is compiled once, since that takes seconds.
var powKernels = sync.OnceValues(func() ([]*compile.Kernel, error) {
	return compile.All([]*dsl.Kernel{kernels.BinaryPow, kernels.UnaryPower, kernels.UnaryPowerIterative, kernels.RPow}, arch.Chips, compile.Options{})
})

func powRoutines(t *testing.T, wanted ...*dsl.Kernel) []*compile.Routine {
	t.Helper()
	compiled, err := powKernels()
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(compile.Routines(compiled), func(r *compile.Routine) bool { return !slices.Contains(wanted, r.Kernel) })
}

// sfpugen prove covers every input. This catches a plain fault sooner.
func TestPowKernelsKeepTheirContracts(t *testing.T) {
	compiled, err := powKernels()
	if err != nil {
		t.Fatal(err)
	}
	verdict, err := contract.Check(t.Context(), compiled, 1<<16)
	if err != nil || len(verdict.Failures) > 0 {
		t.Error(err, verdict.Failures)
	}
}

// forEachPow tries every way to call pow: both entry points and the vFloat function, for
// both chips and formats, and the bf16 function again on the fp32 operands that a caller may pass.
func forEachPow(t *testing.T, test func(t *testing.T, pow sweep.Subject)) {
	t.Helper()
	var variants []sweep.Subject
	for _, routine := range powRoutines(t, kernels.BinaryPow, kernels.UnaryPower) {
		variants = append(variants, routine.Subject())
		if routine.Function && routine.Program.Dst == dsl.BF16 {
			variants = append(variants, routine.WideSubject())
		}
	}
	for _, pow := range variants {
		t.Run(fmt.Sprintf("%s/%s/%s_to_%s", pow.Name, pow.Chip, pow.Format(0), pow.Dst), func(t *testing.T) { test(t, pow) })
	}
}

// sweepPow fails the test if any input breaks the contract or misses its expected result.
func sweepPow(t *testing.T, pow sweep.Subject, inputs sweep.Inputs) *sweep.Result {
	t.Helper()
	result, err := sweep.Run(t.Context(), pow, inputs, sweep.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if result.Cases == 0 || result.WrongClasses()+result.Broken.Count+result.Unexpected.Count > 0 {
		t.Errorf("%d cases of %s: wrong class %+v, past a bound %+v, unexpected %+v",
			result.Cases, result.Inputs, result.Wrong, result.Broken, result.Unexpected)
	}
	return result
}

func between(lo, hi float64) ulp.Values { return ulp.Values{Range: ulp.Range{Lo: lo, Hi: hi}} }

func TestPowOnTheEdgeGrid(t *testing.T) {
	forEachPow(t, func(t *testing.T, pow sweep.Subject) { sweepPow(t, pow, sweep.Edges(ulp.Domain{})) })
}

func TestPowIsExactWhereTheResultIsRepresentable(t *testing.T) {
	forEachPow(t, func(t *testing.T, pow sweep.Subject) {
		result := sweepPow(t, pow, sweep.ExactCases(ulp.Domain{}))
		if result.Representable < 1000 || result.Inexact.Count > 0 {
			t.Errorf("%d results are representable; missed: %+v", result.Representable, result.Inexact)
		}
	})
}

// This is the sweep by which the double-float pow was judged upstream.
func TestPowOnALogSpacedSweep(t *testing.T) {
	bases := make([]float64, 1000)
	for i := range bases {
		bases[i] = 0.5 * math.Pow(1e5, float64(i)/999)
	}
	domain := ulp.Domain{X: ulp.Only(bases...), Y: ulp.Only(2, 3, 0.5, 1.5, 1.7984, 2.5)}
	forEachPow(t, func(t *testing.T, pow sweep.Subject) {
		if result := sweepPow(t, pow, sweep.Exhaustive(domain)); result.MaxDistance > 1 {
			t.Errorf("a result is %d numbers from the correctly rounded one: %+v", result.MaxDistance, result.Worst)
		}
	})
}

// The logarithm errs most where the reduction changes binade, and beside 1.
func TestPowWhereItsErrorPeaks(t *testing.T) {
	forEachPow(t, func(t *testing.T, pow sweep.Subject) {
		for _, domain := range []ulp.Domain{
			{X: between(0.70, 0.72), Y: between(-16, -15)},
			{X: between(181, 182), Y: between(15, 16)},
			{X: between(0.70, 0.72), Y: between(-270, -240)},
			{X: between(1.40, 1.42), Y: between(240, 270)},
			{X: between(1.001, 1.01), Y: between(8000, 90000)},
		} {
			sweepPow(t, pow, sweep.Sampled(domain, 1<<13, 1))
		}
	})
}

// Scaling x by 4 scales these results exactly, so two binades hold every rounding. The ends of the range are tried too.
func TestPowShortcutsOnEveryMantissa(t *testing.T) {
	forEachPow(t, func(t *testing.T, pow sweep.Subject) {
		if len(pow.Signature.Scalars) == 0 || pow.Dst != dsl.FP32 {
			return
		}
		for _, x := range []ulp.Values{between(1, 4), between(0x1.fp-127, 0x1.1p-126), between(0x1.fp125, 0x1.1p126), between(0x1.fp127, math.Inf(1))} {
			sweepPow(t, pow, sweep.Exhaustive(ulp.Domain{X: x, Y: ulp.Only(0.5, -0.5, -1)}))
		}
	})
}

// Wormhole's manual and its simulator disagree on what storing a subnormal does,
// and a vFloat function's caller sees the bits that a bf16 store would drop.
func TestPowReturnsOnlyNumbersOfTheFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	edges := sweep.EdgeOperands(dsl.FP32)
	x := slices.Clone(edges)
	for range 512 {
		x = append(x, random.Uint32())
	}
	for _, k := range []*dsl.Kernel{kernels.BinaryPow, kernels.UnaryPower} {
		for _, target := range powTargets() {
			evaluator := evaluatorOf(t, k, target)
			evaluator.Raw = true
			for _, y := range edges {
				for i, bits := range evaluate(t, evaluator.Run, x, y) {
					if bits&0x7f800000 == 0 && bits<<1 != 0 || target.Dst == dsl.BF16 && bits&0xffff != 0 {
						t.Fatalf("%s(%#x, %#x) on %s, %s = %#x", k.Name, x[i], y, target.Chip, target.Dst, bits)
					}
				}
			}
		}
	}
}

func powTargets() (targets []dsl.Target) {
	for _, chip := range arch.Chips {
		for _, dst := range arch.Formats {
			targets = append(targets, dsl.Target{Chip: chip, Dst: dst})
		}
	}
	return targets
}

func evaluatorOf(t *testing.T, k *dsl.Kernel, target dsl.Target) *eval.Evaluator {
	t.Helper()
	program, err := k.Build(target)
	if err != nil {
		t.Fatal(err)
	}
	return eval.New(program)
}

// evaluate runs every x with the one y.
func evaluate(t *testing.T, run sweep.Evaluator, x []uint32, y uint32) []uint32 {
	t.Helper()
	out := make([]uint32, len(x))
	if err := run([][]uint32{x, slices.Repeat([]uint32{y}, len(x))}, out); err != nil {
		t.Fatal(err)
	}
	return out
}
