package casefile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

type column int

// The columns that hold numbers come first.
const (
	xColumn column = iota
	yColumn
	expectedColumn column = iota + ir.MaxInputs - 2 // after a column for each input
	opColumn
	dtypeColumn
	columns
	numberColumns = opColumn
)

// headings lists each column's name and then its other names.
var headings = [columns][]string{
	{"x", "base", "input"},
	{"y", "exponent"},
	{"z"}, {"u"}, {"v"}, {"w"}, {"p"}, {"q"},
	{"expected", "expect", "want", "golden", "reference"},
	{"op", "kernel", "function"},
	{"dtype", "dst", "format"},
}

// preambleLines is how far down the header may be, below titles and comments.
const preambleLines = 100

// spaces stands for columns that are aligned with blanks.
const spaces = ' '

var (
	separators = []rune{'\t', ';', ',', spaces}
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// A spreadsheet's error value, such as #N/A, starts like a comment.
	spreadsheetError = regexp.MustCompile(`^#[A-Z/0]+[!?]?$`)
	thousands        = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}(,\d{3})+$`)
)

type table struct {
	separator rune
	header    []string // nil if there is none
	baseFirst bool     // the column x is headed "base"
	width     int
	index     map[column]int
	records   []record
}

type record struct {
	line  int
	cells []string
}

func (t *table) cell(r record, c column) string {
	if at, ok := t.index[c]; ok && at < len(r.cells) {
		return r.cells[at]
	}
	return ""
}

func (t *table) describe(c column) string {
	if t.header != nil {
		return "column " + t.header[t.index[c]]
	}
	return fmt.Sprintf("column %d", c+1)
}

// usesDecimalComma says that no number has a point, and that some comma cannot be a thousands mark.
func (t *table) usesDecimalComma() bool {
	proven := false
	for _, r := range t.records {
		for c := range numberColumns {
			cell := t.cell(r, c)
			if strings.Contains(cell, ".") {
				return false
			}
			proven = proven || isDecimalComma(cell)
		}
	}
	return proven
}

func isDecimalComma(cell string) bool {
	return strings.Contains(cell, ",") && !strings.Contains(cell, ".") && !thousands.MatchString(cell)
}

func splitTable(path, text string, parameters []string) (*table, error) {
	text = lineEnds.Replace(text)
	lines := strings.SplitN(text, "\n", preambleLines+1)
	t, skip, err := findStart(lines[:min(len(lines), preambleLines)], parameters)
	switch {
	case strings.TrimSpace(text) == "":
		return nil, fmt.Errorf("%s is empty", path)
	case err != nil:
		return nil, fmt.Errorf("%s:%d: %w", path, skip, err)
	case t == nil:
		return nil, fmt.Errorf("%s is not a table of cases: it needs a header line with a column x, such as x,y,expected", path)
	}
	body := strings.Repeat("\n", skip) + strings.Join(lines[skip:], "\n") // keeps the line numbers
	if t.records, err = readRecords(body, t.separator, false); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t.records = slices.DeleteFunc(t.records, func(r record) bool { return isFiller(r.cells) })
	for _, r := range t.records {
		if len(r.cells) > t.width && strings.Join(r.cells[t.width:], "") != "" {
			return nil, fmt.Errorf("%s:%d: this row has %d cells, but the table has %d columns", path, r.line, len(r.cells), t.width)
		}
	}
	return t, nil
}

// findStart finds the header, or else the first line of numbers, and returns how many lines precede the data.
func findStart(lines, parameters []string) (*table, int, error) {
	for number, line := range lines {
		for _, separator := range separators {
			for _, own := range [][]string{parameters, nil} {
				if t, err := parseHeader(line, separator, own); t != nil {
					return t, number + 1, err
				}
			}
		}
	}
	for number, line := range lines {
		for _, separator := range separators {
			if cells := splitLine(line, separator); len(cells) > 0 && isNumber(cells[0]) && (len(cells) > 1 || separator == spaces) {
				if number > 0 && looksLikeHeader(lines[number-1], separator, len(cells)) {
					return nil, number, errors.New("this header has no column x: name the columns x, y, expected, op and dtype")
				}
				t := &table{separator: separator, width: min(len(cells), int(numberColumns)), index: map[column]int{}}
				for c := range t.width {
					t.index[column(c)] = c
				}
				return t, number, nil
			}
		}
	}
	return nil, 0, nil
}

// looksLikeHeader keeps a table with unknown headings, or a first row with a typo, from being read by position.
func looksLikeHeader(line string, separator rune, width int) bool {
	cells := splitLine(line, separator)
	return !isFiller(cells) && len(cells) == width && cells[width-1] != ""
}

// parseHeader returns nil if the line is no header, or if it has none of the parameters that are given.
func parseHeader(line string, separator rune, parameters []string) (*table, error) {
	cells := splitLine(strings.TrimLeft(line, "#"), separator)
	t := &table{separator: separator, header: cells, width: len(cells), index: map[column]int{}}
	repeated, free := "", slices.Clone(cells)
	claim := func(c column, name string) (found bool) {
		matches := func(cell string) bool { return cell != "" && plainName(cell) == plainName(name) }
		at := slices.IndexFunc(free, matches)
		if _, has := t.index[c]; has || at < 0 {
			return false
		}
		if t.index[c], free[at] = at, ""; slices.ContainsFunc(free, matches) {
			repeated = name
		}
		return true
	}
	// x, y and so on go by position, unless the header also has a name that can only be the body's.
	own := false
	for input, name := range parameters {
		if name != Unread && claim(column(input), name) && (len(name) > 1 || !strings.Contains("xyzuvwpq", name)) {
			own = true
		}
	}
	if parameters != nil && !own {
		return nil, nil
	}
	for c, names := range headings {
		for _, name := range names {
			if claim(column(c), name) && name == "base" {
				t.baseFirst = true
			}
		}
	}
	// A title or a comment may mention x among other words.
	prose := separator == spaces || strings.HasPrefix(line, "# ")
	switch _, hasX := t.index[xColumn]; {
	case !hasX, prose && len(t.index) < len(cells), len(cells) == 1 && separator != spaces:
		return nil, nil
	case repeated != "":
		return t, fmt.Errorf("two columns are named %s", repeated)
	}
	return t, nil
}

// plainName makes min_val, minVal and MinVal the same.
func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func isNumber(cell string) bool {
	_, err := ulp.ParseNumber(strings.Replace(cell, ",", ".", 1))
	_, integerErr := ulp.ParseAs(ir.Uint32, cell)
	return err == nil || integerErr == nil
}

// isFiller is true of an empty row, a comment and a Markdown fence.
func isFiller(cells []string) bool {
	if strings.Join(cells, "") == "" {
		return true
	}
	return strings.HasPrefix(cells[0], "```") || strings.HasPrefix(cells[0], "#") && !spreadsheetError.MatchString(cells[0])
}

func splitLine(line string, separator rune) []string {
	records, err := readRecords(line, separator, false)
	if err != nil || len(records) == 0 {
		return nil
	}
	return records[0].cells
}

var blanks = regexp.MustCompile(`(?m)^[ \t]+|[ \t]+$`)

// readRecords is strict about quotes unless lazy, so that one left open cannot swallow the rows after it.
func readRecords(text string, separator rune, lazy bool) ([]record, error) {
	if separator == spaces {
		text = blanks.ReplaceAllString(text, "")
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, lazy
	reader.TrimLeadingSpace = separator != '\t'
	var records []record
	for {
		cells, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return records, nil
		case errors.Is(err, csv.ErrBareQuote) && !lazy: // a note with a quotation in it
			return readRecords(text, separator, true)
		case err != nil:
			return nil, err
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(width.Fold.String(cell))
		}
		line, _ := reader.FieldPos(0)
		records = append(records, record{line, cells})
	}
}
