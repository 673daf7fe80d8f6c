// Package metal installs headers into a tt-metal checkout or an installed ttnn package.
package metal

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
)

// families are the words by which tt-metal's paths say that a file is for one chip only.
var families = []string{"wormhole", "blackhole", "quasar", "grayskull"}

// builtFor reports whether a file can be part of a build for the chip.
func builtFor(name, chip string) bool {
	named := slices.DeleteFunc(slices.Clone(families), func(family string) bool { return !strings.Contains(name, family) })
	return len(named) == 0 || slices.ContainsFunc(named, func(family string) bool { return strings.HasPrefix(chip, family) })
}

// kernelLibrary reports whether a file is among those that a compute kernel includes beside ours.
func kernelLibrary(name string) bool {
	return strings.HasPrefix(name, "tt_metal/hw/") || strings.Contains(name, "/common/inc/") || strings.Contains(name, "/llk_lib/")
}

var sourceExtensions = []string{".h", ".hpp", ".cpp", ".cc", ".inl", ".inc"}

// mentioning scans the C++ files that hold any of the names, and returns them by their path in the tree.
func mentioning(ctx context.Context, t *toolchain.Tree, names []string) (map[string]*source, error) {
	found := map[string]*source{}
	tree := os.DirFS(t.Root)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && notSource(name) {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || !slices.Contains(sourceExtensions, path.Ext(name)) {
			return ctx.Err()
		}
		text, err := fs.ReadFile(tree, name)
		if slices.ContainsFunc(names, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
			found[name] = scan(string(text))
		}
		return err
	})
	return found, err
}

// notSource picks the folders that hold build products, or copies of the headers.
func notSource(dir string) bool {
	base := path.Base(dir)
	return base[0] == '.' || base == "site-packages" || dir == base && (strings.HasPrefix(base, "build") || base == "built" || base == "runtime")
}
