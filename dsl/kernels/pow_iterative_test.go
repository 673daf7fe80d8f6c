package kernels_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// forEachIterative gives test a function that raises each of its x to one count, in fp32.
func forEachIterative(t *testing.T, test func(t *testing.T, power func(x []float32, n uint32) []float32)) {
	t.Helper()
	for _, chip := range arch.Chips {
		routine, err := compile.Entry(kernels.UnaryPowerIterative, dsl.Target{Chip: chip, Dst: dsl.FP32}, compile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		t.Run(chip.Name, func(t *testing.T) {
			test(t, func(x []float32, n uint32) (powers []float32) {
				in, out := make([]uint32, len(x)), make([]uint32, len(x))
				for i := range x {
					in[i] = math.Float32bits(x[i])
				}
				if err := routine.Subject().NewEvaluator()([][]uint32{in, {n}}, out); err != nil {
					t.Fatal(err)
				}
				for _, bits := range out {
					powers = append(powers, math.Float32frombits(bits))
				}
				return powers
			})
		})
	}
}

func TestIterativePowerIsRepeatedMultiplication(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	x := make([]float32, 1<<14)
	for i := range x {
		x[i] = float32(math.Copysign(math.Exp2(60*random.Float64()-30), random.NormFloat64()))
	}
	forEachIterative(t, func(t *testing.T, power func([]float32, uint32) []float32) {
		for n := range uint32(4) {
			for i, got := range power(x, n) {
				if want := [...]float32{1, x[i], x[i] * x[i], x[i] * x[i] * x[i]}[n]; got != want {
					t.Fatalf("%g^%d = %g, want %g", x[i], n, got, want)
				}
			}
		}
	})
}

func TestIterativePowerTakesAnyCount(t *testing.T) {
	forEachIterative(t, func(t *testing.T, power func([]float32, uint32) []float32) {
		// Squares beyond the last one needed must not turn these into NaN.
		exact := []float32{0, 1, -1, 2, -2, 0.25, 0x1p30, float32(inf)}
		for _, n := range []uint32{4, 5, 7, 8, 63, 127, 128, 1 << 16, 1<<31 + 1, math.MaxUint32} {
			for i, got := range power(exact, n) {
				want := ulp.BitsOf(math.Pow(float64(exact[i]), float64(n))).Float()
				if math.Abs(want) < 0x1p-126 {
					want = 0
				}
				if float64(got) != want {
					t.Errorf("%g^%d = %g, want %g", exact[i], n, got, want)
				}
			}
		}
		// Squaring doubles an error, so the n - 1 roundings of the plain product bound it too.
		rounded := []float32{1.1, -0.9, 1.0001}
		for n := uint32(4); n < 200; n++ {
			for i, got := range power(rounded, n) {
				if want := math.Pow(float64(rounded[i]), float64(n)); math.Abs(float64(got)/want-1) > float64(n)*0x1p-24 {
					t.Errorf("%g^%d = %g, want %g", rounded[i], n, got, want)
				}
			}
		}
	})
}

func TestIterativePowerRoundsSquaresAndCubesToNearestEvenInBF16(t *testing.T) {
	x, out := make([]uint32, 1<<16), make([]uint32, 1<<16)
	for i := range x {
		x[i] = uint32(i) << 16
	}
	flushed := func(v float64) float64 {
		if math.Abs(v) < 0x1p-126 {
			return math.Copysign(0, v)
		}
		return v
	}
	for _, chip := range arch.Chips {
		routine, err := compile.Entry(kernels.UnaryPowerIterative, dsl.Target{Chip: chip, Dst: dsl.BF16}, compile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range []uint32{2, 3} {
			if err := routine.Subject().NewEvaluator()([][]uint32{x, {n}}, out); err != nil {
				t.Fatal(err)
			}
			for i, got := range out {
				exact := flushed(math.Pow(flushed(float64(math.Float32frombits(x[i]))), float64(n)))
				bits := math.Float32bits(float32(exact))
				want := (bits + 0x7fff + bits>>16&1) &^ 0xffff
				if gotNaN := got<<1 > 0xff000000; gotNaN != math.IsNaN(exact) || !gotNaN && got != want {
					t.Fatalf("%s: %#x^%d = %#x, want %#x", chip, x[i], n, got, want)
				}
			}
		}
	}
}

func TestOddPowersKeepTheSignOfZero(t *testing.T) {
	forEachIterative(t, func(t *testing.T, power func([]float32, uint32) []float32) {
		for n := uint32(2); n < 8; n++ {
			for _, got := range power([]float32{float32(math.Copysign(0, -1)), -0x1p-100}, n) {
				if math.Float32bits(got) != n<<31 {
					t.Errorf("a power of %d gives %#x", n, math.Float32bits(got))
				}
			}
		}
	})
}
