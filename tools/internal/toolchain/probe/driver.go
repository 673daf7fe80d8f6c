// Package probe calls into any SFPU header, generated or hand-written: it
// compiles the call with the real compiler, runs the RISC-V code, and hands the
// instruction stream to the interpreter.
package probe

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
)

// A Header is the C++ under test.
type Header struct {
	// Path is a file, or the name of a header that the toolchain has. With Text it only names that text in messages.
	Path string
	Text string
	// Standalone includes the header before anything else. Otherwise it comes
	// after what a compute kernel would have declared by then.
	Standalone bool

	Others      map[string]string // texts that come before the toolchain's headers of the same name
	IncludeDirs []string
	Flags       []string
}

// A Call is an init and a call of a kernel, as C++ statements in namespace ckernel::sfpu.
// Both can use these constants, and Call also the run-time values:
//
//	A, APPROXIMATION_MODE   Approximate
//	F, is_fp32_dest_acc_en  whether Dst is fp32
//	N, ITERATIONS           Rows
//	in0, in1, out           tile indices
//	param                   the run-time scalar
type Call struct {
	Init, Call  string
	Dst         arch.Format
	Rows        int // zero means arch.RowsPerCall
	Approximate bool
}

// Compile builds one translation unit and returns a Kernel for each call.
// If the compiler refuses the unit, the error is a *toolchain.CompileError.
//
// The compiler inlines less when several calls share a function, so measure code size one call at a time.
func Compile(ctx context.Context, tools *toolchain.Toolchain, chip *arch.Chip, header Header, calls ...Call) ([]*Kernel, error) {
	unit := toolchain.Unit{Chip: chip, Headers: map[string]string{}, IncludeDirs: header.IncludeDirs, Flags: header.Flags}
	for name, text := range header.Others {
		unit.Headers[name] = text
	}
	include, err := header.place(&unit)
	if err != nil {
		return nil, err
	}
	var source strings.Builder
	if !header.Standalone {
		fmt.Fprintf(&source, computeKernelContext, len(calls) > 0 && calls[0].Approximate, len(calls) > 0 && calls[0].Dst == arch.FP32)
	}
	fmt.Fprintf(&source, "#include \"%s\"\n#include <cstdint>\nnamespace ckernel::sfpu {\n", include)
	kernels := make([]*Kernel, len(calls))
	for i, call := range calls {
		call.Rows = cmp.Or(call.Rows, arch.RowsPerCall)
		k := &Kernel{Chip: chip, Call: call, initSymbol: fmt.Sprint("sfpugen_init_", i), callSymbol: fmt.Sprint("sfpugen_call_", i)}
		call.write(&source, k.initSymbol+"()", "init", call.Init)
		call.write(&source, k.callSymbol+"(std::uint32_t in0, std::uint32_t in1, std::uint32_t out, std::uint32_t param)", "call", call.Call)
		kernels[i] = k
	}
	unit.Source = source.String() + "}\n"
	program, err := tools.Build(ctx, unit)
	if err != nil {
		return nil, err
	}
	for _, k := range kernels {
		k.Program = program
	}
	return kernels, nil
}

// computeKernelContext is what hand-written headers use without including it.
const computeKernelContext = `constexpr bool APPROX = %t, DST_ACCUM_MODE = %t;
#include <limits>
#include "ckernel.h"
#include "ckernel_defs.h"
#include "cmath_common.h"
#include "sfpi.h"
#include "sfpu/ckernel_sfpu_converter.h"
using namespace sfpi;
`

// place makes the header visible to the unit, and returns the name to include.
func (h Header) place(unit *toolchain.Unit) (string, error) {
	include := cmp.Or(h.Path, "header.h")
	if h.Text != "" {
		include = filepath.Base(include)
		unit.Headers[include] = h.Text
	} else if info, err := os.Stat(h.Path); err == nil {
		if !info.Mode().IsRegular() {
			return "", fmt.Errorf("%s is not a header file", h.Path)
		}
		if include, err = filepath.Abs(h.Path); err != nil {
			return "", err
		}
	}
	if strings.ContainsAny(include, "\"\n\r") {
		return "", fmt.Errorf("cannot include %q: its path has a quote or a line break", include)
	}
	return include, nil
}

// write defines one probe. noipa stops the compiler from merging it with an equal one.
func (c Call) write(source *strings.Builder, signature, label, code string) {
	fmt.Fprintf(source, `extern "C" [[gnu::externally_visible, gnu::noipa]] void %s {
constexpr bool A = %t, APPROXIMATION_MODE = A, F = %t, is_fp32_dest_acc_en = F;
constexpr int N = %d, ITERATIONS = N;
#line 1 "<%s>"
%s
;}
`, signature, c.Approximate, c.Dst == arch.FP32, c.Rows, label, code)
}
