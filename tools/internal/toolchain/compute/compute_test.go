package compute

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/toolchaintest"
)

const unary = "api/compute/eltwise_unary/"

// upstream has the tile cycles of ttnn 0.81.1 that each op gave when it was compiled alone: fp32 and then bf16, on each chip.
var upstream = []struct {
	op     Op
	cycles [2][2]float64
}{
	{Op{Include: "api/compute/eltwise_binary_sfpu.h", Init: "power_binary_tile_init()", Call: "power_binary_tile(0, 1, 0)"}, [2][2]float64{{186.4, 168.3}, {110.1, 100.3}}},
	{Op{Init: "power_tile_init()", Call: "power_tile(0, 0x3fe631f9)"}, [2][2]float64{{167.8, 145.7}, {104.8, 98.6}}},
	{Op{Init: "power_iterative_tile_init()", Call: "power_iterative_tile(0, 3)"}, [2][2]float64{{7.4, 7.3}, {7.4, 7.3}}},
	{Op{Include: unary + "rpow.h", Init: "rpow_tile_init()", Call: "rpow_tile(0, 0x41200000)"}, [2][2]float64{{187.8, 168.5}, {106.4, 100.3}}},
	{Op{Init: "exp2_tile_init()", Call: "exp2_tile(0)"}, [2][2]float64{{31.1, 31.0}, {26.4, 27.0}}},
	{Op{Include: unary + "exp.h", Init: "exp_tile_init()", Call: "exp_tile(0)"}, [2][2]float64{{44.8, 43.0}, {21.1, 17.8}}},
	{Op{Init: "log_tile_init()", Call: "log_tile(0)"}, [2][2]float64{{38.4, 38.3}, {27.4, 27.3}}},
	{Op{Init: "sigmoid_tile_init()", Call: "sigmoid_tile(0)"}, [2][2]float64{{61.4, 52.3}, {45.4, 37.3}}},
	{Op{Init: "silu_tile_init()", Call: "silu_tile(0)"}, [2][2]float64{{63.4, 54.3}, {47.4, 39.3}}},
	{Op{Include: unary + "gelu.h", Init: "gelu_tile_init<false>()", Call: "gelu_tile<false>(0)"}, [2][2]float64{{98.4, 89.3}, {82.4, 76.3}}},
	{Op{Include: unary + "softplus.h", Init: "softplus_tile_init()", Call: "softplus_tile(0, 0x3f800000, 0x3f800000, 0x41a00000)"}, [2][2]float64{{102.1, 96.3}, {45.1, 40.0}}},
}

func TestOpsInOneUnitCostWhatTheyDoAlone(t *testing.T) {
	var ops []Op
	for _, u := range upstream {
		ops = append(ops, u.op)
	}
	for d, dst := range []arch.Format{arch.FP32, arch.BF16} {
		for c, chip := range []*arch.Chip{arch.WormholeB0, arch.Blackhole} {
			kernels, err := Build{Tools: toolchaintest.TTNN(t), Chip: chip, Dst: dst}.Compile(t.Context(), ops...)
			if err != nil {
				t.Fatal(err)
			}
			for i, k := range kernels {
				cost, err := k.Cost(probe.ArgsFor())
				if want := upstream[i].cycles[d][c]; err != nil || math.Abs(cost.TileCycles-want) > 0.051 {
					t.Errorf("%s on %s, %s: %.2f tile cycles (%+v), %v; want %v", k.Call.Call, chip, dst, cost.TileCycles, cost, err, want)
				}
			}
		}
	}
}

func TestSequenceOnOneMachine(t *testing.T) {
	for _, chip := range arch.Chips {
		// A header that the tree includes from beside it is replaced too.
		build := Build{Tools: toolchaintest.TTNN(t), Chip: chip, Dst: arch.FP32, Overlay: map[string]string{
			toolchain.KernelFolder(chip.Name) + "/ckernel_sfpu_abs.h": "#pragma once\nconstexpr int overlaid = 0;\n" + absStandIn,
		}}
		kernels, refusals, err := build.CompileEach(t.Context(), ThrottledMatmul,
			Op{Init: "exp2_tile_init()", Call: "exp2_tile(in0 + overlaid)"}, Op{Init: "log_tile_init()"})
		if err != nil || slices.Contains(kernels, nil) {
			t.Fatal(refusals, err)
		}
		matmul, exp2, log := kernels[0], kernels[1], kernels[2]
		m, args := probe.NewMachine(chip, arch.FP32, arch.Lanes), probe.Args{In: [3]uint32{2}}
		must := func(step probe.Step, err error) probe.Effects {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
			return step.Effects()
		}
		right := func() bool {
			m.SetTile(2, []uint32{math.Float32bits(0.5)})
			if reads := must(m.Call(exp2, args)).Reads; reads.Registers&probe.Programmable != probe.Programmable || reads.AddrModes != probe.KeepMode {
				t.Errorf("%s: exp2 reads %s", chip, reads)
			}
			return !slices.ContainsFunc(m.Tile(2), func(bits uint32) bool { return !(math.Abs(float64(math.Float32frombits(bits))-math.Sqrt2) < 2e-7) })
		}
		if writes := must(m.Init(exp2, args)).Writes.String(); !strings.Contains(writes, "L12-14") {
			t.Errorf("%s: exp2's init writes %s", chip, writes)
		}
		if writes := must(m.Init(matmul, args)).Writes; writes.AddrModes>>6 != 1 || writes.Replay == 0 || !m.AddrMode(6).Clear {
			t.Errorf("%s: the matmul's init writes %s, and leaves ADDR_MOD_6 as %+v", chip, writes, m.AddrMode(6))
		}
		if !right() {
			t.Errorf("%s: exp2 is wrong after a matmul's init", chip)
		}
		if must(m.Init(log, args)); right() {
			t.Errorf("%s: exp2 is right with log's constants", chip)
		}
	}
}

const absStandIn = `namespace ckernel::sfpu {
template <bool, int = 8> void calculate_abs() {}
template <bool, int = 8> void calculate_abs_int32() {}
}
`
