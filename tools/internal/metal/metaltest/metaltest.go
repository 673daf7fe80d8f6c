// Package metaltest gives tests the real toolchain and trees to install into, or skips them with the reason.
package metaltest

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// copied lists the folders of a ttnn package that tests change.
var copied = []string{
	"ttnn/tt_metal/hw", "ttnn/tt_metal/tt-llk",
	"ttnn/ttnn/cpp/ttnn/operations/experimental/minimal_matmul", "ttnn/ttnn/cpp/ttnn/operations/experimental/ccl/moe_gpt",
}

// CopyTTNN copies the unpacked wheel in $SFPUGEN_TTNN, or skips the test.
// Only the headers are real copies: the other 600 MB are links.
func CopyTTNN(tb testing.TB) *metal.Tree {
	tb.Helper()
	from, err := filepath.Abs(Dir(tb, TTNNVar))
	to := tb.TempDir()
	if err == nil {
		err = mirror(from, to, ".")
	}
	if err != nil {
		tb.Fatal(err)
	}
	return &metal.Tree{Root: filepath.Join(to, "ttnn")}
}

func mirror(fromRoot, toRoot, name string) error {
	from, to := filepath.Join(fromRoot, name), filepath.Join(toRoot, name)
	if slices.Contains(copied, name) {
		return os.CopyFS(to, os.DirFS(from))
	}
	if name != "." && !slices.ContainsFunc(copied, func(folder string) bool { return strings.HasPrefix(folder, name+"/") }) {
		return os.Symlink(from, to)
	}
	entries, err := os.ReadDir(from)
	if err == nil {
		err = os.MkdirAll(to, 0o755)
	}
	for _, entry := range entries {
		if err == nil {
			err = mirror(fromRoot, toRoot, path.Join(name, entry.Name()))
		}
	}
	return err
}

// ThoroughVar, set to 1, runs the slowest tests too.
const ThoroughVar = "SFPUGEN_THOROUGH"

// Slow skips a test that only a thorough run has time for.
func Slow(tb testing.TB) {
	tb.Helper()
	if os.Getenv(ThoroughVar) != "1" {
		tb.Skipf("skipped: it is slow, and needs %s=1", ThoroughVar)
	}
}
