package chip

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/design"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
)

const (
	modulePath  = "github.com/sfpugen/sfpugen"
	designedULP = 0.6
)

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

var formulas = []struct {
	name, formula, call string
	exact               func(in []float64) float64
}{
	{"quick_gelu", "x*sigmoid(1.702*x)", "ops.quick_gelu(x)", unary(func(x float64) float64 { return x * logistic(1.702*x) })},
	{"gated", "silu(min(x, 7)) * y", "ops.gated(x, y)", binary(func(x, y float64) float64 { return min(x, 7) * logistic(min(x, 7)) * y })},
}

// TestPythonCallsDesignedKernels goes from formulas to Go source, to the Python package, to both chips.
func TestPythonCallsDesignedKernels(t *testing.T) {
	for _, chip := range arch.Chips {
		libraryOf(t, chip) // skip before the search
	}
	out, designed := designAndGenerate(t)
	for _, chip := range arch.Chips {
		t.Run(chip.Name, func(t *testing.T) {
			var calls []pythonCall
			shapes := [][]int{fewTiles, manyTiles}
			for i, f := range formulas {
				for _, shape := range shapes {
					calls = append(calls, interpreted(t, designed[i], dsl.Target{Chip: chip, Dst: arch.BF16}, shape, f.call))
				}
			}
			for i, got := range newSimulator(t, chip).checkPython(t, out, calls) {
				calls[i].checkAgainst(t, got, formulas[i/len(shapes)].exact)
			}
		})
	}
}

// designAndGenerate returns the folder that gen wrote, and the kernels as the search left them.
func designAndGenerate(t *testing.T) (out string, designed []*dsl.Kernel) {
	module := authorsModule(t)
	var files folder.Batch
	for _, f := range formulas {
		answer, err := design.Search(t.Context(), design.Request{Name: f.name, Formula: f.formula, Dst: arch.BF16, Chips: arch.Chips, MaxULP: designedULP})
		must(t, err)
		place, err := design.PlaceFor(filepath.Join(module, "kernels"), f.name, false)
		must(t, err)
		_, err = place.Stage(answer.Design, &files)
		must(t, err)
		designed = append(designed, answer.Design.Kernel)
	}
	must(t, files.Commit())
	gen := exec.CommandContext(t.Context(), "go", "run", modulePath+"/tools/sfpugen", "gen", "-python", "-o", "out", "./kernels")
	gen.Dir = module
	if log, err := gen.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return filepath.Join(module, "out"), designed
}

// authorsModule makes a Go module that takes sfpugen from this checkout.
func authorsModule(t *testing.T) string {
	dir := t.TempDir()
	checkout, err := filepath.Abs("../../..")
	must(t, err)
	author := "module example.com/author\nrequire " + modulePath + " v0.0.0\nreplace " + modulePath + " => " + strconv.Quote(checkout)
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(checkout, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.Replace(string(text), "module "+modulePath, author, 1)), 0o600))
	}
	return dir
}

// checkAgainst holds a reply to the formula itself, on operands of an ordinary size.
func (c pythonCall) checkAgainst(t *testing.T, got pythonTensor, exact func([]float64) float64) {
	t.Helper()
	for i, word := range got.Words {
		in, ordinary := make([]float64, len(c.Operands)), true
		for j, operand := range c.Operands {
			in[j] = number(operand.Words[i])
			ordinary = ordinary && math.Abs(in[j]) > 1e-9 && math.Abs(in[j]) < 100
		}
		if ordinary && !near(number(word), exact(in), designedULP, arch.BF16) {
			t.Fatalf("%s gives %v at %v, for %v", c.Expression, number(word), in, exact(in))
		}
	}
}
