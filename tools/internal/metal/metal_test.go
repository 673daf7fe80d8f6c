package metal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
)

const (
	sfpu = "tt_metal/hw/ckernels/blackhole/metal/llk_api/llk_sfpu/"
	ours = emit.Marker + `
namespace ckernel::sfpu {
template <bool A, int N = 8> inline void calculate_f() { helper(1); }
sfpi_inline vFloat _f_(vFloat x) { return x; }
#ifndef SFPUGEN_OMIT_f_init
inline void f_init() {}
#endif
}
`
	theirs = `
#define F_SCALE 2
namespace ckernel { namespace sfpu {
constexpr float F_LIMIT = 1'000.0f; // only_in_a_comment()
template <typename C = std::pair<int, int>> [[gnu::cold]] vFloat _f_(vFloat x, C c) { int local = 0; return x; }
sfpi_inline vFloat _f_(vFloat x) { return x; }
void declared_only();
inline __attribute__((always_inline)) vFloat _f_inner_(const vFloat& x) { return x; }
template <bool A> inline void calculate_f() {}
}}
`
)

func newTree(t *testing.T, files map[string]string) *toolchain.Tree {
	t.Helper()
	dir, all := t.TempDir(), fstest.MapFS{sfpu + "f.h": {Data: []byte(theirs)}}
	for name, text := range files {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, all); err != nil {
		t.Fatal(err)
	}
	tree, err := toolchain.FindTree(dir)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func install(t *testing.T, tree *toolchain.Tree, text string) (*metal.Step, error) {
	t.Helper()
	plan, err := metal.NewPlan(t.Context(), tree, []folder.File{{Path: "blackhole/f.h", Text: []byte(text)}})
	if err != nil {
		return nil, err
	}
	return plan.Steps[0], plan.Apply()
}

func TestCallers(t *testing.T) {
	for _, c := range []struct{ file, text, refusal string }{
		{sfpu + "g.h", "void g() { calculate_f<true>(); _f_(h(a, b)); local; declared_only(); only_in_a_comment(); }", ""},
		{sfpu + "g.h", "// _f_inner_(x)\n/* F_LIMIT */ auto s = \"F_SCALE\";", ""},
		{sfpu + "g.h", "vFloat _f_inner_(vFloat x) { return x; } void g() { _f_inner_(x); }", ""},
		{"tt_metal/hw/ckernels/quasar/g.h", "void g() { _f_inner_(x); }", ""},
		{"build_Release/g.h", "void g() { _f_inner_(x); }", ""},
		{sfpu + "g.h", "\r\nvoid g() {\r\n _f_inner_(x); }", "g.h:3 needs _f_inner_ with 1 argument(s)"},
		{"ttnn/kernel.cpp", "void g() { _f_(x, c); }", "kernel.cpp:1 needs _f_ with 2 argument(s)"},
		{sfpu + "g.h", "float limit = F_LIMIT;", "needs F_LIMIT"},
		{sfpu + "g.h", "#define G(x) \\\n (x * F_SCALE)", "g.h:1 needs F_SCALE"},
	} {
		_, err := install(t, newTree(t, map[string]string{c.file: c.text}), ours)
		if c.refusal == "" && err != nil || c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s holding %q: got %v, want %q", c.file, c.text, err, c.refusal)
		}
	}
}

func TestSymbolsDefinedElsewhere(t *testing.T) {
	step, err := install(t, newTree(t, map[string]string{sfpu + "init.h": "void f_init();"}), ours)
	if err != nil || step.Omitted != nil {
		t.Errorf("a declaration: got %+v, %v", step, err)
	}
	step, err = install(t, newTree(t, map[string]string{sfpu + "init.h": "inline void f_init() { reset(); }"}), ours)
	if err != nil || step.Omitted["f_init"] != sfpu+"init.h" {
		t.Errorf("a definition: got %+v, %v", step, err)
	}
	_, err = install(t, newTree(t, map[string]string{sfpu + "g.h": "void g() {}"}), ours+"void g() {}")
	if err == nil || !strings.Contains(err.Error(), "g.h already defines g") {
		t.Errorf("a clash: got %v", err)
	}
}

func TestEveryHandWrittenTextSurvives(t *testing.T) {
	tree := newTree(t, nil)
	expect := func(text string, action metal.Action, backup, kept string) {
		t.Helper()
		step, err := install(t, tree, text)
		if err != nil || step.Action != action || strings.TrimPrefix(step.Backup, sfpu) != backup {
			t.Fatalf("got %+v, %v; want %s with backup %q", step, err, action, backup)
		}
		if got, _ := os.ReadFile(filepath.Join(tree.Root, step.Backup)); string(got) != kept {
			t.Errorf("the backup holds %q, want %q", got, kept)
		}
	}
	expect(ours, metal.Replace, "f.h.orig", theirs)
	expect(ours, metal.Unchanged, "", "")
	expect(ours+"// newer\n", metal.Replace, "", "")
	if err := os.WriteFile(filepath.Join(tree.Root, sfpu, "f.h"), []byte(ours+"// edited\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(ours, metal.Replace, "f.h.orig.2", ours+"// edited\n")
}

// released is a tree that the first release installed into.
func released(t *testing.T) *toolchain.Tree {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/released.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return newTree(t, files)
}

func TestReleasedInstallIsKnown(t *testing.T) {
	plan, err := metal.NewPlan(t.Context(), released(t), []folder.File{{Path: "blackhole/ckernel_sfpu_half.h", Text: []byte(emit.Marker)}})
	if err != nil || plan.Steps[0].Action != metal.Replace || plan.Steps[0].Backup != "" {
		t.Errorf("the earlier install's header needs no backup, but got %+v, %v", plan, err)
	}
}
