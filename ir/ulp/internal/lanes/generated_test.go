package lanes_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Package ulp tests what the vector code computes, against its full rules.
func TestAssemblyIsUpToDate(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the generator runs on amd64")
	}
	const name = "lanes_amd64.s"
	fresh := filepath.Join(t.TempDir(), name)
	if out, err := exec.CommandContext(t.Context(), "go", "run", "./asmgen", "-out", fresh).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	code := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		_, afterCommand, _ := strings.Cut(strings.ReplaceAll(string(text), "\r", ""), "\n")
		return afterCommand
	}
	if code(fresh) != code(name) {
		t.Errorf("%s is stale: run go generate in this folder", name)
	}
}
