package install_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/dsl"
)

func TestOnlyLinesAreAddedToTheTree(t *testing.T) {
	tree := newTree(t, scaleOp)
	placed := installed(t, tree, scale).Kernels[0]
	if want := []string{"scale_tile", "scale_tile_pack"}; !slices.Equal(placed.Wrappers, want) {
		t.Errorf("the kernel runs in %v, want %v", placed.Wrappers, want)
	}
	files := contents(t, tree.Root)
	if header := sfpu + "ckernel_sfpu_scale.h"; files[header] != scaleOp[header] {
		t.Errorf("the tree's own header has changed:\n%s", files[header])
	}
	for file, wanted := range map[string][]string{
		api + "scale.h": {
			"#if (defined(TRISC_MATH) || defined(TRISC_PACK)) && defined(ARCH_BLACKHOLE)\n#include \"sfpugen_scale.h\"",
			"MATH(if (!sfpu::sfpugen_scale::takes<DST_SYNC_MODE, DST_ACCUM_MODE, fast, DST_ACCUM_MODE>(idst, VectorMode::RC, factor)))",
			"PACK(if (!sfpu::sfpugen_scale::takes<",
		},
		sfpu + "sfpugen_scale.h": {"if constexpr (FAST == false) {"},
	} {
		for _, text := range wanted {
			if !strings.Contains(files[file], text) {
				t.Errorf("%s lacks %q:\n%s", file, text, files[file])
			}
		}
	}
}

func TestKernelsThatDoNotFit(t *testing.T) {
	const theirs = "tt-metal's: template <bool FAST, bool is_fp32_dest_acc_en, int ITERATIONS = 8> calculate_scale(uint factor)"
	replacing := func(op dsl.Op) dsl.Kernel { return dsl.Kernel{Name: "mine", Body: scaled, Replaces: op} }
	when := func(name string, value any) dsl.Kernel {
		return replacing(dsl.Op{Function: "calculate_scale", When: map[string]any{name: value}})
	}
	withTemplate := func(params ...dsl.TemplateParam) dsl.Kernel {
		return dsl.Kernel{Name: "scale", Body: scaled, Entry: dsl.Symbol{Template: params}}
	}
	for _, c := range []struct {
		name    string
		kernel  dsl.Kernel
		refusal string
	}{
		{"the same signature", dsl.Kernel{Name: "scale", Body: scaled}, ""},
		{"a scalar short", dsl.Kernel{Name: "scale", Body: half}, theirs},
		{"an operand too many", dsl.Kernel{Name: "scale", Body: func(x, y dsl.Float, _ dsl.Scalar) dsl.Float { return dsl.Mul(x, y) }}, theirs},
		{"a template parameter short", withTemplate(dsl.Approximation, dsl.Iterations), theirs},
		{"template parameters out of order", withTemplate(dsl.FP32Dst, dsl.Approximation, dsl.Iterations), theirs},
		{"the header of another op", dsl.Kernel{Name: "mine", Body: half, Header: dsl.Header{File: "ckernel_sfpu_scale.h"}}, "whose op is calculate_scale"},
		{"no such function", replacing(dsl.Op{Function: "calculate_shift"}), "never calls"},
		{"no such argument", replacing(dsl.Op{Function: "calculate_scale", Scalars: []dsl.Argument{{Name: "amount"}}}), `"amount", which is no argument`},
		{"no such parameter", when("SLOW", true), `"SLOW", which is no parameter`},
		{"code for a value", when("FAST", "true) { f(); } if (true"), "use a bool, an integer or the name of a C++ constant"},
		{"a value that no call has", when("ITERATIONS", 4), "no call of calculate_scale"},
		{"an init's argument that nobody passes", dsl.Kernel{Name: "scale", Body: func(x dsl.Float, _ dsl.Scalar, by dsl.InitFloat) dsl.Float {
			return dsl.Mul(x, by.Float)
		}}, "its init takes 1 argument(s)"},
	} {
		_, err := plan(t, newTree(t, scaleOp), c.kernel)
		expectRefusal(t, c.name, err, c.refusal)
	}
}
