package dsl

import (
	"cmp"
	"slices"
)

// A Symbol is a C++ function in namespace ckernel::sfpu. Without a Template, an
// Entry gets the default one, and an Init that has a Name is not a template.
type Symbol struct {
	Name     string
	Template []TemplateParam
	// Optional guards the definition with #ifndef SFPUGEN_OMIT_<Name>, for trees that have their own.
	Optional bool
}

// A TemplateParam is a template parameter of a Symbol, such as {Type: "DataFormat", Name: "format"}.
// A body can depend on a boolean one: see Template. Any other is accepted and ignored, unless it has a Value.
type TemplateParam struct {
	Type, Name string
	Default    string
	// Value is the only argument that the kernel is right for. A call with another does not compile.
	Value string
}

// The template parameters that most of tt-metal's kernels have. Whatever tt-metal calls them,
// FP32Dst is the one that gives the Dst format and Iterations the one that counts rows.
var (
	Approximation = Flag("APPROXIMATION_MODE")
	FP32Dst       = Flag("is_fp32_dest_acc_en")
	Iterations    = TemplateParam{Type: "int", Name: "ITERATIONS"}
)

// KnownBF16 is a template parameter that no caller passes: list it last, in Entry.Template and in Init.Template.
// It is true where the build shows that a 16-bit Dst holds bf16, as ttnn's does. Otherwise Dst may hold fp16,
// which has three more bits. A body that has a quicker way for true bf16 operands asks x.Template(KnownBF16).
// That is false in a kernel that does not list it.
var KnownBF16 = Flag("DST_IS_BF16").Or("::sfpugen_1::dst_is_bf16")

// Flag returns a boolean template parameter.
func Flag(name string) TemplateParam { return TemplateParam{Type: "bool", Name: name} }

// Or gives the parameter a Default: true, false, a number or the name of a C++ constant.
func (p TemplateParam) Or(value string) TemplateParam {
	p.Default = value
	return p
}

// Only gives the parameter a Value.
func (p TemplateParam) Only(value string) TemplateParam {
	p.Value = value
	return p
}

// Argument returns C++ that a caller with no wish of its own can pass for the parameter.
func (p TemplateParam) Argument() string {
	zero := p.Type + "{}"
	if p.Type == "typename" {
		zero = "void"
	}
	return cmp.Or(p.Value, p.Default, zero)
}

// Takes reports whether the symbol has the template parameter.
func (s Symbol) Takes(param TemplateParam) bool { return s.index(param.Name) >= 0 }

func (s Symbol) index(name string) int {
	return slices.IndexFunc(s.Template, func(p TemplateParam) bool { return p.Name == name })
}

// Template returns the value of one of Entry's boolean template parameters, for use in Go's own if.
// The body is then built for both values. Each is a variant, which a Bound or CycleBudget can name with When.
func (h handle) Template(param TemplateParam) bool {
	b := h.owner()
	if param.Name == FP32Dst.Name {
		return b.target.Dst == FP32
	}
	at := b.kernel.Entry.index(param.Name)
	if param.Name == KnownBF16.Name && (at < 0 || b.target.Dst != BF16) {
		return false
	}
	if at < 0 || b.kernel.Entry.Template[at].Type != "bool" {
		fail("%s has no boolean template parameter %s: add it to Entry.Template", b.kernel.Entry.Name, param.Name)
	}
	if only := b.kernel.Entry.Template[at].Value; only != "" {
		return only == "true"
	}
	value, _ := b.target.Variant.Get(param.Name)
	if _, asked := b.program.Variant.Get(param.Name); !asked {
		b.program.Variant = b.program.Variant.With(param.Name, value)
	}
	return value
}
