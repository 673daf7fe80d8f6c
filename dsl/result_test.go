package dsl_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
)

func builtForBF16(t *testing.T, chip *arch.Chip, k Kernel) *ir.Program {
	t.Helper()
	k.Name = "k"
	program, err := Define(k).Build(Target{Chip: chip, Dst: BF16})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// What reaches the store is checked, since a store to an fp16 Dst keeps bits that a bf16 one drops.
func TestAResultIsRoundedUnlessTheBodyTruncates(t *testing.T) {
	const x, nan = 0x3fcb0000, 0x7fc00000 // x^2 is 0x4020f900
	for name, c := range map[string]struct {
		body    func(Float) Float
		in, out uint32
	}{
		"rounded":       {func(x Float) Float { return Mul(x, x) }, x, 0x40210000},
		"NaN is kept":   {func(x Float) Float { return Mul(x, x) }, nan, nan},
		"truncated":     {func(x Float) Float { return TruncateToDst(Mul(x, x)) }, x, 0x40200000},
		"a sign copied": {func(x Float) Float { return CopySign(Mul(x, x), x) }, x | 1<<31, 0xc0210000},
		"-0 is kept":    {func(x Float) Float { return CopySign(Mul(x, x), x) }, 1 << 31, 1 << 31},
		"a constant":    {func(x Float) Float { return Max(x, 0.3) }, 0, 0x3e9a0000},
	} {
		for _, chip := range arch.Chips {
			program := builtForBF16(t, chip, Kernel{Body: c.body})
			trace, err := eval.New(program).Trace(c.in, 0)
			if got := trace.Bits[trace.Body.Result.ID]; err != nil || got != c.out {
				t.Errorf("%s, on %s: %#x, not %#x; %v", name, chip, got, c.out, err)
			}
		}
	}
}

func TestRoundingIsFreeWhereItIsDone(t *testing.T) {
	for name, body := range map[string]func(Float) Float{
		"an operand":  func(x Float) Float { return Neg(Max(x, 0.5)) },
		"RoundToDst":  func(x Float) Float { return RoundToDst(Mul(x, x)) },
		"RoundBF16":   func(x Float) Float { return Select(IsNaN(x), math.NaN(), RoundBF16(Mul(x, x))) },
		"fp8":         func(x Float) Float { return Narrow(x, Float8E5M2, NearestEven) },
		"a mask":      func(x Float) Float { return CopySign(Head(Mul(x, x), 8), x) },
		"a small int": func(x Float) Float { return ToFloat(RoundInt8(x)) },
	} {
		for _, chip := range arch.Chips {
			plain := builtForBF16(t, chip, Kernel{Body: body})
			cut := builtForBF16(t, chip, Kernel{Body: func(x Float) Float { return TruncateToDst(body(x)) }})
			if !plain.SameCode(cut) {
				t.Errorf("%s is rounded again on %s:\n%s", name, chip, plain)
			}
		}
	}
}

func TestAFunctionsArgumentIsNotTakenToBeRounded(t *testing.T) {
	program := builtForBF16(t, arch.Blackhole, Kernel{Body: Abs, Functions: []Function{{Name: "f"}}})
	if trace, err := eval.New(program).Trace(0xbf80c000, 0); err != nil || trace.Result != 0x3f810000 {
		t.Errorf("got %#x, %v", trace.Result, err)
	}
}
