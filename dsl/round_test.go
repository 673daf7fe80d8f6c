package dsl_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// narrowSpecs restates the formats, apart from the code under test.
var narrowSpecs = []narrowSpec{
	{dsl.BFloat16, "bfloat16", 8, -133, 0x1.fep127, math.Inf(1)},
	{dsl.Float16, "float16", 11, -24, 65504, math.Inf(1)},
	{dsl.Float8E4M3FN, "float8_e4m3fn", 4, -9, 448, math.NaN()},
	{dsl.Float8E5M2, "float8_e5m2", 3, -16, 57344, math.Inf(1)},
}

type narrowSpec struct {
	format             dsl.NarrowFormat
	dtype              string
	digits, minQuantum int
	largest, infinity  float64
}

func (s narrowSpec) round(x float64, mode dsl.Rounding) float64 {
	size := math.Abs(x)
	if size == 0 || math.IsNaN(x) {
		return x
	} else if math.IsInf(x, 0) {
		return math.Copysign(s.infinity, x)
	}
	quantum := math.Ldexp(1, max(math.Ilogb(size)+1-s.digits, s.minQuantum))
	toInteger := [...]func(float64) float64{dsl.NearestEven: math.RoundToEven, dsl.TiesAway: math.Round, dsl.Truncate: math.Trunc}[mode]
	if size = toInteger(size/quantum) * quantum; size > s.largest && mode == dsl.Truncate {
		size = s.largest
	} else if size > s.largest {
		size = s.infinity
	}
	return math.Copysign(size, x)
}

// narrowInputs lists every bf16, each tie and number of every format with its fp32 neighbours, and some at random.
func narrowInputs() (inputs []uint32) {
	add := func(bits uint32) { inputs = append(inputs, bits-1, bits, bits+1) }
	for bits := range uint32(1 << 17) {
		add(bits << 15)
	}
	for bits := math.Float32bits(0x1p-27); bits <= math.Float32bits(0x1p17); bits += 1 << 12 {
		add(bits)
		add(bits | 1<<31)
	}
	random := rand.New(rand.NewPCG(3, 3))
	for range 1 << 15 {
		inputs = append(inputs, random.Uint32())
	}
	return inputs
}

var roundings = []dsl.Rounding{dsl.NearestEven, dsl.TiesAway, dsl.Truncate}

func narrowKernel(format dsl.NarrowFormat, mode dsl.Rounding) *dsl.Kernel {
	return dsl.Define(dsl.Kernel{Name: "narrow", Body: func(x dsl.Float) dsl.Float { return dsl.Narrow(x, format, mode) }})
}

// checkNarrow compares the IR's bits, and those that the compiled kernel stores, on both chips.
func checkNarrow(t *testing.T, format dsl.NarrowFormat, mode dsl.Rounding, inputs, want []uint32) {
	t.Helper()
	k := narrowKernel(format, mode)
	isNaN := func(bits uint32) bool { return bits<<1 > 0xff000000 }
	for _, chip := range arch.Chips {
		routine, err := compile.Entry(k, dsl.Target{Chip: chip, Dst: dsl.FP32}, compile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		raw, stored := make([]uint32, len(inputs)), make([]uint32, len(inputs))
		evaluator := eval.New(routine.Program)
		evaluator.Raw = true
		if err := cmp.Or(evaluator.Run([][]uint32{inputs}, raw), routine.Subject().NewEvaluator()([][]uint32{inputs}, stored)); err != nil {
			t.Fatal(err)
		}
		for i, x := range inputs {
			flushed := raw[i]
			if flushed&0x7f800000 == 0 {
				flushed &= 1 << 31
			}
			if isNaN(raw[i]) && !isNaN(x) && raw[i]>>31 != 0 {
				t.Fatalf("%s, %s, on %s: %#08x gives a negative NaN", format, mode, chip, x)
			}
			if raw[i] != want[i] && (!isNaN(raw[i]) || !isNaN(want[i])) || stored[i] != flushed {
				t.Fatalf("%s, %s, on %s: %#08x gives %#08x and stores %#08x, want %#08x", format, mode, chip, x, raw[i], stored[i], want[i])
			}
		}
	}
}

func TestNarrowMatchesAModel(t *testing.T) {
	inputs := narrowInputs()
	want := make([]uint32, len(inputs))
	for _, spec := range narrowSpecs {
		for _, mode := range roundings {
			for i, x := range inputs {
				want[i] = math.Float32bits(float32(spec.round(float64(math.Float32frombits(x)), mode)))
			}
			checkNarrow(t, spec.format, mode, inputs, want)
		}
	}
}

const mlDtypesScript = `
import sys, numpy, ml_dtypes
x = numpy.frombuffer(sys.stdin.buffer.read(), "<f4")
sys.stdout.buffer.write(x.astype(numpy.dtype(sys.argv[1])).astype("<f4").tobytes())
`

func TestNarrowMatchesMLDtypes(t *testing.T) {
	python := cmp.Or(os.Getenv("SFPUGEN_PYTHON"), "python3")
	if err := exec.CommandContext(t.Context(), python, "-c", "import ml_dtypes").Run(); err != nil {
		missing := t.Skipf
		if os.Getenv("SFPUGEN_REQUIRE_TOOLS") == "1" {
			missing = t.Fatalf
		}
		missing("%s cannot import ml_dtypes (%v): install it with pip, or name another Python in SFPUGEN_PYTHON", python, err)
	}
	inputs := narrowInputs()
	encoded, err := binary.Append(nil, binary.LittleEndian, inputs)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range narrowSpecs {
		var complaints strings.Builder
		command := exec.CommandContext(t.Context(), python, "-W", "ignore", "-c", mlDtypesScript, spec.dtype)
		command.Stdin, command.Stderr = bytes.NewReader(encoded), &complaints
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", spec.dtype, err, &complaints)
		}
		want := make([]uint32, len(inputs))
		if _, err := binary.Decode(output, binary.LittleEndian, want); err != nil {
			t.Fatal(err)
		}
		checkNarrow(t, spec.format, dsl.NearestEven, inputs, want)
	}
}

// Wormhole's own NaN has no bit that bf16 keeps.
func TestRoundToDstRoundsAndKeepsNaN(t *testing.T) {
	k := dsl.Define(dsl.Kernel{Name: "difference", Body: func(x, y dsl.Float) dsl.Float { return dsl.RoundToDst(dsl.Sub(x, y)) }})
	for _, c := range []struct {
		x, y       float64
		fp32, bf16 float64
	}{
		{math.Inf(1), math.Inf(1), math.NaN(), math.NaN()},
		{math.Inf(-1), 1, math.Inf(-1), math.Inf(-1)},
		{256, -1, 257, 258},
		{-256, 0.5, -256.5, -256},
		{1024, 1, 1023, 1024},
	} {
		for _, chip := range arch.Chips {
			for dst, want := range map[arch.Format]float64{dsl.FP32: c.fp32, dsl.BF16: c.bf16} {
				routine, err := compile.Entry(k, dsl.Target{Chip: chip, Dst: dst}, compile.Options{})
				if err != nil {
					t.Fatal(err)
				}
				var out [1]uint32
				err = routine.Subject().NewEvaluator()([][]uint32{{uint32(ulp.BitsOf(c.x))}, {uint32(ulp.BitsOf(c.y))}}, out[:])
				if got := ulp.Bits(out[0]).Float(); err != nil || cmp.Compare(got, want) != 0 {
					t.Errorf("%g - %g on %s, %s = %g, %v; want %g", c.x, c.y, chip, dst, got, err, want)
				}
			}
		}
	}
}

func TestNarrowNeedsAFormatAndAMode(t *testing.T) {
	for format, mode := range map[dsl.NarrowFormat]dsl.Rounding{{}: dsl.Truncate, dsl.Float16: 7} {
		k := narrowKernel(format, mode)
		_, err := k.Build(dsl.Target{Chip: arch.Blackhole, Dst: dsl.FP32})
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "round_test.go:") || !strings.Contains(text, "needs a format") {
			t.Errorf("%q, %s: got %v", format, mode, err)
		}
	}
}

func BenchmarkNarrow(b *testing.B) {
	for _, spec := range narrowSpecs {
		for _, mode := range roundings {
			k := narrowKernel(spec.format, mode)
			b.Run(fmt.Sprint(spec.format, "/", mode), func(b *testing.B) {
				for b.Loop() {
					for _, chip := range arch.Chips {
						routine, err := compile.Entry(k, dsl.Target{Chip: chip, Dst: dsl.FP32}, compile.Options{})
						if err != nil {
							b.Fatal(err)
						}
						cost, err := routine.CostAt(0)
						if err != nil {
							b.Fatal(err)
						}
						b.ReportMetric(cost.Cycles, chip.Short+"-cycles/row")
					}
				}
			})
		}
	}
}

func ExampleNarrow() {
	for _, mode := range []dsl.Rounding{dsl.NearestEven, dsl.TiesAway, dsl.Truncate} {
		k := dsl.Define(dsl.Kernel{Name: "to_fp8", Body: func(x dsl.Float) dsl.Float {
			return dsl.Narrow(x, dsl.Float8E4M3FN, mode)
		}})
		program, _ := k.Build(dsl.Target{Chip: arch.Blackhole, Dst: dsl.FP32})
		fmt.Print(mode, ":")
		for _, x := range []float64{1.0625, 1.1875, 1000} {
			trace, _ := eval.New(program).Trace(uint32(ulp.BitsOf(x)), 0)
			fmt.Print(" ", ulp.Bits(trace.Result))
		}
		fmt.Println()
	}
	// Output:
	// nearest-even: 1 1.25 nan
	// ties-away: 1.125 1.25 nan
	// truncate: 1 1.125 448
}
