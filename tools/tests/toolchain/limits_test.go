package toolchain

import (
	"fmt"
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

const (
	maxWaitPerRow  = 12 // cycles for which the scalar core may hold the vector unit up
	maxBinaryBytes = 2 << 10
	maxUnaryBytes  = 8500
)

// alone compiles one call of a committed header, as a program of its own.
func alone(t *testing.T, k *dsl.Kernel, target dsl.Target, call bench.Op) *bench.Kernel {
	t.Helper()
	header := &bench.Header{Text: generated(t, target.Chip)[k.Header.File], Standalone: true}
	compiled, err := bench.Build{Tools: metaltest.Toolchain(t), Chip: target.Chip, Dst: target.Dst, Header: header}.Compile(t.Context(), call)
	if err != nil {
		t.Fatal(err)
	}
	return compiled[0]
}

func costOf(t *testing.T, k *bench.Kernel, param uint32) bench.Cost {
	t.Helper()
	cost, err := k.Cost(bench.ArgsFor(param))
	if err != nil || len(cost.SoftFloat)+len(cost.Hazards) > 0 || cost.TileCycles-cost.CyclesPerRow > maxWaitPerRow {
		t.Errorf("%s with %#x: %+v, %v; want no soft float, no hazard and at most %d cycles of waiting per row",
			k.Call, param, cost, err, maxWaitPerRow)
	}
	return cost
}

var exponents = []float32{0.5, -0.5, -1, 2, 0, 1, 3, 1.7984, -2.5, 7, 16, 33.25, 101, 1e20, float32(math.Inf(-1)), float32(math.NaN())}

// With -v this prints the figures.
func TestCostsThatCyclesHide(t *testing.T) {
	metaltest.Toolchain(t)
	eachTarget(t, func(t *testing.T, target dsl.Target) {
		for _, c := range []struct {
			kernel   *dsl.Kernel
			maxBytes int
			params   []uint32
		}{
			{kernels.BinaryPow, maxBinaryBytes, []uint32{0}},
			{kernels.UnaryPower, maxUnaryBytes, bitsOf(exponents)},
			{kernels.UnaryPowerIterative, maxBinaryBytes, []uint32{0, 1, 2, 3}},
			{kernels.Exp2, maxBinaryBytes, []uint32{0}},
			{kernels.Log2, maxBinaryBytes, []uint32{0}},
		} {
			compiled := alone(t, c.kernel, target, bench.CallOf(c.kernel))
			var cost bench.Cost
			var scalars float64
			for _, param := range c.params {
				cost = costOf(t, compiled, param)
				scalars = max(scalars, cost.ScalarsPerRow)
			}
			if t.Logf("%s: %d bytes, at most %.1f scalar instructions per row", c.kernel.Name, cost.CodeBytes, scalars); cost.CodeBytes >= c.maxBytes {
				t.Errorf("%s must stay under %d bytes", c.kernel.Name, c.maxBytes)
			}
		}
	})
}

func bitsOf(values []float32) (bits []uint32) {
	for _, value := range values {
		bits = append(bits, math.Float32bits(value))
	}
	return bits
}

func TestConstantExponentKeepsOnlyItsBody(t *testing.T) {
	metaltest.Toolchain(t)
	eachTarget(t, func(t *testing.T, target dsl.Target) {
		// A program with two exponents is the hard case: a function with two callers is inlined less readily.
		for _, constants := range [][]float32{{0.5}, {1.7984}, {-2.5, 7}} {
			call := bench.CallOf(kernels.UnaryPower)
			call.Call = ""
			for _, bits := range bitsOf(constants) {
				call.Call += fmt.Sprintf("%s(%#x);", bench.Instance(kernels.UnaryPower.Entry, ""), bits)
			}
			compiled := alone(t, kernels.UnaryPower, target, call)
			stream, err := compiled.Stream(bench.Args{})
			cost, _ := compiled.Cost(bench.Args{})
			if t.Logf("y = %v: %d bytes", constants, cost.CodeBytes); err != nil || stream.Call.BytesRun != cost.CodeBytes {
				t.Errorf("y = %v: only %d of those bytes run; %v", constants, stream.Call.BytesRun, err)
			}
		}
	})
}
