package metal_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

func TestTreeIsFoundFromAroundIt(t *testing.T) {
	env, err := filepath.EvalSymlinks(t.TempDir())
	root := filepath.Join(env, "lib/python3.12/site-packages/ttnn")
	if err := errors.Join(err, os.MkdirAll(filepath.Join(root, metal.KernelFolder("blackhole")), 0o700)); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{env, filepath.Dir(root), root, root + "/tt_metal", root + "/tt_metal/"} {
		if tree, err := metal.FindTree(dir); err != nil || tree.Root != root {
			t.Errorf("FindTree(%s) = %v, %v", dir, tree, err)
		}
	}
	if _, err := metal.FindTree(filepath.Join(env, "lib")); !errors.Is(err, metal.ErrNoTree) {
		t.Errorf("got %v", err)
	}
}
