package pass

import (
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/pass/internal/schedule"
)

// An entry point takes its operands from Dst and stores its result there. A vFloat function has both in registers.

// access is a load or a store of one of the interleaved rows.
func (l *lowering) access(op arch.Opcode, number ir.Number, row int) arch.Instr {
	return arch.Instr{Op: op, Mod: number.DstMode(), AddrMode: l.chip.AddrModeKeep, Imm: uint16(row * arch.RowStride)}
}

// store ends a trip of the row loop. The stores come after every load, so the output may be one of the inputs.
func (l *lowering) store() {
	var lines []asm.Line
	result := l.body.Result
	for row := range l.Rows {
		store := viaGeneralRegister(asm.Line{
			Role: asm.Memory, Instr: l.access(arch.SFPSTORE, l.signature.Result, row), In: [4]*asm.Temp{asm.D: l.temp(result, row)},
			Tile: asm.OutputTile, Value: result, Row: row, Note: "store " + result.Label(),
		}, arch.FirstProgrammable)
		if row > 0 {
			store = slices.Concat([]asm.Line{{Kind: asm.SecondRow}}, store, []asm.Line{{Kind: asm.End}})
		}
		lines = append(lines, store...)
	}
	l.units = append(l.units, schedule.Unit{Lines: lines, Barrier: true})
}

// arguments gives each operand of a function a register, which keeps it for the caller.
func (l *lowering) arguments() (args []*asm.Temp) {
	registers := registersForArguments(l.body)
	for i := range l.signature.Operands {
		unused := &ir.Value{Op: ir.Input, Type: ir.Float, Aux: uint32(i), Name: ir.InputName(i)}
		args = append(args, &asm.Temp{Value: unused, Reg: registers[i], Fixed: true})
	}
	return args
}

// result ends a function, and returns the temp that the caller reads.
func (l *lowering) result() *asm.Temp {
	last := []asm.Line{rename(l.temp(l.body.Result, 0), l.body.Result, 0)}
	if len(l.regions) > 0 {
		// Regions end by enabling every lane, so the caller's mask waits on the flag stack.
		push := asm.Line{Role: asm.Flag, Instr: arch.Instr{Op: arch.SFPPUSHC}, Note: "save the caller's lanes"}
		l.units = slices.Insert(l.units, 0, schedule.Unit{Lines: []asm.Line{push}, Barrier: true})
		last = append(last, asm.Line{Role: asm.Flag, Instr: arch.Instr{Op: arch.SFPPOPC}, Note: "the caller's lanes"})
	}
	l.units = append(l.units, schedule.Unit{Lines: append(last, keep(last[0].Def)...), Barrier: true})
	return last[0].Def
}
