package folder_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sfpugen/sfpugen/tools/internal/folder"
)

func contents(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // a folder has none
		found[filepath.ToSlash(path)] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// started returns a batch with one change of each kind, in a folder with a hard link.
func started(t *testing.T) *folder.Batch {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, err := range []error{os.WriteFile("kept", []byte("old"), 0o600), os.WriteFile("gone", []byte("old"), 0o600), os.Link("kept", "link")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	b := new(folder.Batch)
	b.Write("kept", []byte("new"))
	b.Write("a/b/made", []byte("new"))
	b.Remove("gone")
	return b
}

func TestCommit(t *testing.T) {
	if err := started(t).Commit(); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{".": "", "a": "", "a/b": "", "a/b/made": "new", "kept": "new", "link": "old"}
	if diff := cmp.Diff(want, contents(t)); diff != "" {
		t.Error(diff)
	}
}

func TestAFailureChangesNothing(t *testing.T) {
	for name, spoil := range map[string]func(*folder.Batch){
		"while staging":  func(b *folder.Batch) { b.Write("kept/below", nil) },
		"while applying": func(b *folder.Batch) { b.Remove("absent"); b.Write("late", nil) },
	} {
		t.Run(name, func(t *testing.T) {
			b := started(t)
			before := contents(t)
			spoil(b)
			if err := b.Commit(); err == nil || !strings.Contains(err.Error(), "no file was changed") {
				t.Errorf("got %v", err)
			}
			if diff := cmp.Diff(before, contents(t)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
