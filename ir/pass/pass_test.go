package pass_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/asm"
)

func compiled(t *testing.T, k Kernel, chip *arch.Chip) *compile.Routine {
	t.Helper()
	k.Name = "k"
	r, err := compile.Entry(Define(k), Target{Chip: chip, Dst: FP32}, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func instructions(body *asm.Body) (instrs []arch.Instr) {
	for _, line := range body.Lines {
		if line.Kind == asm.Instruction {
			instrs = append(instrs, line.Instr)
		}
	}
	return instrs
}

// Each count is the fewest that the body can take: a load, a store, and the instructions named.
// Steps of the Dst counter are left out.
func TestCyclesPerRow(t *testing.T) {
	for name, c := range map[string]struct {
		body                any
		wormhole, blackhole float64
	}{
		"dead code costs nothing":     {func(x Float) Float { Mul(x, 3); return x }, 2, 2},
		"immediates need no load":     {func(x Float) Float { return IAdd(Mul(Add(x, 3), 5).Bits(), 7).AsFloat() }, 5, 5},
		"two rows fill a chain":       {func(x Float) Float { return Mul(Mad(Mul(x, x), x, 1), x) }, 5, 5},
		"three constants are held":    {func(x Float) Float { return Horner(x, 0.1, 0.2, 0.3) }, 4, 4},
		"a fourth is loaded once":     {func(x Float) Float { return Horner(x, 0.1, 0.2, 0.3, 0.7) }, 5.25, 5.25},
		"Blackhole negates for free":  {func(x Float) Float { return Mad(x, x, Neg(x)) }, 4, 3},
		"a flag comes as by-product":  {func(x Float) Float { return Select(Negative(Exponent(x)), 0, x) }, 5, 5},
		"an operation is predicated":  {func(x Float) Float { return Select(Negative(x), Mul(x, x), x) }, 5, 5},
		"the scalar is prepared once": {func(x Float, y Scalar) Float { return Mul(x, Abs(y.Float())) }, 3.375, 3.375},
		"a scalar If copies nothing": {func(x Float, n Count) Float {
			y := Abs(x)
			If(n.Eq(1), func() { Assign(&y, Neg(y)) })
			return y
		}, 4, 4},
		"If and Else share a region": {func(x Float) Float {
			If(Negative(x), func() { Assign(&x, 0) }).Else(func() { Assign(&x, 1) })
			return x
		}, 7, 7},
	} {
		for chip, want := range map[*arch.Chip]float64{arch.WormholeB0: c.wormhole, arch.Blackhole: c.blackhole} {
			r := compiled(t, Kernel{Body: c.body}, chip)
			if cost := r.Cost(r.Bodies[0]); cost.Cycles-1/float64(r.Bodies[0].Step) != want {
				t.Errorf("%s: %v cycles on %s, not %v: %v", name, cost.Cycles, chip, want, cost.ByRole)
			}
		}
	}
}

func TestOnlyNeededNopsAreInserted(t *testing.T) {
	// One register leaves no room for a second row, so nothing can fill the slots.
	chain := Kernel{Contract: Contract{Registers: 1}, Body: func(x Float) Float {
		square := Mul(x, x)
		return ISub(0, Mul(square, square).Bits()).AsFloat()
	}}
	// Blackhole stalls by itself, except before the subtraction, whose read its interlock misses.
	for chip, want := range map[*arch.Chip]int{arch.WormholeB0: 2, arch.Blackhole: 1} {
		instrs := instructions(compiled(t, chain, chip).Bodies[0])
		if nops := len(instrs) - len(slices.DeleteFunc(instrs, func(in arch.Instr) bool { return in.Op == arch.SFPNOP })); nops != want {
			t.Errorf("%d NOPs on %s, not %d", nops, chip, want)
		}
	}
}

func TestReorderingFitsWhatSourceOrderCannot(t *testing.T) {
	r := compiled(t, Kernel{Contract: Contract{Registers: 4}, Body: func(x Float) Float {
		var terms []Float
		for i := range 12 {
			terms = append(terms, Mad(x, float64(i)+0.1, 1))
		}
		for _, term := range terms[1:] {
			terms[0] = Mul(terms[0], term)
		}
		return terms[0]
	}}, arch.WormholeB0)
	if used := r.Registers(r.Bodies[0]); used > 4 {
		t.Errorf("it uses %d registers", used)
	}
}

func TestInputsAreLoadedAgainToFit(t *testing.T) {
	r := compiled(t, Kernel{Contract: Contract{Registers: 2}, Body: func(x, y Float) Float {
		return Mul(Mul(Mul(Mul(x, y), x), y), x)
	}}, arch.WormholeB0)
	if loads := r.Cost(r.Bodies[0]).ByRole[asm.Memory] - 2; loads <= 2 {
		t.Errorf("it has %v loads", loads)
	}
}

func TestNoProgrammableLeavesThemAlone(t *testing.T) {
	r := compiled(t, Kernel{NoProgrammable: true, Body: kernels.Log2FP32}, arch.Blackhole)
	if reads, _ := r.Bodies[0].Touches(arch.Blackhole); len(r.Init()) > 0 || reads>>arch.FirstProgrammable != 0 {
		t.Errorf("it sets %v and reads registers %#x", r.Programmable, reads)
	}
}

func TestScheduleDoesNotDependOnCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := compiled(t, Kernel{Body: kernels.UnaryPower.Body}, arch.WormholeB0)
	runtime.GOMAXPROCS(8)
	for i, body := range compiled(t, Kernel{Body: kernels.UnaryPower.Body}, arch.WormholeB0).Bodies {
		if !slices.Equal(instructions(body), instructions(alone.Bodies[i])) {
			t.Errorf("branch %q differs", body.IR.Label)
		}
	}
}
