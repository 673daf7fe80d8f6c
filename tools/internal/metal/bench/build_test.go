package bench

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

func TestSequenceOnOneMachine(t *testing.T) {
	for _, chip := range arch.Chips {
		// A header that the tree includes from beside it is replaced too.
		build := Build{Tools: metaltest.TTNN(t), Chip: chip, Dst: arch.FP32, Overlay: map[string]string{
			metal.KernelFolder(chip.Name) + "/ckernel_sfpu_abs.h": "#pragma once\nconstexpr int overlaid = 0;\n" + absStandIn,
		}}
		kernels, err := build.Compile(t.Context(), ThrottledMatmul,
			Op{Init: "exp2_tile_init()", Call: "exp2_tile(in0 + overlaid)"}, Op{Init: "log_tile_init()"})
		if err != nil {
			t.Fatal(err)
		}
		matmul, exp2, log := kernels[0], kernels[1], kernels[2]
		m, args := NewMachine(chip, arch.FP32, arch.Lanes), Args{In: [3]uint32{2}}
		must := func(step Step, err error) Effects {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
			return step.Effects()
		}
		right := func() bool {
			m.SetTile(2, []uint32{math.Float32bits(0.5)})
			if reads := must(m.Call(exp2, args)).Reads; reads.Registers&Programmable != Programmable || reads.AddrModes != KeepMode {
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

// Wormhole's scaled exp compiles only if its scale is seen to be a constant. The error comes as the program is linked.
func TestOneRefusalAmongOpsBuiltTogether(t *testing.T) {
	scaled := func(scale string) Op {
		return Op{Include: "api/compute/eltwise_unary/exp.h", Init: "exp_tile_init()", Call: "exp_tile<false, true>(0, VectorMode::RC, " + scale + ")"}
	}
	build := Build{Tools: metaltest.TTNN(t), Chip: arch.WormholeB0, Dst: arch.BF16, Together: true}
	kernels, err := build.CompileEach(t.Context(), scaled("0x4000"), scaled("param"), scaled("0x4040"))
	if err != nil {
		t.Fatal(err)
	}
	if kernels[0].Refusal != nil || kernels[2].Refusal != nil || kernels[1].Refusal == nil || !strings.Contains(metal.Reason(kernels[1].Refusal), "ckernel_sfpu_exp.h") {
		t.Errorf("want only the scale that comes at run time refused: %v, %v, %v", kernels[0].Refusal, kernels[1].Refusal, kernels[2].Refusal)
	}
}

const absStandIn = `namespace ckernel::sfpu {
template <bool, int = 8> void calculate_abs() {}
template <bool, int = 8> void calculate_abs_int32() {}
}
`
