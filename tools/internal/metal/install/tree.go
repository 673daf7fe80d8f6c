package install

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

	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/cpp"
)

// A tree is a tt-metal tree, with the record of what earlier installs wrote into it.
// Its files are named by their paths from its root.
type tree struct {
	*metal.Tree
	manifests map[string]folder.Manifest // by the folder that each lies in
}

func open(from *metal.Tree) (t *tree, err error) {
	t = &tree{from, map[string]folder.Manifest{}}
	for _, chip := range t.Chips() {
		if t.manifests[metal.KernelFolder(chip.Name)], err = folder.ReadManifest(t.KernelDir(chip)); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// read returns nil for a file that does not exist.
func (t *tree) read(name string) ([]byte, error) {
	text, err := os.ReadFile(t.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

func (t *tree) isLink(name string) bool {
	_, err := os.Readlink(t.Path(name))
	return err == nil
}

// installed lists the headers that installs have written, whether or not they are still there.
func (t *tree) installed() (names []string) {
	for dir, manifest := range t.manifests {
		for _, record := range manifest.Headers {
			names = append(names, path.Join(dir, path.Base(record.Path)))
		}
	}
	slices.Sort(names)
	return names
}

// wrote reports whether a header is just as an install left it.
func (t *tree) wrote(name string, text []byte) bool {
	return t.manifests[path.Dir(name)].Wrote(path.Base(name), text)
}

// backups lists the names that are taken by a file's backups, in order, and gives the next free one.
func (t *tree) backups(name string) (taken []string, free string) {
	for free = name + ".orig"; ; free = fmt.Sprintf("%s.orig.%d", name, len(taken)+1) {
		if _, err := os.Lstat(t.Path(free)); err != nil {
			return taken, free
		}
		taken = append(taken, free)
	}
}

// backupOf returns the file that holds what an installed header replaced, or "" if it replaced nothing.
func (t *tree) backupOf(name string) string {
	if record, _ := t.manifests[path.Dir(name)].Record(path.Base(name)); record.Backup != "" {
		return path.Join(path.Dir(name), path.Base(record.Backup))
	}
	// The first release recorded none. Its later backups are of a newer tt-metal, or of an edit to one of our headers.
	taken, _ := t.backups(name)
	for _, backup := range slices.Backward(taken) {
		if text, err := t.read(backup); err == nil && !folder.Generated(text) {
			return backup
		}
	}
	return ""
}

// original returns a file as it would be had nothing been installed.
func (t *tree) original(name string) ([]byte, error) {
	text, err := t.read(name)
	if !bytes.Contains(text, []byte("sfpugen")) { // true of nearly all files, and quick to tell
		return text, err
	}
	if !folder.Generated(text) {
		return anyInsertion.ReplaceAllLiteral(text, nil), err
	}
	if backup := t.backupOf(name); backup != "" {
		return t.read(backup)
	}
	return nil, nil
}

func (t *tree) originals(names []string) (map[string]string, error) {
	texts := map[string]string{}
	for _, name := range names {
		text, err := t.original(name)
		if err != nil {
			return texts, err
		}
		if text != nil {
			texts[name] = string(text)
		}
	}
	return texts, nil
}

var sourceExtensions = []string{".h", ".hpp", ".cpp", ".cc", ".inl", ".inc"}

// sources lists the C++ files below a folder. It follows links, though never back into a folder that it is inside.
func (t *tree) sources(ctx context.Context, dir string, inside ...string) (names []string, err error) {
	resolved, err := filepath.EvalSymlinks(t.Path(dir))
	if err != nil || slices.Contains(inside, resolved) {
		return nil, ctx.Err()
	}
	entries, err := os.ReadDir(resolved)
	for _, entry := range entries {
		name, kind := path.Join(dir, entry.Name()), entry.Type()
		if kind&fs.ModeSymlink != 0 {
			if target, err := os.Stat(t.Path(name)); err == nil {
				kind = target.Mode()
			}
		}
		if kind.IsDir() && !notSource(name) && err == nil {
			var below []string
			below, err = t.sources(ctx, name, append(inside, resolved)...)
			names = append(names, below...)
		} else if kind.IsRegular() && slices.Contains(sourceExtensions, path.Ext(name)) {
			names = append(names, name)
		}
	}
	return names, errors.Join(err, ctx.Err())
}

// notSource picks the folders that hold build products, or copies of the headers.
func notSource(dir string) bool {
	base := path.Base(dir)
	return base[0] == '.' || base == "site-packages" || base == "pre-compiled" ||
		dir == base && (strings.HasPrefix(base, "build") || base == "built" || base == "runtime")
}

// mentioning returns the tree's own text of each C++ file that holds any of the words.
func (t *tree) mentioning(ctx context.Context, words []string) (map[string]string, error) {
	found := map[string]string{}
	names, err := t.sources(ctx, ".")
	for _, name := range names {
		text, readErr := t.original(name)
		if err = errors.Join(err, readErr); slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) }) {
			found[name] = string(text)
		}
	}
	return found, err
}

// families are the words by which tt-metal's paths and macros say that something is for one chip only.
var families = []string{"wormhole", "blackhole", "quasar", "grayskull"}

func chipMacro(chip string) string {
	family, _, _ := strings.Cut(chip, "_")
	return "ARCH_" + strings.ToUpper(family)
}

// scanFor reads C++ as a build for one chip sees it.
func scanFor(chip, text string) *cpp.Source {
	known := map[string]bool{}
	for _, family := range append(families, chip) {
		known[chipMacro(family)] = chipMacro(family) == chipMacro(chip)
	}
	return cpp.Scan(text, known)
}

// builtFor reports whether a file can be part of a build for the chip.
func builtFor(name, chip string) bool {
	named := slices.DeleteFunc(slices.Clone(families), func(family string) bool { return !strings.Contains(name, family) })
	return len(named) == 0 || slices.ContainsFunc(named, func(family string) bool { return strings.HasPrefix(chip, family) })
}

// kernelLibrary reports whether a file is among those that a compute kernel includes beside ours.
func kernelLibrary(name string) bool {
	return strings.HasPrefix(name, "tt_metal/hw/") || strings.Contains(name, "/common/inc/") || strings.Contains(name, "/llk_lib/")
}
