package pass

import (
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// after runs just some passes on a body.
func after(t *testing.T, body any, chip *arch.Chip, dialect asm.Dialect, passes ...func(*Attempt)) *Attempt {
	t.Helper()
	program, err := dsl.Define(dsl.Kernel{Name: "k", Body: body}).Build(dsl.Target{Chip: chip, Dst: arch.FP32})
	if err != nil {
		t.Fatal(err)
	}
	a := NewAttempt(&asm.Routine{Program: program, Dialect: dialect, Budget: arch.Registers}, program.Bodies[0], Style{Rows: 1})
	for _, pass := range append(passes, Verify) {
		pass(a)
	}
	if a.Err != nil {
		t.Fatal(a.Err)
	}
	return a
}

func operations(a *Attempt) string {
	var names []string
	for _, v := range a.Body.IR.Values {
		if v.Op != ir.Const && v.Op != ir.Input {
			names = append(names, v.Op.String())
		}
	}
	return strings.Join(names, " ")
}

func TestSimplifyKeepsOnlyWhatChangesBits(t *testing.T) {
	for want, body := range map[string]func(x dsl.Float) dsl.Float{
		"":            func(x dsl.Float) dsl.Float { dsl.Abs(x); return dsl.Neg(dsl.Neg(dsl.IAdd(x.Bits(), 0).AsFloat())) },
		"mad":         func(x dsl.Float) dsl.Float { return dsl.Mul(dsl.Neg(x), 3) },
		"mad neg":     func(x dsl.Float) dsl.Float { return dsl.Neg(dsl.Mul(x, 1)) },
		"abs abs mad": func(x dsl.Float) dsl.Float { return dsl.Mul(dsl.Abs(x), dsl.Abs(x)) },
	} {
		if got := operations(after(t, body, arch.WormholeB0, asm.TTI, Simplify, RemoveDeadCode)); got != want {
			t.Errorf("%q is left, not %q", got, want)
		}
	}
}

func TestSelectAsksTheChipAndTheDialect(t *testing.T) {
	shift := func(x, y dsl.Float) dsl.Float { return dsl.Shift(x.Bits(), y.Bits()).AsFloat() }
	and := func(x, y dsl.Float) dsl.Float { return dsl.And(x.Bits(), y.Bits()).AsFloat() }
	for _, c := range []struct {
		body    any
		chip    *arch.Chip
		dialect asm.Dialect
		want    arch.Instr
	}{
		{shift, arch.WormholeB0, asm.TTI, arch.Instr{Op: arch.SFPSHFT2, Mod: arch.ShiftBits}},
		{shift, arch.WormholeB0, asm.SFPI, arch.Instr{Op: arch.SFPSHFT}},
		{and, arch.WormholeB0, asm.SFPI, arch.Instr{Op: arch.SFPAND}},
		{and, arch.Blackhole, asm.SFPI, arch.Instr{Op: arch.SFPAND, Mod: arch.FromVB}},
		{func(x dsl.Float) dsl.Float { return dsl.Mul(x, 3) }, arch.Blackhole, asm.TTI, arch.Instr{Op: arch.SFPMULI, Imm: 0x4040}},
	} {
		a := after(t, c.body, c.chip, c.dialect, Select)
		if got := a.plan.node(a.Body.IR.Result).instr; got != c.want {
			t.Errorf("on %s in %s: %+v, not %+v", c.chip, c.dialect, got, c.want)
		}
	}
}

func TestNestedAndOppositeConditionsShareARegion(t *testing.T) {
	for want, second := range map[int]func(first dsl.Cond, y dsl.Float) dsl.Cond{
		1: func(first dsl.Cond, y dsl.Float) dsl.Cond { return dsl.All(dsl.Not(first), dsl.Negative(y)) },
		2: func(_ dsl.Cond, y dsl.Float) dsl.Cond { return dsl.Negative(y) },
	} {
		a := after(t, func(x, y dsl.Float) dsl.Float {
			first := dsl.Negative(x)
			return dsl.Select(second(first, y), 3, dsl.Select(first, 2, x))
		}, arch.WormholeB0, asm.TTI, Select, FormRegions)
		if len(a.plan.regions) != want {
			t.Errorf("%d regions, not %d", len(a.plan.regions), want)
		}
	}
}

func TestScheduleStoresLastAndCountsItsCycles(t *testing.T) {
	a := after(t, func(x dsl.Float) dsl.Float { return dsl.Mul(x, x) }, arch.WormholeB0, asm.TTI, Select, FormRegions, Lower, Schedule)
	var ops []arch.Opcode
	for _, line := range a.Body.Lines {
		if line.Kind == asm.Instruction {
			ops = append(ops, line.Instr.Op)
		}
	}
	want := Estimate{Cycles: 4 * arch.RowsPerCall, Useful: 3 * arch.RowsPerCall, Instructions: 3, RowWork: 3}
	if !slices.Equal(ops, []arch.Opcode{arch.SFPLOAD, arch.SFPMUL, arch.SFPSTORE}) || a.Estimate != want {
		t.Errorf("%v, with the estimate %+v", ops, a.Estimate)
	}
}

func TestInsertNopsLooksRoundALoop(t *testing.T) {
	square := asm.Line{Instr: arch.Instr{Op: arch.SFPMUL, C: arch.RegZero}}
	for chip, want := range map[*arch.Chip]int{arch.WormholeB0: 2, arch.Blackhole: 1} {
		a := &Attempt{Routine: &asm.Routine{Program: &ir.Program{Chip: chip}}, Body: &asm.Body{Lines: []asm.Line{{Kind: asm.Rows}, square, {Kind: asm.End}}}}
		if InsertNops(a); a.Body.Instructions() != want {
			t.Errorf("%d instructions on %s, not %d", a.Body.Instructions(), chip, want)
		}
	}
}
