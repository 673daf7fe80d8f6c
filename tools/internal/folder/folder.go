// Package folder compares a folder of generated files with what it should hold, and brings it up to date.
// Every file that sfpugen writes for its users goes through a [Batch], which changes several files or none.
package folder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/python"
)

// A File is a text and its place in the folder, with forward slashes.
type File = emit.File

// An Output is what some kernels generate.
type Output struct {
	// Files are the headers and any Python package.
	Files  []File
	Report File
	// Figures are those of the report, and Breaches the broken promises that its quick sweep met.
	Figures  measure.Summary
	Breaches []contract.Failure
}

// Generate makes what the folder should hold, and writes nothing.
func (s Settings) Generate(ctx context.Context, kernels []*compile.Kernel, sources naming.Sources) (o Output, err error) {
	if o.Files, err = emit.Headers(kernels); err == nil && s.Python {
		var files []File
		files, err = python.Package(o.Files, sources)
		o.Files = append(o.Files, files...)
	}
	if err == nil {
		o.Figures, o.Breaches, err = measure.Summarize(ctx, kernels)
		o.Report = File{Path: measure.SummaryFile, Text: o.Figures.Markdown(Marker)}
	}
	return o, err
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

// A Difference is one file that is not as it should be.
type Difference struct {
	Path       string
	State      State
	Have, Want []byte
	// Kept says that Update leaves the file, which may hold the only copy of someone's work.
	Kept bool
}

// A Folder is a folder of generated files, and what they are to be generated from.
type Folder struct {
	Dir string
	Settings
	// Recorded is what they were last generated from.
	Recorded Manifest
}

// Path turns a file's place in the folder into a file name.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// OtherPackages lists the packages that the folder holds output for, and the settings leave out.
func (f *Folder) OtherPackages() []string { return without(f.Recorded.Packages, f.Packages) }

// OtherChips is OtherPackages for chips.
func (f *Folder) OtherChips() []string { return without(f.Recorded.Chips, f.Chips) }

// OnlyChip returns the chip that these packages were last generated for, if there was just one.
func (f *Folder) OnlyChip() *arch.Chip {
	if only, err := arch.ChipNamed(strings.Join(f.Recorded.Chips, " ")); err == nil && len(f.OtherPackages()) == 0 {
		return only
	}
	return nil
}

// HadPython reports whether the folder was last generated with the Python package. If the manifest is lost, the package itself tells.
func (f *Folder) HadPython() bool {
	module, _ := os.ReadFile(f.Path(python.Module)) // most folders have none
	return f.Recorded.Python || f.Recorded.Version == 0 && Generated(module)
}

// subfolders lists where generated files can be, each folder before the one that holds it.
func subfolders() (names []string) {
	for _, chip := range arch.Chips {
		names = append(names, chip.Name, path.Join(python.Name, chip.Name))
	}
	return append(names, python.Name)
}

func without[T comparable](all, some []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return slices.Contains(some, one) })
}

// Compare lists how the folder differs from the files. Line ends do not count.
func (f *Folder) Compare(files []File) ([]Difference, error) {
	var differences []Difference
	for _, file := range files {
		have, err := os.ReadFile(f.Path(file.Path))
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
		case f.Recorded.Lists(file.Path) && !f.Recorded.Wrote(file.Path, have):
			d.State = Edited
		}
		differences = append(differences, d)
	}
	return differences, nil
}

// CompareWhole is Compare for all that the folder should hold, so it adds the manifest and finds orphans.
func (f *Folder) CompareWhole(files []File, report File) ([]Difference, error) {
	differences, err := f.Compare(append(slices.Clip(files), report, NewManifest(f.Settings, files).File()))
	for _, subfolder := range subfolders() {
		names, _ := fs.Glob(os.DirFS(f.Dir), subfolder+"/*") // the pattern is sound
		for _, name := range names {
			if !slices.Contains(extensions, path.Ext(name)) || slices.ContainsFunc(files, func(file File) bool { return file.Path == name }) {
				continue
			}
			if have, err := os.ReadFile(f.Path(name)); err == nil && Generated(have) {
				differences = append(differences, Difference{Path: name, State: Orphaned, Have: unixLines(have), Kept: !f.Recorded.Wrote(name, have)})
			}
		}
	}
	return differences, err
}

// extensions tell generated files from an editor's backups of them.
var extensions = []string{".h", ".hpp", ".cpp", ".py"}

// markerLine takes the marker alone on its line, as a comment or as the manifest's first field.
var markerLine = regexp.MustCompile(`(?m)^(\x{feff})?(// |# |<!-- | *"comment": ")` + regexp.QuoteMeta(Marker))

// Generated reports whether a text says that sfpugen wrote it.
func Generated(text []byte) bool { return markerLine.Match(text) }

// Update mends the folder, all or nothing, and returns how it differed. Only with
// replace does it drop the output for other packages and chips.
func (f *Folder) Update(files []File, report File, replace bool) (differences []Difference, err error) {
	err = Exclusively(f.Dir, subfolders(), func() (err error) {
		// Another gen may have finished since this one began.
		if f.Recorded, err = ReadManifest(f.Dir); err != nil {
			return err
		}
		if err := f.RefuseLoss(replace); err != nil {
			return err
		}
		differences, err = f.update(files, report)
		return err
	})
	return differences, err
}

// RefuseLoss is the error for an Update that would drop the output for other packages or chips, without replace.
func (f *Folder) RefuseLoss(replace bool) error {
	if others := slices.Concat(f.OtherPackages(), f.OtherChips()); len(others) > 0 && !replace {
		return fmt.Errorf("%s holds the output for %s, which this call leaves out: include it, choose another folder with -o, or drop it with -replace",
			f.Dir, strings.Join(others, " and "))
	}
	return nil
}

func (f *Folder) update(files []File, report File) ([]Difference, error) {
	differences, err := f.CompareWhole(files, report)
	var changes Batch
	// Removals come first, as a new name may differ from an old one only in letter case.
	for _, d := range differences {
		if d.State == Orphaned && !d.Kept {
			changes.Remove(f.Path(d.Path))
		}
	}
	for _, d := range differences {
		if d.State == Foreign {
			err = errors.Join(err, fmt.Errorf("%s was not written by sfpugen, so nothing was changed: move it away, or choose another folder with -o", f.Path(d.Path)))
		} else if d.State != Orphaned {
			changes.Write(f.Path(d.Path), d.Want)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := changes.Commit(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(differences, func(d Difference) bool { return !d.Kept && strings.HasPrefix(d.Path, python.Name+"/") }) {
		f.tidyPython()
	}
	return differences, nil
}

// tidyPython deletes Python's bytecode, which it would trust after a change of the same size within a second,
// and empty folders, which it would import. What cannot be deleted can stay.
func (f *Folder) tidyPython() {
	_ = os.RemoveAll(f.Path(python.Name + "/__pycache__"))
	for _, subfolder := range subfolders() {
		if info, err := os.Lstat(f.Path(subfolder)); err == nil && info.IsDir() && strings.HasPrefix(subfolder, python.Name) {
			_ = os.Remove(f.Path(subfolder))
		}
	}
}

// Explain says what is wrong with the file.
func (d Difference) Explain() string {
	if d.State == Orphaned && d.Kept {
		return explanations[Orphaned] + ", and gen leaves it, as it may have been edited"
	}
	return explanations[d.State]
}

var explanations = map[State]string{
	Missing:  "missing",
	Stale:    "stale: it is not what the kernels generate now",
	Edited:   "hand-edited: make the change in the Go source, as generating again discards it",
	Foreign:  "not written by sfpugen, but in the place of a file that it writes: move it away, then generate again",
	Orphaned: "orphaned: no kernel makes it any more",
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
