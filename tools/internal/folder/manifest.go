package folder

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/emit"
)

// Marker is near the top of every file that sfpugen writes.
var Marker = strings.TrimPrefix(emit.Marker, "// ")

// ManifestName is the file that records what a folder was generated from.
const ManifestName = "sfpugen.json"

const manifestVersion = 1

// Settings says what a folder is generated from.
type Settings struct {
	Packages []string `json:"packages,omitempty"`
	Chips    []string `json:"chips,omitempty"`
	Dialect  string   `json:"dialect,omitempty"`
	Python   bool     `json:"python,omitempty"`
}

// A Manifest lets check tell a stale header from an edited one, and gen know which files are its own to delete.
type Manifest struct {
	Comment string `json:"comment"`
	Version int    `json:"version"`
	Settings
	// Headers also has the Python package's files. It is a list, so that changes to two headers are never on neighbouring lines and merge cleanly.
	Headers []Record `json:"headers"`
}

// A Record identifies a file's text.
type Record struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// recordOf identifies a text, whatever its line ends.
func recordOf(path string, text []byte) Record {
	return Record{Path: path, SHA256: fmt.Sprintf("%x", sha256.Sum256(unixLines(text)))}
}

func unixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// NewManifest records the files.
func NewManifest(settings Settings, files []File) Manifest {
	m := Manifest{Comment: Marker, Version: manifestVersion, Settings: settings}
	for _, file := range files {
		m.Headers = append(m.Headers, recordOf(file.Path, file.Text))
	}
	return m
}

// ReadManifest returns an empty manifest for a folder that has none, or one that a merge has broken.
func ReadManifest(dir string) (Manifest, error) {
	path := filepath.Join(dir, ManifestName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Manifest{}, nil
	} else if err != nil {
		return Manifest{}, err
	}
	var m Manifest
	readable := json.Unmarshal(text, &m) == nil && m.Comment == Marker
	if m.Version > manifestVersion {
		return Manifest{}, fmt.Errorf("%s has version %d, and this sfpugen reads version %d: use a newer one", path, m.Version, manifestVersion)
	}
	if !readable {
		m = Manifest{}
	}
	return m, nil
}

// File returns the manifest as it is stored.
func (m Manifest) File() File {
	text, _ := json.MarshalIndent(m, "", "  ") // strings and numbers always marshal
	return File{Path: ManifestName, Text: append(text, '\n')}
}

// Lists reports whether the manifest has a record of the path.
func (m Manifest) Lists(path string) bool {
	return slices.ContainsFunc(m.Headers, func(r Record) bool { return r.Path == path })
}

// Wrote reports whether the text is what was last generated at the path.
func (m Manifest) Wrote(path string, text []byte) bool {
	return slices.Contains(m.Headers, recordOf(path, text))
}
