package emit

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// The compiler cannot see into TTI macros, so a vFloat function uses l_reg to tell it what they read and overwrite.

func passArguments(w *writer, body *asm.Body) {
	for i, arg := range body.Args {
		w.line("%s = %s;", register(arg.Reg), vectorParams[i])
	}
}

// returnResult marks every register written, which is how the compiler learns to keep none of the caller's values there.
// A plain read would not do: the compiler deletes one whose value is not used.
func returnResult(w *writer, r *compile.Routine, body *asm.Body) {
	_, written := body.Touches(r.Program.Chip)
	for reg := range arch.Reg(arch.Registers) {
		if written.Has(reg) {
			w.line("%s.in_use();", register(reg))
		}
	}
	w.line("return %s;", register(body.Result.Reg))
}

func register(r arch.Reg) string { return fmt.Sprintf("sfpi::l_reg[sfpi::LRegs::LReg%d]", r) }
