package kernels_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// expectNear runs a kernel on one set of operands, on each of its chips. A zero, an infinity or a NaN must be met exactly.
func expectNear(t *testing.T, k *dsl.Kernel, dst arch.Format, maxULP, want float64, operands ...float64) {
	t.Helper()
	var in [][]uint32
	for _, operand := range operands {
		in = append(in, []uint32{uint32(ulp.BitsOf(operand))})
	}
	for _, chip := range arch.Chips {
		programs, err := k.BuildAll(dsl.Target{Chip: chip, Dst: dst})
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range programs {
			out := make([]uint32, 1)
			if err := eval.New(p).Run(in, out); err != nil {
				t.Fatal(err)
			}
			got := ulp.Bits(out[0])
			met := got == ulp.BitsOf(want) || math.IsNaN(want) && math.IsNaN(got.Float())
			if want != 0 && !math.IsInf(want, 0) {
				met = met || math.Abs(got.Float()-want) <= maxULP*math.Ldexp(1, math.Ilogb(want)+1-dst.Precision())
			}
			if !met {
				t.Errorf("%s%v on %s, %s = %s, want %g", k.Name, operands, chip, dst, got, want)
			}
		}
	}
}

func TestTheActivationsSpecialValues(t *testing.T) {
	inf := math.Inf(1)
	for _, k := range []*dsl.Kernel{kernels.GeluTanh, kernels.Mish} {
		expectValues(t, k, nil, point{0, 0}, point{negativeZero, negativeZero}, point{0x1p-126, 0}, point{-0x1p-126, negativeZero},
			point{-92, negativeZero}, point{-inf, negativeZero}, point{30, 30}, point{0x1.fep127, 0x1.fep127}, point{inf, inf})
	}
	expectValues(t, kernels.GeluDerivative, nil, point{-13.375, negativeZero}, point{-inf, negativeZero}, point{8, 1}, point{inf, 1})
	expectValues(t, kernels.TanhDerivative, nil, point{0, 1}, point{negativeZero, 1}, point{44.5, 0}, point{-inf, 0}, point{inf, 0})
	for _, p := range []point{{0, 0}, {negativeZero, negativeZero}, {0x1p-130, 0}, {-0x1p-126, -0x1p-126}, {10, 1}, {-inf, -1}, {math.NaN(), math.NaN()}} {
		expectNear(t, kernels.Tanh, dsl.FP32, 0, p[1], p[0])
	}
}

func TestTheGLUsSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, dst := range bothFormats {
		for _, k := range []*dsl.Kernel{kernels.Swiglu, kernels.SwigluOSS, kernels.ClampedSiluGLU} {
			for _, c := range [][3]float64{
				{nan, 2, nan}, {-nan, 2, nan}, {2, nan, nan}, {2, -nan, nan}, {-200, nan, nan},
				{-inf, 2, negativeZero}, {-inf, -2, 0}, {0, -2, negativeZero}, {negativeZero, -2, 0},
			} {
				expectNear(t, k, dst, 0, c[2], c[0], c[1])
			}
		}
		expectNear(t, kernels.Swiglu, dst, 0, -inf, inf, -2)
		expectNear(t, kernels.Swiglu, dst, 0, nan, inf, 0)
		expectNear(t, kernels.Swiglu, dst, 0, negativeZero, -100, 0x1p100) // the silu has flushed

		maxULP := map[arch.Format]float64{dsl.FP32: 3, dsl.BF16: 0.6}[dst]
		expectNear(t, kernels.ClampedSiluGLU, dst, maxULP, -100/(1+math.Exp(-10)), inf, -inf)
		expectNear(t, kernels.ClampedSiluGLU, dst, maxULP, -940*math.Exp(-94), -94, 16) // though the silu alone would flush
		expectNear(t, kernels.SwigluOSS, dst, maxULP, 56/(1+math.Exp(-1.702*7)), inf, inf)
		expectNear(t, kernels.SwigluOSS, dst, 0, 0, inf, -1)
	}
}

// These inputs come from reports of faults in tt-metal and PyTorch. The values have nine digits, which is up to 0.1 ULP.
func TestReportedInputsOfTheActivations(t *testing.T) {
	expectNear(t, kernels.TanhDerivative, dsl.FP32, 0, 1, 0)
	expectNear(t, kernels.Mish, dsl.FP32, 2, -1.02313917e-36, -87.3399963)
	expectNear(t, kernels.GeluTanh, dsl.FP32, 2, -9.69226264e-08, -5.125)
	expectNear(t, kernels.GeluTanh, dsl.BF16, 0, 10.5, 10.5)
	expectNear(t, kernels.GeluDerivative, dsl.FP32, 1, 1.00751305, 3.17190003)
}

// A contract cannot name a chip. tt-metal's kernel for this one reaches 1.67 ULP.
func TestTanhDerivativeIsCloserOnBlackhole(t *testing.T) {
	p, err := kernels.TanhDerivative.Build(dsl.Target{Chip: arch.Blackhole, Dst: dsl.FP32})
	if err != nil {
		t.Fatal(err)
	}
	subject := subjectOf(kernels.TanhDerivative, p)
	subject.NewEvaluator = func() sweep.Evaluator { return eval.New(p).Run }
	got, err := sweep.Run(t.Context(), subject, sweep.Sampled(ulp.Domain{}, 1<<18, 1), sweep.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got.MaxULP() > 1.4 {
		t.Errorf("the error reaches %.3f ULP", got.MaxULP())
	}
}

// tt-llk's sweep, which runs on Wormhole, fails at inputs where the result is one step too large.
func TestGeluTanhIsNeverLargerThanTheNearestOnWormhole(t *testing.T) {
	x, exact := make([]uint32, 1<<16), make([]float64, 1<<16)
	for i := range x {
		x[i] = uint32(i) << 16
	}
	kernels.GeluTanh.Contract.Reference.Exact(x, nil, exact)
	for i, got := range resultsOf(t, kernels.GeluTanh, dsl.Target{Chip: arch.WormholeB0, Dst: dsl.BF16}, x) {
		if size := math.Abs(ulp.Bits(got).Float()); size > max(math.Abs(ulp.Round(exact[i], dsl.BF16).Float()), 0x1p-126) {
			t.Errorf("%s gives %s for %v", ulp.Bits(x[i]), ulp.Bits(got), exact[i])
		}
	}
}
