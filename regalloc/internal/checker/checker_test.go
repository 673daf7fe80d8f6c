package checker_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/regalloc/internal/checker"
)

func TestAnOperandOfALookUpInAnotherRegisterIsFound(t *testing.T) {
	k := Define(Kernel{Name: "k", Body: func(x Float) Float { return LUT3(x, [3]LinePiece{{Slope: 1}, {Slope: 0.5}, {Intercept: 1}}) }})
	r, err := compile.Entry(k, Target{Chip: arch.Blackhole, Dst: FP32}, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	body := r.Bodies[0]
	pinned := &body.Lines[slices.IndexFunc(body.Lines, func(line asm.Line) bool { return line.Pin == arch.Reg(1).Set() })]
	for want, pin := range map[string]arch.RegSet{"were not set for it": 0, "L2 does not hold table_L1": arch.Reg(2).Set()} {
		pinned.Pin = pin
		if err := checker.Body(r.Routine, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("wanted %q, got %v", want, err)
		}
	}
}

func TestPlantedFaultsAreFound(t *testing.T) {
	k := Define(Kernel{Name: "k", NoProgrammable: true, Contract: Contract{Registers: 2}, Body: func(x Float) Float {
		y := Mad(x, x, 0.1)
		y = Mul(y, y)
		return Select(Negative(y), 1, y)
	}})
	find := func(lines []asm.Line, op arch.Opcode) int {
		return slices.IndexFunc(lines, func(line asm.Line) bool { return line.Instr.Op == op })
	}
	without := func(op arch.Opcode) func([]asm.Line) []asm.Line {
		return func(lines []asm.Line) []asm.Line { return slices.Delete(lines, find(lines, op), find(lines, op)+1) }
	}
	changing := func(op arch.Opcode, change func(*arch.Instr)) func([]asm.Line) []asm.Line {
		return func(lines []asm.Line) []asm.Line { change(&lines[find(lines, op)].Instr); return lines }
	}
	for want, plant := range map[string]func([]asm.Line) []asm.Line{
		"before SFPMAD has written it": without(arch.SFPNOP),
		"does not write the whole row": without(arch.SFPENCC),
		"no mask to write under":       without(arch.SFPSETCC),
		"outside the budget of 2":      changing(arch.SFPLOAD, func(in *arch.Instr) { in.D = 2 }),
		"L11 does not hold 1":          changing(arch.SFPMOV, func(in *arch.Instr) { in.C = arch.RegMinusOne }),
		"does not fit a 10-bit field":  changing(arch.SFPSTORE, func(in *arch.Instr) { in.Imm = 1 << 10 }),
		// Right on the first trip, and wrong on the second.
		"L0 does not hold 0.1": func(lines []asm.Line) []asm.Line {
			junk := asm.Line{Instr: arch.Instr{Op: arch.SFPLOADI}, Def: &asm.Temp{}}
			return slices.Insert(lines, len(lines)-1, junk)
		},
	} {
		r, err := compile.Entry(k, Target{Chip: arch.WormholeB0, Dst: FP32}, compile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		body := r.Bodies[0]
		body.Lines = plant(body.Lines)
		if err := checker.Body(r.Routine, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("wanted %q, got %v", want, err)
		}
	}
}
