// Package layout holds the tree to docs/architecture.md.
package layout

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/sfpugen/sfpugen/"

// tree maps the path of each package that has code outside its tests to what that code imports from the module.
func tree(t *testing.T) (imports map[string][]string, commands []string) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports}, module+"...")
	if err != nil {
		t.Fatal(err)
	}
	imports = map[string][]string{}
	for _, p := range loaded {
		if len(p.GoFiles) == 0 {
			continue
		}
		path := strings.TrimPrefix(p.PkgPath, module)
		imports[path] = nil
		for imported := range p.Imports {
			if ours, ok := strings.CutPrefix(imported, module); ok {
				imports[path] = append(imports[path], ours)
			}
		}
		if p.Name == "main" {
			commands = append(commands, path)
		}
	}
	if len(imports) == 0 {
		t.Fatal("no package was found")
	}
	return imports, commands
}

// documented lists the packages in the page's table, from the top.
func documented(t *testing.T) (paths []string) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "## Packages")
	table, _, _ = strings.Cut(table, "\n## ")
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9/]+)` \\|").FindAllStringSubmatch(table, -1) {
		paths = append(paths, row[1])
	}
	return paths
}

// rowOf finds a package's own row. One under tools/internal/NAME or NAME/internal may go by NAME's.
func rowOf(path string, rows []string) int {
	if at := slices.Index(rows, path); at >= 0 {
		return at
	}
	return slices.IndexFunc(rows, func(row string) bool {
		return strings.HasPrefix(path, row+"/internal/") || strings.HasPrefix(row, "tools/internal/") && strings.HasPrefix(path, row+"/")
	})
}

func TestImportsRunDownThePage(t *testing.T) {
	imports, _ := tree(t)
	rows := documented(t)
	for _, row := range rows {
		if _, exists := imports[row]; !exists {
			t.Errorf("the page lists %s, which is not in the tree", row)
		}
	}
	for path, imported := range imports {
		if rowOf(path, rows) < 0 {
			t.Errorf("the page does not list %s", path)
		}
		for _, other := range imported {
			if at := rowOf(other, rows); at >= 0 && at < rowOf(path, rows) {
				t.Errorf("%s imports %s, which the page lists above it", path, other)
			}
		}
	}
}

func TestKernelsImportOnlyWhatAuthorsDo(t *testing.T) {
	imports, _ := tree(t)
	for _, path := range []string{"dsl/kernels", "dsl/examples", "dsl/examples/powchange"} {
		if !slices.Contains(imports[path], "dsl") {
			t.Errorf("%s does not import the DSL", path)
		}
		for _, other := range imports[path] {
			if !slices.Contains([]string{"dsl", "dsl/kernels", "ir/ulp"}, other) {
				t.Errorf("%s imports %s", path, other)
			}
		}
	}
}

func TestMachineryIsInternal(t *testing.T) {
	const most = 22
	imports, commands := tree(t)
	var importable []string
	for path := range imports {
		if !strings.Contains(path, "/internal/") && !slices.Contains(commands, path) {
			importable = append(importable, path)
		}
	}
	if slices.Sort(importable); len(importable) > most {
		t.Errorf("%d packages are importable, and %d may be: %v", len(importable), most, importable)
	}
}
