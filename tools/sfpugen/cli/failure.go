package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
)

// A failure is one thing that is wrong, and where.
type failure struct {
	Kind    string `json:"kind,omitempty"`
	File    string `json:"file,omitempty"` // from the current folder, where the file is on this machine
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Diff    string `json:"diff,omitempty"`
	Mend    string `json:"mend,omitempty"` // the command that mends it
}

func (f failure) String() string {
	switch {
	case f.File == "":
		return "sfpugen: " + f.Message
	case f.Line == 0:
		return f.File + ": " + f.Message
	}
	return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)
}

// failuresOf takes joined errors apart. A mistake that each chip and format repeats is listed once.
func (s *session) failuresOf(err error) []failure {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []failure
		for _, part := range joined.Unwrap() {
			for _, f := range s.failuresOf(part) {
				if !slices.Contains(all, f) {
					all = append(all, f)
				}
			}
		}
		return all
	}
	mistake, ok := errors.AsType[*ir.Error](err)
	if !ok {
		return []failure{{Message: err.Error()}}
	}
	return []failure{s.failureAt(mistake.Pos, strings.Replace(err.Error(), mistake.Pos.String()+": ", "", 1))}
}

func (s *session) failureAt(pos ir.Pos, message string) failure {
	if pos.File == "" {
		return failure{Message: message}
	}
	file := pos.File
	if s.linked != nil {
		file = s.linked.Locate(file)
	}
	if _, err := os.Stat(file); err != nil {
		file = filepath.Base(file)
	}
	return failure{File: shortPath(file), Line: pos.Line, Message: message}
}

// shortPath spells a path from the current folder, unless it lies far from there.
func shortPath(path string) string {
	here, err := os.Getwd()
	if err != nil || !filepath.IsAbs(path) {
		return path
	}
	if relative, err := filepath.Rel(here, path); err == nil && len(relative) < len(path) {
		return relative
	}
	return path
}
