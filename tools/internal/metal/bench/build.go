// Package bench compiles anyone's C++ for the SFPU as ttnn would, runs the RISC-V code to get the
// instructions that it issues, and runs those on the interpreter under one rule on shared state.
//
// A [Build] compiles each [Op] to a [Kernel]. [Kernel.Try] is the one way to run it and see what
// it breaks. [Kernel.Replaces] and [Kernel.Audit] make such trials of our own code and of others'.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// An Op is an init and a call, as C++ statements such as "exp2_tile_init()" and "exp2_tile(in0)".
// Each becomes one function, whatever number of calls it holds, and can use these names:
//
//	A, APPROXIMATION_MODE   Approximate, of the op or of the build
//	F, is_fp32_dest_acc_en  whether Dst is fp32
//	N, ITERATIONS           Rows
//	in0, in1, in2, out      tile numbers, at run time
//	param, param1, ...      the scalars, at run time
type Op struct {
	// Include is the op's header, such as "api/compute/eltwise_unary/exp.h". It is empty for compute_kernel_api.h.
	Include    string
	Init, Call string
	// Rows is zero for a whole tile through the compute API, and for arch.RowsPerCall of a Header.
	Rows        int
	Approximate bool

	constants  string // declarations that hide the run-time values
	matrixUnit bool   // only its changes to Dst addressing and to the replay buffer are modelled
}

// A Build is one compute kernel's settings.
type Build struct {
	Tools *metal.Toolchain
	Chip  *arch.Chip
	Dst   arch.Format
	// FP16 gives the buffers of a 16-bit Dst that format, in place of bf16.
	FP16 bool
	// NoInpFloat32 leaves INP_FLOAT32 undefined with an fp32 Dst, as every kernel does but ttnn's elementwise ones on fp32 tensors.
	NoInpFloat32 bool
	// Approximate is the math_approx_mode of a kernel's configuration, which the API reads as APPROX.
	Approximate bool
	// Pack builds for the pack thread, which runs the wrappers such as silu_tile_pack, and not for the math thread.
	Pack bool
	// LoadMacros lets ops use SFPLOADMACRO, as they do on a card. Those that do cannot be run.
	LoadMacros bool
	// NoAutomaticReplay stops the compiler from using the replay buffer where the source does not.
	NoAutomaticReplay bool
	// Together links all the ops as one program, which is quicker. Every call is then inlined,
	// so an op may cost other than in a kernel by itself.
	Together bool
	// Overlay holds texts that replace or add to the tree's files, by path with slashes from its root.
	Overlay map[string]string
	// Header takes the place of the compute API. The ops are then in namespace ckernel::sfpu, with no wrapper around them.
	Header *Header
}

// A Header is C++ whose functions are called directly.
type Header struct {
	// Path is a file, or the name of a header that the tree has. With Text it only names that text in messages.
	Path, Text string
	// Standalone includes it before any other. Otherwise it comes after what a compute kernel would have declared by then.
	Standalone bool
	// NoJIT leaves out all the JIT's settings but APPROX and DST_ACCUM_MODE, as another build system might.
	NoJIT       bool
	Others      map[string]string // texts that come before the tree's headers of the same name
	IncludeDirs []string
	Flags       []string // after the JIT's
}

// Compile builds the ops as one translation unit, since reading the tree's headers takes
// most of the time. If the compiler refuses it, the error is a *metal.CompileError.
func (b Build) Compile(ctx context.Context, ops ...Op) ([]*Kernel, error) {
	kernels := make([]*Kernel, len(ops))
	for i, op := range ops {
		kernels[i] = b.kernel(op)
	}
	if err := b.link(ctx, kernels); err != nil {
		return nil, err
	}
	return kernels, nil
}

// CompileEach is Compile for ops that may not all compile. Each that does not has a Refusal.
func (b Build) CompileEach(ctx context.Context, ops ...Op) (kernels []*Kernel, err error) {
	for _, op := range ops {
		k := b.kernel(op)
		if !slices.Contains(b.Tools.Tree.Chips(), b.Chip) {
			k.Refusal = fmt.Errorf("the tree has no kernels for %s", b.Chip)
		} else if op.Include != "" && b.Overlay == nil && b.Tools.Tree.Find(b.Chip, op.Include) == "" {
			k.Refusal = fmt.Errorf("the tree has no %s", op.Include)
		}
		kernels = append(kernels, k)
	}
	if hopeful := slices.DeleteFunc(slices.Clone(kernels), func(k *Kernel) bool { return k.Refusal != nil }); len(hopeful) > 0 {
		err = blame(hopeful, true, func(some []*Kernel) error { return b.link(ctx, some) })
	}
	return kernels, err
}

// blame links some kernels together. If the compiler refuses, it drops those that the errors name, or else halves them,
// until each has a program or a refusal.
func blame(kernels []*Kernel, all bool, link func([]*Kernel) error) error {
	err := link(kernels)
	if refusal, is := errors.AsType[*metal.CompileError](err); is && len(kernels) > 1 {
		switch rest := refuseNamed(kernels, refusal); {
		case len(rest) == 0:
			return nil
		case len(rest) < len(kernels):
			return blame(rest, false, link)
		}
		if err = nil; all { // the fault may lie in the headers, whatever is called
			err = link(nil)
		}
		if half := len(kernels) / 2; err == nil {
			return errors.Join(blame(kernels[:half], false, link), blame(kernels[half:], false, link))
		}
	}
	if _, is := errors.AsType[*metal.CompileError](err); !is {
		return err
	}
	for _, k := range kernels {
		k.Refusal = err
	}
	return nil
}

// refuseNamed gives each error that the compiler found inside a kernel's functions to that kernel, and returns the others.
func refuseNamed(kernels []*Kernel, refusal *metal.CompileError) (rest []*Kernel) {
	for _, k := range kernels {
		inside := regexp.MustCompile(`(?:` + k.symbol("init") + "|" + k.symbol("call") + `)'.*\n(.*: error: .*)`)
		if found := inside.FindStringSubmatch(refusal.Output); found != nil {
			k.Refusal = &metal.CompileError{Tool: refusal.Tool, Output: found[1]}
		} else {
			rest = append(rest, k)
		}
	}
	return rest
}

func (b Build) kernel(op Op) *Kernel {
	if b.Header != nil {
		op.Rows = cmp.Or(op.Rows, arch.RowsPerCall)
	}
	op.Rows, op.Approximate = cmp.Or(op.Rows, TileRows), op.Approximate || b.Approximate
	return &Kernel{Op: op, Chip: b.Chip, Dst: b.Dst, tools: b.Tools, wrapped: b.Header == nil}
}

// link gives each kernel its program.
func (b Build) link(ctx context.Context, kernels []*Kernel) error {
	unit, err := b.unit(kernels)
	if err != nil {
		return err
	}
	programs, err := b.Tools.Build(ctx, unit)
	if err != nil {
		return err
	}
	for i, k := range kernels {
		k.Program = programs[min(i, len(programs)-1)]
	}
	return nil
}
