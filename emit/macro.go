package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// modePrefix keeps the names of modes clear of a compute kernel's macros, such as MIN.
const modePrefix = "MOD_"

var constantNames = map[arch.Reg]string{
	arch.RegFraction: "LCONST_0_8373", arch.RegZero: "LCONST_0", arch.RegOne: "LCONST_1", arch.RegMinusOne: "LCONST_neg1",
}

// macro spells an instruction as tt-metal's own kernels do. runTime is C++ for an immediate or address that is not a constant.
func macro(w *writer, chip *arch.Chip, in arch.Instr, runTime string) string {
	spec := chip.Spec(in.Op, in.Mod)
	if spec == nil {
		w.fail(fmt.Errorf("%s has no %v in mode %d", chip.Title, in.Op, in.Mod))
		return ""
	}
	return chip.MacroWith(in, runTime, func(field arch.Field, value uint32) string {
		switch {
		case field == arch.AddrMode:
			return fmt.Sprint("ADDR_MOD_", value)
		case field == arch.Mod && in.ModeName() != "":
			return modePrefix + in.ModeName()
		case field == arch.Imm && spec.SignedImmediate() && value >= 0x800:
			return fmt.Sprintf("%d & 0xfff", int(value)-0x1000)
		case field&spec.Registers() == 0:
			return ""
		case constantNames[arch.Reg(value)] != "":
			return "p_sfpu::" + constantNames[arch.Reg(value)]
		}
		return fmt.Sprint("p_sfpu::LREG", value)
	}) + ";"
}

// declareModes names the modes of some instructions, in the block that uses them.
func declareModes(w *writer, instrs []arch.Instr) {
	var modes []string
	for _, in := range instrs {
		if name := in.ModeName(); name != "" {
			modes = append(modes, fmt.Sprintf("%s%s = %d", modePrefix, name, in.Mod))
		}
	}
	if slices.Sort(modes); modes != nil {
		w.line("enum : uint32_t { %s };", strings.Join(slices.Compact(modes), ", "))
	}
}
