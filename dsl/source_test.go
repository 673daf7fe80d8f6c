package dsl

import (
	"os"
	"slices"
	"testing"
)

// A package that the keys leave out could change without discarding the results that it gave.
func TestKeysCoverEveryPackageButTheKernels(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		_, missing := source.ReadDir(entry.Name())
		wanted := !slices.Contains([]string{"examples", "kernels", "kerneltest", "testdata"}, entry.Name())
		if entry.IsDir() && wanted != (missing == nil) {
			t.Errorf("that source.go embeds %s should be %v", entry.Name(), wanted)
		}
	}
}
