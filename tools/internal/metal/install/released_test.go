package install_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
)

const halfHeader = sfpu + "ckernel_sfpu_half.h"

func archived(t *testing.T, name string) map[string]string {
	archive, err := txtar.ParseFile("testdata/" + name)
	must(t, err)
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func TestTreeOfTheFirstRelease(t *testing.T) {
	files := archived(t, "released.txtar")
	restored := map[string]string{halfHeader: files[halfHeader+".orig"], halfHeader + ".orig.2": files[halfHeader+".orig.2"]}

	tree := newTree(t, files)
	if staying := uninstall(t, tree); !slices.Equal(staying, []string{halfHeader + ".orig.2"}) {
		t.Errorf("these are said to stay: %v", staying)
	}
	expectContents(t, tree.Root, restored)

	tree = newTree(t, files)
	if undone := put(t, tree, dsl.Kernel{Name: "twice", Body: half}).Undone; undone != nil {
		t.Errorf("these are said to be undone: %v", undone)
	}
	uninstall(t, tree)
	expectContents(t, tree.Root, restored)
}

// hooked returns a tree that the second release installed into, and what it was before.
func hooked(t *testing.T) (installed, before map[string]string) {
	installed, before = archived(t, "hooked.txtar"), map[string]string{}
	for name, text := range installed {
		if original, is := strings.CutPrefix(name, "before/"); is {
			before[original] = text
			delete(installed, name)
		}
	}
	return installed, before
}

func TestTreeOfTheSecondRelease(t *testing.T) {
	installed, before := hooked(t)
	for _, manifest := range []string{installed[sfpu+"sfpugen.json"], installed[sfpu+"sfpugen.json"][:100]} {
		tree := newTree(t, installed, map[string]string{sfpu + "sfpugen.json": manifest})
		uninstall(t, tree)
		expectContents(t, tree.Root, before)
	}

	tree, fresh := newTree(t, installed), newTree(t, before)
	r := request(tree, scale, added)
	r.Chosen = r.Kernels[1:] // what was installed is upgraded all the same
	p, err := install.NewPlan(t.Context(), r)
	must(t, err)
	must(t, p.Apply())
	put(t, fresh, scale, added)
	expectContents(t, tree.Root, contents(t, fresh.Root))

	tree = newTree(t, installed, map[string]string{halfHeader: installed[halfHeader] + "// mine\n"})
	uninstall(t, tree)
	before[halfHeader+".orig.2"] = installed[halfHeader] + "// mine\n"
	expectContents(t, tree.Root, before)
}

func TestACheckoutOfTheSecondRelease(t *testing.T) {
	installed, before := hooked(t)
	committed := maps.Clone(installed)
	maps.DeleteFunc(committed, func(name, _ string) bool { return strings.HasSuffix(name, ".orig") || strings.HasSuffix(name, ".json") })

	_, err := install.Uninstall(t.Context(), newTree(t, committed))
	expectRefusal(t, "with no backup and no history", err, "of which there is no copy")

	c := newCheckout(t, before)
	write(t, c.Tree, committed)
	c.commit()
	clone := c.clone()
	uninstall(t, clone.Tree)
	expectContents(t, clone.Root, before)

	before[halfHeader] += "// a later release\n"
	c.pull(before, "ours")
	write(t, c.Tree, installed)
	uninstall(t, c.Tree)
	expectContents(t, c.Root, before)
}
