package metal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// A Tree is a tt-metal checkout or an installed ttnn package.
type Tree struct {
	Root string // the folder that holds tt_metal
}

// ErrNoTree marks the error for a folder that is not a tt-metal tree.
var ErrNoTree = errors.New("is not a tt-metal tree or an installed ttnn package")

// KernelFolder is where every tree keeps a chip's SFPU kernel headers, as a path with slashes from its root.
func KernelFolder(chip string) string {
	return "tt_metal/hw/ckernels/" + chip + "/metal/llk_api/llk_sfpu"
}

// FindTree finds the tree in dir, which may also be tt_metal itself, site-packages, or a Python or conda environment.
func FindTree(dir string) (*Tree, error) {
	switch roots := treeRoots(dir); len(roots) {
	case 0:
		return nil, fmt.Errorf("%s %w: it has no %s", dir, ErrNoTree, KernelFolder("CHIP"))
	case 1:
		return &Tree{roots[0]}, nil
	default:
		return nil, fmt.Errorf("%s %w, but holds several: name one of %s", dir, ErrNoTree, strings.Join(roots, ", "))
	}
}

func treeRoots(dir string) (roots []string) {
	isTree := func(root string) bool { return len((&Tree{root}).Chips()) > 0 }
	if isTree(dir) { // tried first, since a checkout may itself be called tt_metal
		return []string{dir}
	}
	if parent := filepath.Join(dir, ".."); isTree(parent) && sameFolder(dir, filepath.Join(parent, "tt_metal")) {
		return []string{parent}
	}
	for _, match := range glob(dir, "ttnn", "lib/python*/site-packages/ttnn", "libexec/tt-metalium") {
		// conda links python3.1 to python3.10.
		if root, err := filepath.EvalSymlinks(match); err == nil && isTree(root) && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// String names a package by its release, as in "ttnn 0.81.1", and a checkout by its folder.
func (t *Tree) String() string {
	root, err := filepath.Abs(t.Root)
	if err != nil {
		return t.Root
	}
	if records := glob(filepath.Dir(root), "ttnn-*.dist-info"); filepath.Base(root) == "ttnn" && len(records) == 1 {
		return strings.Replace(strings.TrimSuffix(filepath.Base(records[0]), ".dist-info"), "-", " ", 1)
	}
	return filepath.Base(root)
}

// OldestTTNN is the first release whose compute API can be compiled for both chips.
const OldestTTNN = "0.77.0"

// checkAge refuses an older tree. A checkout has no version number, so it is told by the headers that came with that release.
func (t *Tree) checkAge() error {
	const api = "tt_metal/hw/inc/api/compute/"
	if glob(t.Root, api+"eltwise_unary/softcap.h", api+"situ_glu.h") == nil {
		return fmt.Errorf("%s is too old, since it has no %ssitu_glu.h: use ttnn %s or later, or a checkout as recent", t, api, OldestTTNN)
	}
	return nil
}

// Path turns a path with slashes from the tree's root into a file name.
func (t *Tree) Path(name string) string { return filepath.Join(t.Root, filepath.FromSlash(name)) }

// Chips lists the chips that the tree has a folder of SFPU headers for.
func (t *Tree) Chips() []*arch.Chip {
	return slices.DeleteFunc(slices.Clone(arch.Chips), func(chip *arch.Chip) bool {
		info, err := os.Stat(t.KernelDir(chip))
		return err != nil || !info.IsDir()
	})
}

// KernelDir is the folder of a chip's SFPU kernel headers.
func (t *Tree) KernelDir(chip *arch.Chip) string { return t.Path(KernelFolder(chip.Name)) }

// Find returns the path of the header that an #include of name would reach, or "".
func (t *Tree) Find(chip *arch.Chip, name string) string {
	for _, dir := range t.includeDirs(chip) {
		path := filepath.Join(t.Path(dir), name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

// InstructionName returns what the tree's macros call the instruction in a word, modelled or not, or else "".
func (t *Tree) InstructionName(chip *arch.Chip, word uint32) string {
	macros, _ := os.ReadFile(t.Find(chip, "ckernel_ops.h"))
	if match := regexp.MustCompile(fmt.Sprintf(`#define TT_OP_(\w+)[^#]*?TT_OP\(\s*\\?\s*0x%02x,`, word>>24)).FindSubmatch(macros); match != nil {
		return string(match[1])
	}
	return ""
}

// family is the chip's name without its stepping, as in folders and macros.
func family(chip *arch.Chip) string {
	name, _, _ := strings.Cut(chip.Name, "_")
	return name
}

// includeDirs returns those of the JIT's include folders that the tree has, as paths from its root.
// Releases have moved the LLK library and the chips' own headers, so both places are listed.
func (t *Tree) includeDirs(chip *arch.Chip) []string {
	dirs := []string{".", "ttnn", "ttnn/cpp"}
	for dir := range strings.FieldsSeq(strings.NewReplacer("CHIP", chip.Name, "FAMILY", family(chip)).Replace(`
		. hw/inc tt-llk/common tt-llk/tools/include third_party/tt_llk/common hostdevcommon/api api include
		hw/ckernels/CHIP/metal/common hw/ckernels/CHIP/metal/llk_io
		hw/inc/internal hw/inc/internal/tt-1xx hw/inc/internal/tt-1xx/FAMILY
		hw/inc/internal/tt-1xx/FAMILY/CHIP_defines hw/inc/internal/tt-1xx/FAMILY/noc
		hw/inc/debug hw/inc/tt-1xx hw/inc/tt-1xx/FAMILY hw/inc/tt-1xx/FAMILY/CHIP_defines hw/inc/tt-1xx/FAMILY/noc
		tt-llk/tt_llk_CHIP/common/inc tt-llk/tt_llk_CHIP/llk_lib tt-llk/tt_llk_CHIP/llk_lib/hal
		third_party/tt_llk/tt_llk_CHIP/common/inc third_party/tt_llk/tt_llk_CHIP/llk_lib
		hw/ckernels/CHIP/metal/llk_api hw/ckernels/CHIP/metal/llk_api/llk_sfpu hw/firmware/src/tt-1xx`)) {
		dirs = append(dirs, "tt_metal/"+dir)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		_, err := os.Stat(t.Path(dir))
		return err != nil
	})
}

// glob returns the paths under dir that match the patterns, in the patterns' order.
// The name of dir is never read as a pattern.
func glob(dir string, patterns ...string) []string {
	var paths []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // fails only on a malformed pattern
		for _, match := range matches {
			paths = append(paths, filepath.Join(dir, match))
		}
	}
	return paths
}
