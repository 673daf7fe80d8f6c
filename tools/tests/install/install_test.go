// Package install puts kernels into a copy of the released ttnn, with the proof by its compiler.
package install

import (
	"io/fs"
	"maps"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/examples"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/install"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func prepare(t *testing.T, tree *metal.Tree, chips []*arch.Chip, declared ...*dsl.Kernel) (*install.Plan, error) {
	t.Helper()
	compiled, err := compile.All(declared, chips, compile.Options{})
	must(t, err)
	const effort = 1 << 10 // the contracts have tests of their own
	return install.Prepare(t.Context(), install.Request{Tree: tree, Compiler: metaltest.TTNN(t).Compiler, Kernels: compiled}, effort)
}

const unary = "api/compute/eltwise_unary/"

// exampleCalls are written as a compute kernel would write them, and take nothing from the install's own reading of the tree.
var exampleCalls = []struct {
	op       bench.Op
	number   ir.Number
	operands []float64
	want     float64
}{
	{
		bench.Op{Init: "sigmoid_tile_init<true>()", Call: "sigmoid_tile<VectorMode::RC, true>(0)"},
		ir.Real, []float64{-1}, 0.265625, // tt-metal's gives 0.28125
	},
	{
		bench.Op{Include: unary + "lerp.h", Init: "lerp_tile_init()", Call: "lerp_tile<DataFormat::Float32>(0, 1, 2, 0)"},
		ir.Real, []float64{1, 5, 0.75}, 4,
	},
	{
		bench.Op{Include: unary + "hardtanh.h", Init: "hardtanh_tile_init()", Call: "hardtanh_tile(0, 0xbf800000, 0x40200000)"},
		ir.Real, []float64{7}, 2.5,
	},
	{
		bench.Op{Include: unary + "hardtanh.h", Init: "hardtanh_tile_init()", Call: "hardtanh_tile(0, 0xbf800000, 0x40200000)"},
		ir.Real, []float64{math.NaN()}, math.NaN(), // tt-metal's gives a limit
	},
	{
		bench.Op{Include: "api/compute/binary_max_min.h", Init: "binary_max_int32_tile_init()", Call: "binary_max_int32_tile(0, 1, 0)"},
		ir.Int32, []float64{math.MinInt32, 5}, 5,
	},
	{
		bench.Op{Include: "api/compute/binary_max_min.h", Init: "binary_min_int32_tile_init()", Call: "binary_min_int32_tile(0, 1, 0)"},
		ir.Int32, []float64{-7, 5}, -7, // this one is not replaced
	},
}

func TestExamples(t *testing.T) {
	t.Parallel()
	tree := metaltest.CopyTTNN(t)
	before := headersOf(t, tree)
	plan, err := prepare(t, tree, arch.Chips, examples.Lerp, examples.Hardtanh, examples.MaxInt32, examples.SigmoidLUT)
	must(t, err)
	must(t, plan.Apply())
	for _, placed := range plan.Kernels {
		if len(placed.Wrappers) == 0 || placed.Narrowed {
			t.Errorf("%+v: want it to replace an op, as it is", placed)
		}
	}
	for _, chip := range arch.Chips {
		for _, dst := range arch.Formats {
			callExamples(t, bench.Build{Tools: metaltest.TTNN(t), Chip: chip, Dst: dst}, tree)
		}
	}
	changes, staying, err := install.Uninstall(t.Context(), tree)
	must(t, err)
	must(t, changes.Apply())
	if staying != nil || !maps.Equal(headersOf(t, tree), before) {
		t.Errorf("uninstall did not restore the tree; it left %v", staying)
	}
}

func callExamples(t *testing.T, upstream bench.Build, installed *metal.Tree) {
	build := upstream
	build.Tools = &metal.Toolchain{Compiler: upstream.Tools.Compiler, Tree: installed}
	var ops []bench.Op
	for _, c := range exampleCalls {
		ops = append(ops, c.op)
	}
	built, err := build.Compile(t.Context(), ops...)
	must(t, err)
	for i, c := range exampleCalls {
		if c.number == ir.Int32 && build.Dst != arch.FP32 {
			continue
		}
		for _, word := range run(t, built[i], c.number, c.operands) {
			if got := ulp.Value(c.number, word); got != c.want && !(math.IsNaN(got) && math.IsNaN(c.want)) {
				t.Fatalf("%v, %v: %s gives %v for %v, want %v", build.Chip, build.Dst, c.op.Call, got, c.operands, c.want)
			}
		}
	}

	theirSigmoid, err := upstream.Compile(t.Context(), ops[0])
	must(t, err)
	theirs, err := theirSigmoid[0].Cost(bench.ArgsFor())
	must(t, err)
	ours, err := built[0].Cost(bench.ArgsFor())
	must(t, err)
	t.Logf("%v, %v: the table's sigmoid takes %.2f tile cycles, and tt-metal's %.2f", build.Chip, build.Dst, ours.TileCycles, theirs.TileCycles)
	if ours.TileCycles > theirs.TileCycles {
		t.Error("ours is slower")
	}
}

// run fills a tile with each operand, and returns the tile of results.
func run(t *testing.T, k *bench.Kernel, number ir.Number, operands []float64) []uint32 {
	t.Helper()
	machine := bench.NewMachine(k.Chip, k.Dst, arch.Lanes)
	for tile, value := range operands {
		words := []uint32{ulp.Word(number, value)}
		interp.ToRow(number, words)
		machine.SetTile(tile, words)
	}
	_, err := machine.Init(k, bench.ArgsFor())
	must(t, err)
	_, err = machine.Call(k, bench.ArgsFor())
	must(t, err)
	results := machine.Tile(0)
	interp.FromRow(number, results)
	return results
}

func headersOf(t *testing.T, tree *metal.Tree) map[string]string {
	t.Helper()
	texts, folder := map[string]string{}, os.DirFS(tree.Path("tt_metal/hw"))
	must(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		texts[name] = string(text)
		return err
	}))
	return texts
}

var oneChip = []*arch.Chip{arch.Blackhole}

func cubic(x dsl.Float) dsl.Float { return dsl.Horner(x, 0.11, 0.33, 0.77, 0.99) }

func TestAKernelKeepsOffWhatTheOpDoes(t *testing.T) {
	t.Parallel()
	tree := metaltest.TTNN(t).Tree
	plan, err := prepare(t, tree, oneChip,
		dsl.Define(dsl.Kernel{Name: "without_constants", Body: cubic, Replaces: dsl.Op{Function: "calculate_abs"}}),
		dsl.Define(dsl.Kernel{Name: "borrowing", Body: cubic, Replaces: dsl.Op{Function: "calculate_cube_root"}}))
	must(t, err)
	for _, placed := range plan.Kernels {
		text := plan.Overlay()[metal.KernelFolder(placed.Chip)+"/sfpugen_"+placed.Kernel+".h"]
		if borrows := placed.Kernel == "borrowing"; placed.Narrowed == borrows || strings.Contains(text, "vConstIntPrgm") != borrows {
			t.Errorf("got %+v, with\n%s", placed, text)
		}
	}
}

func TestLog2LeavesFP16ToTTMetal(t *testing.T) {
	t.Parallel()
	tools := metaltest.TTNN(t)
	plan, err := prepare(t, tools.Tree, arch.Chips, kernels.Log2)
	must(t, err)
	log2 := bench.Op{Init: "log_with_base_tile_init()", Call: "log_with_base_tile<false, true>(0, 0x3fb8aa3b)"}
	for _, chip := range arch.Chips {
		call := func(fp16 bool, x float64) float64 {
			built, err := bench.Build{Tools: tools, Chip: chip, Dst: arch.BF16, FP16: fp16, Overlay: plan.Overlay()}.Compile(t.Context(), log2)
			must(t, err)
			return ulp.Value(ir.Real, run(t, built[0], ir.Real, []float64{x})[0])
		}
		// tt-metal's kernel loses the NaN of a negative number, which tells the two apart.
		if ours, theirs := call(false, -1), call(true, -1); !math.IsNaN(ours) || math.IsNaN(theirs) {
			t.Errorf("%v: log2(-1) is %v in bf16 and %v in fp16; want our NaN, and then tt-metal's result", chip, ours, theirs)
		}
	}
}

func TestWhatOnlyTheCompilerShows(t *testing.T) {
	replacingAbs := dsl.Kernel{Name: "mine", Body: cubic, Replaces: dsl.Op{Function: "calculate_abs"}}
	for _, c := range []struct {
		name    string
		kernel  dsl.Kernel
		spoil   func(*testing.T, *metal.Tree)
		refusal string
	}{
		{name: "a header that is missing", refusal: "would no longer compile",
			kernel: dsl.Kernel{Name: "mine", Body: cubic, Header: dsl.Header{Includes: []string{"absent.h"}}}},
		{name: "one kernel for two functions", refusal: "are different functions in this tree",
			kernel: dsl.Kernel{Name: "mine", Body: cubic, NoInit: true, Replaces: dsl.Op{Function: "calculate_log"}}},
		{name: "a wrapper that works otherwise", refusal: "where the interpreter gives", kernel: replacingAbs, spoil: skipWholeTileCalls},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			tree := metaltest.TTNN(t).Tree
			if c.spoil != nil {
				tree = metaltest.CopyTTNN(t)
				c.spoil(t, tree)
			}
			if _, err := prepare(t, tree, oneChip, dsl.Define(c.kernel)); err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("got %v, want %q", err, c.refusal)
			}
		})
	}
}

// skipWholeTileCalls makes a tree whose wrappers do nothing for VectorMode::None, which redirects rely on.
func skipWholeTileCalls(t *testing.T, tree *metal.Tree) {
	name := tree.Find(arch.Blackhole, "llk_math_eltwise_sfpu_common.h")
	text, err := os.ReadFile(name)
	must(t, err)
	must(t, os.WriteFile(name, []byte(strings.Replace(string(text), "std::forward<Callable>(sfpu_func)(std::forward<Args>(args)...);", "", 1)), 0o600))
}
