package dialect

import (
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
)

// asking ignores its scalar, and has one body for true bf16 and another for what may be fp16.
var asking = Define(Kernel{
	Name: "asking", Entry: Symbol{Template: []TemplateParam{FP32Dst, Iterations, KnownBF16}},
	Body: func(x Float, _ Scalar) Float {
		if x.Template(KnownBF16) {
			return TruncateToDst(Mul(x, 3))
		}
		return TruncateToDst(Mul(x, 5))
	},
})

func TestBothAnswersToKnownBF16AreVerified(t *testing.T) {
	inBothDialects(t, verify.Options{Brief: true, Formats: []arch.Format{BF16}}, asking)
}

// The header comes before the JIT's tables here, and is built with the warnings of tt-llk's tests.
func TestANamespacedHeaderKnowsBF16OnlyFromTheTables(t *testing.T) {
	tools := metaltest.Toolchain(t)
	warnings := strings.Fields("-Wunused-variable -Wunused-parameter -Wfloat-equal -Wpointer-arith -Wnull-dereference -Wredundant-decls")
	for _, dialect := range dialects {
		compiled := mustFit(t, dialect, asking)[1:]
		text, err := emit.Header(compiled, emit.Options{Namespace: "ours"})
		if err != nil {
			t.Fatal(err)
		}
		cycles := map[string]int{}
		for format, known := range map[string]string{"": "false", "Float16": "false", "Float16_b": "true"} {
			header := &bench.Header{Path: "ours.h", Text: string(text), Standalone: true, NoJIT: true, Flags: warnings}
			if format != "" {
				header.Flags = append([]string{"-DUCK_CHLKC_MATH"}, warnings...)
				header.Others = map[string]string{"chlkc_descriptors.h": "constexpr uint8_t unpack_dst_format[] = {255, uint8_t(DataFormat::" + format + ")};"}
			}
			header.Text += "static_assert(" + emit.KnownBF16 + " == " + known + ");\n"
			// The probe's own functions ignore most of their parameters.
			header.Text += "#pragma GCC diagnostic ignored \"-Wunused-parameter\"\n#pragma GCC diagnostic ignored \"-Wunused-variable\"\n"
			built, err := bench.Build{Tools: tools, Chip: Blackhole, Dst: BF16, Header: header}.Compile(t.Context(), bench.Op{Call: "ours::calculate_asking<F, N>(param)"})
			if err != nil {
				t.Fatalf("%s, %q: %v", dialect, format, err)
			}
			stream, err := built[0].Stream(bench.Args{})
			if err != nil {
				t.Fatal(err)
			}
			cycles[format] = stream.Call.VectorCycles()
		}
		if cycles["Float16_b"] >= cycles[""] || cycles["Float16"] != cycles[""] {
			t.Errorf("%s: the cycles of a call, by format, are %v", dialect, cycles)
		}
	}
}

// Installed, an entry point sits in tt-metal's function, which the compiler is free not to inline.
func TestAConstantScalarKeepsOneBodyBehindAnotherFunction(t *testing.T) {
	k := *kernels.RPow
	k.Contract.Cycles = nil
	text, err := emit.Header(mustFit(t, dialects[0], &k)[:1], emit.Options{Namespace: "ours"})
	if err != nil {
		t.Fatal(err)
	}
	header := &bench.Header{Path: "ours.h", Text: string(text) + `
inline void theirs(uint32_t base) { ckernel::sfpu::ours::calculate_rpow<false, true>(base); }
template <typename F>
inline void each_face(F&& f, uint32_t base) {
#pragma GCC unroll 0
    for (int face = 0; face < 4; face++) { f(base); }
}
`}
	built, err := bench.Build{Tools: metaltest.Toolchain(t), Chip: WormholeB0, Dst: FP32, Header: header}.Compile(t.Context(),
		bench.Op{Call: "each_face(theirs, 0x41200000)"}, bench.Op{Call: "each_face(theirs, param)"})
	if err != nil {
		t.Fatal(err)
	}
	if one, all := built[0].Footprint().Bytes, built[1].Footprint().Bytes; 2*one > all {
		t.Errorf("a constant base takes %d bytes, and any base %d", one, all)
	}
}
