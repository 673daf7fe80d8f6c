package fitting

import (
	"fmt"
	"slices"
)

type key struct{ pkg, name string }

// A generated file names a table rather than its variable, so that a package compiles whatever has become of its
// tables. These join the two. They are written only while packages are initialised, and hold no table made later.
var (
	declared []*Table
	stored   = map[key]Record{}
)

func (p Recipe) key() key { return key{p.Package, p.Name} }

// Declare is New for a package-level table.
func Declare(recipe Recipe) *Table {
	if i := slices.IndexFunc(declared, func(t *Table) bool { return t.recipe.key() == recipe.key() }); i >= 0 && recipe.Name != "" {
		recipe.Mistake = fmt.Errorf("the table at %s has the same name: rename one of them", declared[i].recipe.Pos)
	}
	declared = append(declared, New(recipe))
	return declared[len(declared)-1]
}

// Declared lists the package-level tables in the order of declaration, so each follows those that it shares with.
func Declared() []*Table { return slices.Clone(declared) }

// Store notes a record of a package's generated file.
func Store(pkg string, record Record) { stored[key{pkg, record.Name}] = record }

// Stored returns the record that the program was compiled with, or the zero Record.
func (t *Table) Stored() Record { return stored[t.recipe.key()] }
