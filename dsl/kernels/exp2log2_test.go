package kernels_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/dsl/kerneltest"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

func TestExp2AndLog2KeepTheirContracts(t *testing.T) {
	kerneltest.CheckWith(t, contract.Quick, kernels.Exp2, kernels.Log2)
}

// expLogRoutines returns the entry points and the vFloat functions, for both chips and formats.
func expLogRoutines(t *testing.T, k *dsl.Kernel) (routines []*compile.Routine) {
	t.Helper()
	compiled, err := compile.All([]*dsl.Kernel{k}, arch.Chips, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, forChip := range compiled {
		routines = append(routines, forChip.Routines...)
	}
	return routines
}

// expectBits checks pairs of an input and its result, of those that the Dst format holds. Any NaN will do for another.
func expectBits(t *testing.T, k *dsl.Kernel, cases map[ulp.Bits]float64) {
	t.Helper()
	for _, routine := range expLogRoutines(t, k) {
		run, p := routine.Subject().NewEvaluator(), routine.Program
		for x, want := range cases {
			if p.Dst == dsl.BF16 && x&0xffff != 0 {
				continue
			}
			var out [1]uint32
			err := run([][]uint32{{uint32(x)}}, out[:])
			if got := ulp.Bits(out[0]); err != nil || got != ulp.BitsOf(want) && (!math.IsNaN(want) || !math.IsNaN(got.Float())) {
				t.Errorf("%s(%s) on %s, %s = %s, %v; want %g", routine.Name(), x.Hex(), p.Chip, p.Dst, got, err, want)
			}
		}
	}
}

// withNaNs adds quiet and signalling NaNs of both signs, with payloads high and low.
func withNaNs(cases map[ulp.Bits]float64) map[ulp.Bits]float64 {
	for _, payload := range []ulp.Bits{1, 2, 0xffff, 0x10000, 0x3504f3, 0x400000, 0x7f0000, 0x7fffff} {
		cases[0x7f800000|payload], cases[0xff800000|payload] = math.NaN(), math.NaN()
	}
	return cases
}

func TestExp2IsExactAtIntegersAndEdges(t *testing.T) {
	inf := math.Inf(1)
	cases := withNaNs(map[ulp.Bits]float64{
		0x80000000: 1, 0x00010000: 1, 0x807fffff: 1,
		ulp.BitsOf(-126) + 1: 0, ulp.BitsOf(-126.5): 0, ulp.BitsOf(inf): inf, ulp.BitsOf(-inf): 0,
	})
	for n := -126; n < 128; n++ {
		cases[ulp.BitsOf(float64(n))] = math.Ldexp(1, n)
	}
	cases[ulp.BitsOf(-127)] = 0
	for size := 128.0; size < math.MaxFloat32; size *= 1.25 {
		cases[ulp.Round(size, dsl.BF16)], cases[ulp.Round(-size, dsl.BF16)] = inf, 0
	}
	expectBits(t, kernels.Exp2, cases)
}

func TestLog2IsExactAtPowersOfTwoAndEdges(t *testing.T) {
	inf := math.Inf(1)
	cases := withNaNs(map[ulp.Bits]float64{
		ulp.BitsOf(inf): inf, ulp.BitsOf(-inf): math.NaN(), ulp.BitsOf(-math.MaxFloat32): math.NaN(),
	})
	for _, zero := range []ulp.Bits{0, 1, 0x10000, 0x7f0000, 0x7fffff} {
		cases[zero], cases[zero|1<<31] = -inf, -inf
	}
	for n := -126; n < 128; n++ {
		cases[ulp.BitsOf(math.Ldexp(1, n))], cases[ulp.BitsOf(math.Ldexp(-1, n))] = float64(n), math.NaN()
	}
	expectBits(t, kernels.Log2, cases)
}

// These ranges hold the largest errors of all 2^32 inputs.
func TestExp2AndLog2WhereTheirErrorsPeak(t *testing.T) {
	for k, ranges := range map[*dsl.Kernel][]ulp.Range{
		kernels.Exp2: {{Lo: -0.5, Hi: -0.4}, {Lo: 127, Hi: 129}, {Lo: -128, Hi: -125}},
		kernels.Log2: {{Lo: 0.7, Hi: 1.5}},
	} {
		for _, routine := range expLogRoutines(t, k) {
			if routine.Function || routine.Program.Dst != dsl.FP32 {
				continue
			}
			for _, r := range ranges {
				got, err := sweep.Run(t.Context(), routine.Subject(), sweep.Exhaustive(ulp.Domain{X: ulp.Values{Range: r}}), sweep.Options{})
				if err != nil {
					t.Fatal(err)
				}
				if got.Broken.Count > 0 {
					t.Errorf("%s on %s, %s: %+v", k.Name, routine.Program.Chip, r, got.Broken)
				}
			}
		}
	}
}

// rawResults returns fp32 inputs, and what a vFloat function would return for them.
func rawResults(t *testing.T, k *dsl.Kernel, target dsl.Target) (x, out []uint32) {
	t.Helper()
	random := rand.New(rand.NewPCG(2, 2))
	x = sweep.EdgeOperands(dsl.FP32)
	for range 1 << 16 {
		x = append(x, random.Uint32(), math.Float32bits(260*random.Float32()-130))
	}
	return x, evaluateRaw(t, k, target, x)
}

// evaluateRaw runs a kernel on operands and results that have not been through Dst.
func evaluateRaw(t *testing.T, k *dsl.Kernel, target dsl.Target, x []uint32) []uint32 {
	t.Helper()
	program, err := k.Build(target)
	if err != nil {
		t.Fatal(err)
	}
	evaluator, out := eval.New(program), make([]uint32, len(x))
	evaluator.Raw = true
	if err := evaluator.Run([][]uint32{x}, out); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestExp2BF16RoundsAnyFP32Argument(t *testing.T) {
	subject := sweep.Subject{Dst: dsl.BF16, Bounds: kernels.Exp2.Contract.Accuracy}
	for _, chip := range arch.Chips {
		x, out := rawResults(t, kernels.Exp2, dsl.Target{Chip: chip, Dst: dsl.BF16})
		exact := make([]float64, len(x))
		ulp.Exp2.Exact(x, nil, exact)
		for i, bits := range out {
			if o := subject.Score(ulp.Bits(x[i]), 0, ulp.Bits(bits), exact[i]); o.Broken || bits&0xffff != 0 {
				t.Fatalf("on %s: %+v", chip, o)
			}
		}
	}
}
