// Package toolchain holds the tests that need Tenstorrent's real compiler.
// They skip without it; docs/verifying.md says how to get it.
package toolchain

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
)

const generatedDir = "../../../generated"

// generated returns the committed headers of one chip, by file name.
func generated(t *testing.T, chip *arch.Chip) map[string]string {
	t.Helper()
	return headersIn(t, filepath.Join(generatedDir, chip.Name))
}

func headersIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.h"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no headers in %s: %v", dir, err)
	}
	headers := map[string]string{}
	for _, path := range paths {
		headers[filepath.Base(path)] = read(t, path)
	}
	return headers
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
