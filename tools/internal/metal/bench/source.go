package bench

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// unit writes a compute kernel with two functions for each kernel.
func (b Build) unit(kernels []*Kernel) (unit metal.Unit, err error) {
	// The JIT writes these for each program, and older trees include them. The settings stand for the first.
	const program = "inline void kernel_main() {}\n"
	unit = metal.Unit{Chip: b.Chip, Overlay: b.Overlay, Headers: map[string]string{"chlkc_descriptors.h": "", "chlkc_math.cpp": program, "chlkc_pack.cpp": program}}
	if b.Pack {
		unit.Flags = []string{"-UTRISC_MATH", "-DTRISC_PACK", "-UCOMPILE_FOR_TRISC", "-DCOMPILE_FOR_TRISC=2"}
	}
	if b.NoAutomaticReplay {
		unit.Flags = append(unit.Flags, "-mno-tt-tensix-optimize-replay")
	}
	unit.Source = b.settings()
	if b.Header != nil {
		err = b.Header.include(&unit)
	} else {
		unit.Source += libraryContext + "#include \"api/compute/common.h\"\n#include \"api/compute/compute_kernel_api.h\"\n"
	}
	attributes := "gnu::no_icf" // or the compiler would merge equal functions
	if b.Together && b.Header == nil {
		// In a large program the compiler would stop inlining. It can pass neither a vFloat nor a constant in a call,
		// and its errors would not say whose call it was.
		attributes += ", gnu::flatten"
	}
	var includes []string
	var functions strings.Builder
	for i, k := range kernels {
		if k.Include != "" && !slices.Contains(includes, k.Include) {
			includes, unit.Source = append(includes, k.Include), unit.Source+fmt.Sprintf("#include %q\n", k.Include)
		}
		k.index = i
		functions.WriteString(k.function(attributes, "init", k.Init) + k.function(attributes, "call", k.Call))
		if i == 0 || !b.Together {
			unit.Programs = append(unit.Programs, nil)
		}
		last := &unit.Programs[len(unit.Programs)-1]
		*last = append(*last, k.symbol("init"), k.symbol("call"))
	}
	unit.Source += "#include <cstdint>\n" + functions.String()
	return unit, err
}

// The numbers of tt-metal's DataFormat, which is not yet declared where the JIT's tables stand.
const formatFP32, formatFP16, formatBF16 = 0, 1, 5

// settings stands for the files that the JIT writes for each kernel: here one whose buffers all hold whole tiles of Dst's format.
func (b Build) settings() string {
	wide, format, thread, processor := b.Dst.Width() == 32, formatBF16, "MATH", 3
	if wide {
		format = formatFP32
	} else if b.FP16 {
		format = formatFP16
	}
	if b.Pack {
		thread, processor = "PACK", 4
	}
	text := fmt.Sprintf("constexpr bool APPROX = %t, DST_ACCUM_MODE = %t;\n", b.Approximate, wide)
	if b.Header != nil && b.Header.NoJIT {
		return text
	}
	text += fmt.Sprintf(`#define UCK_CHLKC_%s 1
#define PROCESSOR_INDEX %d
#define PROGRAMMABLE_CORE_TYPE 0
#define NUM_DRAM_BANKS 8
#define NUM_L1_BANKS 64
#define MM_THROTTLE 5
#define DST_SYNC_MODE DstSync::SyncHalf
`, thread, processor)
	if wide && !b.NoInpFloat32 {
		text += "#define INP_FLOAT32 1\n"
	}
	if !b.LoadMacros { // as for the vendor's simulator
		text += "#define DISABLE_SFPLOADMACRO 1\n"
	}
	const buffers = 32
	tables := map[string]int{
		"src_format": format, "dst_format": format, "tile_num_faces": 4, "num_faces_r_dim": 2, "num_faces_c_dim": 2,
		"tile_r_dim": 32, "tile_c_dim": 32, "tile_face_r_dim": 16, "partial_face": 0, "narrow_tile": 0,
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		text += fmt.Sprintf("constexpr unsigned char unpack_%s[] = {%s}, pack_%[1]s[] = {%[2]s};\n", name, strings.Repeat(fmt.Sprint(tables[name], ", "), buffers))
	}
	return text
}

// libraryContext is the part of the JIT's settings that needs the LLK's types.
const libraryContext = `#include "ckernel.h"
#include "llk_defs.h"
using namespace ckernel;
constexpr MathFidelity MATH_FIDELITY = MathFidelity::HiFi4;
`

// headerContext is what hand-written headers use without including it. The compute
// API itself would bring in the tree's own kernels, whose names such a header may share.
const headerContext = libraryContext + `#include <limits>
#include "ckernel_defs.h"
#include "cmath_common.h"
#include "sfpi.h"
#include "sfpu/ckernel_sfpu_converter.h"
using namespace sfpi;
`

func (h *Header) include(unit *metal.Unit) error {
	maps.Copy(unit.Headers, h.Others)
	unit.Flags = append(unit.Flags, h.Flags...)
	name := cmp.Or(h.Path, "header.h")
	if h.Text != "" {
		name = filepath.Base(name)
		unit.Headers[name] = h.Text
	} else if info, err := os.Stat(h.Path); err == nil {
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a header file", h.Path)
		}
		if name, err = filepath.Abs(h.Path); err != nil {
			return err
		}
	}
	if strings.ContainsAny(name, "\"\n\r") {
		return fmt.Errorf("cannot include %q: its path has a quote or a line break", name)
	}
	if !h.Standalone {
		unit.Source += headerContext
	}
	unit.Source, unit.IncludeDirs = unit.Source+"#include \""+name+"\"\n", h.IncludeDirs
	return nil
}

// function defines the init or the call.
func (k *Kernel) function(attributes, part, code string) string {
	scope := "namespace ckernel::sfpu"
	if k.wrapped {
		scope = `extern "C"`
	}
	return fmt.Sprintf(`%s { extern "C" [[%s]] void %s(std::uint32_t %s) {
constexpr bool A = %t, APPROXIMATION_MODE = A, F = %t, is_fp32_dest_acc_en = F;
constexpr int N = %d, ITERATIONS = N;
{ %s
#line 1 "<%s>"
%s
;}}}
`, scope, attributes, k.symbol(part), strings.Join(argNames, ", std::uint32_t "), k.Approximate, k.Dst.Width() == 32, k.Rows, k.constants, part, code)
}

// argNames are in the order of Args.words.
var argNames = append([]string{"in0", "in1", "in2", "out"}, ParamNames(len(Args{}.Params))...)

// ParamNames returns an Op's names for its first few scalars.
func ParamNames(count int) (names []string) {
	for i := range count {
		names = append(names, strings.TrimSuffix(fmt.Sprint("param", i), "0"))
	}
	return names
}

// Fixed makes the tile numbers and scalars constants, as they are in ttnn.
func (op Op) Fixed(args Args) Op {
	for i, word := range args.words() {
		op.constants += fmt.Sprintf("constexpr std::uint32_t %s = %#x; ", argNames[i], word)
	}
	return op
}

// takes reports whether the call uses a run-time value, or a constant such as N, by a name that matches the pattern.
func (op Op) takes(pattern string) bool {
	return op.constants == "" && regexp.MustCompile(`\b(`+pattern+`)\b`).MatchString(op.Call)
}
