// Package metal installs headers into a tt-metal checkout or an installed ttnn package.
package metal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// A Tree is a folder that holds tt_metal.
type Tree struct{ Root string }

// ErrNoTree marks the error for a folder that is not a tt-metal tree.
var ErrNoTree = errors.New("is not a tt-metal tree or an installed ttnn package")

func headerFolder(chip string) string {
	return "tt_metal/hw/ckernels/" + chip + "/metal/llk_api/llk_sfpu"
}

// Open finds the tree in dir, which may also be tt_metal itself, site-packages, or a Python or conda environment.
func Open(dir string) (*Tree, error) {
	for _, root := range []string{dir, filepath.Join(dir, "..")} {
		// A checkout may itself be called tt_metal, so dir is tried first.
		if tree := (&Tree{root}); len(tree.Chips()) > 0 && (root == dir || sameFolder(dir, tree.path("tt_metal"))) {
			return tree, nil
		}
	}
	var roots []string
	for _, pattern := range []string{"ttnn", "lib/python*/site-packages/ttnn", "libexec/tt-metalium"} {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
		for _, match := range matches {
			// conda links python3.1 to python3.10.
			root, err := filepath.EvalSymlinks(filepath.Join(dir, match))
			if err == nil && len((&Tree{root}).Chips()) > 0 && !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	switch len(roots) {
	case 0:
		return nil, fmt.Errorf("%s %w: it has no %s", dir, ErrNoTree, headerFolder("CHIP"))
	case 1:
		return &Tree{roots[0]}, nil
	}
	return nil, fmt.Errorf("%s %w, but holds several: name one of %s", dir, ErrNoTree, strings.Join(roots, ", "))
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Chips lists the chips that the tree has a folder of SFPU headers for.
func (t *Tree) Chips() []*arch.Chip {
	return slices.DeleteFunc(slices.Clone(arch.Chips), func(chip *arch.Chip) bool {
		info, err := os.Stat(t.path(headerFolder(chip.Name)))
		return err != nil || !info.IsDir()
	})
}

func (t *Tree) path(name string) string { return filepath.Join(t.Root, filepath.FromSlash(name)) }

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
func (t *Tree) mentioning(ctx context.Context, names []string) (map[string]*source, error) {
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
