package chip

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
)

// check runs the call. k is the kernel that does all its arithmetic, if there is one; if not, upstream is the untouched tree.
func (c call) check(t *testing.T, installed, upstream *simulator, k *dsl.Kernel, dst arch.Format) {
	j := c.job(dst)
	got, err := installed.run(t, j)
	if errors.As(err, new(stop)) && k == nil {
		upstream.skipIfItStops(t, j)
	}
	must(t, err)
	if len(got) != lanes {
		t.Fatalf("%s gave %d values for %d", c.expression, len(got), lanes)
	}
	if k != nil {
		want := interpret(t, k, dsl.Target{Chip: installed.chip, Dst: dst}, j.Operands, c.scalars, got)
		c.compare(t, j, got, "the interpreter", func(lane int) (float64, bool) {
			packed := pack(number(want[lane]), dst)
			if c.integers {
				return packed, got[lane] == want[lane]
			}
			return packed, bits(packed) == got[lane] || math.IsNaN(packed) && math.IsNaN(number(got[lane]))
		})
		c.checkNaNs(t, j, got, func(lane int) float64 { return number(want[lane]) })
	}
	if c.reference != nil {
		c.compare(t, j, got, "the reference", func(lane int) (float64, bool) {
			exact := c.reference(j.inputs(lane))
			return exact, near(number(got[lane]), exact, c.maxULP, dst)
		})
		c.checkNaNs(t, j, got, func(lane int) float64 { return c.reference(j.inputs(lane)) })
	}
}

// checkNaNs wants a NaN that is made of numbers to leave a bf16 Dst as plus infinity.
// A negative one would leave as minus infinity, of which the next op may make an innocent number.
func (c call) checkNaNs(t *testing.T, j job, got []uint32, want func(lane int) float64) {
	t.Helper()
	if j.Type != arch.BF16.String() {
		return
	}
	c.compare(t, j, got, "a positive NaN", func(lane int) (float64, bool) {
		made := math.IsNaN(want(lane)) && !slices.ContainsFunc(j.inputs(lane), math.IsNaN)
		return math.Inf(1), !made || math.IsInf(number(got[lane]), 1)
	})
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
			if c.kernel != "" && !c.integers && !c.lossy && lane < combinations {
				value = specials[lane/stride%len(specials)]
			}
			words[lane] = bits(value) & dst.Mask()
			if c.bf16Operands {
				words[lane] &= arch.BF16.Mask()
			}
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

// interpret returns the results of the kernel's variant that is nearest to got, since the install chooses among them.
func interpret(t *testing.T, k *dsl.Kernel, target dsl.Target, operands [][]uint32, scalars, got []uint32) (nearest []uint32) {
	t.Helper()
	in := slices.Clone(operands)
	for _, scalar := range scalars {
		in = append(in, []uint32{scalar})
	}
	variants, err := compile.Targets(k, nil, []dsl.Target{target})
	must(t, err)
	most := -1
	for _, variant := range variants {
		routine, err := compile.Entry(k, variant, compile.Options{})
		must(t, err)
		results, same := make([]uint32, lanes), 0
		must(t, routine.Subject().NewEvaluator()(in, results))
		for lane, word := range results {
			if bits(pack(number(word), target.Dst)) == got[lane] {
				same++
			}
		}
		if same > most {
			nearest, most = results, same
		}
	}
	return nearest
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
