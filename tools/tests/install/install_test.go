// Package install puts kernels into a copy of the released ttnn, with the proof by its compiler.
package install

import (
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/examples"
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

func request(t *testing.T, tree *metal.Tree, chips []*arch.Chip, declared ...*dsl.Kernel) install.Request {
	return install.Request{Tree: tree, Compiler: metaltest.TTNN(t).Compiler, Kernels: declared, Chips: chips}
}

const effort = 1 << 10 // the contracts have tests of their own

func prepare(t *testing.T, tree *metal.Tree, chips []*arch.Chip, declared ...*dsl.Kernel) (*install.Plan, error) {
	return install.Prepare(t.Context(), request(t, tree, chips, declared...), effort)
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
	metaltest.Slow(t)
	t.Parallel()
	tree := metaltest.CopyTTNN(t)
	before := headersOf(t, tree)
	r := request(t, tree, arch.Chips, examples.Lerp, examples.Hardtanh, examples.MaxInt32, examples.SigmoidLUT)
	r.Different = true
	plan, err := install.Prepare(t.Context(), r, effort)
	must(t, err)
	if slices.ContainsFunc(plan.Differences, func(text string) bool { return !strings.Contains(text, "sigmoid_lut: it takes every input") }) {
		t.Errorf("only the table's sigmoid should leave inputs out: %v", plan.Differences)
	}
	must(t, plan.Apply())
	for _, placed := range plan.Kernels {
		if len(placed.Wrappers) == 0 {
			t.Errorf("%+v: want it to replace an op", placed)
		}
	}
	for _, chip := range arch.Chips {
		for _, dst := range arch.Formats {
			callExamples(t, bench.Build{Tools: metaltest.TTNN(t), Chip: chip, Dst: dst}, tree)
		}
	}
	changes, err := install.Uninstall(t.Context(), tree)
	must(t, err)
	must(t, changes.Apply())
	if changes.Staying != nil || !maps.Equal(headersOf(t, tree), before) {
		t.Errorf("uninstall did not restore the tree; it left %v", changes.Staying)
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
