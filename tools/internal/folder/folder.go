// Package folder compares a folder of generated files with what it should hold, and brings it up to date.
package folder

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sfpugen/sfpugen/tools/internal/batch"
)

// A File is a text and its place in the folder, with forward slashes.
type File struct {
	Path string
	Text []byte
}

// A State says how a file differs from what it should be.
type State string

// The states.
const (
	Missing  State = "missing"
	Stale    State = "stale"       // as it was generated, but the kernels have changed since
	Edited   State = "hand-edited" // changed after it was generated
	Foreign  State = "foreign"     // someone else's file is in the place
	Orphaned State = "orphaned"    // generated, but no kernel makes it now
)

// A Difference is one file that is not as it should be. Line ends do not count.
type Difference struct {
	Path       string
	State      State
	Have, Want []byte
	// Kept says that Update leaves the file, which may hold the only copy of someone's work.
	Kept bool
}

// Compare lists how dir differs from the files. It looks for orphans in the given subfolders.
func Compare(dir string, manifest Manifest, files []File, subfolders []string) ([]Difference, error) {
	var differences []Difference
	for _, file := range files {
		have, err := os.ReadFile(filepath.Join(dir, file.Path))
		d := Difference{Path: file.Path, State: Stale, Have: unixLines(have), Want: file.Text}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			d.State = Missing
		case err != nil:
			return nil, err
		case bytes.Equal(d.Have, d.Want):
			continue
		case len(have) > 0 && !Generated(have):
			d.State, d.Kept = Foreign, true
		case manifest.Lists(file.Path) && !manifest.Wrote(file.Path, have):
			d.State = Edited
		}
		differences = append(differences, d)
	}
	for _, subfolder := range subfolders {
		names, _ := fs.Glob(os.DirFS(dir), path.Join(subfolder, "*.h*")) // the pattern is sound
		for _, name := range names {
			if !isHeader(name) || slices.ContainsFunc(files, func(f File) bool { return f.Path == name }) {
				continue
			}
			if have, err := os.ReadFile(filepath.Join(dir, name)); err == nil && Generated(have) {
				differences = append(differences, Difference{Path: name, State: Orphaned, Have: unixLines(have), Kept: !manifest.Wrote(name, have)})
			}
		}
	}
	return differences, nil
}

func isHeader(name string) bool { return path.Ext(name) == ".h" || path.Ext(name) == ".hpp" }

// markerLine takes the marker alone on its line, as a comment or as the manifest's first field.
var markerLine = regexp.MustCompile(`(?m)^(\x{feff})?(// |<!-- | *"comment": ")` + regexp.QuoteMeta(Marker))

// Generated reports whether a text says that sfpugen wrote it.
func Generated(text []byte) bool { return markerLine.Match(text) }

// Update mends the differences that are not Kept, all or none.
func Update(dir string, differences []Difference) error {
	var changes batch.Batch
	// Removals come first, as a new name may differ from an old one only in letter case.
	for _, d := range differences {
		if d.State == Orphaned && !d.Kept {
			changes.Remove(filepath.Join(dir, d.Path))
		}
	}
	for _, d := range differences {
		if d.State != Orphaned && !d.Kept {
			changes.Write(filepath.Join(dir, d.Path), d.Want)
		}
	}
	return changes.Commit()
}

// Diff returns the unified diff that mends the file, which it calls name.
func (d Difference) Diff(name string) string {
	return udiff.Unified(name, name, string(d.Have), string(d.Want))
}

// Line returns the first line of the file that differs.
func (d Difference) Line() int {
	same := 0
	for same < min(len(d.Have), len(d.Want)) && d.Have[same] == d.Want[same] {
		same++
	}
	return 1 + bytes.Count(d.Have[:same], []byte("\n"))
}
