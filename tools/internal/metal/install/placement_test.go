package install_test

import (
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/dsl"
)

// uncalled is a header that the compute API does not call, so that a kernel of its name replaces it whole.
var uncalled = map[string]string{sfpu + "ckernel_sfpu_f.h": `
#include "f_helpers.h" // for g too
#ifdef F_DEBUG
#include "f_debug.h"
#endif
#define F_SCALE 2
namespace ckernel { namespace sfpu {
constexpr float F_LIMIT = 1'000.0f; // only_in_a_comment()
template <typename C = std::pair<int, int>> [[gnu::cold]] vFloat _f_(vFloat x, C c) { int local = 0; return x; }
sfpi_inline vFloat _f_(vFloat x) { return x; }
void declared_only();
inline __attribute__((always_inline)) vFloat _f_inner_(const vFloat& x) { return x; }
template <bool A> inline void calculate_f() {}
}}
`}

func half(x dsl.Float) dsl.Float { return dsl.Mul(x, 0.5) }

var f = dsl.Kernel{Name: "f", Body: half, NoInit: true, Init: dsl.Symbol{Name: "f_init", Optional: true}, Functions: []dsl.Function{{Name: "_f_", Dst: dsl.FP32}}}

func TestCallersOfAReplacedHeader(t *testing.T) {
	for _, c := range []struct{ file, text, refusal string }{
		{sfpu + "g.h", "void g() { calculate_f<true>(); _f_(h(a, b)); local; declared_only(); only_in_a_comment(); }", ""},
		{sfpu + "g.h", "// _f_inner_(x)\n/* F_LIMIT */ auto s = \"F_SCALE\";", ""},
		{sfpu + "g.h", "vFloat _f_inner_(vFloat x) { return x; } void g() { _f_inner_(x); }", ""},
		{sfpu + "g.h", "#ifdef ARCH_QUASAR\nvoid g() { _f_inner_(x); }\n#endif", ""},
		{"tt_metal/hw/ckernels/quasar/g.h", "void g() { _f_inner_(x); }", ""},
		{"build_Release/g.h", "void g() { _f_inner_(x); }", ""},
		{sfpu + "g.h", "#if defined(ARCH_QUASAR) || defined(ARCH_WORMHOLE)\n#else\nvoid g() { _f_inner_(x); }\n#endif", "g.h:3 needs _f_inner_"},
		{sfpu + "g.h", "\r\nvoid g() {\r\n _f_inner_(x); }", "g.h:3 needs _f_inner_ with 1 argument(s)"},
		{"ttnn/kernel.cpp", "void g() { _f_(x, c); }", "kernel.cpp:1 needs _f_ with 2 argument(s)"},
		{sfpu + "g.h", "float limit = F_LIMIT;", "needs F_LIMIT"},
		{sfpu + "g.h", "#define G(x) \\\n (x * F_SCALE)", "g.h:1 needs F_SCALE"},
	} {
		_, err := plan(t, newTree(t, uncalled, map[string]string{c.file: c.text}), f)
		expectRefusal(t, c.file+" holding "+c.text, err, c.refusal)
	}
}

func TestAReplacedHeaderStillIncludesWhatItDid(t *testing.T) {
	tree := newTree(t, uncalled)
	name := installed(t, tree, f).Steps[0].Path
	text := contents(t, tree.Root)[name]
	if !strings.Contains(text, `#include "f_helpers.h"`) || strings.Contains(text, "f_debug.h") {
		t.Errorf("want the include that always held, and not the other:\n%s", text)
	}
}

func TestAnOverloadWithCoefficientsStaysTheTrees(t *testing.T) {
	ignoring := f
	ignoring.Functions = []dsl.Function{{Name: "_f_", Dst: dsl.FP32, IgnoredArgs: 1}}
	for body, kept := range map[string]bool{"int local = 0;": true, "_f_inner_(x);": false} {
		const name = sfpu + "ckernel_sfpu_f.h"
		tree := newTree(t, map[string]string{name: strings.Replace(uncalled[name], "int local = 0;", body, 1)})
		installed(t, tree, ignoring)
		if text := contents(t, tree.Root)[name]; strings.Contains(text, body) != kept || strings.Contains(text, "Unused0") == kept {
			t.Errorf("with %s, want the tree's overload kept: %t\n%s", body, kept, text)
		}
	}
}

func TestSymbolsDefinedElsewhere(t *testing.T) {
	declared := installed(t, newTree(t, uncalled, map[string]string{sfpu + "init.h": "void f_init();"}), f).Steps[0]
	if len(declared.Omitted) != 0 {
		t.Errorf("a declaration: got %+v", declared)
	}
	ownInit := map[string]string{sfpu + "init.h": "inline void f_init() { reset(); }"}
	if defined := installed(t, newTree(t, uncalled, ownInit), f).Steps[0]; defined.Omitted["f_init"] != sfpu+"init.h" {
		t.Errorf("a definition: got %+v", defined)
	}

	withConstants := dsl.Kernel{Name: "g", Init: f.Init, Body: func(x dsl.Float) dsl.Float { return dsl.Horner(x, 0.11, 0.33, 0.77) }}
	_, err := plan(t, newTree(t, ownInit), withConstants)
	expectRefusal(t, "an init that is left out, and needed", err, "nothing would call its init")

	_, err = plan(t, newTree(t, map[string]string{sfpu + "other.h": "void calculate_g() {}"}), dsl.Kernel{Name: "g", Body: half})
	expectRefusal(t, "a clash", err, "other.h already defines calculate_g")
}
