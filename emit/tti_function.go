package emit

import (
	"fmt"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// The compiler cannot see into TTI macros, so a vFloat function uses l_reg to tell it what they read and overwrite.

func passArguments(w *writer, body *asm.Body) {
	w.line("::sfpugen_1::begin();")
	for i, arg := range body.Args {
		w.line("%s = %s;", register(arg.Reg), vectorParams[i])
	}
}

// returnResult reads back every register written, which is how the compiler learns to keep nothing in them.
// All branches read the same ones, since the compiler merges their ends without looking at the numbers.
func returnResult(w *writer, r *compile.Routine, body *asm.Body) {
	var written arch.RegSet
	for _, branch := range r.Bodies {
		_, writes := branch.Touches(r.Program.Chip)
		written |= writes
	}
	for reg := range arch.Reg(arch.Registers) {
		if written.Has(reg) && reg != body.Result.Reg {
			w.line("[[maybe_unused]] sfpi::vFloat overwritten%d = %s;", reg, register(reg))
		}
	}
	w.line("return ::sfpugen_1::result_in<%d>();", body.Result.Reg)
}

func register(r arch.Reg) string { return fmt.Sprintf("sfpi::l_reg[sfpi::LRegs::LReg%d]", r) }
