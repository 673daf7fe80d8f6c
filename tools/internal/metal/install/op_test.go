package install_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

func TestTheKernelIsReachedFromTheTopOfTheFunction(t *testing.T) {
	tree, picky := newTree(t, scaleOp), scale
	picky.Replaces.Unless = []map[string]any{{"factor": []int{0, 1}, "DST_ACCUM_MODE": false}, {"ARCH_WORMHOLE": true}}
	placed := put(t, tree, picky, short).Kernels[0]
	if want := []string{"scale_tile", "scale_tile_pack"}; !slices.Equal(placed.Wrappers, want) {
		t.Errorf("the kernel runs in %v, want %v", placed.Wrappers, want)
	}
	files := contents(t, tree.Root)
	if files[api+"scale.h"] != scaleOp[api+"scale.h"] || len(files) != len(scaleOp)+2 {
		t.Errorf("want two new headers, and the compute API as it was: %v", files)
	}
	for _, text := range []string{
		"#include \"sfpugen_scale.h\"\n// clang-format on: sfpugen ",
		`// the body starts below
    // clang-format off: sfpugen scale blackhole
    if constexpr (!FAST) {
        if (!(!is_fp32_dest_acc_en && (factor == 0 || factor == 1))) {
            return sfpugen_scale::calculate_scale<false, is_fp32_dest_acc_en, ITERATIONS>(factor);
`,
		"if constexpr (std::is_same_v<Config, Usual>) {", // no other was tried
	} {
		if !strings.Contains(files[scaleHeader], text) {
			t.Errorf("the op's header lacks %q:\n%s", text, files[scaleHeader])
		}
	}
}

func TestAWrapperThatChoosesBetweenTwoFunctions(t *testing.T) {
	tree := newTree(t, scaleOp, map[string]string{api + "scale.h": `
template <bool brief = false>
ALWI void scale_tile(uint32_t idst, uint32_t factor) {
    if constexpr (brief) {
        MATH(SFPU_UNARY_CALL(DST_SYNC_MODE, DST_ACCUM_MODE, calculate_short, (8), idst, VectorMode::RC));
    } else {
        MATH(SFPU_UNARY_CALL(DST_SYNC_MODE, DST_ACCUM_MODE, calculate_scale, (false, DST_ACCUM_MODE), idst, VectorMode::RC, factor));
    }
}
`})
	p, err := plan(t, tree, scale)
	must(t, err)
	calls := p.Calls(install.Setting{Chip: arch.Blackhole, Dst: arch.FP32})
	if len(calls) != 1 || calls[0].Op("param").Call != "scale_tile<false>(in0, param)" {
		t.Errorf("want the one call that reaches the kernel, got %+v", calls)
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
		{"the header of another op", dsl.Kernel{Name: "mine", Body: half, Header: dsl.Header{File: "ckernel_sfpu_scale.h"}}, "one of the tree's own headers"},
		{"no such function", replacing(dsl.Op{Function: "calculate_shift"}), "does not have"},
		{"a function that nothing calls", dsl.Kernel{Name: "short", Body: half}, "supply a call"},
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

func TestAContractMustCoverTheCallsThatItsKernelTakes(t *testing.T) {
	anywhere, few := dsl.Bound{MaxULP: 1, EitherZero: true}, dsl.Range{Lo: 0.5, Hi: 2}
	in := func(dst dsl.Bound) dsl.Bound { dst.MaxULP, dst.EitherZero = 1, true; return dst }
	for _, c := range []struct {
		name    string
		change  func(*dsl.Kernel)
		bounds  []dsl.Bound
		refusal string
	}{
		{"every input", nil, []dsl.Bound{anywhere}, ""},
		{"no contract", func(k *dsl.Kernel) { k.Contract.Reference = nil }, nil, "no Contract.Reference"},
		{"some operands", nil, []dsl.Bound{in(dsl.Bound{X: few})}, "only on such as x in [0.5, 2]"},
		{"one format", nil, []dsl.Bound{in(dsl.Bound{Dst: dsl.FP32})}, "in bf16, for which its contract has no bound"},
		{"the only format", func(k *dsl.Kernel) { k.Dst = dsl.FP32 }, []dsl.Bound{in(dsl.Bound{Dst: dsl.FP32})}, ""},
		{"some scalars", nil, []dsl.Bound{in(dsl.Bound{Y: few})}, "y in [0.5, 2]"},
		{"the only scalar", func(k *dsl.Kernel) { k.Replaces.When = map[string]any{"factor": 0x3f800000} }, []dsl.Bound{in(dsl.Bound{Y: few})}, ""},
	} {
		k := scale
		k.Body = func(x dsl.Float, _ dsl.Scalar) dsl.Float { return x }
		if k.Contract = (dsl.Contract{Reference: ulp.Func2(func(x, _ float64) float64 { return x }), Accuracy: c.bounds}); c.change != nil {
			c.change(&k)
		}
		r := request(newTree(t, scaleOp), k)
		_, err := install.Prepare(t.Context(), r, 1<<10)
		expectRefusal(t, c.name, err, c.refusal)
		r.Different = true
		if p, meant := install.Prepare(t.Context(), r, 1<<10); meant != nil || errors.Is(err, install.ErrDifferent) != (p.Differences != nil) {
			t.Errorf("%s, for an author who means it: %v, %v", c.name, meant, p.Differences)
		}
	}
}
