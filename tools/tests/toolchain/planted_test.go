package toolchain

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
)

// built compiles a kernel for Wormhole, and returns it with its headers.
func built(t *testing.T, k *dsl.Kernel) ([]*compile.Kernel, verify.Headers) {
	t.Helper()
	metaltest.Toolchain(t)
	compiled, err := compile.All([]*dsl.Kernel{k}, []*arch.Chip{arch.WormholeB0}, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	headers, err := verify.Generate(compiled)
	if err != nil {
		t.Fatal(err)
	}
	return compiled, headers
}

// verdict returns verify's report on some headers in one format.
func verdict(t *testing.T, compiled []*compile.Kernel, headers verify.Headers, dst arch.Format) string {
	t.Helper()
	report, err := verify.Run(t.Context(), compiled, verify.Options{
		Toolchains: []*metal.Toolchain{metaltest.Toolchain(t)}, Headers: []verify.Headers{headers}, Formats: []arch.Format{dst}, Samples: 64,
		WithoutAPI: compiled[0].Decl.Name != kernels.Exp2.Name, // the one op of the tree among these tests' kernels
	})
	if err != nil || report.OK == strings.Contains(report.String(), "FAIL") {
		t.Fatalf("%v\n%s", err, report)
	}
	return report.String()
}

func rewritten(t *testing.T, headers verify.Headers, pattern, replacement string) verify.Headers {
	t.Helper()
	texts := maps.Clone(headers.Texts)
	for path, text := range texts {
		texts[path] = regexp.MustCompile(pattern).ReplaceAllString(text, replacement)
	}
	if maps.Equal(texts, headers.Texts) {
		t.Fatalf("no header has %s", pattern)
	}
	return verify.Headers{Texts: texts}
}

var cube = dsl.Define(dsl.Kernel{
	Name:      "cube",
	Body:      func(x dsl.Float) dsl.Float { return dsl.Mad(dsl.Mad(x, x, 1.5), dsl.Mad(x, 0.3, 0.7), dsl.Mul(x, x)) },
	Functions: []dsl.Function{{Name: "cube_of", NoInit: true, Room: 2}},
})

func TestFunctionThatHidesItsRegistersFromTheCompilerFails(t *testing.T) {
	compiled, headers := built(t, cube)
	requireAll(t, verdict(t, compiled, headers, arch.FP32), "ok: all 2 builds")
	requireAll(t, verdict(t, compiled, rewritten(t, headers, `.*\.in_use\(\);`, ""), arch.FP32), "FAIL cube_of.*state: .* the function changes")
}

func TestConstantThatUpstreamLeavesAloneFails(t *testing.T) {
	greedy := *kernels.Exp2
	greedy.MayUse, greedy.Contract = nil, dsl.Contract{Registers: arch.Registers}
	greedy.Body = func(x dsl.Float) dsl.Float {
		for i := range 10 {
			x = dsl.Mad(x, 0.123*float64(i+1), 0.456)
		}
		return x
	}
	compiled, headers := built(t, &greedy)
	requireAll(t, verdict(t, compiled, headers, arch.BF16), `FAIL calculate_exp2.*state: in exp2_tile\S*\(in0\): the init changes L12`, "1 of 2 builds")
}

// The tree's softplus leaves the replay buffer alone. In the SFPI dialect it is the compiler that would record, and the whole tile would fail.
func TestReplayThatUpstreamLeavesAloneIsNotInstalled(t *testing.T) {
	options := verify.Options{Toolchains: []*metal.Toolchain{metaltest.Toolchain(t)}, Formats: []arch.Format{arch.BF16}, Samples: 64}
	greedy := *kernels.Softplus
	greedy.MayUse, greedy.Contract = []dsl.Allowance{{Blackhole: dsl.Replay}}, dsl.Contract{Registers: arch.Registers}
	greedy.Body = func(x dsl.Float, beta, _, _ dsl.Scalar) dsl.Float {
		for range 4 {
			x = dsl.Mad(x, x, beta.Float())
		}
		return x
	}
	compiled, err := compile.All([]*dsl.Kernel{&greedy}, []*arch.Chip{arch.Blackhole}, compile.Options{Dialect: compile.SFPI})
	if err != nil {
		t.Fatal(err)
	}
	headers, err := verify.Generate(compiled)
	if err != nil {
		t.Fatal(err)
	}
	options.Headers = []verify.Headers{headers}
	report, err := verify.Run(t.Context(), compiled, options)
	if err != nil {
		t.Fatal(err)
	}
	requireAll(t, report.String(), "softplus_tile", "ok: all 1 builds")
}

func TestTruncatedSquareFails(t *testing.T) {
	square := dsl.Kernel{Name: "square", Body: func(x dsl.Float) dsl.Float { return dsl.Mul(x, x) }}
	compiled, _ := built(t, dsl.Define(square))
	square.Body = func(x dsl.Float) dsl.Float { return dsl.TruncateToDst(dsl.Mul(x, x)) }
	_, headers := built(t, dsl.Define(square))
	requireAll(t, verdict(t, compiled, headers, arch.BF16), "FAIL calculate_square.*bits: in a call of 8 rows")
}

// A bias that a bf16 store would cut off stays in an fp16 Dst, where 1 becomes 1.004.
func TestRoundingThatLeavesTheCutToTheStoreFails(t *testing.T) {
	compiled, headers := built(t, dsl.Define(dsl.Kernel{
		Name: "biased", Body: func(x dsl.Float) dsl.Float {
			return dsl.TruncateToDst(dsl.IAdd(dsl.Mul(x, 3.0).Bits(), 0x8000).AsFloat())
		},
	}))
	requireAll(t, verdict(t, compiled, headers, arch.BF16), "ok: all 1 builds")
	requireAll(t, verdict(t, compiled, rewritten(t, headers, `!::sfpugen_\d+::dst_is_bf16`, "false"), arch.BF16), "FAIL calculate_biased.*bits: in a call whose 16-bit Dst is fp16")
}
