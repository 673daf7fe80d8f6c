package dsl_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/eval"
)

func TestRecipHasTheBitsAskedFor(t *testing.T) {
	x, out := make([]uint32, 1<<23/7), make([]uint32, 1<<23/7)
	for i := range x {
		x[i] = uint32(i%2)<<31 | uint32(2+i%225)<<23 | uint32(i*7)
	}
	for _, chip := range arch.Chips {
		for _, bits := range []int{7, 14, 21, 23} {
			for name, recip := range map[string]func(Float, int) Float{"Recip": Recip, "RecipInRange": RecipInRange} {
				program, err := Define(Kernel{Name: "k", Body: func(x Float) Float { return recip(x, bits) }}).Build(Target{Chip: chip, Dst: FP32})
				if err != nil {
					t.Fatal(err)
				}
				if err := eval.New(program).Run([][]uint32{x}, out); err != nil {
					t.Fatal(err)
				}
				worst := 0.0
				for i := range x {
					worst = max(worst, math.Abs(float64(floatOf(x[i]))*float64(floatOf(out[i]))-1))
				}
				if !(math.Log2(worst) < -float64(bits)) {
					t.Errorf("%s on %s has %.2f bits, not %d", name, chip, -math.Log2(worst), bits)
				}
			}
		}
	}
}

func TestRecipTakesAnyOperand(t *testing.T) {
	for _, chip := range arch.Chips {
		recip := evaluator(t, Target{Chip: chip}, func(x Float) Float { return Recip(x, 23) })
		for _, x := range append([]uint32{0x00800000, 0x7e800000, 0xff000000}, ascending...) {
			if got, want := recip(x, 0), flushed(1/float64(flushed(float64(floatOf(x))))); !sameFloat(got, want) {
				t.Errorf("%s: 1/%#x = %#x, not %v", chip, x, got, want)
			}
		}
	}
}
