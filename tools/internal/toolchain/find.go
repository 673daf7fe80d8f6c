// Package toolchain finds Tenstorrent's SFPI compiler and LLK headers, and
// builds C++ with them as tt-metal's JIT would.
package toolchain

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Toolchain is a compiler paired with the headers that it compiles against.
type Toolchain struct {
	Compiler *Compiler
	LLK      *LLK
}

func (t *Toolchain) String() string { return t.Compiler.String() + " + " + t.LLK.String() }

// ErrNotFound is the cause of every error that says how to get a toolchain.
var ErrNotFound = errors.New(`to get a toolchain, run
	micromamba create -y -p DIR -c conda-forge --no-deps tt-metalium=0.59.0
and pass -toolchain DIR, or set TT_METAL_HOME to a built tt-metal tree`)

// systemSFPI is where Tenstorrent's deb and rpm packages put the compiler.
const systemSFPI = "/opt/tenstorrent/sfpi"

var placeVariables = []string{"SFPUGEN_TOOLCHAIN", "TT_METAL_HOME", "TT_METAL_RUNTIME_ROOT", "CONDA_PREFIX", "VIRTUAL_ENV"}

// usualPlaces lists where to look when no folder is named, best first.
func usualPlaces() []string {
	var places []string
	for _, name := range placeVariables {
		if dir := os.Getenv(name); dir != "" {
			places = append(places, dir)
		}
	}
	return append(places, systemSFPI)
}

// Find returns one toolchain for each folder: a conda prefix with tt-metalium,
// a tt-metal tree, a ttnn package or an SFPI install. A folder with only a
// compiler, or only headers, takes the other half from the first folder that
// has it, and failing that from the usual places. With no folder, Find returns
// the first toolchain in the usual places.
func Find(dirs ...string) ([]*Toolchain, error) {
	var named, usual []parts
	for _, dir := range dirs {
		found, err := inspectNamed(dir)
		if err != nil {
			return nil, err
		}
		named = append(named, found)
	}
	for _, dir := range usualPlaces() {
		if found := inspect(dir); !found.empty() {
			usual = append(usual, found)
		}
	}
	if len(dirs) == 0 {
		if len(usual) == 0 {
			return nil, fmt.Errorf("no toolchain in TT_METAL_HOME, CONDA_PREFIX or %s; %w", systemSFPI, ErrNotFound)
		}
		named = usual[:1]
	}
	var toolchains []*Toolchain
	var opened []parts
	for _, found := range named {
		for _, other := range slices.Concat(named, usual) {
			found.borrow(other)
		}
		if slices.ContainsFunc(opened, found.same) {
			continue
		}
		toolchain, err := found.open()
		if err != nil {
			return nil, err
		}
		toolchains, opened = append(toolchains, toolchain), append(opened, found)
	}
	return toolchains, nil
}

// parts is what one folder holds: an SFPI install, the root of a tt-metal tree, or both.
type parts struct{ dir, sfpi, tree string }

func (p parts) empty() bool           { return p.sfpi == "" && p.tree == "" }
func (p parts) same(other parts) bool { return p.sfpi == other.sfpi && p.tree == other.tree }

func (p *parts) borrow(other parts) {
	if p.sfpi == "" {
		p.sfpi = other.sfpi
	}
	if p.tree == "" {
		p.tree = other.tree
	}
}

func (p parts) open() (*Toolchain, error) {
	if p.sfpi == "" {
		return nil, fmt.Errorf("%s has LLK headers but no SFPI compiler: name one with a second -toolchain; %w", p.dir, ErrNotFound)
	}
	if p.tree == "" {
		return nil, fmt.Errorf("%s has a compiler but no LLK headers: name a tt-metal tree or an unpacked ttnn wheel with a second -toolchain; %w",
			p.dir, ErrNotFound)
	}
	compiler, err := openCompiler(p.sfpi)
	if err != nil {
		return nil, err
	}
	return &Toolchain{Compiler: compiler, LLK: openLLK(p.tree)}, nil
}

func inspectNamed(dir string) (parts, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return parts{}, fmt.Errorf("toolchain: %w; %w", err, ErrNotFound)
	}
	found := inspect(dir)
	if found.empty() {
		return found, fmt.Errorf("%s holds neither an SFPI compiler nor tt-metal's headers; %w", dir, ErrNotFound)
	}
	return found, nil
}

func inspect(dir string) parts {
	found := parts{dir: dir}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return found
	}
	for _, root := range glob(dir, ".", "libexec/tt-metalium", "ttnn", "lib/python3*/site-packages/ttnn") {
		if found.tree == "" && len(glob(root, llkFolders...)) > 0 {
			found.tree = root
		}
		for _, sfpi := range glob(root, ".", "runtime/sfpi", "sfpi") {
			if found.sfpi == "" && len(glob(sfpi, "include/sfpi.h")) > 0 && len(glob(sfpi, driverPattern)) > 0 {
				found.sfpi = sfpi
			}
		}
	}
	return found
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
