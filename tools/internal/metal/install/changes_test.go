package install_test

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

func write(t *testing.T, tree *metal.Tree, files map[string]string) {
	t.Helper()
	for name, text := range files {
		must(t, os.WriteFile(tree.Path(name), []byte(text), 0o600))
	}
}

func TestUninstallRestoresEveryByte(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		files := maps.Clone(scaleOp)
		for name, text := range files {
			files[name] = strings.ReplaceAll(text, "\n", lineEnd)
		}
		tree := newTree(t, files, uncalled)
		before := contents(t, tree.Root)
		installed(t, tree, scale, f, dsl.Kernel{Name: "new", Body: half})
		once := contents(t, tree.Root)
		installed(t, tree, scale)
		expectContents(t, tree.Root, once)
		installed(t, tree, dsl.Kernel{Name: "rival", Body: scaled, Replaces: scale.Replaces})
		if text := contents(t, tree.Root)[api+"scale.h"]; strings.Index(text, "rival::takes") > strings.Index(text, "scale::takes") {
			t.Errorf("the later install does not come first:\n%s", text)
		}
		uninstall(t, tree)
		expectContents(t, tree.Root, before)
	}
}

func TestEveryHandWrittenTextSurvives(t *testing.T) {
	const name = sfpu + "ckernel_sfpu_f.h"
	tree, newer := newTree(t, uncalled), f
	newer.Doc = "Newer."
	expect := func(k dsl.Kernel, action install.Action, backup, kept string) {
		t.Helper()
		step := installed(t, tree, k).Steps[0]
		if step.Action != action || strings.TrimPrefix(step.Backup, name) != backup {
			t.Fatalf("got %+v; want %s with backup %q", step, action, backup)
		}
		if got := contents(t, tree.Root)[step.Backup]; got != kept {
			t.Errorf("the backup holds %q, want %q", got, kept)
		}
	}
	expect(f, install.Replace, ".orig", uncalled[name])
	expect(f, install.Unchanged, "", "")
	expect(newer, install.Replace, "", "")
	edited := contents(t, tree.Root)[name] + "// edited\n"
	write(t, tree, map[string]string{name: edited})
	expect(f, install.Replace, ".orig.2", edited)
	if staying := uninstall(t, tree); !slices.Equal(staying, []string{name + ".orig.2"}) {
		t.Errorf("these are said to stay: %v", staying)
	}
	expectContents(t, tree.Root, map[string]string{name: uncalled[name], name + ".orig.2": edited})
}

// Package managers link a package's files to their cache, which must not change.
func TestLinkedFiles(t *testing.T) {
	for _, link := range []func(target, name string) error{os.Symlink, os.Link} {
		cache, tree := newTree(t, scaleOp, uncalled), newTree(t, scaleOp, uncalled)
		cached := contents(t, cache.Root)
		for name := range cached {
			must(t, os.Remove(tree.Path(name)))
			must(t, link(cache.Path(name), tree.Path(name)))
		}
		before := contents(t, tree.Root)
		if placed := installed(t, tree, scale, f).Kernels; len(placed[1].Wrappers) == 0 {
			t.Errorf("the op was not found: %+v", placed[1])
		}
		expectContents(t, cache.Root, cached)
		uninstall(t, tree)
		expectContents(t, tree.Root, before)
	}
}

func TestLinkedFolders(t *testing.T) {
	checkout := newTree(t, scaleOp, uncalled, map[string]string{sfpu + "g.h": "float limit = F_LIMIT;"})
	must(t, os.Symlink("..", checkout.Path("tt_metal/hw/loop")))
	tree, before := &metal.Tree{Root: t.TempDir()}, contents(t, checkout.Root)
	must(t, os.Symlink(checkout.Path("tt_metal"), tree.Path("tt_metal")))
	_, err := plan(t, tree, f)
	expectRefusal(t, "a caller behind the link", err, "needs F_LIMIT")
	if placed := installed(t, tree, scale).Kernels[0]; len(placed.Wrappers) == 0 {
		t.Errorf("the op was not found: %+v", placed)
	}
	uninstall(t, tree)
	expectContents(t, checkout.Root, before)
}

func TestReinstallingTTNNIsNoticed(t *testing.T) {
	tree := newTree(t, scaleOp, uncalled)
	expectUndone := func(want ...string) {
		t.Helper()
		if undone, err := install.Undone(t.Context(), tree); err != nil || !slices.Equal(undone, want) {
			t.Errorf("undone: %v, %v; want %v", undone, err, want)
		}
	}
	installed(t, tree, scale, f)
	expectUndone()

	upgraded := contents(t, newTree(t, scaleOp, uncalled).Root)
	for name := range upgraded {
		upgraded[name] += "// a later release\n"
	}
	write(t, tree, upgraded)
	expectUndone(sfpu+"ckernel_sfpu_f.h", sfpu+"sfpugen_scale.h")
	installed(t, tree, scale, f)
	expectUndone()
	uninstall(t, tree)
	upgraded[sfpu+"ckernel_sfpu_f.h.orig"] = uncalled[sfpu+"ckernel_sfpu_f.h"]
	expectContents(t, tree.Root, upgraded)
}

func TestAPlanIsNotAppliedToAChangedTree(t *testing.T) {
	tree := newTree(t, scaleOp, uncalled)
	p, err := plan(t, tree, scale, f)
	must(t, err)
	write(t, tree, map[string]string{api + "scale.h": "// edited meanwhile"})
	before := contents(t, tree.Root)
	expectRefusal(t, "applying", p.Apply(), "changed the tree meanwhile")
	expectContents(t, tree.Root, before)
}

func TestTreeOfTheFirstRelease(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/released.txtar")
	must(t, err)
	files, restored := map[string]string{}, map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	const name = sfpu + "ckernel_sfpu_half.h"
	restored[name], restored[name+".orig.2"] = files[name+".orig"], files[name+".orig.2"]

	tree := newTree(t, files)
	uninstall(t, tree)
	expectContents(t, tree.Root, restored)

	tree = newTree(t, files)
	if step := installed(t, tree, dsl.Kernel{Name: "half", Body: half}).Steps[0]; step.Action != install.Replace || step.Backup != "" {
		t.Errorf("the earlier install's %s needs no backup, but got %+v", path.Base(name), step)
	}
	uninstall(t, tree)
	expectContents(t, tree.Root, restored)
}
