// Package casefile reads test cases from a CSV or TSV file, as people and spreadsheets save them.
//
// The columns are the inputs x, y, z and so on, and expected, op and dtype, in any order; only the kernel's
// inputs are required, and others are ignored. An input's column may also have its name in the kernel's body.
// Without a header line they are the inputs and then expected.
package casefile

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// MaxBytes is the size of the largest file, which holds about a million cases.
const MaxBytes = 32 << 20

// Unread stands for the name of a parameter that the kernel does not read, and that so needs no column.
const Unread = "_"

// A File is a table of cases, perhaps for several kernels and formats.
type File struct {
	// Digest differs for another text.
	Digest string

	path string
	*table
	parameters   []string
	decimalComma bool
}

// Text reads up to limit bytes of a file, in UTF-8 unless it starts with another byte-order mark.
func Text(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit))
}

// Read reads a file of cases. parameters are a kernel's own names for its inputs.
func Read(path string, parameters ...string) (*File, error) {
	text, err := Text(path, MaxBytes+1)
	if err != nil {
		return nil, err
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it, or give ranges instead", path, MaxBytes>>20)
	}
	t, err := splitTable(path, string(text), parameters)
	if err != nil {
		return nil, err
	}
	if len(t.records) == 0 {
		return nil, fmt.Errorf("%s holds no cases", path)
	}
	return &File{fmt.Sprintf("%x", sha256.Sum256(text)), path, t, parameters, t.usesDecimalComma()}, nil
}

// number reads a cell, and names its column in an error.
func (f *File) number(r record, c column, kind ir.Number) (value float64, err error) {
	switch cell := f.cell(r, c); {
	case cell == "":
		err = errors.New("the cell is empty")
	case strings.Contains(cell, ",") && !f.decimalComma && !isDecimalComma(cell):
		err = fmt.Errorf("the comma in %q could mark decimals or thousands: write a decimal point and no thousands marks", cell)
	default:
		value, err = ulp.ParseAs(kind, strings.Replace(cell, ",", ".", 1))
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", f.describe(c), err)
	}
	return value, nil
}

// Other spellings of operations and formats, as PyTorch and ttnn have them.
var (
	opSpellings   = map[string]string{"power": "pow", "powf": "pow", "exp2f": "exp2", "log2f": "log2", "expf": "exp", "logf": "log", "log10f": "log10"}
	typeSpellings = map[string]string{"f32": "fp32", "float32": "fp32", "float": "fp32", "bfloat16": "bf16", "float16_b": "bf16"}
)

// names says that a dtype is that of the subject's first operand.
func names(dtype string, s sweep.Subject) bool {
	if number := s.Numbers()[0]; number != ir.Real {
		return dtype == number.String()
	}
	return cmp.Or(typeSpellings[dtype], dtype) == s.Dst.String()
}

// keyword drops a library's prefix, as in torch.float32.
func keyword(cell string) string {
	cell = strings.TrimSuffix(strings.ToLower(cell), ".")
	return cell[strings.LastIndex(cell, ".")+1:]
}

// A Selection is the rows of a file that concern one subject.
type Selection struct {
	Cases []sweep.Case
	// Name describes the rows, and counts those left out, so that a mistyped op or dtype shows.
	Name string
}

// Select picks the rows whose op is the subject's name or function, and whose dtype is its format.
// An empty cell matches anything. The selection may be empty.
func (f *File) Select(s sweep.Subject) (Selection, error) {
	var selection Selection
	others := map[string]int{}
	for _, r := range f.records {
		switch op, dtype := keyword(f.cell(r, opColumn)), keyword(f.cell(r, dtypeColumn)); {
		case op != "" && cmp.Or(opSpellings[op], op) != strings.ToLower(s.Op()) && !strings.EqualFold(op, s.Name):
			others[op]++
		case dtype != "" && !names(dtype, s):
			others[dtype]++
		default:
			if err := f.add(&selection, r, s); err != nil {
				return Selection{}, fmt.Errorf("%s:%d: %w", f.path, r.line, err)
			}
		}
	}
	selection.Name = filepath.Base(f.path)
	if len(others) > 0 {
		selection.Name += " without its rows for " + countList(others)
	}
	return selection, nil
}

func (f *File) add(selection *Selection, r record, s sweep.Subject) (err error) {
	numbers := s.Numbers()
	expected, surplus := expectedColumn, yColumn
	if f.header == nil {
		expected, surplus = column(len(numbers)), column(len(numbers)+1)
	}
	if int(surplus) >= len(numbers) && f.cell(r, surplus) != "" {
		return fmt.Errorf("this row has more inputs than the %d that %s takes: name a result's column expected, and other kernels' rows in a column op", len(numbers), s.Name)
	}
	values := make([]float64, max(len(numbers), 2))
	for input := range numbers {
		if values[input], err = f.input(r, input, s); err != nil {
			return err
		}
	}
	c := sweep.Case{X: values[0], Y: values[1], More: values[2:], Line: r.line}
	if f.cell(r, expected) != "" {
		c.Expected = new(float64)
		*c.Expected, err = f.number(r, expected, s.Signature.Result)
	}
	selection.Cases = append(selection.Cases, c)
	return err
}

// input reads the cell of one input. It may be empty if the kernel does not read it, or its function has a default.
func (f *File) input(r record, input int, s sweep.Subject) (float64, error) {
	from, name := column(input), ir.InputName(input)
	if f.baseFirst && s.Reference == ulp.RPow { // which takes its exponent first
		from = yColumn - from
	}
	if f.cell(r, from) == "" && input > 0 {
		if usual, exists := ulp.Default(s.Op(), input); exists && s.Reference == ulp.Function(s.Op()) {
			return usual, nil
		}
		if input < len(f.parameters) && f.parameters[input] != name {
			if f.parameters[input] == Unread {
				return 0, nil
			}
			name += " or " + f.parameters[input]
		}
		return 0, fmt.Errorf("this row has no %s, which %s needs", name, s.Name)
	}
	return f.number(r, from, s.Numbers()[input])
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
