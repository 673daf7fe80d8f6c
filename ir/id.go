package ir

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// An ID tells a routine from every other: a kernel's entry point or one of
// its vFloat functions, built for one chip, format and variant.
type ID struct {
	Kernel   string
	Function string // empty for the entry point
	Chip     *arch.Chip
	Dst      arch.Format
	Variant  Variant
}

// Name is the function's name or, for an entry point, the kernel's.
func (id ID) Name() string {
	if id.Function != "" {
		return id.Function
	}
	return id.Kernel
}

// String is how messages name the routine.
func (id ID) String() string {
	text := "kernel " + id.Kernel
	if id.Function != "" {
		text += ", function " + id.Function + ","
	}
	text += fmt.Sprintf(" on %s, %s", id.Chip, id.Dst)
	if id.Variant != "" {
		text += ", " + string(id.Variant)
	}
	return text
}

// Title is how messages name one body of the program.
func (p *Program) Title(body *Body) string {
	title := ID{Kernel: p.Name, Chip: p.Chip, Dst: p.Dst, Variant: p.Variant}.String()
	if body.Label != "" {
		title += fmt.Sprintf(", branch %q", body.Label)
	}
	return title
}

// A Variant gives values to boolean template parameters, as in "APPROXIMATION_MODE=true,FAST=false".
// A routine's variant lists just the parameters that its body asked about, so it is most often empty.
type Variant string

func (v Variant) settings() []string {
	return strings.FieldsFunc(string(v), func(r rune) bool { return r == ',' })
}

// With adds one parameter's value.
func (v Variant) With(param string, value bool) Variant {
	return Variant(strings.Join(append(v.settings(), fmt.Sprint(param, "=", value)), ","))
}

// Get returns a parameter's value, and whether v has one.
func (v Variant) Get(param string) (value, set bool) {
	value = slices.Contains(v.settings(), param+"=true")
	return value, value || slices.Contains(v.settings(), param+"=false")
}

// Params lists the parameters that v gives values to.
func (v Variant) Params() (params []string) {
	for _, setting := range v.settings() {
		param, _, _ := strings.Cut(setting, "=")
		params = append(params, param)
	}
	return params
}

// AllFalse reports whether no parameter is true.
func (v Variant) AllFalse() bool { return !strings.Contains(string(v), "=true") }

// Agrees reports whether no parameter has one value in v and the opposite in other.
func (v Variant) Agrees(other Variant) bool {
	return !slices.ContainsFunc(v.Params(), func(param string) bool {
		ours, _ := v.Get(param)
		theirs, set := other.Get(param)
		return set && ours != theirs
	})
}
