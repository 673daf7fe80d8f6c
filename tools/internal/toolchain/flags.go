package toolchain

import (
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// Precision returns the flags that say which floating-point rewrites the compiler may make.
func (t *Toolchain) Precision() []string {
	if t.LLK.recent {
		return []string{"-ffast-math", "-fno-finite-math-only", "-fsigned-zeros", "-fno-associative-math"}
	}
	return []string{"-ffast-math"}
}

// Flags returns what the tree's JIT passes for a math kernel, apart from paths.
// Since a program is one translation unit, -fwhole-program stands in for -flto.
func (t *Toolchain) Flags(chip *arch.Chip) []string {
	flags := slices.Concat(t.Compiler.targetFlags(chip), []string{"-O3", "-std=c++17", "-fwhole-program"}, t.Precision(), strings.Fields(`
		-fno-exceptions -fno-use-cxa-atexit -Wall -Werror -Wno-error=multistatement-macros -Wno-error=parentheses
		-Wno-error=unused-but-set-variable -Wno-unused-variable -Wno-unused-function`))
	if t.LLK.recent {
		flags = append(flags, "-fno-rtti", "-Wno-error=deprecated-declarations")
	} else {
		flags = append(flags, "-Wno-unknown-pragmas", "-Wno-deprecated-declarations")
	}
	if t.LLK.recent && !t.Compiler.tensixCPU {
		// Recent headers issue no instruction without this macro, which older compilers spell differently.
		flags = append(flags, "-D__riscv_xtttensix"+chip.Short+"=1")
	}
	return append(flags, "-DARCH_"+strings.ToUpper(family(chip)),
		"-DTENSIX_FIRMWARE", "-DKERNEL_BUILD", "-DCOMPILE_FOR_TRISC=1", "-DTRISC_MATH", "-DLOCAL_MEM_EN=0")
}
