// Package chip installs kernels into a copy of ttnn, and makes ttnn's own calls on Tenstorrent's simulator of the whole chip.
package chip

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/examples"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/sfpugen/cli"
)

func TestEveryBuiltinKernelHasACall(t *testing.T) {
	for _, k := range kernels.Builtin {
		if !slices.ContainsFunc(builtinCalls, func(c call) bool { return c.kernel == k.Name }) {
			t.Errorf("no call runs %s", k.Name)
		}
	}
}

func TestBuiltinKernels(t *testing.T) {
	for _, chip := range arch.Chips {
		t.Run(chip.Name, func(t *testing.T) {
			upstream, installed := newSimulator(t, chip), newSimulator(t, chip)
			// Users have run ttnn before they install, so its cache of compiled kernels is not empty.
			_, err := installed.run(t, plain("exp", span{0, 1}, nil, 0).job(arch.BF16))
			must(t, err)
			installed.install(t, chip)
			for _, dst := range arch.Formats {
				for _, c := range builtinCalls {
					t.Run(dst.String()+"/"+c.name, func(t *testing.T) {
						t.Parallel()
						c.check(t, installed, upstream, kernels.Builtin, dsl.Target{Chip: chip, Dst: dst})
					})
				}
				for _, n := range neighbours {
					t.Run(dst.String()+"/"+n.name, func(t *testing.T) {
						t.Parallel()
						n.check(t, installed, upstream, dst)
					})
				}
			}
		})
	}
}

func TestExamples(t *testing.T) {
	declared := []*dsl.Kernel{examples.Lerp, examples.Hardtanh, examples.MaxInt32, examples.SigmoidLUT}
	for _, chip := range arch.Chips {
		t.Run(chip.Name, func(t *testing.T) {
			installed, args := newSimulator(t, chip), []string{"../../../dsl/examples"}
			for _, k := range declared {
				args = append(args, "-kernel", k.Name)
			}
			installed.install(t, chip, args...)
			for _, dst := range arch.Formats {
				for _, c := range exampleCalls {
					if c.integers && dst != arch.FP32 {
						continue
					}
					t.Run(dst.String()+"/"+c.name, func(t *testing.T) {
						t.Parallel()
						c.check(t, installed, nil, declared, dsl.Target{Chip: chip, Dst: dst})
					})
				}
			}
		})
	}
}

func (s *simulator) install(t *testing.T, chip *arch.Chip, args ...string) {
	t.Helper()
	var log strings.Builder
	if cli.Run(t.Context(), append([]string{"install", "-arch", chip.Name, s.tree.Root}, args...), &log, &log) != 0 {
		t.Fatal(&log)
	}
}

// skipIfItStops skips a job that the simulator refuses also in the untouched tree.
func (s *simulator) skipIfItStops(t *testing.T, j job) []uint32 {
	t.Helper()
	results, err := s.run(t, j)
	if errors.As(err, new(stop)) {
		t.Skipf("skipped: without our kernels, %v", err)
	}
	must(t, err)
	return results
}

func (c call) check(t *testing.T, installed, upstream *simulator, declared []*dsl.Kernel, target dsl.Target) {
	j := c.job(target.Dst)
	got, err := installed.run(t, j)
	if errors.As(err, new(stop)) && c.kernel == "" {
		upstream.skipIfItStops(t, j)
	}
	must(t, err)
	if len(got) != lanes {
		t.Fatalf("%s gave %d values for %d", c.expression, len(got), lanes)
	}
	if c.kernel != "" {
		k := declared[slices.IndexFunc(declared, func(k *dsl.Kernel) bool { return k.Name == c.kernel })]
		want := interpret(t, k, target, j.Operands, c.scalars)
		c.compare(t, j, got, "the interpreter", func(lane int) (float64, bool) {
			packed := pack(number(want[lane]), target.Dst)
			if c.integers {
				return packed, got[lane] == want[lane]
			}
			return packed, bits(packed) == got[lane] || math.IsNaN(packed) && math.IsNaN(number(got[lane]))
		})
	}
	if c.reference != nil {
		c.compare(t, j, got, "the reference", func(lane int) (float64, bool) {
			exact := c.reference(j.inputs(lane))
			return exact, near(number(got[lane]), exact, c.maxULP, target.Dst)
		})
	}
}

func (c call) compare(t *testing.T, j job, got []uint32, judge string, want func(lane int) (value float64, met bool)) {
	t.Helper()
	var wrong []int
	for lane := range got {
		if _, met := want(lane); !met {
			wrong = append(wrong, lane)
		}
	}
	if wrong != nil {
		value, _ := want(wrong[0])
		t.Errorf("%s: %d of %d values differ from %s; at %v it gives %v for %v",
			c.expression, len(wrong), len(got), judge, j.inputs(wrong[0]), number(got[wrong[0]]), value)
	}
}

// lanes is four tiles.
const lanes = 4 * 32 * 32

var specials = []float64{0, math.Copysign(0, -1), 1, -1, 2, -3, math.Inf(1), math.Inf(-1), math.NaN(), 0x1p-126, 0x1p127}

// job draws the operands. Where one of our kernels does all the work, they start with every combination of special values.
func (c call) job(dst arch.Format) job {
	j := job{Expression: c.expression, Type: dst.String()}
	random := rand.New(rand.NewPCG(9, 9))
	combinations, stride := int(math.Pow(float64(len(specials)), float64(len(c.operands)))), 1
	for _, operand := range c.operands {
		words := make([]uint32, lanes)
		for lane := range words {
			value := operand.lo + random.Float64()*(operand.hi-operand.lo)
			if c.kernel != "" && !c.integers && lane < combinations {
				value = specials[lane/stride%len(specials)]
			}
			words[lane] = bits(value) & dst.Mask()
			if c.integers {
				j.Type, words[lane] = "int32", uint32(int32(value))
			}
		}
		j.Operands, stride = append(j.Operands, words), stride*len(specials)
	}
	return j
}

func (j job) inputs(lane int) (values []float64) {
	for _, operand := range j.Operands {
		values = append(values, number(operand[lane]))
	}
	return values
}

func number(word uint32) float64 { return float64(math.Float32frombits(word)) }

func interpret(t *testing.T, k *dsl.Kernel, target dsl.Target, operands [][]uint32, scalars []uint32) []uint32 {
	t.Helper()
	routine, err := compile.Entry(k, target, compile.Options{})
	must(t, err)
	in := slices.Clone(operands)
	for _, scalar := range scalars {
		in = append(in, []uint32{scalar})
	}
	results := make([]uint32, lanes)
	must(t, routine.Subject().NewEvaluator()(in, results))
	return results
}

// pack is what leaves Dst: the bf16 packer turns NaN into infinity, and -0 into +0.
func pack(value float64, dst arch.Format) float64 {
	switch {
	case dst != arch.BF16:
	case math.IsNaN(value):
		return math.Copysign(math.Inf(1), value)
	case value == 0:
		return 0
	}
	return value
}

// near shares no code with the checker, whose references it is also a check on.
func near(got, exact, maxULP float64, dst arch.Format) bool {
	switch size := math.Abs(exact); {
	case math.IsNaN(exact):
		return math.IsNaN(got) || dst == arch.BF16 && math.IsInf(got, 0)
	case size > math.MaxFloat32:
		return got == math.Copysign(math.Inf(1), exact)
	case size < 0x1p-126:
		return math.Abs(got) <= 0x1p-126
	}
	return math.Abs(got-exact) <= maxULP*math.Ldexp(1, math.Ilogb(exact)+1-dst.Precision())
}
