package toolchain

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/toolchaintest"
)

// jitContext stands in for the compute API's common header, which needs files that the JIT writes for each program.
const jitContext = `#pragma once
#include "ckernel.h"
#include "llk_defs.h"
#include "llk_math_eltwise_unary_sfpu_macros.h"
#include "llk_math_eltwise_binary_sfpu_macros.h"
#define ALWI inline __attribute__((always_inline))
#define MATH(...) __VA_ARGS__
`

func settings(dst arch.Format) string {
	return fmt.Sprintf("constexpr bool APPROX = false, DST_ACCUM_MODE = %t;\n#define DST_SYNC_MODE ckernel::DstSync::SyncHalf\n", dst == arch.FP32)
}

// computeAPI is the release's functions that call our headers. Their files also include kernels
// that only a recent compiler takes, so apart from rpow's they are cut out of them.
func computeAPI(t *testing.T, llk *toolchain.Tree, dst arch.Format) string {
	t.Helper()
	source := settings(dst) + `#include "api/compute/eltwise_unary/rpow.h"
#include "ckernel_sfpu_unary_power.h"
#include "ckernel_sfpu_exp2.h"
namespace ckernel {
`
	api := filepath.Join(llk.Root, "tt_metal/hw/inc/api/compute")
	text := read(t, filepath.Join(api, "compute_kernel_api.h")) + read(t, filepath.Join(api, "eltwise_binary_sfpu.h"))
	found := regexp.MustCompile(`(?ms)^(?:template <[^\n]*>\n)?ALWI void (?:power|power_iterative|power_binary|exp2)_tile(?:_init)?\([^\n]*?(?:\}|\{\n.*?^\})$`).
		FindAllString(text, -1)
	if len(found) != 8 {
		t.Fatalf("found %d of the 8 functions in %s", len(found), api)
	}
	return source + strings.Join(found, "\n") + "\n}\n"
}

// installed is the release's kernel folder with ours copied over it. The files there include one another by name.
func installed(t *testing.T, llk *toolchain.Tree, chip *arch.Chip, ours map[string]string) map[string]string {
	t.Helper()
	headers := headersIn(t, llk.KernelDir(chip))
	maps.Copy(headers, ours)
	return headers
}

func withOurs(t *testing.T, llk *toolchain.Tree, chip *arch.Chip, text string) probe.Header {
	t.Helper()
	others := installed(t, llk, chip, generated(t, chip))
	others["api/compute/common_globals.h"] = jitContext
	return probe.Header{Text: text, Standalone: true, Others: others}
}

// runTile fills tiles 1 and 2, runs an init and a call, and returns tile 1.
func runTile(t *testing.T, k *probe.Kernel, param uint32, first, second []uint32) (out []uint32) {
	t.Helper()
	stream, err := k.Stream(probe.Args{In0: 1, In1: 2, Out: 1, Param: param})
	machine := interp.New(k.Chip, k.Call.Dst, arch.Lanes)
	for i, lanes := range slices.Collect(slices.Chunk(slices.Concat(first, second), arch.Lanes)) {
		copy(machine.Row(arch.TileStride+i*arch.RowStride), lanes)
	}
	if err := errors.Join(err, probe.Exec(machine, stream.Init), probe.Exec(machine, stream.Call)); err != nil {
		t.Fatalf("%s: %v", k.Call.Call, err)
	}
	if hazards := probe.Hazards(k.Chip, "call", stream.Call); hazards != nil || len(machine.Written()) != tileLanes/arch.Lanes {
		t.Errorf("%s writes rows %v, with hazards %q", k.Call.Call, machine.Written(), hazards)
	}
	for address := arch.TileStride; address < 2*arch.TileStride; address += arch.RowStride {
		out = append(out, machine.Row(address)...)
	}
	return out
}

const tileLanes = 1024

func ramp(from, to float64, dst arch.Format) []uint32 {
	values := make([]uint32, tileLanes)
	for i := range values {
		values[i] = uint32(ulp.Round(from+(to-from)*float64(i)/tileLanes, dst))
	}
	return values
}

func irResults(t *testing.T, k *dsl.Kernel, target dsl.Target, x, y []uint32) []uint32 {
	t.Helper()
	want := make([]uint32, len(x))
	program, err := k.Build(target)
	if err == nil {
		err = eval.New(program).Run(x, y, want)
	}
	if err != nil {
		t.Fatal(err)
	}
	return want
}

func eachTarget(t *testing.T, test func(t *testing.T, target dsl.Target)) {
	for _, chip := range arch.Chips {
		for _, dst := range arch.Formats {
			t.Run(chip.Name+"/"+dst.String(), func(t *testing.T) { test(t, dsl.Target{Chip: chip, Dst: dst}) })
		}
	}
}

func TestComputeAPIRunsWholeTiles(t *testing.T) {
	tools := toolchaintest.TTNN(t)
	eachTarget(t, func(t *testing.T, target dsl.Target) {
		x, y, scalar := ramp(0.25, 40, target.Dst), ramp(-5, 5, target.Dst), math.Float32bits(1.7984)
		cases := []struct {
			name, args string
			param      uint32
			want       []uint32
		}{
			{"power_binary_tile", "in0, in1, out", 0, irResults(t, kernels.BinaryPow, target, x, y)},
			{"rpow_tile", "in0, param", scalar, irResults(t, kernels.BinaryPow, target, slices.Repeat([]uint32{scalar}, tileLanes), x)},
			{"power_tile", "in0, param", scalar, irResults(t, kernels.UnaryPower, target, x, []uint32{scalar})},
			{"power_iterative_tile", "in0, param", 3, irResults(t, kernels.UnaryPowerIterative, target, x, []uint32{3})},
			{"exp2_tile", "in0", 0, irResults(t, kernels.Exp2, target, x, nil)},
		}
		var calls []probe.Call
		for _, c := range cases {
			calls = append(calls, probe.Call{Init: c.name + "_init()", Call: c.name + "(" + c.args + ")", Dst: target.Dst})
		}
		compiled, err := probe.Compile(t.Context(), tools, target.Chip, withOurs(t, tools.Tree, target.Chip, computeAPI(t, tools.Tree, target.Dst)), calls...)
		if err != nil {
			t.Fatal(err)
		}
		for i, c := range cases {
			if !slices.Equal(runTile(t, compiled[i], c.param, x, y), c.want) {
				t.Errorf("%s gives other bits than the IR", c.name)
			}
		}
	})
}

// logaddexpParts stands in for the kernels beside ours that logaddexp2 includes. With a >= b and
// the logarithm left out, it computes a + 2^(b - a) * log2(e), through a constant of its own.
const logaddexpParts = `#pragma once
namespace ckernel::sfpu {
constexpr float EXP_21F_BF16_C0 = 1.1f, EXP_21F_BF16_C1 = 1.2f, EXP_21F_BF16_C2 = 1.3f;
sfpi::vFloat _sfpu_exp_fp32_accurate_(sfpi::vFloat);
template <bool> sfpi::vFloat calculate_log1p_fp32(sfpi::vFloat);
sfpi_inline sfpi::vFloat _sfpu_logaddexp_max_gap_(sfpi::vFloat a, sfpi::vFloat b, sfpi::vFloat& larger) { larger = a; return a - b; }
sfpi_inline sfpi::vFloat _sfpu_logaddexp_log1p_unit_bf16_(sfpi::vFloat t) { return t * sfpi::vConstFloatPrgm1; }
template <bool> inline void calculate_sfpu_logaddexp_init() { sfpi::vConstFloatPrgm1 = 1.0f; }
}
`

func TestLogaddexp2CallsOurExp2(t *testing.T) {
	tools := toolchaintest.TTNN(t)
	for _, chip := range arch.Chips {
		// Two spellings in the release's file are newer than SFPI 6.12.
		text := read(t, filepath.Join(tools.Tree.KernelDir(chip), "ckernel_sfpu_logaddexp2.h"))
		text = edited(t, text, "", `sfpi::convert<sfpi::vFloat16b>\(result, [\w:]+\)`, "result")
		text = edited(t, text, "", `\.mode\(ADDR_MOD_\d\) = result;`, " = result; sfpi::dst_reg++;")
		header := withOurs(t, tools.Tree, chip, text)
		maps.Copy(header.Others, map[string]string{"ckernel_sfpu_exp.h": "", "ckernel_sfpu_log1p.h": "", "ckernel_sfpu_logaddexp.h": logaddexpParts})
		compiled, err := probe.Compile(t.Context(), tools, chip, header, probe.Call{
			Init: "calculate_sfpu_logaddexp2_init<F>()", Call: "calculate_sfpu_logaddexp2<A, F, N>(1, 2, 1)", Dst: arch.BF16, Rows: 32,
		})
		if err != nil {
			t.Fatal(err)
		}
		a, b := ramp(0.25, 1, arch.BF16), ramp(-4, 0.25, arch.BF16)
		for i, got := range runTile(t, compiled[0], 0, a, b) {
			a, b := ulp.Bits(a[i]).Float(), ulp.Bits(b[i]).Float()
			if want := a + math.Exp2(b-a)*math.Log2E; !(math.Abs(ulp.Bits(got).Float()/want-1) < 0x1p-6) {
				t.Fatalf("%s: a = %g and b = %g give %s, want %g", chip, a, b, ulp.Bits(got), want)
			}
		}
	}
}

// These files have errors under SFPI 6.12 whichever headers they get. One that only
// ours cause would mean that a file leans on something that upstream's include or declare.
func TestIncludersGainNoError(t *testing.T) {
	tools := toolchaintest.TTNN(t)
	errorAt := regexp.MustCompile(`(?m)^(\S+:\d+):\d+: (?:fatal )?error: .*`)
	for _, chip := range arch.Chips {
		for _, includer := range []string{"compute_kernel_api.h", "eltwise_binary_sfpu.h", "logaddexp2.h"} {
			errorsWith := func(headers map[string]string) map[string]string {
				source := settings(arch.FP32) + `#include "api/compute/` + includer + "\"\n"
				_, err := tools.Build(t.Context(), toolchain.Unit{Chip: chip, Source: source, Headers: installed(t, tools.Tree, chip, headers)})
				found := map[string]string{}
				if refusal, refused := errors.AsType[*toolchain.CompileError](err); refused && !strings.Contains(refusal.Output, "fatal error") {
					for _, match := range errorAt.FindAllStringSubmatch(refusal.Output, -1) {
						found[match[1]] = match[0]
					}
				} else if err != nil {
					t.Fatalf("%s was not read to its end: %v", includer, err)
				}
				return found
			}
			upstream, ours := errorsWith(nil), generated(t, chip)
			for place, message := range errorsWith(ours) {
				if file, _, _ := strings.Cut(filepath.Base(place), ":"); upstream[place] == "" || ours[file] != "" {
					t.Errorf("%s, %s: %s", chip, includer, message)
				}
			}
		}
	}
}
