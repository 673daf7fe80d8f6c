package survey

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// builtinOps has each op as ttnn calls it in accurate mode.
//
//go:embed ops.json
var builtinOps []byte

// An Op is one row of a table of ops.
type Op struct {
	Name string `json:"name"`
	// Include is the op's header, and is empty for compute_kernel_api.h.
	Include string `json:"include"`
	// Init and Call are C++. The operands are in tiles in0, in1 and in2, and the result goes to out, or over a
	// single operand. A call may have the numbers 0, 1, 2 and 0 instead, and is then tried on no other tiles.
	Init string `json:"init"`
	Call string `json:"call"`
	// Scalars are rounded to fp32. The C++ sees each as a constant that holds its bits, and Formula sees its value.
	Scalars map[string]float32 `json:"scalars"`
	// Formula gives the exact result. Those of x, y and z in it that are not Scalars are the operands.
	Formula string `json:"reference"`
	// Limits keeps some operands to a range or a list, written as for ulp's -x.
	Limits map[string]string `json:"domain"`

	signature ir.Signature
	params    []uint32 // the scalars of the signature, which only the op of a kernel has
	reference ulp.Reference
	domain    ulp.Domain
}

// Ops returns the built-in table, extended by the tables in some files. A row replaces an earlier one of its name.
func Ops(paths ...string) ([]*Op, error) {
	ops, err := parseOps("the built-in table", builtinOps)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		more, err := parseOps(path, text)
		if err != nil {
			return nil, err
		}
		for _, op := range more {
			if i := indexOf(ops, op.Name); i >= 0 {
				ops[i] = op
			} else {
				ops = append(ops, op)
			}
		}
	}
	return ops, nil
}

func indexOf(ops []*Op, name string) int {
	return slices.IndexFunc(ops, func(op *Op) bool { return strings.EqualFold(op.Name, name) })
}

// Named returns the op of a name, or nil.
func Named(ops []*Op, name string) *Op {
	if i := indexOf(ops, name); i >= 0 {
		return ops[i]
	}
	return nil
}

func parseOps(path string, text []byte) (ops []*Op, err error) {
	// Editors on Windows start a file with a byte order mark, and some save UTF-16.
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	at := func(offset int64, err error) error {
		rest := bytes.TrimLeft(text[offset:], ", \t\r\n")
		line := 1 + bytes.Count(text[:len(text)-len(rest)], []byte("\n"))
		return fmt.Errorf("%s:%d: %s", path, line, strings.TrimPrefix(err.Error(), "json: "))
	}
	if first, _ := decoder.Token(); first != json.Delim('[') {
		return nil, at(0, errors.New(`a table of ops is a JSON list, as in [{"name": "abs", "init": "abs_tile_init()", "call": "abs_tile(0)", "reference": "abs(x)"}]`))
	}
	for decoder.More() {
		start, op := decoder.InputOffset(), new(Op)
		if err := decoder.Decode(op); err != nil {
			return nil, at(start, err)
		}
		if err := unambiguous(json.NewDecoder(bytes.NewReader(bytes.TrimLeft(text[start:], ", \t\r\n"))), 0); err != nil {
			return nil, at(start, fmt.Errorf("op %q: %w", op.Name, err))
		}
		if indexOf(ops, op.Name) >= 0 {
			return nil, at(start, fmt.Errorf("there are two ops named %s", op.Name))
		}
		if err := op.prepare(); err != nil {
			return nil, at(start, fmt.Errorf("op %q: %w", op.Name, err))
		}
		ops = append(ops, op)
	}
	if _, err := decoder.Token(); err != nil {
		return nil, at(decoder.InputOffset(), errors.New("the list does not end with ]"))
	}
	end := decoder.InputOffset()
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, at(end, errors.New("there is text after the list"))
	}
	return ops, nil
}

// unambiguous refuses what encoding/json would settle in silence, in a row that it has decoded:
// a field that is given twice, and a null scalar or domain, which it would read as 0 or as every value.
func unambiguous(row *json.Decoder, depth int) error {
	switch value, _ := row.Token(); {
	case value == nil && depth > 1:
		return errors.New("is null")
	case value != json.Delim('{'):
		return nil
	}
	seen := map[string]bool{}
	for row.More() {
		token, _ := row.Token()
		key := fmt.Sprint(token)
		if depth == 0 { // fields are matched in any case, and the names of scalars are not
			key = strings.ToLower(key)
		}
		if seen[key] {
			return fmt.Errorf("%s is given twice", key)
		}
		seen[key] = true
		if err := unambiguous(row, depth+1); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	_, err := row.Token()
	return err
}

// ForKernel completes a row with a kernel's operands and reference, in place of a formula.
// scalars names those of the row's Scalars that are the kernel's, in the kernel's order.
func ForKernel(k *dsl.Kernel, row Op, scalars ...string) (*Op, error) {
	row.signature, row.reference = k.Signature(), k.Contract.Reference
	if len(scalars) != len(row.signature.Scalars) {
		return nil, fmt.Errorf("op %q: kernel %s has %d scalar(s), not %d", row.Name, k.Name, len(row.signature.Scalars), len(scalars))
	}
	for i, name := range scalars {
		value := float64(row.Scalars[name])
		*row.domain.Of(len(row.signature.Operands) + i) = ulp.Only(value)
		row.params = append(row.params, ulp.Word(row.signature.Scalars[i], value))
	}
	return &row, row.prepare()
}

var (
	opName      = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)
	identifier  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	includePath = regexp.MustCompile(`^[\w./+-]*$`)
)

// prepare checks the row, and reads its formula and its domain.
func (op *Op) prepare() (err error) {
	switch {
	case !opName.MatchString(op.Name):
		return errors.New("its name must be made of letters, digits, _, . and -")
	case strings.TrimSpace(op.Call) == "":
		return errors.New("it has no call")
	case strings.TrimSpace(op.Formula) == "" && op.reference == nil:
		return errors.New("it has no reference")
	case !includePath.MatchString(op.Include):
		return fmt.Errorf("include must be a bare path, such as api/compute/eltwise_unary/exp.h, not %q", op.Include)
	}
	for name := range op.Scalars {
		if !identifier.MatchString(name) || name == ir.InputName(0) {
			return fmt.Errorf("a scalar cannot be named %q", name)
		}
	}
	if op.reference == nil {
		if err := op.readFormula(); err != nil {
			return fmt.Errorf("reference: %w", err)
		}
	}
	for name, text := range op.Limits {
		operand := slices.Index([]string{"x", "y", "z"}, name)
		if operand < 0 || operand >= len(op.signature.Operands) {
			return fmt.Errorf("domain: %q is not one of its operands", name)
		}
		if *op.domain.Of(operand), err = ulp.ParseValues(text); err != nil {
			return fmt.Errorf("domain: %s: %w", name, err)
		}
	}
	return nil
}

func (op *Op) readFormula() error {
	constants := map[string]float64{}
	for name, value := range op.Scalars {
		constants[name] = float64(value)
	}
	formula, err := ulp.ParseFormula(op.Formula, constants)
	if err != nil {
		return err
	}
	if formula.Inputs() > ir.MaxOperands {
		return fmt.Errorf("%s is not x, y, z or one of the op's scalars", ir.InputName(formula.Inputs()-1))
	}
	op.reference, op.signature.Operands = formula.Reference(), make([]ir.Number, formula.Inputs())
	return nil
}

func (op *Op) scalarNames() []string { return slices.Sorted(maps.Keys(op.Scalars)) }

// statements gives the scalars as constants, as ttnn does.
func (op *Op) statements() bench.Op {
	var constants string
	for _, name := range op.scalarNames() {
		constants += fmt.Sprintf("constexpr std::uint32_t %s = %#x; ", name, math.Float32bits(op.Scalars[name]))
	}
	block := func(code string) string { return "{ " + constants + code + "\n;}" }
	return bench.Op{Include: op.Include, Init: block(op.Init), Call: block(op.Call)}
}

// described is the call with its scalars' values, as in "power_tile(0, y), y = 1.7984".
func (op *Op) described() string {
	parts := []string{op.Call}
	for _, name := range op.scalarNames() {
		parts = append(parts, fmt.Sprint(name, " = ", op.Scalars[name]))
	}
	return strings.Join(parts, ", ")
}
