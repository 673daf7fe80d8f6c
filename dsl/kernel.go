package dsl

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/ir"
)

// The Dst formats.
const (
	FP32 = arch.FP32
	BF16 = arch.BF16
)

// The chips.
var (
	WormholeB0 = arch.WormholeB0
	Blackhole  = arch.Blackhole
)

// A Kernel is a Go function, the C++ symbols to generate from it, and its contract.
// Only Name and Body are required.
type Kernel struct {
	// Name is how commands and reports refer to the kernel.
	Name string
	// Doc opens the header, with the doc comments of the body's Go functions and the contract's bounds.
	Doc string
	// Body computes one row. It is a function such as
	//
	//	func(x Float) Float
	//	func(a, b Int, bits Count) Int
	//	func(x Float, divisor InitFloat) Float
	//
	// Its parameters are one to three operands from Dst (Float, Int, Uint32 or Uint16), then any
	// run-time scalars of the call (Scalar, Count or IntScalar), then any arguments of the init
	// (InitFloat or InitInt). It returns one value of an operand's type. A kernel with
	// integer operands exists only for the Dst format of their width.
	//
	// It runs several times for each chip, format, variant and branch, and must do the same each time.
	// Its result is rounded to the Dst format: see RoundToDst and TruncateToDst.
	Body any
	// Dst and Chip, if set, are the only format and the only chip that the kernel exists for.
	Dst  arch.Format
	Chip *arch.Chip

	Header Header
	// Entry loops over the rows of Dst. By default it is
	// calculate_NAME<APPROXIMATION_MODE, is_fp32_dest_acc_en, ITERATIONS = 8>.
	// With several operands it takes their tiles and the result's; then come the scalars, each a uint32_t.
	// Without FP32Dst among its template parameters, it takes the format from tt-metal's DST_ACCUM_MODE.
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

	trial fitting.Trial // see With
}

// RunsOn reports whether the kernel exists for a chip.
func (k *Kernel) RunsOn(chip *arch.Chip) bool { return k.Chip == nil || k.Chip == chip }

// A Header is the file that a kernel is written to. Kernels may share one.
type Header struct {
	File      string   // by default ckernel_sfpu_NAME.h
	Copyright string   // the SPDX-FileCopyrightText line; "The sfpugen authors" by default
	License   string   // the SPDX-License-Identifier line; Apache-2.0 by default
	Includes  []string // beyond those that the generated code needs
}

// A Function is the kernel's body as a C++ function of vFloat values. It keeps
// its arguments, the caller's other live values and the caller's v_if mask.
// Every template parameter that the body asks about is false in it.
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
	if k.Header.Copyright == "" {
		k.Header.Copyright = "The sfpugen authors"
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
