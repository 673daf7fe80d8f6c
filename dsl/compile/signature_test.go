package compile_test

import (
	"math"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
)

func words(values ...float32) (bits []uint32) {
	for _, v := range values {
		bits = append(bits, math.Float32bits(v))
	}
	return bits
}

// expectResult runs one lane, through the instructions and through the IR.
func expectResult(t *testing.T, r *compile.Routine, inputs []uint32, want uint32) {
	t.Helper()
	var in [][]uint32
	for _, word := range inputs {
		in = append(in, []uint32{word})
	}
	for name, run := range map[string]func([][]uint32, []uint32) error{"instructions": r.Subject().NewEvaluator(), "IR": eval.New(r.Program).Run} {
		var got [1]uint32
		if err := run(in, got[:]); err != nil || got[0] != want {
			t.Errorf("%s: the %s give %#x for %#x, not %#x; %v", r.ID(), name, got[0], inputs, want, err)
		}
	}
}

func routinesOf(t *testing.T, k Kernel, dialect compile.Dialect) []*compile.Routine {
	t.Helper()
	k.Name = "k"
	compiled, err := compile.All([]*Kernel{Define(k)}, arch.Chips, compile.Options{Dialect: dialect})
	if err != nil {
		t.Fatal(err)
	}
	return compile.Routines(compiled)
}

func TestEveryKindOfParameterReachesTheInstructions(t *testing.T) {
	for name, c := range map[string]struct {
		body    any
		formats int
		in      []uint32
		want    uint32
	}{
		"three operands":               {func(a, b, w Float) Float { return Mad(w, Sub(b, a), a) }, 2, words(1, 5, 0.25), words(2)[0]},
		"two scalars":                  {func(x Float, lo, hi Scalar) Float { return Clamp(x, lo.Float(), hi.Float()) }, 2, words(7, 1, 3), words(3)[0]},
		"init arguments":               {func(x Float, s Scalar, a, b InitFloat) Float { return Mad(Mad(x, a.Float, b.Float), 0.75, s.Float()) }, 2, words(2, 1, 3, 10), words(13)[0]},
		"an init argument overwritten": {func(x Float, a InitFloat) Float { return Select(Negative(x), x, Max(a.Float, 1)) }, 2, words(2, 3), words(3)[0]},
		"an init argument stored":      {func(_ Int, a InitInt) Int { return a.Int }, 1, []uint32{1, 0xfffffffe}, 0xfffffffe},
		"int32":                        {Invert, 1, []uint32{0xfffffffa}, 5},
		"int32 scalar":                 {func(a Int, s IntScalar) Int { return IAdd(a, s.Int()) }, 1, []uint32{1 << 31, 0xffffffff}, 0x7fffffff},
		"uint32":                       {func(a, b Uint32) Uint32 { return IAdd(a.Int, b.Int).AsUint32() }, 1, []uint32{0x7fffffff, 2}, 0x80000001},
		"uint16 wraps":                 {func(a, b Uint16) Uint16 { return IAdd(a.Int, b.Int).AsUint16() }, 1, []uint32{0xfff0, 0x1234}, 0x1224},
		"uint16 to bf16":               {func(a Uint16) Float { return ToFloat(a.Int) }, 1, []uint32{0x8181}, words(33280)[0]},
		"float to int32":               {func(x Float) Int { return FlipSignMagnitude(RoundInt16(x)) }, 1, words(-3), 0xfffffffd},
	} {
		t.Run(name, func(t *testing.T) {
			for _, dialect := range []compile.Dialect{compile.TTI, compile.SFPI} {
				routines := routinesOf(t, Kernel{Body: c.body}, dialect)
				if len(routines) != c.formats*len(arch.Chips) {
					t.Errorf("%d routines", len(routines))
				}
				for _, r := range routines {
					expectResult(t, r, c.in, c.want)
				}
			}
		})
	}
}

var fast = Flag("FAST")

func byTemplate(x Float) Float {
	switch {
	case !x.Template(Approximation):
		return Mul(x, 0.1)
	case x.Template(fast):
		return Mul(x, 0.2)
	}
	return Mul(x, 0.3)
}

func TestEachVariantThatTheBodyAsksForIsCompiled(t *testing.T) {
	want := map[ir.Variant]float32{"APPROXIMATION_MODE=false": 0.1, "APPROXIMATION_MODE=true,FAST=true": 0.2, "APPROXIMATION_MODE=true,FAST=false": 0.3}
	k := Kernel{Body: byTemplate, Entry: Symbol{Template: []TemplateParam{fast, Flag("UNUSED"), FP32Dst, Approximation}}}
	routines := routinesOf(t, k, compile.TTI)
	if len(routines) != len(want)*len(arch.Formats)*len(arch.Chips) {
		t.Errorf("%d routines", len(routines))
	}
	for _, r := range routines {
		if r.Program.Dst != FP32 {
			continue
		}
		expectResult(t, r, words(1), words(want[r.Program.Variant])[0])
		// The init is told APPROXIMATION_MODE but not FAST, so it must serve both values of that.
		if approximate, _ := r.Program.Variant.Get(Approximation.Name); approximate != (len(r.Programmable) == 2) {
			t.Errorf("%s: the init sets %v", r.ID(), r.Programmable)
		}
	}
}

func TestAnInitNeedsARegisterForEachArgument(t *testing.T) {
	k := Define(Kernel{Name: "k", MayUse: []Allowance{{WormholeB0: L13}}, Body: func(x Float, a, b InitFloat) Float { return Mad(x, a.Float, b.Float) }})
	_, err := compile.Entry(k, Target{Chip: arch.WormholeB0, Dst: FP32}, compile.Options{})
	if err == nil || !strings.Contains(err.Error(), "2 arguments to keep, but may set only 1") {
		t.Errorf("got %v", err)
	}
}

func TestABodyThatBuildsDifferentlyIsRefused(t *testing.T) {
	runs := 0.0
	for name, body := range map[string]func(Float) Float{
		"a counter": func(x Float) Float { runs++; return Add(x, runs) },
		"a map": func(x Float) Float {
			for _, c := range map[string]float64{"a": 0.1, "b": 1e7, "c": -1e7} {
				x = Add(x, c)
			}
			return x
		},
	} {
		_, err := compile.All([]*Kernel{Define(Kernel{Name: "k", Body: body})}, arch.Chips, compile.Options{})
		if err == nil || !strings.Contains(err.Error(), "is not repeatable") || !strings.HasPrefix(err.Error(), "signature_test.go:") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
