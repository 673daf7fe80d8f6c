package python_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/python"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func packageOf(kernels ...Kernel) ([]emit.File, error) {
	var defined []*Kernel
	for _, k := range kernels {
		defined = append(defined, Define(k))
	}
	return python.Package(must(emit.Headers(must(compile.All(defined, arch.Chips, compile.Options{})))), nil)
}

type described struct{ Signature, Doc string }

// imported returns what Python makes of the kernels' functions.
func imported(t *testing.T, kernels ...Kernel) (functions map[string]described) {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("skipped: there is no python3")
	}
	dir := t.TempDir()
	for _, file := range must(packageOf(kernels...)) {
		if err := folder.WriteFile(filepath.Join(dir, file.Path), file.Text); err != nil || !folder.Generated(file.Text) {
			t.Fatalf("%s is not there, or has no marker: %v", file.Path, err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "python3", "-W", "error", "testdata/describe.py")
	cmd.Env = append(cmd.Environ(), "PYTHONPATH="+dir)
	if out, err := cmd.CombinedOutput(); err != nil || json.Unmarshal(out, &functions) != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return functions
}

func TestSignatures(t *testing.T) {
	fast := Flag("FAST").Or("true")
	functions := imported(t,
		Kernel{Name: "lambda", Body: func(in, None Float, _, from Scalar, in_ Count, output_tensor InitFloat) Float { //nolint:revive,staticcheck // the names are the test
			return Mad(Mad(in, None, from.Float()), in_.Int().AsFloat(), output_tensor.Float)
		}},
		Kernel{Name: "lambda_", Body: func(α Float, _scale Scalar) Float { return Mul(α, _scale.Float()) }},
		Kernel{Name: "ttnn", Body: func(a Float, unread Scalar) Float { return Abs(a) }},
		Kernel{Name: "__getattr__", Entry: Symbol{Template: []TemplateParam{Approximation, FP32Dst, fast, KnownBF16}}, Body: func(a Float) Float {
			if a.Template(fast) && a.Template(KnownBF16) {
				return a
			}
			return Abs(a)
		}},
	)
	for name, want := range map[string]string{
		"lambda__":     "(in__: ttnn.Tensor, None_: ttnn.Tensor, from_: float, in_: int, output_tensor_: float, *, memory_config",
		"lambda_":      "(u03b1: ttnn.Tensor, u_scale: float, *, memory_config",
		"ttnn_":        "(a: ttnn.Tensor, unread: float, *, memory_config",
		"u__getattr__": "(a: ttnn.Tensor, *, fast: bool = True, memory_config",
	} {
		if got := strings.ReplaceAll(functions[name].Signature, "'", ""); !strings.HasPrefix(got, want) {
			t.Errorf("%s has the signature %q, want %q", name, got, want)
		}
	}
}

func TestDocstring(t *testing.T) {
	const text = `"""; raise SystemExit('\N') # {{.}} ≤ ` + "\x00\u202e\\"
	got := imported(t, Kernel{
		Name: "times", Doc: text + "\n\nMore\r\ntext\"", Dst: BF16, Chip: Blackhole,
		Body: func(value Float, factor Scalar) Float { return Mul(value, factor.Float()) },
		Contract: Contract{
			Reference: ulp.Func2(func(x, y float64) float64 { return x * y }),
			Accuracy:  []Bound{{Dst: BF16, Y: Range{Lo: 1, Hi: 2}, MaxULP: 0.6}},
		},
	})["times"].Doc
	want := text + "\n\nMore text\"\n\nTakes ttnn.bfloat16, and returns ttnn.bfloat16.\nRuns on blackhole.\n\nBound, for ttnn.bfloat16 and factor in [1, 2]: 0.6 ULP."
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOtherRowCountsAreRefused(t *testing.T) {
	_, err := packageOf(Kernel{Name: "whole", Body: Abs, Entry: Symbol{Template: []TemplateParam{FP32Dst, Iterations.Only("32")}}})
	if err == nil || !strings.Contains(err.Error(), "kernel whole: Python calls it on 8 rows") {
		t.Error(err)
	}
}
