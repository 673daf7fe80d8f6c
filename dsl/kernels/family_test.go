package kernels_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// sfpugen check holds these kernels to their contracts, against references. The tests
// here spell out the values that docs/kernels.md promises, and what no contract can say.

var (
	bothFormats  = []arch.Format{dsl.FP32, dsl.BF16}
	negativeZero = math.Copysign(0, -1)
)

// resultsOf runs a kernel as it is written, which needs no scheduling.
func resultsOf(t *testing.T, k *dsl.Kernel, target dsl.Target, x []uint32, scalars ...float64) []uint32 {
	t.Helper()
	program, err := k.Build(target)
	if err != nil {
		t.Fatal(err)
	}
	in, out := [][]uint32{x}, make([]uint32, len(x))
	for _, s := range scalars {
		in = append(in, []uint32{uint32(ulp.BitsOf(s))})
	}
	if err := eval.New(program).Run(in, out); err != nil {
		t.Fatal(err)
	}
	return out
}

// expectValues checks pairs of an input and its result, and that every NaN gives NaN, on both chips and in each of its formats.
func expectValues(t *testing.T, k *dsl.Kernel, scalars []float64, pairs ...[2]float64) {
	t.Helper()
	x, want := []uint32{0x7f810000, 0xff810000, 0x7fc00000, 0xffff0000}, slices.Repeat([]float64{math.NaN()}, 4)
	for _, pair := range pairs {
		x, want = append(x, uint32(ulp.BitsOf(pair[0]))), append(want, pair[1])
	}
	for _, chip := range arch.Chips {
		for _, dst := range k.Signature().Formats() {
			for i, bits := range resultsOf(t, k, dsl.Target{Chip: chip, Dst: dst}, x, scalars...) {
				if got := ulp.Bits(bits); got != ulp.BitsOf(want[i]) && (!math.IsNaN(want[i]) || !math.IsNaN(got.Float())) {
					t.Errorf("%s(%s) with %v on %s, %s = %s, want %g", k.Name, ulp.Bits(x[i]), scalars, chip, dst, got, want[i])
				}
			}
		}
	}
}

type point = [2]float64

func TestTheFamilysSpecialValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	expectValues(t, kernels.Exp, nil, point{0, 1}, point{negativeZero, 1}, point{-87.5, 0}, point{-inf, 0}, point{89, inf}, point{inf, inf})
	expectValues(t, kernels.ScaledExp, []float64{-0.125}, point{0, 1}, point{inf, 0}, point{-inf, inf}, point{-712, inf})
	expectValues(t, kernels.ScaledExp, []float64{0}, point{0x1p127, 1}, point{inf, nan})
	for _, k := range []*dsl.Kernel{kernels.Log, kernels.Log10} {
		expectValues(t, k, nil, point{1, 0}, point{0, -inf}, point{negativeZero, -inf}, point{-0x1p-130, -inf}, point{-1, nan}, point{-inf, nan}, point{inf, inf})
	}
	expectValues(t, kernels.Log10, nil, point{10, 1}, point{100, 2}, point{1000, 3})
	expectValues(t, kernels.Sigmoid, nil, point{0, 0.5}, point{negativeZero, 0.5}, point{-87.5, 0}, point{-inf, 0}, point{20, 1}, point{87, 1}, point{inf, 1})
	for _, k := range []*dsl.Kernel{kernels.Silu, kernels.Gelu} {
		expectValues(t, k, nil, point{0, 0}, point{negativeZero, negativeZero}, point{0x1p-126, 0}, point{-0x1p-126, negativeZero},
			point{-92, negativeZero}, point{-inf, negativeZero}, point{30, 30}, point{0x1.fep127, 0x1.fep127}, point{inf, inf})
	}
	expectValues(t, kernels.Softplus, []float64{1, 1, 20}, point{-87.5, 0}, point{-inf, 0}, point{20.125, 20.125}, point{inf, inf})
}

func TestSoftplusFollowsItsDefinitionForOddScalars(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	with := func(beta, threshold float64, pairs ...point) {
		t.Helper()
		expectValues(t, kernels.Softplus, []float64{beta, 1 / beta, threshold}, pairs...)
	}
	with(-2, 20, point{inf, negativeZero}, point{64, negativeZero}, point{-11, -11}, point{-inf, -inf})
	with(1, -3, point{-2.5, -2.5}, point{negativeZero, negativeZero}, point{-inf, 0})
	with(1, -inf, point{-0x1p127, -0x1p127}, point{-inf, 0})
	with(1, 0x1p-120, point{0x1.02p-120, 0x1.02p-120})
	with(4, nan, point{0x1p127, 0x1p127}, point{-inf, 0})
	with(0x1p127, 20, point{1, 1}, point{0, 0}, point{-1, 0})
	with(0, 20, point{1, inf}, point{inf, nan})
	with(negativeZero, 20, point{1, -inf})
	with(inf, 20, point{1, 1}, point{-1, 0}, point{0, nan})
	with(inf, inf, point{1, nan})
	with(nan, 20, point{1, nan})
}

// At the threshold itself the formula still applies. Only above it is the result x.
func TestSoftplusJumpsJustAboveItsThreshold(t *testing.T) {
	for _, chip := range arch.Chips {
		for _, dst := range bothFormats {
			for _, threshold := range []float64{2, -2, 0x1p-110, -0x1p-110} {
				at, step := uint32(ulp.BitsOf(threshold/2)), uint32(1)<<dst.Dropped()
				x := []uint32{at, at + step}
				if threshold < 0 {
					x[1] = at - step
				}
				got := resultsOf(t, kernels.Softplus, dsl.Target{Chip: chip, Dst: dst}, x, 2, 0.5, threshold)
				if want := math.Log1p(math.Exp(threshold)) / 2; math.Abs(ulp.Bits(got[0]).Float()/want-1) > 0.01 || got[1] != x[1] {
					t.Errorf("threshold %g on %s, %s: %#x gives %#x, want %g and then x", threshold, chip, dst, x, got, want)
				}
			}
		}
	}
}

func TestBothChipsGiveTheSameBF16(t *testing.T) {
	x := make([]uint32, 1<<16)
	for i := range x {
		x[i] = uint32(i) << 16
	}
	for k, scalars := range map[*dsl.Kernel][]float64{
		kernels.Exp2: nil, kernels.Exp: nil, kernels.Log2: nil, kernels.Log: nil, kernels.Log10: nil, kernels.Gelu: nil, kernels.Softplus: {1, 1, 20},
	} {
		wormhole := resultsOf(t, k, dsl.Target{Chip: arch.WormholeB0, Dst: dsl.BF16}, x, scalars...)
		for i, bits := range resultsOf(t, k, dsl.Target{Chip: arch.Blackhole, Dst: dsl.BF16}, x, scalars...) {
			if a, b := ulp.Bits(wormhole[i]), ulp.Bits(bits); a != b && (!math.IsNaN(a.Float()) || !math.IsNaN(b.Float())) {
				t.Errorf("%s(%s) is %s on Wormhole and %s on Blackhole", k.Name, ulp.Bits(x[i]), a, b)
			}
		}
	}
}
