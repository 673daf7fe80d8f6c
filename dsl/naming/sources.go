package naming

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/sfpugen/sfpugen/ir"
)

// Sources holds Go source text by import path and file name, as in
// "example.com/kernels/cbrt.go". A file that is not listed is read from where
// it was compiled, if it is still there, so nil is enough in a plain go test.
type Sources map[string]string

// FromFS returns the sources that the package with this import path has embedded.
func FromFS(importPath string, files fs.FS) Sources {
	sources := Sources{}
	// Names are a courtesy: a file that cannot be read only goes without them.
	names, _ := fs.Glob(files, "*.go")
	for _, name := range names {
		if text, err := fs.ReadFile(files, name); err == nil {
			sources[path.Join(importPath, name)] = string(text)
		}
	}
	return sources
}

// AddFiles reads a package's files from disk.
func (s Sources) AddFiles(importPath string, files ...string) error {
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		s[path.Join(importPath, filepath.Base(file))] = string(text)
		s[filepath.ToSlash(file)] = string(text)
	}
	return nil
}

var moduleVersion = regexp.MustCompile(`@[^/]*`)

// Key returns the name under which Sources holds a file that was compiled with -trimpath.
func Key(trimmedPath string) string { return moduleVersion.ReplaceAllString(trimmedPath, "") }

// beside returns, by file name, the Go files in the folder of a frame's file.
func (s Sources) beside(frame ir.Frame) Sources {
	// The path comes first, because a closure that was inlined carries its caller's package.
	for _, key := range []string{frame.File, Key(frame.File), path.Join(frame.Package(), path.Base(frame.File))} {
		if _, listed := s[key]; !listed {
			continue
		}
		texts := Sources{}
		for other, text := range s {
			if path.Dir(other) == path.Dir(key) {
				texts[path.Base(other)] = text
			}
		}
		return texts
	}
	if !filepath.IsAbs(frame.File) {
		return nil
	}
	return FromFS("", os.DirFS(filepath.Dir(frame.File)))
}
