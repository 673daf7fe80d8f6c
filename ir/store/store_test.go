package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

func TestDifferentIngredientsGiveDifferentKeys(t *testing.T) {
	type hidden struct{ value *int }
	seen := map[Key]int{}
	for i, ingredients := range [][]any{
		{}, {nil}, {"ab", "c"}, {"a", "bc"}, {1}, {uint(1)}, {1.0}, {true}, {false}, {[]byte{1}}, {[][]int{{1}, {}}}, {[][]int{{}, {1}}},
		{hidden{}}, {hidden{new(0)}}, {hidden{new(1)}}, {arch.Source}, {ir.Source},
	} {
		if other, same := seen[KeyOf(ingredients...)]; same {
			t.Errorf("cases %d and %d have one key", other, i)
		}
		seen[KeyOf(ingredients...)] = i
	}
	if _, same := seen[KeyOf(hidden{new(1)})]; !same {
		t.Error("a key depends on an address")
	}
}

func TestKeysFollowSourceButNotTests(t *testing.T) {
	before, kept := KeyOf(), covered
	t.Cleanup(func() { covered = kept })
	if Cover(arch.Source); KeyOf() == before {
		t.Error("covered source is not in the key")
	}
	for name, matters := range map[string]bool{"a.go": true, "in/b.s": true, "a_test.go": false, "in/testdata/c": false} {
		with := func(text string) Key { return digestFiles(fstest.MapFS{name: {Data: []byte(text)}}) }
		if (with("old") != with("new")) != matters {
			t.Errorf("that an edit to %s changes the key should be %v", name, matters)
		}
	}
}

// computes reports whether Reuse had to do the work.
func computes(t *testing.T, s *Store, n int) (ran bool) {
	got, err := Reuse(s, KeyOf(n), func() ([]int, error) { ran = true; return []int{n}, nil })
	if err != nil || !slices.Equal(got, []int{n}) {
		t.Errorf("result %d is %v, %v", n, got, err)
	}
	return ran
}

func TestOnlyWholeResultsAreReused(t *testing.T) {
	s := At(t.TempDir())
	if _, err := Reuse(s, KeyOf(1), func() ([]int, error) { return nil, errors.ErrUnsupported }); err == nil {
		t.Error("the error was lost")
	}
	if !computes(t, s, 1) || computes(t, s, 1) {
		t.Fatal("a result is to be computed once")
	}
	whole, _ := os.ReadFile(s.path(KeyOf(1)))
	for n, text := range [][]byte{whole, whole[:len(whole)-1], nil} {
		if err := os.WriteFile(s.path(KeyOf(n)), text, 0o644); err != nil || !computes(t, s, n) {
			t.Errorf("%q was taken for result %d: %v", text, n, err)
		}
	}
}

func TestAStoreThatKeepsNothingOnlyCostsTime(t *testing.T) {
	t.Setenv(Variable, "off")
	for _, s := range []*Store{Shared("any"), At(filepath.Join("store.go", "no folder"))} {
		for range 2 {
			if !computes(t, s, 1) {
				t.Error("a result came from nowhere")
			}
		}
	}
}

func TestWritersShareAFolder(t *testing.T) {
	dir := t.TempDir()
	var running sync.WaitGroup
	for range 8 {
		running.Go(func() {
			for n := range 20 {
				computes(t, At(dir), n)
			}
		})
	}
	running.Wait()
	if files, _ := os.ReadDir(dir); len(files) != 20 {
		t.Errorf("20 results left %d files", len(files))
	}
}

func TestTheLongestUnusedMakeRoom(t *testing.T) {
	t.Setenv(Variable, t.TempDir())
	s := Shared("any")
	s.limit = 3 * onDisk(1)
	for n := range 3 {
		computes(t, s, n)
		_ = os.Chtimes(s.path(KeyOf(n)), time.Time{}, time.Unix(int64(n+1), 0))
	}
	if computes(t, s, 0) || !computes(t, s, 3) || computes(t, s, 0) || computes(t, s, 2) || !computes(t, s, 1) {
		t.Error("result 1 alone should have made room for result 3")
	}
}
