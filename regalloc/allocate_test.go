package regalloc_test

import (
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/regalloc"
)

// Two values that outlast a loop take turns in a lookup's input register, with every register in use.
func TestValuesThatALookUpMovedAreBackForTheNextTrip(t *testing.T) {
	var lines, keeps []asm.Line
	var temps [arch.Registers - 1]*asm.Temp
	for i := range temps {
		temps[i] = &asm.Temp{Value: &ir.Value{ID: i}}
		lines = append(lines, asm.Line{Instr: arch.Instr{Op: arch.SFPLOADI}, Def: temps[i]})
		keeps = append(keeps, asm.Line{Kind: asm.Keep, In: [4]*asm.Temp{asm.C: temps[i]}})
	}
	lines = append(lines, asm.Line{Kind: asm.Rows})
	for _, x := range temps[5:] {
		for reg := range arch.Reg(3) {
			lines = append(lines, asm.Line{Kind: asm.Keep, In: [4]*asm.Temp{asm.C: temps[reg]}, Pin: reg.Set()})
		}
		lookUp := arch.Instr{Op: arch.SFPLUT, Mod: arch.LUTKeepSign}
		lines = append(lines,
			asm.Line{Instr: lookUp, In: [4]*asm.Temp{asm.C: x}, Pin: arch.Reg(3).Set(), Def: &asm.Temp{Value: x.Value}},
			asm.Line{Instr: arch.Instr{Op: arch.SFPNOP}})
	}
	body := &asm.Body{IR: &ir.Body{}, Budget: arch.Registers, Lines: append(append(lines, keeps...), asm.Line{Kind: asm.End})}
	r := &asm.Routine{Program: &ir.Program{Chip: arch.WormholeB0}, Budget: arch.Registers}
	if err := regalloc.Allocate(r, body); err != nil {
		t.Fatal(err)
	}
	if err := regalloc.Check(r, body); err != nil {
		t.Error(err)
	}
	if moves := body.Count(func(line *asm.Line) bool { return line.Role == asm.Copy }); moves != 2 {
		t.Errorf("%d moves, and not an exchange there and one back", moves)
	}
}
