package kernels_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

func TestOddElementaryFunctionsKeepZerosAndTheSmallestNumbers(t *testing.T) {
	tiny := []point{{0, 0}, {negativeZero, negativeZero}, {0x1p-126, 0x1p-126}, {-0x1p-126, -0x1p-126}}
	for _, k := range []*dsl.Kernel{kernels.Expm1, kernels.Log1p, kernels.Asin, kernels.Atan, kernels.Sinh, kernels.Asinh, kernels.Atanh} {
		expectValues(t, k, nil, tiny...)
	}
	expectValues(t, kernels.Elu, []float64{1}, tiny...)
	expectValues(t, kernels.Celu, []float64{4, 0.25}, tiny...)
}

func TestElementaryFunctionsAtTheEndsOfTheirDomains(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	expectValues(t, kernels.Expm1, nil, point{-inf, -1}, point{-0x1p100, -1}, point{-20, -1}, point{89, inf}, point{0x1p100, inf}, point{inf, inf})
	expectValues(t, kernels.Log1p, nil, point{-inf, nan}, point{-3, nan}, point{-1, -inf}, point{inf, inf})
	expectValues(t, kernels.Asin, nil, point{-inf, nan}, point{-1.0078125, nan}, point{3, nan})
	expectValues(t, kernels.Acos, nil, point{-1.0078125, nan}, point{-1, 3.140625}, point{0, 1.5703125}, point{1, 0}, point{inf, nan})
	expectValues(t, kernels.Atan, nil, point{-inf, -1.5703125}, point{0x1p100, 1.5703125})
	expectValues(t, kernels.Sinh, nil, point{-inf, -inf}, point{-89.5, -inf}, point{90, inf}, point{0x1p127, inf})
	expectValues(t, kernels.Cosh, nil, point{-inf, inf}, point{negativeZero, 1}, point{89.5, inf})
	expectValues(t, kernels.Asinh, nil, point{-inf, -inf}, point{inf, inf})
	expectValues(t, kernels.Acosh, nil, point{-inf, nan}, point{-2, nan}, point{0, nan}, point{0.99609375, nan}, point{1, 0}, point{inf, inf})
	expectValues(t, kernels.Atanh, nil, point{-3, nan}, point{-1, -inf}, point{1, inf}, point{1.0078125, nan}, point{inf, nan})
}

func TestTheElusFollowTheirDefinitionsForOddScalars(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	expectValues(t, kernels.Elu, []float64{-3}, point{-inf, 3}, point{negativeZero, 0}, point{0, negativeZero}, point{2, 2})
	expectValues(t, kernels.Elu, []float64{0}, point{-1, negativeZero}, point{inf, inf})
	expectValues(t, kernels.Elu, []float64{inf}, point{-1, -inf}, point{0, nan}, point{2, 2})
	expectValues(t, kernels.Selu, []float64{0x1p100, 0x1p100}, point{-0x1p-100, -0x1p100}, point{-1, -inf}, point{2, 0x1p101})
	expectValues(t, kernels.Selu, []float64{0x1p-100, -0x1p100}, point{-0x1p-100, 0x1p-100}, point{-inf, 1})
	expectValues(t, kernels.Celu, []float64{3, 1.0 / 3}, point{-inf, -3}, point{negativeZero, negativeZero}, point{5, 5})
	expectValues(t, kernels.Celu, []float64{-1, -1}, point{-inf, -inf}, point{-89, -inf}, point{5, 5})
	expectValues(t, kernels.Celu, []float64{0, inf}, point{-1, negativeZero}, point{0, nan}, point{5, 5})
}

// Other libraries have been reported to lose these small results, or to overflow on these large operands.
func TestElementaryFunctionsOnReportedInputs(t *testing.T) {
	for _, c := range []struct {
		kernel  *dsl.Kernel
		dst     arch.Format
		x, want float64
		scalars []float64
	}{
		{kernels.Expm1, dsl.FP32, 9.99999994e-09, 9.99999994e-09, nil},
		{kernels.Elu, dsl.FP32, -9.99999994e-09, -9.99999994e-09, []float64{1}},
		{kernels.Asinh, dsl.FP32, 1.00000002e+20, 46.7448502, nil},
		{kernels.Log1p, dsl.BF16, 1e-8, 1e-8, nil},
		{kernels.Atan, dsl.BF16, 1e20, math.Pi / 2, nil},
	} {
		for _, chip := range arch.Chips {
			x := ulp.Round(c.x, c.dst)
			got := ulp.Bits(resultsOf(t, c.kernel, dsl.Target{Chip: chip, Dst: c.dst}, []uint32{uint32(x)}, c.scalars...)[0])
			if want := ulp.Round(c.want, c.dst); got != want {
				t.Errorf("%s(%s) on %s, %s = %s, want %s", c.kernel.Name, x, chip, c.dst, got, want)
			}
		}
	}
}
