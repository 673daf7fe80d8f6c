package dsl

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// The Dst formats.
const (
	FP32 = arch.FP32
	BF16 = arch.BF16
)

// A Kernel is a Go function, the C++ symbols to generate from it, and its contract.
// Only Name and Body are required.
type Kernel struct {
	// Name is how commands and reports refer to the kernel.
	Name string
	// Doc is written above the entry point.
	Doc string
	// Body computes one row. It is one of
	//
	//	func(x Float) Float
	//	func(x, y Float) Float
	//	func(x Float, y Scalar) Float // y holds the bits of an fp32
	//	func(x Float, n Count) Float  // n is an unsigned integer
	//
	// It runs once for each chip, format and branch, and must do the same each time.
	// Its result is rounded to the Dst format: see RoundToDst and TruncateToDst.
	Body any

	Header Header
	// Entry loops over the rows of Dst. By default it is
	// calculate_NAME<APPROXIMATION_MODE, is_fp32_dest_acc_en, ITERATIONS = 8>.
	Entry Symbol
	// Init prepares for Entry. By default it is NAME_init<APPROXIMATION_MODE, is_fp32_dest_acc_en>.
	Init Symbol
	// Functions are vFloat functions with the same body, for other kernels to call.
	Functions []Function
	// Replaces says which of tt-metal's calls sfpugen install sends to this kernel.
	Replaces Op

	// MayUse says what shared state the kernel may overwrite. A replacement for one of tt-metal's
	// kernels must keep to what that one overwrites. Without it, the kernel may use L12 to L14.
	MayUse []Allowance
	// NoProgrammable leaves the programmable constants, L12 to L14, alone.
	NoProgrammable bool
	// NoInit makes Entry right even if Init never ran. It implies NoProgrammable.
	NoInit bool

	Contract Contract

	// Pos is where Define was called.
	Pos ir.Pos
}

// A Header is the file that a kernel is written to. Kernels may share one.
type Header struct {
	File      string   // by default ckernel_sfpu_NAME.h
	Copyright string   // the SPDX-FileCopyrightText line; none by default
	License   string   // the SPDX-License-Identifier line; Apache-2.0 by default
	Includes  []string // beyond those that the generated code needs
}

// A Symbol is a C++ function in namespace ckernel::sfpu. Without a Template, an
// Entry gets the default one, and an Init that has a Name is not a template.
type Symbol struct {
	Name     string
	Template []TemplateParam
	// Optional guards the definition with #ifndef SFPUGEN_OMIT_<Name>, for trees that have their own.
	Optional bool
}

// A TemplateParam is one of the template parameters that tt-metal passes.
type TemplateParam struct {
	Type, Name string
	Default    string
}

// The template parameters. Approximation is accepted and ignored.
var (
	Approximation = TemplateParam{Type: "bool", Name: "APPROXIMATION_MODE"}
	FP32Dst       = TemplateParam{Type: "bool", Name: "is_fp32_dest_acc_en"}
	Iterations    = TemplateParam{Type: "int", Name: "ITERATIONS"}
)

// Or gives the parameter a default: "true", "false" or a number of rows.
func (p TemplateParam) Or(value string) TemplateParam {
	p.Default = value
	return p
}

// Takes reports whether the symbol has the template parameter.
func (s Symbol) Takes(param TemplateParam) bool {
	for _, p := range s.Template {
		if p.Name == param.Name {
			return true
		}
	}
	return false
}

// A Function is the kernel's body as a C++ function of vFloat values. It keeps
// its arguments, the caller's other live values and the caller's v_if mask.
type Function struct {
	Name string
	// Dst fixes the format. Without it the function is a template on is_fp32_dest_acc_en.
	Dst arch.Format
	// NoInit is for callers that have not run the kernel's Init.
	NoInit bool
	// Room is how many live values, beside the arguments, a caller may hold across the call.
	Room int
	// IgnoredArgs adds an overload that takes and ignores this many more
	// arguments, for callers that pass another implementation's coefficients.
	IgnoredArgs int
}

// Define fills in a kernel's defaults and records its position. The sfpugen
// command finds every exported package-level variable that holds its result.
func Define(k Kernel) *Kernel {
	k.Pos = ir.Author(callers()).Pos
	if k.Header.File == "" {
		k.Header.File = "ckernel_sfpu_" + k.Name + ".h"
	}
	if k.Header.License == "" {
		k.Header.License = "Apache-2.0"
	}
	if k.Entry.Name == "" {
		k.Entry.Name = "calculate_" + k.Name
	}
	if k.Entry.Template == nil {
		k.Entry.Template = []TemplateParam{Approximation, FP32Dst, Iterations.Or("8")}
	}
	if k.Init.Name == "" {
		k.Init.Name = k.Name + "_init"
		if k.Init.Template == nil {
			k.Init.Template = []TemplateParam{Approximation, FP32Dst}
		}
	}
	if k.Contract.Registers == 0 {
		k.Contract.Registers = arch.Registers
	}
	k.NoProgrammable = k.NoProgrammable || k.NoInit
	return &k
}

// Shape says what the kernel takes.
func (k *Kernel) Shape() ulp.Shape {
	switch k.Body.(type) {
	case func(x, y Float) Float:
		return ulp.Binary
	case func(Float, Scalar) Float:
		return ulp.WithScalar
	case func(Float, Count) Float:
		return ulp.WithCount
	}
	return ulp.Unary
}

// Signature says what the kernel takes and returns.
func (k *Kernel) Signature() ir.Signature {
	s := ir.Signature{Operands: []ir.Number{ir.Real}}
	switch k.Body.(type) {
	case func(x, y Float) Float:
		s.Operands = append(s.Operands, ir.Real)
	case func(Float, Scalar) Float:
		s.Scalars = []ir.Number{ir.Real}
	case func(Float, Count) Float:
		s.Scalars = []ir.Number{ir.Uint32}
	}
	return s
}
