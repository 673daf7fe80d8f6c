// Package casefile reads test cases from a CSV or TSV file, as people and spreadsheets save them.
//
// The columns are x, y, expected, op and dtype, in any order; only x is required,
// and others are ignored. Without a header line they are x, y and expected, or x and
// expected for a kernel with one operand.
package casefile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// MaxBytes is the size of the largest file, which holds about a million cases.
const MaxBytes = 32 << 20

// A File is a table of cases, perhaps for several kernels and formats.
type File struct {
	// Digest differs for another text.
	Digest string

	path   string
	headed bool
	rows   []row
}

type row struct {
	line      int
	op, dtype string
	numbers   [numberColumns]*float64
}

// Read reads a file, in UTF-8 unless it starts with another byte-order mark.
func Read(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it, or give ranges instead", path, MaxBytes>>20)
	}
	return Parse(path, string(text))
}

// Parse reads a file's text. path is for messages.
func Parse(path, text string) (*File, error) {
	t, err := splitTable(path, text)
	if err != nil {
		return nil, err
	}
	f := &File{Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(text))), path: path, headed: t.headed}
	decimalComma := t.usesDecimalComma()
	for _, record := range t.records {
		r := row{line: record.line, op: keyword(t.cell(record, opColumn)), dtype: keyword(t.cell(record, dtypeColumn))}
		for column := range numberColumns {
			cell := t.cell(record, column)
			if cell == "" && column != xColumn {
				continue
			}
			value, err := parseCell(cell, decimalComma)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %s: %w", path, record.line, t.describe(column), err)
			}
			r.numbers[column] = &value
		}
		f.rows = append(f.rows, r)
	}
	if len(f.rows) == 0 {
		return nil, fmt.Errorf("%s holds no cases", path)
	}
	return f, nil
}

func parseCell(cell string, decimalComma bool) (float64, error) {
	switch {
	case cell == "":
		return 0, errEmptyCell
	case decimalComma, isDecimalComma(cell):
		cell = strings.Replace(cell, ",", ".", 1)
	case strings.Contains(cell, ","):
		return 0, fmt.Errorf("the comma in %q could mark decimals or thousands: write a decimal point and no thousands marks", cell)
	}
	return ulp.ParseNumber(cell)
}

// Other spellings of operations and formats, as PyTorch and ttnn have them.
var (
	opSpellings     = map[string]string{"power": "pow", "powf": "pow", "rpow": "pow", "exp2f": "exp2", "log2f": "log2"}
	formatSpellings = map[string]arch.Format{
		"fp32": arch.FP32, "f32": arch.FP32, "float32": arch.FP32, "float": arch.FP32,
		"bf16": arch.BF16, "bfloat16": arch.BF16, "float16_b": arch.BF16,
	}
)

// keyword drops a library's prefix, as in torch.float32.
func keyword(cell string) string {
	cell = strings.TrimSuffix(strings.ToLower(cell), ".")
	return cell[strings.LastIndex(cell, ".")+1:]
}

// A Selection is the rows of a file that concern one subject.
type Selection struct {
	Cases []ulp.Case
	// Name describes the rows, and counts those left out, so that a mistyped op or dtype shows.
	Name string
}

// Select picks the rows whose op is the subject's name or function, and whose dtype is its format.
// An empty cell matches anything. The selection may be empty.
func (f *File) Select(s ulp.Subject) (Selection, error) {
	var selection Selection
	others := map[string]int{}
	for _, r := range f.rows {
		switch op := cmp.Or(opSpellings[r.op], r.op); {
		case op != "" && op != strings.ToLower(s.Op()) && !strings.EqualFold(r.op, s.Name):
			others[r.op]++
		case r.dtype != "" && formatSpellings[r.dtype] != s.Dst:
			others[r.dtype]++
		default:
			c, err := f.caseOf(r, s)
			if err != nil {
				return Selection{}, fmt.Errorf("%s:%d: %w", f.path, r.line, err)
			}
			selection.Cases = append(selection.Cases, c)
		}
	}
	selection.Name = filepath.Base(f.path)
	if len(others) > 0 {
		selection.Name += " without its rows for " + countList(others)
	}
	return selection, nil
}

func (f *File) caseOf(r row, s ulp.Subject) (ulp.Case, error) {
	y, expected := r.numbers[yColumn], r.numbers[expectedColumn]
	if s.Shape == ulp.Unary && !f.headed && expected == nil {
		y, expected = nil, y
	}
	c := ulp.Case{X: *r.numbers[xColumn], Expected: expected, Line: r.line}
	switch {
	case s.Shape == ulp.Unary && y != nil:
		return c, fmt.Errorf("this row has a y, but %s takes only x: name a result's column expected, and other kernels' rows in a column op", s.Name)
	case s.Shape != ulp.Unary && y == nil:
		return c, fmt.Errorf("this row has no y, which %s needs", s.Name)
	case y != nil:
		c.Y = *y
	}
	return c, nil
}

func countList(counts map[string]int) string {
	const shown = 6
	var items []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if len(items) == shown {
			items = append(items, fmt.Sprintf("%d more", len(counts)-shown))
			break
		}
		items = append(items, fmt.Sprintf("%.24q (%d)", name, counts[name]))
	}
	return strings.Join(items, ", ")
}
