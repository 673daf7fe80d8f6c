package emit

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// A writer builds indented C++.
type writer struct {
	bytes.Buffer
	depth int
	err   error // the first thing that could not be written
}

func (w *writer) fail(err error) { w.err = cmp.Or(w.err, err) }

// noteColumn is fixed, so that a change to one line moves no other line's note.
const noteColumn = 42

func (w *writer) line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if text != "" && text[0] != '#' {
		w.WriteString(strings.Repeat("    ", w.depth))
	}
	w.WriteString(text + "\n")
}

func (w *writer) open(format string, args ...any) {
	w.line(format+" {", args...)
	w.depth++
}

func (w *writer) close() {
	w.depth--
	w.line("}")
}

func (w *writer) otherwise() {
	w.depth--
	w.open("} else")
}

// annotated writes a statement with a note beside it.
func (w *writer) annotated(statement, note string) {
	if note = harmless(note); note == "" {
		w.line("%s", statement)
		return
	}
	w.line("%-*s // %s", noteColumn, statement, note)
}

// comment writes text of any origin as line comments.
func (w *writer) comment(text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		w.line("%s", strings.TrimSpace("// "+harmless(line)))
	}
}

// harmless makes text safe at the end of a line comment: one line, with no
// control or direction characters, and no ending that would join the next line to it.
func harmless(text string) string {
	text = strings.TrimRightFunc(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text), unicode.IsSpace)
	if strings.HasSuffix(text, `\`) || strings.HasSuffix(text, "??/") {
		text += " ."
	}
	return text
}
