package toolchain

import (
	"errors"
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

// withOurs is a compute kernel in a tree whose pow and exp2 headers are the committed ones.
func withOurs(t *testing.T, target dsl.Target) bench.Build {
	t.Helper()
	build := bench.Build{Tools: metaltest.TTNN(t), Chip: target.Chip, Dst: target.Dst, Overlay: map[string]string{}}
	for _, k := range []*dsl.Kernel{kernels.BinaryPow, kernels.UnaryPower, kernels.Exp2} {
		build.Overlay[metal.KernelFolder(target.Chip.Name)+"/"+k.Header.File] = generated(t, target.Chip)[k.Header.File]
	}
	return build
}

const tileLanes = 1024

func ramp(from, to float64, dst arch.Format) []uint32 {
	values := make([]uint32, tileLanes)
	for i := range values {
		values[i] = uint32(ulp.Round(from+(to-from)*float64(i)/tileLanes, dst))
	}
	return values
}

func eachTarget(t *testing.T, test func(t *testing.T, target dsl.Target)) {
	for _, chip := range arch.Chips {
		for _, dst := range arch.Formats {
			t.Run(chip.Name+"/"+dst.String(), func(t *testing.T) { test(t, dsl.Target{Chip: chip, Dst: dst}) })
		}
	}
}

// The tree's rpow and logaddexp2 call our vFloat functions, with values of their own live.
func TestTreesCallersOfOurFunctions(t *testing.T) {
	eachTarget(t, func(t *testing.T, target dsl.Target) {
		compiled, err := withOurs(t, target).Compile(t.Context(),
			bench.Op{Include: "api/compute/eltwise_unary/rpow.h", Init: "rpow_tile_init()", Call: "rpow_tile(0, 0x3fc00000)"},
			bench.Op{Include: "api/compute/logaddexp2.h", Init: "logaddexp2_binary_tile_init()", Call: "logaddexp2_binary_tile(0, 1, 0)"})
		if err != nil {
			t.Fatal(err)
		}
		x, y := ramp(0.25, 20, target.Dst), ramp(5, -5, target.Dst)
		for i, exact := range []func(x, y float64) float64{
			func(x, _ float64) float64 { return math.Pow(1.5, x) },
			func(x, y float64) float64 { return math.Log2(math.Exp2(x) + math.Exp2(y)) },
		} {
			k, m := compiled[i], bench.NewMachine(target.Chip, target.Dst, arch.Lanes)
			m.SetTile(0, x)
			m.SetTile(1, y)
			_, initErr := m.Init(k, bench.Args{})
			call, err := m.Call(k, bench.Args{})
			if err := errors.Join(initErr, err); err != nil || call.Hazards() != nil {
				t.Fatalf("%s: %v, with hazards %q", k.Call, err, call.Hazards())
			}
			for at, got := range m.Tile(0) {
				x, y := ulp.Bits(x[at]).Float(), ulp.Bits(y[at]).Float()
				if want := exact(x, y); !(math.Abs(ulp.Bits(got).Float()/want-1) < math.Ldexp(4, -target.Dst.Precision())) {
					t.Fatalf("%s: x = %g and y = %g give %s, want %g", k.Call, x, y, ulp.Bits(got), want)
				}
			}
		}
	})
}
