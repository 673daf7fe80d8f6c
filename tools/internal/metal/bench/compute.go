package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// An Op is C++ statements that call the compute API, such as "exp2_tile_init()" and "exp2_tile(0)".
// They can use the names that a [Call] can.
type Op struct {
	// Include is the op's header, such as "api/compute/eltwise_unary/exp.h". It is empty for compute_kernel_api.h.
	Include    string
	Init, Call string

	matrixUnit bool
}

// ThrottledMatmul has as its init that of a throttled matmul, which rewrites address modes 0 to 6
// and part of the replay buffer. Fused kernels run it between an op's init and its calls.
var ThrottledMatmul = Op{Include: "api/compute/matmul.h", Init: "matmul_init(0, 1)", matrixUnit: true}

// A Build is one compute kernel's settings.
type Build struct {
	Tools *metal.Toolchain
	Chip  *arch.Chip
	Dst   arch.Format
	// FP16 gives the buffers of a 16-bit Dst that format, in place of bf16.
	FP16 bool
	// Approximate is the math_approx_mode of a kernel's configuration, which the API reads as APPROX.
	Approximate bool
	// Pack builds for the pack thread, which runs the wrappers such as silu_tile_pack, and not for the math thread.
	Pack bool
	// Together links all the ops as one program. That is quicker, but an op may then cost more than it would alone.
	Together bool
	// Overlay holds texts that replace or add to the tree's files, by path with slashes from its root.
	Overlay map[string]string
}

// Compile builds the ops as one translation unit, since reading the API takes most of the time, and
// links each by itself, so that it costs what it would in a kernel with no other op.
// If the compiler refuses the unit, the error is a *metal.CompileError.
func (b Build) Compile(ctx context.Context, ops ...Op) ([]*Kernel, error) {
	includes := []string{"api/compute/common.h", "api/compute/compute_kernel_api.h"}
	calls := make([]Call, len(ops))
	for i, op := range ops {
		if op.Include != "" && !slices.Contains(includes, op.Include) {
			includes = append(includes, op.Include)
		}
		calls[i] = Call{Init: op.Init, Call: op.Call, Dst: b.Dst, Approximate: b.Approximate, Rows: TileRows, API: true, MatrixUnit: op.matrixUnit}
	}
	text := b.settings()
	for _, include := range includes {
		text += fmt.Sprintf("#include %q\n", include)
	}
	header := Header{Path: "compute_kernel.h", Text: text, Standalone: true, Apart: !b.Together, Overlay: b.Overlay, Flags: b.flags()}
	return Compile(ctx, b.Tools, b.Chip, header, calls...)
}

func (b Build) flags() (flags []string) {
	if b.Pack {
		flags = []string{"-UTRISC_MATH", "-DTRISC_PACK", "-UCOMPILE_FOR_TRISC", "-DCOMPILE_FOR_TRISC=2"}
	}
	if b.Together { // in a large program the compiler would stop inlining, and it cannot pass a vFloat in a call
		flags = append(flags, "--param=inline-unit-growth=10000")
	}
	return flags
}

// CompileEach is Compile for ops that may not all compile: for each it returns a kernel, or else the compiler's refusal.
func (b Build) CompileEach(ctx context.Context, ops ...Op) ([]*Kernel, []error, error) {
	return Blame(ops, func(ops []Op) ([]*Kernel, error) { return b.Compile(ctx, ops...) })
}

// settings stands for the files that the JIT writes for each kernel: here one whose buffers all hold
// whole tiles of Dst's format. SFPLOADMACRO is switched off, as it is for the vendor's simulator, since it is not modelled.
func (b Build) settings() string {
	var text strings.Builder
	format := "Float16_b"
	if b.Dst.Width() == 32 {
		format = "Float32"
		text.WriteString("#define INP_FLOAT32 1\n")
	} else if b.FP16 {
		format = "Float16"
	}
	thread, processor := "MATH", 3
	if b.Pack {
		thread, processor = "PACK", 4
	}
	fmt.Fprintf(&text, "#define UCK_CHLKC_%s 1\n#define PROCESSOR_INDEX %d\n", thread, processor)
	text.WriteString(`#define PROGRAMMABLE_CORE_TYPE 0
#define NUM_DRAM_BANKS 8
#define NUM_L1_BANKS 64
#define DISABLE_SFPLOADMACRO 1
#define MM_THROTTLE 5
#define DST_SYNC_MODE DstSync::SyncHalf
#include "ckernel.h"
#include "llk_defs.h"
using namespace ckernel;
constexpr MathFidelity MATH_FIDELITY = MathFidelity::HiFi4;
`)
	const buffers = 32
	format = "std::uint8_t(DataFormat::" + format + ")"
	for _, table := range [][2]string{
		{"src_format", format}, {"dst_format", format}, {"tile_num_faces", "4"}, {"num_faces_r_dim", "2"}, {"num_faces_c_dim", "2"},
		{"tile_r_dim", "32"}, {"tile_c_dim", "32"}, {"tile_face_r_dim", "16"}, {"partial_face", "0"}, {"narrow_tile", "0"},
	} {
		fmt.Fprintf(&text, "constexpr std::uint8_t unpack_%s[] = {%s}, pack_%[1]s[] = {%[2]s};\n", table[0], strings.Repeat(table[1]+", ", buffers))
	}
	return text.String()
}
