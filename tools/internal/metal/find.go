// Package metal finds a tt-metal tree and Tenstorrent's SFPI compiler, and
// builds C++ with them as tt-metal's JIT would.
package metal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A Toolchain is a compiler paired with the tree that it compiles against.
type Toolchain struct {
	Compiler *Compiler
	Tree     *Tree
}

func (t *Toolchain) String() string { return t.Compiler.String() + " + " + t.Tree.String() }

// ErrNotFound is the cause of every error that says how to get a toolchain.
var ErrNotFound = errors.New(`to get a toolchain, build tt-metal or install the ttnn package, and pass its folder with -toolchain.
	If it has no runtime/sfpi, unpack there the release of https://github.com/tenstorrent/sfpi that its tt_metal/sfpi-version names`)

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

// Find returns one toolchain for each folder: anything that FindTree takes, or an SFPI install.
// A folder with only a compiler, or only a tree, takes the other half from the first folder
// that has it, and failing that from the usual places. With no folder, Find returns the first
// toolchain in the usual places.
func Find(dirs ...string) ([]*Toolchain, error) {
	var named, usual []parts
	for _, dir := range dirs {
		if _, err := os.ReadDir(dir); err != nil {
			return nil, fmt.Errorf("toolchain: %w; %w", err, ErrNotFound)
		}
		if named = append(named, inspect(dir)); named[len(named)-1].empty() {
			_, err := FindTree(dir)
			return nil, fmt.Errorf("%w, and it has no SFPI compiler; %w", err, ErrNotFound)
		}
	}
	for _, dir := range usualPlaces() {
		if found := inspect(dir); !found.empty() {
			usual = append(usual, found)
		}
	}
	if len(dirs) == 0 {
		if len(usual) == 0 {
			return nil, fmt.Errorf("no toolchain in TT_METAL_HOME, the active Python environment or %s; %w", systemSFPI, ErrNotFound)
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

// ForTree returns the tree in dir with its own compiler, or else with the first that the other folders or the usual places have.
func ForTree(dir string, others ...string) (*Toolchain, error) {
	for _, folder := range append([]string{dir}, others...) {
		if _, err := os.ReadDir(folder); err != nil {
			return nil, err
		}
	}
	if _, err := FindTree(dir); err != nil {
		return nil, err
	}
	found := inspect(dir)
	for _, other := range slices.Concat(others, usualPlaces()) {
		found.borrow(inspect(other))
	}
	return found.open()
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
		return nil, fmt.Errorf("%s has a tt-metal tree but no SFPI compiler: name one with -toolchain; %w", p.dir, ErrNotFound)
	}
	if p.tree == "" {
		return nil, fmt.Errorf("%s has a compiler but no tt-metal tree: name one with another -toolchain; %w", p.dir, ErrNotFound)
	}
	compiler, err := openCompiler(p.sfpi)
	if err != nil {
		return nil, err
	}
	return &Toolchain{Compiler: compiler, Tree: &Tree{p.tree}}, nil
}

func inspect(dir string) parts {
	found := parts{dir: dir}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return found
	}
	if tree, err := FindTree(dir); err == nil {
		found.tree, dir = tree.Root, tree.Root
	}
	for _, sfpi := range glob(dir, ".", "runtime/sfpi", "sfpi") {
		if found.sfpi == "" && len(glob(sfpi, "include/sfpi.h")) > 0 && len(glob(sfpi, driverPattern)) > 0 {
			found.sfpi = sfpi
		}
	}
	return found
}
