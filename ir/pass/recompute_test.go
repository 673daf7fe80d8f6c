package pass_test

import (
	"errors"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/regalloc"
)

// The body needs x, size, square and two constants at once, unless it takes |x| again afterwards.
func TestAFunctionRecomputesOnlyToFit(t *testing.T) {
	body := func(x Float) Float {
		size := Abs(x)
		square := Mul(size, size)
		return Mul(Mad(square, 0.3, 0.7), size)
	}
	for room, want := range map[int]int{3: 1, 4: 2, 5: 0} {
		f := Function{Name: "f", NoInit: true, Room: room}
		k := Define(Kernel{Name: "k", Body: body, Functions: []Function{f}})
		r, err := compile.Function(k, &f, Target{Chip: arch.WormholeB0, Dst: FP32}, compile.Options{})
		if _, over := errors.AsType[*regalloc.BudgetError](err); over && want == 0 {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		got := 0
		for _, v := range r.Program.Bodies[0].Values {
			if v.Op == ir.Abs {
				got++
			}
		}
		if got != want {
			t.Errorf("with room for %d, |x| is computed %d times, not %d", room, got, want)
		}
	}
}
