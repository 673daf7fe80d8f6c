package install_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

// The tests of this package's files work on small trees, without a compiler.
const (
	sfpu = "tt_metal/hw/ckernels/blackhole/metal/llk_api/llk_sfpu/"
	api  = "tt_metal/hw/inc/api/compute/"

	scaleHeader = sfpu + "ckernel_sfpu_scale.h"
)

// scaleOp is a tree with one op, which has two modes and a wrapper for each of two threads.
var scaleOp = map[string]string{
	scaleHeader: `
#pragma once

#include "sfpi.h"

namespace ckernel::sfpu {

inline vFloat _scale_helper_(vFloat x) { return x; }

template <bool FAST, bool is_fp32_dest_acc_en, int ITERATIONS = 8>
inline void calculate_scale(uint factor) {  // the body starts below
    for (int d = 0; d < ITERATIONS; d++) {
        dst_reg[0] = _scale_helper_(dst_reg[0]) * factor;
        dst_reg++;
    }
}

template <int ITERATIONS = 8, class Config = Usual>
inline void calculate_short() { _short_<ITERATIONS>(); }

}  // namespace ckernel::sfpu
`,
	api + "scale.h": `#pragma once
namespace ckernel {
ALWI void scale_tile_init() { MATH(SFPU_UNARY_INIT(scale)); }
template <bool fast = false>
ALWI void scale_tile(uint32_t idst, uint32_t factor) {
    MATH(SFPU_UNARY_CALL(DST_SYNC_MODE, DST_ACCUM_MODE, calculate_scale, (fast, DST_ACCUM_MODE), idst, VectorMode::RC, factor));
}
ALWI void scale_tile_pack(uint32_t idst) { PACK(SFPU_UNARY_CALL(DST_SYNC_MODE, DST_ACCUM_MODE, calculate_scale, (false, DST_ACCUM_MODE), idst, VectorMode::RC, 0)); }
ALWI void fast_scale_tile(uint32_t idst) { MATH(SFPU_UNARY_CALL(DST_SYNC_MODE, DST_ACCUM_MODE, calculate_scale, (true, DST_ACCUM_MODE), idst, VectorMode::RC, 0)); }
}
`,
}

func scaled(x dsl.Float, factor dsl.Scalar) dsl.Float { return dsl.Mul(x, factor.Float()) }

// scale replaces the slow mode of scaleOp.
var scale = dsl.Kernel{Name: "scale", Body: scaled, Replaces: dsl.Op{Function: "calculate_scale", When: map[string]any{"FAST": false}}}

// short replaces a function that is written on one line, and that the compute API never calls.
var short = dsl.Kernel{Name: "short", Body: half, Replaces: dsl.Op{Function: "calculate_short", Call: "sfpu::calculate_short()"}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTree(t *testing.T, sets ...map[string]string) *metal.Tree {
	t.Helper()
	dir, all := t.TempDir(), fstest.MapFS{}
	for _, files := range sets {
		for name, text := range files {
			all[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	must(t, os.CopyFS(dir, all))
	tree, err := metal.FindTree(dir)
	must(t, err)
	return tree
}

func half(x dsl.Float) dsl.Float { return dsl.Mul(x, 0.5) }

func request(tree *metal.Tree, kernels ...dsl.Kernel) install.Request {
	r := install.Request{Tree: tree, Chips: arch.Chips}
	for _, k := range kernels {
		r.Kernels = append(r.Kernels, dsl.Define(k))
	}
	return r
}

func plan(t *testing.T, tree *metal.Tree, kernels ...dsl.Kernel) (*install.Plan, error) {
	return install.NewPlan(t.Context(), request(tree, kernels...))
}

func put(t *testing.T, tree *metal.Tree, kernels ...dsl.Kernel) *install.Plan {
	t.Helper()
	p, err := plan(t, tree, kernels...)
	must(t, err)
	must(t, p.Apply())
	return p
}

func stale(t *testing.T, tree *metal.Tree, kernels ...dsl.Kernel) error {
	r := request(tree, kernels...)
	r.Installed = true
	p, err := install.NewPlan(t.Context(), r)
	if err != nil {
		return err
	}
	return p.Stale()
}

func uninstall(t *testing.T, tree *metal.Tree) (staying []string) {
	t.Helper()
	changes, err := install.Uninstall(t.Context(), tree)
	must(t, err)
	must(t, changes.Apply())
	return changes.Staying
}

func write(t *testing.T, tree *metal.Tree, files map[string]string) {
	t.Helper()
	for name, text := range files {
		must(t, os.WriteFile(tree.Path(name), []byte(text), 0o600))
	}
}

// contents gives each file's text, and where each link points.
func contents(t *testing.T, root string) map[string]string {
	t.Helper()
	all := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		} else if err != nil || entry.IsDir() {
			return err
		}
		if target, err := os.Readlink(filepath.Join(root, name)); err == nil {
			all[name] = "link to " + target
			return nil
		}
		text, err := os.ReadFile(filepath.Join(root, name))
		all[name] = string(text)
		return err
	}))
	return all
}

func expectContents(t *testing.T, root string, want map[string]string) {
	t.Helper()
	got := contents(t, root)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for name := range all {
		if got[name] != want[name] {
			t.Errorf("%s holds %q, want %q", name, got[name], want[name])
		}
	}
}

// expectRefusal takes "" for no refusal.
func expectRefusal(t *testing.T, what string, err error, refusal string) {
	t.Helper()
	if refusal == "" && err != nil || refusal != "" && (err == nil || !strings.Contains(err.Error(), refusal)) {
		t.Errorf("%s: got %v, want %q", what, err, refusal)
	}
}
