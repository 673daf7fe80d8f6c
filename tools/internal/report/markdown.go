package report

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$@#]")

// Escape keeps an author's text from being read as Markdown or HTML.
func Escape(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}

// Code sets an identifier as code.
func Code(identifier string) string { return "`" + identifier + "`" }

// Table lays out a Markdown table that also reads well as plain text. A column with no cell filled is left out.
func Table(heads []string, rows [][]string) string {
	lines := make([]string, 2+len(rows))
	for column, head := range heads {
		width := 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[column]))
		}
		if width == 0 {
			continue
		}
		width = max(width, len(head))
		cells := []string{head, strings.Repeat("-", width)}
		for _, row := range rows {
			cells = append(cells, row[column])
		}
		for i, cell := range cells {
			lines[i] += "| " + cell + strings.Repeat(" ", width-utf8.RuneCountInString(cell)+1)
		}
	}
	return strings.Join(lines, "|\n") + "|\n"
}
