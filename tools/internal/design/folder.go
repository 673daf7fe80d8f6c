package design

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/tools/internal/fit"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
)

// A Place is the folder of a Go package, into which one kernel's files can go without loss.
type Place struct {
	dir, pkg, file string
	force          bool
}

// The last line of a designed file digests the rest, so that a later design can tell whether it would overwrite a person's work.
const sealLine = "\n// sfpugen design may replace this file while it has the digest "

func sealed(text []byte) []byte { return fmt.Appendf(text, "%s%.6x.\n", sealLine, sha256.Sum256(text)) }

var notInName = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]`)

// PlaceFor checks that a kernel can be written into a folder, which need not exist. With force it may overwrite edited files.
func PlaceFor(dir, kernel string, force bool) (*Place, error) {
	full, err := filepath.Abs(dir)
	if info, statErr := os.Stat(dir); err != nil || statErr == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: name one with -o", dir)
	}
	p := &Place{dir, notInName.ReplaceAllString(strings.ToLower(filepath.Base(full)), ""), FileName(kernel), force}
	if !token.IsIdentifier(p.pkg) || p.pkg == "main" {
		p.pkg = "designed"
	}
	entries, _ := os.ReadDir(dir) // a folder that cannot be read cannot be written either, which will say why
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			if clause, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.PackageClauseOnly); err == nil {
				p.pkg = clause.Name.Name
			}
		}
	}
	return p, p.refuse()
}

func (p *Place) refuse() error {
	path := filepath.Join(p.dir, p.file)
	old, err := os.ReadFile(path)
	old = bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n"))
	if text, _, _ := bytes.Cut(old, []byte(sealLine)); err == nil && !p.force && !bytes.Equal(sealed(slices.Clip(text)), old) {
		return fmt.Errorf("%s is not as sfpugen design left it: choose another name or folder, or overwrite it with -force", path)
	}
	_, err = fit.FileBeside(path)
	return err
}

// Stage adds a design's files to a batch, and returns their paths. Coefficients that an earlier design left are removed.
func (p *Place) Stage(d *Design, batch *folder.Batch) (paths []string, err error) {
	files, err := d.Files(p.pkg)
	if err != nil {
		return nil, err
	} else if err := p.refuse(); err != nil { // the search took a while
		return nil, err
	}
	files[p.file] = sealed(files[p.file])
	if old, _ := fit.FileBeside(filepath.Join(p.dir, p.file)); old != "" && len(files) == 1 {
		batch.Remove(old)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		paths = append(paths, filepath.Join(p.dir, name))
		batch.Write(paths[len(paths)-1], files[name])
	}
	return paths, nil
}
