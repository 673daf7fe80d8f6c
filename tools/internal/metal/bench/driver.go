// Package bench calls into any SFPU header, generated or hand-written: it
// compiles the call with the real compiler, runs the RISC-V code, and hands the
// instruction stream to the interpreter.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// A Header is the C++ under test.
type Header struct {
	// Path is a file, or the name of a header that the toolchain has. With Text it only names that text in messages.
	Path string
	Text string
	// Standalone includes the header before any other. Otherwise it comes
	// after what a compute kernel would have declared by then.
	Standalone bool

	Others      map[string]string // texts that come before the toolchain's headers of the same name
	Overlay     map[string]string // texts that replace or add to the tree's files, by path from its root
	IncludeDirs []string
	Flags       []string
	// Apart links each call as a program of its own, which takes a little longer. The compiler inlines and specialises
	// less when calls share a function, so only then does each cost what it would in a kernel by itself.
	Apart bool
}

// A Call is an init and a call of a kernel, as C++ statements in namespace ckernel::sfpu.
// Both can use these constants and run-time values:
//
//	A, APPROXIMATION_MODE   Approximate
//	F, is_fp32_dest_acc_en  whether Dst is fp32
//	N, ITERATIONS           Rows
//	in0, in1, in2, out      tile indices
//	param, param1, ...      the run-time scalars
type Call struct {
	Init, Call  string
	Dst         arch.Format
	Rows        int // zero means arch.RowsPerCall
	Approximate bool
	// API puts the statements outside any namespace, where a compute kernel has them.
	API bool
	// MatrixUnit marks code for the matrix unit. Only its changes to Dst addressing and to the replay buffer are modelled.
	MatrixUnit bool
}

// Compile builds one translation unit and returns a Kernel for each call.
// The JIT's constants APPROX and DST_ACCUM_MODE, which a header may read, are those of the first call.
// If the compiler refuses the unit, the error is a *metal.CompileError.
func Compile(ctx context.Context, tools *metal.Toolchain, chip *arch.Chip, header Header, calls ...Call) ([]*Kernel, error) {
	unit := metal.Unit{Chip: chip, Headers: map[string]string{}, Overlay: header.Overlay, IncludeDirs: header.IncludeDirs, Flags: header.Flags}
	for name, text := range header.Others {
		unit.Headers[name] = text
	}
	include, err := header.place(&unit)
	if err != nil {
		return nil, err
	}
	var source strings.Builder
	first := append(slices.Clone(calls), Call{Dst: arch.Formats[0]})[0]
	fmt.Fprintf(&source, "constexpr bool APPROX = %t, DST_ACCUM_MODE = %t;\n", first.Approximate, first.Dst.Width() == 32)
	if !header.Standalone {
		source.WriteString(computeKernelContext)
	}
	fmt.Fprintf(&source, "#include \"%s\"\n#include <cstdint>\n", include)
	kernels := make([]*Kernel, len(calls))
	for i, call := range calls {
		call.Rows = cmp.Or(call.Rows, arch.RowsPerCall)
		k := &Kernel{Chip: chip, Call: call, tree: tools.Tree, index: i}
		call.write(&source, k.symbol("init"), "init", call.Init)
		call.write(&source, k.symbol("call"), "call", call.Call)
		if i == 0 || header.Apart {
			unit.Programs = append(unit.Programs, nil)
		}
		last := &unit.Programs[len(unit.Programs)-1]
		kernels[i], *last = k, append(*last, k.symbol("init"), k.symbol("call"))
	}
	unit.Source = source.String()
	programs, err := tools.Build(ctx, unit)
	if err != nil {
		return nil, err
	}
	for i, k := range kernels {
		k.Program = programs[min(i, len(programs)-1)]
	}
	return kernels, nil
}

// computeKernelContext is what hand-written headers use without including it.
const computeKernelContext = `#include <limits>
#include "ckernel.h"
#include "ckernel_defs.h"
#include "cmath_common.h"
#include "sfpi.h"
#include "sfpu/ckernel_sfpu_converter.h"
using namespace sfpi;
`

// place makes the header visible to the unit, and returns the name to include.
func (h Header) place(unit *metal.Unit) (string, error) {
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

// ParamName is how a Call names a run-time scalar.
func ParamName(index int) string {
	if index == 0 {
		return "param"
	}
	return fmt.Sprint("param", index)
}

// write defines one probe. no_icf stops the compiler from merging it with an equal one.
func (c Call) write(source *strings.Builder, symbol, label, code string) {
	names, scope := []string{"in0", "in1", "in2", "out"}, "namespace ckernel::sfpu"
	for i := range len(Args{}.Params) {
		names = append(names, ParamName(i))
	}
	if c.API {
		scope = `extern "C"`
	}
	fmt.Fprintf(source, `%s { extern "C" [[gnu::no_icf]] void %s(std::uint32_t %s) {
constexpr bool A = %t, APPROXIMATION_MODE = A, F = %t, is_fp32_dest_acc_en = F;
constexpr int N = %d, ITERATIONS = N;
#line 1 "<%s>"
%s
;}}
`, scope, symbol, strings.Join(names, ", std::uint32_t "), c.Approximate, c.Dst.Width() == 32, c.Rows, label, code)
}
