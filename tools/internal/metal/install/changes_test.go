package install_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

var added = dsl.Kernel{Name: "new", Body: half}

func TestUninstallRestoresEveryByte(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		files := maps.Clone(scaleOp)
		for name, text := range files {
			files[name] = strings.ReplaceAll(text, "\n", lineEnd)
		}
		tree := newTree(t, files)
		put(t, tree, scale, short, added)
		once := contents(t, tree.Root)
		put(t, tree, short)
		expectContents(t, tree.Root, once)
		put(t, tree, dsl.Kernel{Name: "rival", Body: scaled, Replaces: scale.Replaces})
		if text := contents(t, tree.Root)[scaleHeader]; strings.Index(text, "sfpugen_rival::") > strings.Index(text, "sfpugen_scale::") {
			t.Errorf("the later install does not come first:\n%s", text)
		}
		uninstall(t, tree)
		expectContents(t, tree.Root, files)
	}
}

func TestNothingThatSomeoneWroteAmongOurLinesIsLost(t *testing.T) {
	for _, c := range []struct{ file, old, edit, refusal string }{
		{scaleHeader, "    if constexpr (!FAST) {\n", "    prepare();\n    if constexpr (!FAST) {\n", "ckernel_sfpu_scale.h:15: this block"},
		{scaleHeader, "    // clang-format on: sfpugen", "    // gone", "ckernel_sfpu_scale.h:15: this block"},
		{scaleHeader, "// clang-format off: sfpugen", "// gone", "ckernel_sfpu_scale.h:8: this block"},
		{sfpu + "sfpugen_scale.h", "#pragma once", "#pragma once\nint mine;", "sfpugen_scale.h has been edited"},
	} {
		tree := newTree(t, scaleOp)
		put(t, tree, scale)
		write(t, tree, map[string]string{c.file: strings.Replace(contents(t, tree.Root)[c.file], c.old, c.edit, 1)})
		_, err := install.Uninstall(t.Context(), tree)
		expectRefusal(t, "uninstalling", err, c.refusal)
		_, err = plan(t, tree, scale)
		expectRefusal(t, "installing", err, c.refusal)
	}
}

// Package managers link a package's files to their cache, which must not change.
func TestLinkedFiles(t *testing.T) {
	for _, link := range []func(target, name string) error{os.Symlink, os.Link} {
		cache, tree := newTree(t, scaleOp), newTree(t, scaleOp)
		for name := range scaleOp {
			must(t, os.Remove(tree.Path(name)))
			must(t, link(cache.Path(name), tree.Path(name)))
		}
		if placed := put(t, tree, scale).Kernels[0]; len(placed.Wrappers) == 0 {
			t.Errorf("the op was not found: %+v", placed)
		}
		expectContents(t, cache.Root, scaleOp)
		if uninstall(t, tree); contents(t, tree.Root)[scaleHeader] != scaleOp[scaleHeader] {
			t.Error("the op's header was not restored")
		}
	}
}

func TestLinkedFolders(t *testing.T) {
	checkout := newTree(t, scaleOp)
	must(t, os.Symlink("..", checkout.Path("tt_metal/hw/loop")))
	tree, before := &metal.Tree{Root: t.TempDir()}, contents(t, checkout.Root)
	must(t, os.Symlink(checkout.Path("tt_metal"), tree.Path("tt_metal")))
	if placed := put(t, tree, scale).Kernels[0]; len(placed.Wrappers) == 0 {
		t.Errorf("the op was not found: %+v", placed)
	}
	uninstall(t, tree)
	expectContents(t, checkout.Root, before)
}

func TestCheckSeesWhatIsStale(t *testing.T) {
	tree, newer := newTree(t, scaleOp), scale
	newer.Doc = "Newer."
	expectRefusal(t, "an untouched tree", stale(t, tree, scale), "none of these kernels is installed")
	put(t, tree, scale)
	expectRefusal(t, "a kernel that was never installed", stale(t, tree, scale, short), "")
	expectRefusal(t, "a changed kernel", stale(t, tree, newer), "1 file(s)")
	expectRefusal(t, "another package's kernel", stale(t, tree, short), "name its package")

	write(t, tree, scaleOp) // as reinstalling ttnn does
	expectRefusal(t, "after reinstalling ttnn", stale(t, tree, scale), "1 file(s)")
	if undone := put(t, tree, scale).Undone; !slices.Equal(undone, []string{sfpu + "sfpugen_scale.h"}) {
		t.Errorf("these are said to be undone: %v", undone)
	}
	expectRefusal(t, "installed again", stale(t, tree, scale), "")
}

func TestAPlanIsNotAppliedToAChangedTree(t *testing.T) {
	tree := newTree(t, scaleOp)
	p, err := plan(t, tree, scale)
	must(t, err)
	write(t, tree, map[string]string{scaleHeader: "// edited meanwhile"})
	before := contents(t, tree.Root)
	expectRefusal(t, "applying", p.Apply(), "changed the tree meanwhile")
	expectContents(t, tree.Root, before)
}
