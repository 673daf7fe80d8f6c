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

// width is tt-metal's limit on the length of a line.
const width = 120

func (w *writer) indent() string { return strings.Repeat("    ", w.depth) }

// line writes code, going on to further lines where it is too long.
func (w *writer) line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if text == "" || text[0] == '#' || strings.Contains(text, "\n") || strings.HasPrefix(text, "//") {
		w.WriteString(text + "\n")
		return
	}
	indent := w.indent()
	for {
		head, rest := cutToFit(text, width-len(indent), "; ", ", ", " && ", " || ", " ")
		w.WriteString(indent + head + "\n")
		if text, indent = rest, w.indent()+"    "; text == "" {
			return
		}
	}
}

// cutToFit cuts text after the last separator that leaves it short enough, preferring the earlier kinds. It cuts no string literal.
func cutToFit(text string, room int, separators ...string) (head, rest string) {
	if len(text) <= room {
		return text, ""
	}
	fitting, _, _ := strings.Cut(text[:max(room, 0)], `"`)
	for _, separator := range separators {
		if at := strings.LastIndex(fitting, separator); at > 0 {
			return strings.TrimSpace(text[:at+len(separator)]), text[at+len(separator):]
		}
	}
	return text, ""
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

// annotated writes a statement with a note beside it or, if that would not fit, above it.
func (w *writer) annotated(statement, note string) {
	if both := w.indent() + statement + "  // " + harmless(note); harmless(note) != "" && len(both) <= width {
		w.WriteString(both + "\n")
		return
	}
	w.comment(note)
	w.line("%s", statement)
}

// comment writes text of any origin as line comments.
func (w *writer) comment(text string) {
	for paragraph := range strings.Lines(strings.TrimSpace(text)) {
		line := w.indent() + "//"
		for i, word := range strings.Fields(harmless(paragraph)) {
			if i > 0 && len(line)+1+len(word) > width {
				w.WriteString(harmless(line) + "\n")
				line = w.indent() + "//"
			}
			line += " " + word
		}
		w.WriteString(line + "\n")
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
