package compare_test

import (
	"math"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/compare"
)

// expectChange compares two forms of a kernel through the exchange that two programs use, and matches the Markdown against patterns.
func expectChange(t *testing.T, before, after Kernel, patterns ...string) {
	t.Helper()
	expectChangeIn(t, arch.Formats, before, after, patterns...)
}

func expectChangeIn(t *testing.T, formats []arch.Format, before, after Kernel, patterns ...string) {
	t.Helper()
	compiled := func(k Kernel) []*compile.Kernel {
		k.Name = "k"
		kernels, err := compile.All([]*Kernel{Define(k)}, []*arch.Chip{arch.Blackhole}, compile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return kernels
	}
	file := filepath.Join(t.TempDir(), "exchange")
	c, err := compare.Since(t.Context(), compiled(after), formats, 1<<16, func(trials compare.Trials) (*compare.Snapshot, error) {
		return compare.Exchange(file, trials, func() error { return compare.Answer(t.Context(), compiled(before), arch.Formats, file) })
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(c.Markdown()) {
			t.Errorf("no %s in\n%s", pattern, c.Markdown())
		}
	}
}

const leads = `^## .*\n\n- \*\*`

func TestSameKernel(t *testing.T) {
	expectChange(t, Kernel{Body: Abs}, Kernel{Body: Abs}, leads+`No result bit changed\.`)
}

func TestOneFormatOfAKernelWhoseFunctionIsForAnother(t *testing.T) {
	k := Kernel{Body: Abs, Functions: []Function{{Name: "f", Dst: FP32}}}
	expectChangeIn(t, []arch.Format{BF16}, k, k, leads+`No result bit changed\.`, "Same operations and figures: `k`")
}

func TestInputsAreAimedFromBothRevisions(t *testing.T) {
	seamed := Kernel{Body: func(x Float) Float { return Select(Equal(Mul(x, 4).Bits(), math.Float32bits(77.7)), 0, Abs(x)) }}
	expectChange(t, seamed, Kernel{Body: Abs}, `fp32 \| \*\*1\*\* of 65536 sampled +\| x = 19.425: 0 → 19.425`, `bf16 \| none of all 65536`)
	expectChange(t, Kernel{Body: Abs}, seamed, `fp32 \| \*\*1\*\* of 65536 sampled +\| x = 19.425: 19.425 → 0`)
}

func TestLeadsWithABrokenContract(t *testing.T) {
	promises := Contract{Reference: ulp.Func1(math.Abs), Accuracy: []Bound{{Dst: FP32, X: Range{Lo: -2, Hi: -1}, MaxRel: 0.01}}}
	expectChange(t, Kernel{Body: Abs, Contract: promises}, Kernel{Body: func(x Float) Float { return Mul(x, -1.1) }, Contract: promises},
		leads+`Contract broken:\*\* kernel k on blackhole, fp32: more than 0.01 relative off .*\n- \*\*Result bits changed`, `\| 0.01 relative \|`)
}

func TestLeadsWithAChangedSymbol(t *testing.T) {
	before := Kernel{Body: Abs, Functions: []Function{{Name: "f"}}}
	for want, edit := range map[string]func(k *Kernel){
		"Symbol renamed:.. `calculate_k` in .* is now `compute_k`":                  func(k *Kernel) { k.Entry.Name = "compute_k" },
		"Symbol removed:.. `f` is gone from ckernel":                                func(k *Kernel) { k.Functions = nil },
		"Symbol moved:.. `calculate_k` was in .*, and is now in other.h":            func(k *Kernel) { k.Header.File = "other.h" },
		"Signature changed:.. .* is now `template <int ITERATIONS> void calculate_": func(k *Kernel) { k.Entry.Template = []TemplateParam{Iterations} },
	} {
		after := before
		edit(&after)
		expectChange(t, before, after, leads+want)
	}
}

func TestComparesAnySignature(t *testing.T) {
	mixed := func(last uint32) Kernel {
		return Kernel{Body: func(a, b, c Int, n Count, m InitInt) Int {
			return Select(Equal(c, last), n.Int(), IAdd(IAdd(a, b), m.Int))
		}}
	}
	expectChange(t, mixed(123456), mixed(123457), `x = -?\d+, y = -?\d+, z = 12345[67], u = \d+, v = -?\d+: -?\d+ → -?\d+ `)
	expectChange(t, Kernel{Body: Abs}, mixed(1), "not compared: its operands changed")
}

func TestComparesEachNewVariantWithTheOldBody(t *testing.T) {
	split := func(x Float) Float {
		if x.Template(Approximation) {
			return x
		}
		return Abs(x)
	}
	expectChange(t, Kernel{Body: Abs}, Kernel{Body: split}, `bf16 \| APPROXIMATION._MODE=false +\| none`, `bf16 \| APPROXIMATION._MODE=true +\| \*\*32768\*\* of all`)
}
