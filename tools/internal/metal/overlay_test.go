//go:build unix

package metal

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMirrorLeavesTheTreeAlone(t *testing.T) {
	tree, copied := layOut(t, "a/old.h", "a/kept.h", "b/kept.h"), t.TempDir()
	if err := mirror(tree, copied, map[string]string{"a/old.h": "new", "a/c/added.h": "added"}); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		copied + "/a/old.h": "new", copied + "/a/c/added.h": "added", copied + "/a/kept.h": recentDriver, copied + "/b/kept.h": recentDriver,
		tree + "/a/old.h": recentDriver, tree + "/a/c/added.h": "",
	} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
	if err := mirror(tree, filepath.Join(copied, "again"), map[string]string{"../out.h": ""}); err == nil {
		t.Error("a path that leaves the tree was taken")
	}
}
