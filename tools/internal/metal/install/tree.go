package install

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// A tree is a tt-metal tree, with what installs have put there told apart from its own text.
// Its files are named by their paths from its root.
type tree struct {
	*metal.Tree
	disk    map[string]string // each C++ file as it is
	own     map[string]string // and as it would be had nothing been installed
	blocks  map[string][]block
	headers map[string]string // for each header that an install added, the kernel that its seal names
	released
}

func open(ctx context.Context, from *metal.Tree) (*tree, error) {
	t := &tree{Tree: from, disk: map[string]string{}, blocks: map[string][]block{}, headers: map[string]string{}}
	err := t.load(ctx)
	t.own = maps.Clone(t.disk)
	for _, name := range slices.Sorted(maps.Keys(t.disk)) {
		text := t.disk[name]
		if !strings.Contains(text, "sfpugen") || err != nil {
			continue
		}
		if kernel, sealed, sealErr := unseal(name, text); sealed {
			t.headers[name], err = kernel, sealErr
			delete(t.own, name)
		} else {
			t.own[name], t.blocks[name], err = cutBlocks(name, text)
		}
	}
	if err == nil {
		err = t.findReleased(ctx)
	}
	return t, err
}

var sourceExtensions = []string{".h", ".hpp", ".cpp", ".cc", ".inl", ".inc"}

// load reads each C++ file once. Linked folders come last, so that a file with two paths gets its real one.
func (t *tree) load(ctx context.Context) error {
	seen := map[string]bool{}
	for roots := []string{"."}; len(roots) > 0; roots = roots[1:] {
		err := fs.WalkDir(os.DirFS(t.Root), roots[0], func(name string, entry fs.DirEntry, err error) error {
			if err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			kind := entry.Type()
			if kind&fs.ModeSymlink != 0 {
				if target, err := os.Stat(t.Path(name)); err == nil && target.IsDir() {
					roots = append(roots, name)
				} else if err == nil {
					kind = target.Mode()
				}
			}
			if kind.IsDir() {
				resolved, err := filepath.EvalSymlinks(t.Path(name))
				if seen[resolved] || notSource(name) {
					return fs.SkipDir
				}
				seen[resolved] = true
				return err
			}
			if kind.IsRegular() && slices.Contains(sourceExtensions, path.Ext(name)) {
				t.disk[name], err = t.read(name)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// notSource picks the folders that hold build products, or copies of the headers.
func notSource(dir string) bool {
	base := path.Base(dir)
	return dir != "." && base[0] == '.' || base == "site-packages" || base == "pre-compiled" || base == "sfpi" ||
		dir == base && (strings.HasPrefix(base, "build") || base == "built" || base == "runtime")
}

// read returns "" for a file that does not exist.
func (t *tree) read(name string) (string, error) {
	text, err := os.ReadFile(t.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

// originals is the overlay that gives the tree as it was before any install.
func (t *tree) originals() map[string]string {
	overlay := maps.Clone(t.own)
	maps.DeleteFunc(overlay, func(name, text string) bool { return t.disk[name] == text })
	return overlay
}

// mentioning lists those among the tree's own files that hold a word, and can be part of a build for the chip.
func (t *tree) mentioning(chip *arch.Chip, word string, among func(name string) bool) (names []string) {
	for name, text := range t.own {
		if among(name) && strings.Contains(text, word) && builtFor(name, chip) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// families are the words by which tt-metal's paths and macros say that something is for one chip only.
var families = []string{"wormhole", "blackhole", "quasar", "grayskull"}

func chipMacro(chip string) string {
	family, _, _ := strings.Cut(chip, "_")
	return "ARCH_" + strings.ToUpper(family)
}

// scan reads one of the tree's own files as a build for one chip sees it.
func (t *tree) scan(chip *arch.Chip, name string) *cpp.Source {
	known := map[string]bool{}
	for _, family := range append(families, chip.Name) {
		known[chipMacro(family)] = chipMacro(family) == chipMacro(chip.Name)
	}
	return cpp.Scan(t.own[name], known)
}

// familiesIn lists the chips that a file's path keeps it to. With none, all chips share it.
func familiesIn(name string) []string {
	return slices.DeleteFunc(slices.Clone(families), func(family string) bool { return !strings.Contains(name, family) })
}

func builtFor(name string, chip *arch.Chip) bool {
	named := familiesIn(name)
	return len(named) == 0 || slices.ContainsFunc(named, func(family string) bool { return strings.HasPrefix(chip.Name, family) })
}

// kernelLibrary reports whether a file is among those that a compute kernel includes beside ours.
func kernelLibrary(name string) bool {
	return strings.HasPrefix(name, "tt_metal/hw/") || strings.Contains(name, "/common/inc/") || strings.Contains(name, "/llk_lib/")
}
