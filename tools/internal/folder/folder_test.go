package folder_test

import (
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
)

const (
	half  = "blackhole/ckernel_sfpu_half.h"
	twice = "blackhole/ckernel_sfpu_twice.h"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// released opens a folder as the first release wrote it.
func released(t *testing.T) (f *folder.Folder, headers []folder.File, report folder.File) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, must(txtar.FS(must(txtar.ParseFile("testdata/released.txtar"))))); err != nil {
		t.Fatal(err)
	}
	f = &folder.Folder{Dir: dir, Recorded: must(folder.ReadManifest(dir))}
	f.Settings = folder.Settings{Packages: []string{"example.com/author/k"}, Chips: []string{"blackhole"}, Dialect: "tti"}
	file := func(name string) folder.File { return folder.File{Path: name, Text: must(os.ReadFile(f.Path(name)))} }
	return f, []folder.File{file(half), file(twice)}, file("REPORT.md")
}

func write(t *testing.T, f *folder.Folder, name, text string) {
	t.Helper()
	if err := os.WriteFile(f.Path(name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func wantStates(t *testing.T, differences []folder.Difference, want map[string]folder.State) {
	t.Helper()
	got := map[string]folder.State{}
	for _, d := range differences {
		got[d.Path] = d.State
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReleasedFolderOpensWhole(t *testing.T) {
	f, headers, report := released(t)
	if diff := cmp.Diff(f.Settings, f.Recorded.Settings); diff != "" {
		t.Error(diff)
	}
	wantStates(t, must(f.CompareWhole(headers, report)), map[string]folder.State{})
}

func TestStates(t *testing.T) {
	for text, want := range map[string]folder.State{emit.Marker + "\n// tuned\n": folder.Edited, "// mine\n": folder.Foreign} {
		f, headers, _ := released(t)
		write(t, f, half, text)
		headers[1].Text = []byte(emit.Marker + "\n")
		headers = append(headers, folder.File{Path: "blackhole/new.h"})
		wantStates(t, must(f.Compare(headers)), map[string]folder.State{half: want, twice: folder.Stale, "blackhole/new.h": folder.Missing})
	}
}

func TestLineEndsDoNotCount(t *testing.T) {
	f, headers, report := released(t)
	for _, file := range append(headers, report, f.Recorded.File()) {
		write(t, f, file.Path, strings.ReplaceAll(string(file.Text), "\n", "\r\n"))
	}
	wantStates(t, must(f.Update(headers, report, false)), map[string]folder.State{})
}

func TestOnlyUneditedOrphansAreDeleted(t *testing.T) {
	f, headers, report := released(t)
	write(t, f, half, string(headers[0].Text)+"// tuned\n")
	write(t, f, "blackhole/mine.h", "// mine\n")
	wantStates(t, must(f.Update(nil, report, false)), map[string]folder.State{half: folder.Orphaned, twice: folder.Orphaned, folder.ManifestName: folder.Stale})
	for name, want := range map[string]bool{half: true, twice: false, "blackhole/mine.h": true} {
		if _, err := os.Stat(f.Path(name)); (err == nil) != want {
			t.Errorf("%s exists: %v, want %v", name, err == nil, want)
		}
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	for want, spoil := range map[string]func(*folder.Folder){
		"half.h was not written by sfpugen, so nothing was changed":         func(f *folder.Folder) { write(t, f, half, "// mine\n") },
		"holds the output for example.com/author/k, which this call leaves": func(f *folder.Folder) { f.Packages = []string{"other"} },
		"holds the output for blackhole":                                    func(f *folder.Folder) { f.Chips = []string{"wormhole_b0"} },
	} {
		f, headers, report := released(t)
		spoil(f)
		if _, err := f.Update(headers[:1], report, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantStates(t, must(f.Compare([]folder.File{headers[1], f.Recorded.File()})), map[string]folder.State{})
	}
}

func TestUnreadableManifests(t *testing.T) {
	f, _, _ := released(t)
	write(t, f, folder.ManifestName, "<<<<<<< HEAD\n")
	if m := must(folder.ReadManifest(f.Dir)); m.Lists(half) {
		t.Errorf("a broken manifest reads as %+v", m)
	}
	write(t, f, folder.ManifestName, `{"version": 99}`)
	if _, err := folder.ReadManifest(f.Dir); err == nil || !strings.Contains(err.Error(), "use a newer one") {
		t.Errorf("got %v", err)
	}
}

func TestOfManyUpdatesAtOnceNoneIsLost(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	var succeeded atomic.Int32
	for _, name := range []string{"a", "b", "c", "d"} {
		group.Go(func() {
			f := folder.Folder{Dir: dir, Settings: folder.Settings{Packages: []string{name}}}
			header := folder.File{Path: "blackhole/" + name + ".h", Text: []byte(emit.Marker)}
			if _, err := f.Update([]folder.File{header}, folder.File{Path: "REPORT.md"}, false); err == nil {
				succeeded.Add(1)
			}
		})
	}
	group.Wait()
	if written := must(os.ReadDir(dir + "/blackhole")); succeeded.Load() != 1 || len(written) != 1 {
		t.Errorf("%d updates succeeded and left %v: all but the first should find another package there", succeeded.Load(), written)
	}
}

func TestStaleTemporaryFilesAreCleared(t *testing.T) {
	f, headers, report := released(t)
	stale := []string{".sfpugen-1", "blackhole/.sfpugen-2"}
	for _, name := range stale {
		write(t, f, name, "half-writ")
	}
	must(f.Update(headers, report, false))
	for _, name := range stale {
		if _, err := os.Stat(f.Path(name)); err == nil {
			t.Errorf("%s is still there", name)
		}
	}
}
