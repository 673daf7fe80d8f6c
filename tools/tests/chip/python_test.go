package chip

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/examples"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/python"
	"github.com/sfpugen/sfpugen/tools/tests/chip/testdata/pythonops"
)

// A pythonCall is an expression for testdata/call_ops.py, and what it must give.
type pythonCall struct {
	Expression string
	Shape      []int
	Operands   []pythonTensor

	want pythonTensor
}

// A pythonTensor is an operand or a reply. Text stands for an exception, or for a value that is no tensor.
type pythonTensor struct {
	Shape []int
	Dtype string
	Words []uint32
	Text  string
}

// Shapes that are not whole tiles. The first has 12 tiles, and the second 180, which is more than either chip has cores.
var fewTiles, manyTiles = []int{2, 33, 70}, []int{2, 270, 300}

func dtypeOf(n ir.Number, dst arch.Format) string {
	if n != ir.Real {
		return n.String()
	}
	return map[arch.Format]string{arch.FP32: "float32", arch.BF16: "bfloat16"}[dst]
}

// drawOperands gives floats from -12 to 12, with every combination of special values first, and integers of every size.
func drawOperands(numbers []ir.Number, dst arch.Format, shape []int) (operands []pythonTensor) {
	size := 1
	for _, side := range shape {
		size *= side
	}
	random, stride := rand.New(rand.NewPCG(18, uint64(size))), 1
	for _, n := range numbers {
		words := make([]uint32, size)
		for i := range words {
			switch {
			case n != ir.Real:
				words[i] = random.Uint32() >> (32 - n.Width())
			case size > 2000 && float64(i) < math.Pow(float64(len(specials)), float64(len(numbers))):
				words[i] = bits(specials[i/stride%len(specials)]) & dst.Mask()
			default:
				words[i] = bits(24*random.Float64()-12) & dst.Mask()
			}
		}
		operands, stride = append(operands, pythonTensor{Dtype: dtypeOf(n, dst), Words: words}), stride*len(specials)
	}
	return operands
}

// interpreted is a call that must give the interpreter's bits.
func interpreted(t *testing.T, k *dsl.Kernel, target dsl.Target, shape []int, expression string, scalars ...uint32) pythonCall {
	t.Helper()
	s := k.Signature()
	c := pythonCall{Expression: expression, Shape: shape, Operands: drawOperands(s.Operands, target.Dst, shape)}
	var in [][]uint32
	for _, operand := range c.Operands {
		in = append(in, operand.Words)
	}
	for _, scalar := range scalars {
		in = append(in, []uint32{scalar})
	}
	c.want = pythonTensor{Shape: shape, Dtype: dtypeOf(s.Result, target.Dst), Words: make([]uint32, len(in[0]))}
	if target.Dst == arch.BF16 {
		target.Variant = target.Variant.With(dsl.KnownBF16.Name, true)
	}
	routine, err := compile.Entry(k, target, compile.Options{})
	must(t, err)
	must(t, routine.Subject().NewEvaluator()(in, c.want.Words))
	return c
}

// checkPython imports the package from dir, makes the calls in one process, and judges each reply.
func (s *simulator) checkPython(t *testing.T, dir string, calls []pythonCall) (replies []pythonTensor) {
	t.Helper()
	script, err := filepath.Abs("testdata/call_ops.py")
	must(t, err)
	text, err := json.Marshal(calls)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(s.scratch, "calls.json"), text, 0o600))
	cmd := s.python("-B", script, "calls.json", "replies.json")
	cmd.Dir = s.scratch
	cmd.Env = append(cmd.Env,
		"PYTHONPATH="+filepath.Dir(s.tree.Root)+string(filepath.ListSeparator)+dir, "TT_METAL_RUNTIME_ROOT="+s.tree.Root,
		"TT_METAL_CACHE="+filepath.Join(s.scratch, "cache"), "TT_METAL_SLOW_DISPATCH_MODE=1", "TT_METAL_INSPECTOR=0", "TT_METAL_INSPECTOR_RPC=0", "TT_LOGGER_LEVEL=error")
	if log, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	text, err = os.ReadFile(filepath.Join(s.scratch, "replies.json"))
	must(t, err)
	must(t, json.Unmarshal(text, &replies))
	for i, c := range calls {
		if problem := c.want.differsFrom(replies[i]); problem != "" {
			t.Errorf("%s on %v: %s", c.Expression, c.Shape, problem)
		}
	}
	return replies
}

func (want pythonTensor) differsFrom(got pythonTensor) string {
	if !strings.Contains(got.Text, want.Text) || got.Dtype != want.Dtype || !slices.Equal(got.Shape, want.Shape) || len(got.Words) != len(want.Words) {
		return fmt.Sprintf("got %s %v %q, want %s %v %q", got.Dtype, got.Shape, got.Text, want.Dtype, want.Shape, want.Text)
	}
	for i, word := range want.Words {
		if want.Dtype == "bfloat16" {
			word = bits(pack(number(word), arch.BF16))
		} else if want.Dtype == "float32" && math.IsNaN(number(word)) {
			word |= 1 << 22 // Python's floats make a NaN quiet
		}
		if got.Words[i] != word {
			return fmt.Sprintf("%s element %d is %#x, and the interpreter gives %#x", want.Dtype, i, got.Words[i], word)
		}
	}
	return ""
}

func writePackage(t *testing.T, dir string, dialect compile.Dialect, chosen ...*dsl.Kernel) {
	t.Helper()
	compiled, err := compile.All(chosen, arch.Chips, compile.Options{Dialect: dialect})
	must(t, err)
	headers, err := emit.Headers(compiled)
	must(t, err)
	files, err := python.Package(headers, nil)
	must(t, err)
	for _, file := range files {
		must(t, folder.WriteFile(filepath.Join(dir, file.Path), file.Text))
	}
}

func TestPython(t *testing.T) {
	for _, chip := range arch.Chips {
		t.Run(chip.Name, func(t *testing.T) {
			s := newSimulator(t, chip)
			t.Run("signatures", s.testSignatures)
			t.Run("tensors", s.testTensors)
			t.Run("refusals", s.testRefusals)
			t.Run("regenerated", s.testRegenerated)
		})
	}
}

func (s *simulator) testSignatures(t *testing.T) {
	fp32, bf16 := dsl.Target{Chip: s.chip, Dst: arch.FP32}, dsl.Target{Chip: s.chip, Dst: arch.BF16}
	var calls []pythonCall
	var used []*dsl.Kernel
	add := func(k *dsl.Kernel, target dsl.Target, expression string, scalars ...uint32) {
		if calls = append(calls, interpreted(t, k, target, fewTiles, expression, scalars...)); !slices.Contains(used, k) {
			used = append(used, k)
		}
	}
	add(pythonops.Same, fp32, "ops.same(x)")
	add(examples.Lerp, fp32, "ops.lerp(weight=z, start=x, end=y)")
	add(examples.Lerp, bf16, "ops.lerp(x, y, z)")
	// tt-metal has functions of the same names as these.
	add(kernels.BinaryPow, fp32, "ops.binary_pow(x, y)")
	add(kernels.Log, bf16, "ops.log(x)")
	add(kernels.Softplus, bf16, "ops.softplus(x, beta=1, threshold=20)", bits(1), 0, bits(20))
	add(kernels.Softplus, bf16, "ops.softplus(x, -0.3, 2)", bits(-0.3), 0, bits(2))
	add(pythonops.Awkward, fp32, "ops.lambda_(in_=x, from_=0.1, memory_config_=-3)", 0, bits(0.1), bits(-3))
	add(pythonops.Awkward, fp32, "ops.lambda_(x, 7, 0.2)", 0, bits(7), bits(0.2))
	for text, word := range map[string]uint32{
		"0.1": 0x3dcccccd, "-0.0": 0x80000000, "1e-45": 1, "float('nan')": 0x7fc00000, "float('-inf')": 0xff800000,
		"1e39": 0x7f800000, "-10**400": 0xff800000, "numpy.float32(2)": 0x40000000,
	} {
		add(pythonops.BitsOfScalar, fp32, "ops.bits_of(x, "+text+")", word)
	}
	add(pythonops.Flagged, dsl.Target{Chip: s.chip, Dst: arch.FP32, Variant: "TWICE=true,NEGATED=false"}, "ops.flagged(x)")
	add(pythonops.Flagged, dsl.Target{Chip: s.chip, Dst: arch.FP32, Variant: "TWICE=false,NEGATED=true"}, "ops.flagged(x, twice=False, negated=True)")
	add(pythonops.Mixed32, fp32, "ops.mixed32(x, y, z, -5, 0xfffffff0)", 0xfffffffb, 0xfffffff0)
	add(pythonops.Scaled, fp32, "ops.scaled(x, y)")
	add(pythonops.Sum16, bf16, "ops.sum16(x, y)")
	add(pythonops.Masked, bf16, "ops.masked(x, y)")
	add(pythonops.TopBits, bf16, "ops.top_bits(x, y)")
	add(pythonops.AsNumber, bf16, "ops.as_number(x)")
	dir := t.TempDir()
	writePackage(t, dir, compile.TTI, used...)
	s.checkPython(t, dir, calls)
}

func (s *simulator) testTensors(t *testing.T) {
	var calls []pythonCall
	add := func(shape []int, expression string) {
		calls = append(calls, interpreted(t, examples.Lerp, dsl.Target{Chip: s.chip, Dst: arch.BF16}, shape, expression))
	}
	for _, shape := range [][]int{fewTiles, manyTiles, {}, {1}, {45}, {0}, {3, 0, 4}, {32, 32}, {2, 1, 3, 2, 1, 5}} {
		add(shape, "ops.lerp(x, y, z)")
	}
	calls = append(calls, pythonCall{Expression: "[device.num_program_cache_entries()]", want: pythonTensor{Text: "[1]"}})
	add(manyTiles, "ops.lerp(in_l1(x), y, in_l1(z))")
	add(manyTiles, "[ops.lerp(x, y, z, output_tensor=y), y][1]")
	add(fewTiles, "ops.lerp(x, y, z, memory_config=ttnn.L1_MEMORY_CONFIG)")
	add([]int{40, 50}, "ops.lerp(overpadded(x), overpadded(y), overpadded(z))")
	for expression, want := range map[string]string{
		"ops.lerp(*[ones([1], ttnn.L1_MEMORY_CONFIG)] * 3).memory_config().buffer_type":               "L1",
		"ops.lerp(*[ones([1])] * 3, memory_config=ttnn.L1_MEMORY_CONFIG).memory_config().buffer_type": "L1",
		"ops.lerp(*[ones([1])] * 3).memory_config().buffer_type":                                      "DRAM",
	} {
		calls = append(calls, pythonCall{Expression: expression, want: pythonTensor{Text: want}})
	}
	calls = append(calls, pythonCall{Expression: "overhead(ops.lerp, *[ones([64, 64])] * 3)"})

	// The package is used away from where it was written, in a folder whose name a shell would trip on.
	written, moved := t.TempDir(), filepath.Join(t.TempDir(), "it's $here")
	writePackage(t, written, compile.SFPI, examples.Lerp)
	must(t, os.Rename(written, moved))
	replies := s.checkPython(t, moved, calls)
	t.Logf("a call of three operands spends %.4s microseconds outside ttnn.generic_op", replies[len(replies)-1].Text)
}

func (s *simulator) testRefusals(t *testing.T) {
	other := arch.Chips[1-slices.Index(arch.Chips, s.chip)].Name
	var calls []pythonCall
	for expression, want := range map[string]string{
		"ops.only_" + other + "(x)":                                            "ValueError: only_" + other + ": it was generated for " + other + ", and the device is a " + s.chip.Name,
		"ops.same(x)":                                                          "TypeError: same: it was generated for (x: float32), and got (x: bfloat16)",
		"ops.lerp(x, x, y)":                                                    "and got (start: bfloat16, end: bfloat16, weight: uint16)",
		"ops.lerp(x, x, 0.5)":                                                  "TypeError: lerp: weight must be a ttnn.Tensor, not float",
		"ops.lerp(x, x.cpu(), x)":                                              "ValueError: lerp: end is on the host",
		"ops.lerp(x, ones([1, 32]), x)":                                        "end has shape [1, 32], and start has [32, 32]",
		"ops.lerp(x, overpadded(x), x)":                                        "end is padded to [64, 64], and start to [32, 32]",
		"ops.flagged(deallocated(x))":                                          "x has been deallocated",
		"ops.flagged(ones([32, 32], layout=ttnn.ROW_MAJOR_LAYOUT))":            "x has ROW_MAJOR_LAYOUT",
		"ops.flagged(ones([32, 32], sharded()))":                               "x is HEIGHT_SHARDED",
		"ops.flagged(ones([32, 32], tile=ttnn.Tile([16, 32])))":                "x has tiles that are transposed or not 32 by 32",
		"ops.flagged(ones([32, 32], tile=ttnn.Tile([32, 32], True)))":          "x has tiles that are transposed or not 32 by 32",
		"ops.flagged(x, memory_config=sharded())":                              "memory_config is HEIGHT_SHARDED",
		"ops.flagged(x, memory_config='L1')":                                   "memory_config must be a ttnn.MemoryConfig, not str",
		"ops.flagged(x, output_tensor=y)":                                      "output_tensor is uint16, and the result bfloat16",
		"ops.flagged(x, output_tensor=ones([1]))":                              "output_tensor has shape [1]",
		"ops.flagged(x, output_tensor=x, memory_config=ttnn.L1_MEMORY_CONFIG)": "memory_config is not that of output_tensor",
		"ops.flagged(x, twice='no')":                                           "twice must be True or False, not str",
		"ops.lambda_(x, '1', 2)":                                               "from_ must be a float, not str",
	} {
		shape := []int{32, 32}
		calls = append(calls, pythonCall{expression, shape, drawOperands([]ir.Number{ir.Real, ir.Uint16}, arch.BF16, shape), pythonTensor{Text: want}})
	}
	for scalars, want := range map[string]string{
		"1.5, 0": "offset must be an int, not float", "2**31, 0": "offset is 2147483648, and must be from -2147483648 to 2147483647", "0, -1": "mask is -1, and must be from 0",
	} {
		operands := drawOperands(pythonops.Mixed32.Signature().Operands, arch.FP32, fewTiles)
		calls = append(calls, pythonCall{"ops.mixed32(x, y, z, " + scalars + ")", fewTiles, operands, pythonTensor{Text: want}})
	}
	dir := t.TempDir()
	writePackage(t, dir, compile.TTI,
		examples.Lerp, pythonops.Same, pythonops.Flagged, pythonops.Awkward, pythonops.Mixed32, pythonops.OnlyWormhole, pythonops.OnlyBlackhole)
	s.checkPython(t, dir, calls)
}

// testRegenerated changes only a constant, and keeps the folder and ttnn's cache of compiled kernels.
func (s *simulator) testRegenerated(t *testing.T) {
	dir := t.TempDir()
	for _, factor := range []float64{3, 5} {
		k := dsl.Define(dsl.Kernel{Name: "times", Body: func(x dsl.Float) dsl.Float { return dsl.Mul(x, factor) }})
		writePackage(t, dir, compile.TTI, k)
		s.checkPython(t, dir, []pythonCall{interpreted(t, k, dsl.Target{Chip: s.chip, Dst: arch.BF16}, fewTiles, "ops.times(x)")})
	}
}
