// Package table lays out rows of figures, for a terminal or as Markdown.
package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Table is rows of cells under a row of heads. A column with no cell filled is left out.
type Table struct {
	Heads []string // may be nil for Text
	Rows  [][]string
	// Indent starts each line of Text, and Figures makes it align all columns but the first to the right.
	Indent  string
	Figures bool
}

// New returns a table with no rows.
func New(heads ...string) *Table { return &Table{Heads: heads} }

// Add appends a row, which may be short.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Text separates the columns with blanks.
func (t *Table) Text() string {
	gap := "  "
	if t.Figures {
		gap += " "
	}
	var text strings.Builder
	for _, line := range t.padded(t.Figures) {
		text.WriteString(strings.TrimRight(t.Indent+strings.Join(line, gap), " ") + "\n")
	}
	return text.String()
}

// Markdown gives a table that also reads well as plain text. Cells are taken as Markdown: see [Escape].
func (t *Table) Markdown() string {
	lines := t.padded(false)
	var rule []string
	for _, head := range lines[0] {
		rule = append(rule, strings.Repeat("-", utf8.RuneCountInString(head)))
	}
	var text strings.Builder
	for _, line := range slices.Insert(lines, 1, rule) {
		text.WriteString("| " + strings.Join(line, " | ") + " |\n")
	}
	return text.String()
}

// padded returns the heads and the rows, with each column's cells made equally wide.
func (t *Table) padded(right bool) [][]string {
	rows, columns := t.Rows, 0
	if t.Heads != nil {
		rows = slices.Concat([][]string{t.Heads}, rows)
	}
	for _, row := range rows {
		columns = max(columns, len(row))
	}
	lines := make([][]string, len(rows))
	for column := range columns {
		cells, width := make([]string, len(rows)), 0
		for i, row := range rows {
			if column < len(row) {
				cells[i], width = row[column], max(width, utf8.RuneCountInString(row[column]))
			}
		}
		if len(t.Rows) > 0 && strings.Join(cells[len(rows)-len(t.Rows):], "") == "" {
			continue
		}
		for i, cell := range cells {
			if blanks := strings.Repeat(" ", width-utf8.RuneCountInString(cell)); right && column > 0 {
				lines[i] = append(lines[i], blanks+cell)
			} else {
				lines[i] = append(lines[i], cell+blanks)
			}
		}
	}
	return lines
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$@#]")

// Escape keeps an author's text from being read as Markdown or HTML.
func Escape(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}

// Code sets an identifier as code in Markdown.
func Code(identifier string) string { return "`" + identifier + "`" }
