package kernels_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// These tests are of the roots, divide, the error functions and log_sigmoid.

// onOperands runs a kernel on one value of each operand.
func onOperands(t *testing.T, k *dsl.Kernel, target dsl.Target, operands ...float64) ulp.Bits {
	t.Helper()
	program, err := k.Build(target)
	if err != nil {
		t.Fatal(err)
	}
	var in [][]uint32
	for _, v := range operands {
		in = append(in, []uint32{uint32(ulp.BitsOf(v))})
	}
	out := make([]uint32, 1)
	if err := eval.New(program).Run(in, out); err != nil {
		t.Fatal(err)
	}
	return ulp.Bits(out[0])
}

func TestSpecialValuesOfRootsAndErrorFunctions(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	const subnormal = 0x1p-130
	expectValues(t, kernels.Sqrt, nil, point{0, 0}, point{negativeZero, negativeZero}, point{-subnormal, negativeZero},
		point{-0x1p-126, nan}, point{-inf, nan}, point{9, 3}, point{inf, inf})
	expectValues(t, kernels.Rsqrt, nil, point{0, inf}, point{negativeZero, -inf}, point{subnormal, inf}, point{-subnormal, -inf},
		point{-0x1p-126, nan}, point{-inf, nan}, point{16, 0.25}, point{inf, 0})
	expectValues(t, kernels.Cbrt, nil, point{0, 0}, point{negativeZero, negativeZero}, point{1, 1}, point{-8, -2}, point{27, 3},
		point{inf, inf}, point{-inf, -inf})
	expectValues(t, kernels.Erf, nil, point{0, 0}, point{negativeZero, negativeZero}, point{math.NaN(), math.NaN()}, point{4.5, 1}, point{-30, -1}, point{inf, 1}, point{-inf, -1})
	expectValues(t, kernels.Erfc, nil, point{0, 1}, point{negativeZero, 1}, point{9.25, 0}, point{-4.5, 2}, point{inf, 0}, point{-inf, 2})
	expectValues(t, kernels.Erfinv, nil, point{0, 0}, point{negativeZero, negativeZero}, point{1, inf}, point{-1, -inf},
		point{1.0078125, nan}, point{-3, nan}, point{inf, nan})
}

func TestSpecialValuesOfTwoOperands(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for k, cases := range map[*dsl.Kernel][][3]float64{
		kernels.Divide: {
			{0x1p127, 0x1p127, 1}, {inf, inf, nan}, {0, 0, nan}, {1, nan, nan}, {1, negativeZero, -inf}, {-1, inf, negativeZero},
			{0x1.fep127, 1, 0x1.fep127}, {0x1p127, 0.5, inf}, {0x1.8p-125, 3, 0x1p-126}, {-0x1p-126, 2, negativeZero}, {3, 0x1.8p127, 0x1p-126},
		},
		kernels.LogSigmoid: {{-inf, nan, -inf}, {-100, inf, -100}, {88, 0, negativeZero}, {inf, nan, negativeZero}, {nan, 1, nan}},
	} {
		for _, chip := range arch.Chips {
			for _, dst := range bothFormats {
				for _, c := range cases {
					got := onOperands(t, k, dsl.Target{Chip: chip, Dst: dst}, c[0], c[1])
					if got != ulp.BitsOf(c[2]) && (!math.IsNaN(c[2]) || !math.IsNaN(got.Float())) {
						t.Errorf("%s(%g, %g) on %s, %s = %s, want %g", k.Name, c[0], c[1], chip, dst, got, c[2])
					}
				}
			}
		}
	}
}

// Users have reported that tt-metal is far off at each of these.
func TestReportedErrorsOfErfcAndErfinv(t *testing.T) {
	for _, c := range []struct {
		k               *dsl.Kernel
		dst             arch.Format
		x, want, within float64
	}{
		{kernels.Erfc, dsl.FP32, 4.99900007, 1.55320808e-12, 3e-7},
		{kernels.Erfc, dsl.BF16, 8, 1.12412679e-29, 1e-8},
		{kernels.Erfinv, dsl.FP32, 9.99999997e-07, 8.86226928e-07, 3e-7},
		{kernels.Erfinv, dsl.FP32, 0.999000013, 2.32675624, 3e-7},
	} {
		for _, chip := range arch.Chips {
			if got := onOperands(t, c.k, dsl.Target{Chip: chip, Dst: c.dst}, c.x); !(math.Abs(got.Float()/c.want-1) <= c.within) {
				t.Errorf("%s(%g) on %s, %s = %s, want %g", c.k.Name, c.x, chip, c.dst, got, c.want)
			}
		}
	}
}

// Its contract cannot say so, because that also covers fp16 operands.
func TestCbrtOfBF16IsCorrectlyRounded(t *testing.T) {
	var x []uint32
	for bits := uint32(0x00800000); bits < kernels.InfinityBits; bits += 1 << 16 {
		x = append(x, bits)
	}
	for _, chip := range arch.Chips {
		for i, got := range resultsOf(t, kernels.Cbrt, dsl.Target{Chip: chip, Dst: dsl.BF16}, x) {
			if want := ulp.Round(math.Cbrt(ulp.Bits(x[i]).Float()), dsl.BF16); ulp.Bits(got) != want {
				t.Fatalf("cbrt(%s) on %s = %s, want %s", ulp.Bits(x[i]), chip, ulp.Bits(got), want)
			}
		}
	}
}

// A gelu that is composed of erf would change its sign in the tail otherwise.
func TestErfIsNeverAboveOne(t *testing.T) {
	var x []uint32
	for bits := kernels.BitsOf(3); bits < kernels.BitsOf(100); bits += 101 {
		x = append(x, bits)
	}
	for _, chip := range arch.Chips {
		for i, got := range resultsOf(t, kernels.Erf, dsl.Target{Chip: chip, Dst: dsl.FP32}, x) {
			if got > kernels.BitsOf(1) {
				t.Fatalf("erf(%s) on %s = %s", ulp.Bits(x[i]), chip, ulp.Bits(got))
			}
		}
	}
}
