package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/regalloc"
)

// A failure is one thing that is wrong, and where.
type failure struct {
	Kind    string `json:"kind,omitempty"`
	File    string `json:"file,omitempty"` // from the current folder, where the file is on this machine
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Diff    string `json:"diff,omitempty"`
	Mend    string `json:"mend,omitempty"`    // the command that mends it
	Explain string `json:"explain,omitempty"` // the command that shows more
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

// maxDiffLines keeps a log readable after a change that moves every line. JSON has the whole diff.
const maxDiffLines = 80

// details is the failure with its diff and its mend, in whole lines.
func (f failure) details() string {
	diff := slices.Collect(strings.Lines(f.Diff))
	if len(diff) > maxDiffLines {
		diff = append(diff[:maxDiffLines], fmt.Sprintf("... and %s\n", plural(len(diff)-maxDiffLines, "more line")))
	}
	return f.String() + "\n" + strings.Join(diff, "") + f.advice()
}

func (f failure) advice() string {
	switch {
	case f.Mend != "":
		return "  mend it with: " + f.Mend + "\n"
	case f.Explain != "":
		return "  look into it with: " + f.Explain + "\n"
	}
	return ""
}

// printFailures writes the lines below a failure's first only once, as each chip and format tends to repeat them.
func (s *session) printFailures(failures []failure) {
	previous := ""
	for _, f := range failures {
		first, rest, _ := strings.Cut(f.Message, "\n")
		if rest != "" && rest == previous {
			f.Message = first + " (as above)"
		}
		previous = rest
		fmt.Fprint(s.stderr, f.details())
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// isFailure is false for a wrong call, and for an outcome that has already been reported.
func isFailure(err error) bool {
	return !errors.As(err, new(usageError)) && !errors.As(err, new(exitStatus))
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
	f := s.failureAt(mistake.Pos, strings.Replace(err.Error(), mistake.Pos.String()+": ", "", 1))
	if f.Kind = "source"; errors.As(err, new(*regalloc.BudgetError)) {
		f.Kind = "registers"
	}
	return []failure{f}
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
