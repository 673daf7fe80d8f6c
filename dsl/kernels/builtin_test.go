package kernels_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// The tests here hold for every built-in kernel, so a new one needs none of its own for the same things.

// forEachProgram runs a test on every variant of every built-in kernel, for both chips.
func forEachProgram(t *testing.T, dst arch.Format, test func(t *testing.T, k *dsl.Kernel, p *ir.Program)) {
	t.Helper()
	for _, k := range kernels.Builtin {
		for _, chip := range arch.Chips {
			if !slices.Contains(k.Signature().Formats(), dst) {
				continue
			}
			programs, err := k.BuildAll(dsl.Target{Chip: chip, Dst: dst})
			if err != nil {
				t.Fatal(err)
			}
			for _, p := range programs {
				t.Run(k.Name+"/"+chip.Name+"/"+string(p.Variant), func(t *testing.T) { test(t, k, p) })
			}
		}
	}
}

func subjectOf(k *dsl.Kernel, p *ir.Program) sweep.Subject {
	return sweep.Subject{
		Name: k.Name, Chip: p.Chip, Dst: p.Dst, Variant: p.Variant, Signature: p.Signature,
		Reference: k.Contract.Reference, Bounds: k.Contract.Accuracy,
	}
}

// Zeros, infinities, NaNs and the thresholds between them are judged by each kernel's own reference.
func TestSpecialValuesAgreeWithTheReference(t *testing.T) {
	for _, dst := range bothFormats {
		forEachProgram(t, dst, func(t *testing.T, k *dsl.Kernel, p *ir.Program) {
			subject := subjectOf(k, p)
			subject.NewEvaluator = func() sweep.Evaluator { return eval.New(p).Run }
			for _, bound := range subject.Promises() {
				got, err := sweep.Run(t.Context(), subject, sweep.Edges(bound.Domain()), sweep.Options{})
				if err != nil {
					t.Fatal(err)
				}
				if got.Broken.Count > 0 {
					t.Errorf("%s, %s for %s: %+v", dst, bound.Promise(), bound.Domain(), got.Broken)
				}
			}
		})
	}
}

// Wormhole's manual and its simulator disagree on what storing a subnormal does.
func TestNoKernelOfOneInputComputesASubnormal(t *testing.T) {
	forEachProgram(t, dsl.FP32, func(t *testing.T, k *dsl.Kernel, p *ir.Program) {
		if len(p.Operands)+len(p.Scalars) > 1 {
			return
		}
		x, out := rawResults(t, k, dsl.Target{Chip: p.Chip, Dst: dsl.FP32})
		for i, bits := range out {
			if bits&kernels.InfinityBits == 0 && bits<<1 != 0 {
				t.Fatalf("%#x gives %#x", x[i], bits)
			}
		}
	})
}

// The packer turns a NaN into the infinity of its sign, and tt-metal's ops leave a positive one.
func TestANaNIsNegativeOnlyIfAnInputWas(t *testing.T) {
	isNegativeNaN := func(word uint32) bool { return word > 0xff800000 }
	check := func(t *testing.T, k *dsl.Kernel, p *ir.Program) {
		evaluator, subject, excuses := eval.New(p), subjectOf(k, p), isNegativeNaN
		if p.Dst == dsl.FP32 && k == kernels.Divide && p.Chip == arch.WormholeB0 {
			return // -0/0 has the sign of a product there, in tt-metal's too
		} else if p.Dst == dsl.FP32 { // it may be packed to bf16 too, but only a NaN that is made of finite numbers is promised
			excuses = func(word uint32) bool { return word&kernels.InfinityBits == kernels.InfinityBits }
		}
		for _, inputs := range []sweep.Inputs{sweep.Edges(ulp.Domain{}), sweep.Sampled(ulp.Domain{}, 1<<16, 1)} {
			batches, err := inputs.Batches(subject)
			if err != nil {
				t.Fatal(err)
			}
			for _, in := range batches {
				out := make([]uint32, len(in[0]))
				if err := evaluator.Run(in, out); err != nil {
					t.Fatal(err)
				}
				for lane, got := range out {
					if isNegativeNaN(got) && !slices.ContainsFunc(inputsOf(in, lane), excuses) {
						t.Fatalf("%#x gives %#x", inputsOf(in, lane), got)
					}
				}
			}
		}
	}
	forEachProgram(t, dsl.BF16, check)
	forEachProgram(t, dsl.FP32, check)
}

// inputsOf picks one lane from a batch, in which a scalar has one word for all.
func inputsOf(batch [][]uint32, lane int) (words []uint32) {
	for _, input := range batch {
		words = append(words, input[min(lane, len(input)-1)])
	}
	return words
}

// Unless the build says otherwise, a 16-bit Dst may hold fp16, which has three more bits than bf16.
// The results must still keep their bounds, in ULPs of bf16. Their order and correct rounding are promised only for bf16.
func TestBoundsHoldForEveryFP16Operand(t *testing.T) {
	var everyFP16 []float64
	for bits := ulp.BitsOf(0x1p-14); bits <= ulp.BitsOf(65504); bits += 1 << 13 {
		everyFP16 = append(everyFP16, bits.Float(), -bits.Float())
	}
	forEachProgram(t, dsl.BF16, func(t *testing.T, k *dsl.Kernel, p *ir.Program) {
		if known, _ := p.Variant.Get(dsl.KnownBF16.Name); known || k.Replaces.NotFP16 {
			return
		}
		subject := subjectOf(k, p).Widened()
		subject.Bounds = slices.Clone(subject.Bounds)
		for i, bound := range subject.Bounds {
			const zeroInFP16 = 0x1p-120
			subject.Bounds[i].Monotonic, subject.Bounds[i].MaxAbs = 0, max(bound.MaxAbs, zeroInFP16)
			subject.Bounds[i].CorrectlyRounded = bound.CorrectlyRounded && bound.MaxULP <= 0.5
		}
		subject.NewEvaluator = func() sweep.Evaluator {
			evaluator := eval.New(p)
			evaluator.Raw = true
			return evaluator.Run
		}
		for _, bound := range subject.Promises() {
			domain := bound.Domain()
			domain.X = ulp.Only(slices.DeleteFunc(slices.Clone(everyFP16), func(x float64) bool { return !bound.X.Contains(x) })...)
			for input := 1; input < len(subject.Numbers()); input++ {
				*domain.Of(input) = someValues(domain.Of(input).Range, subject.Numbers()[input], input)
			}
			got, err := sweep.Run(t.Context(), subject, sweep.Exhaustive(domain), sweep.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got.Broken.Count > 0 {
				t.Errorf("%s for %s: %+v", bound.Promise(), bound.Domain(), got.Broken)
			}
		}
	})
}

// someValues picks fp16 numbers for an input that is not the first: several for the second, and one for the others.
func someValues(r ulp.Range, kind ir.Number, input int) ulp.Values {
	values := slices.DeleteFunc([]float64{20, 3, 1, 0x1.cc4p0, -0x1.ffcp1, 0x1.004p-3, 33.25}, func(v float64) bool {
		return !r.Contains(v) || kind != ir.Real && v != math.Trunc(v)
	})
	switch {
	case len(values) == 0:
		return ulp.Only(r.Lo)
	case input > 1:
		return ulp.Only(values[0])
	}
	return ulp.Only(values...)
}
