package regalloc

import (
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/regalloc/internal/checker"
)

// Check validates a finished body, by code that shares nothing with the allocator or the scheduler.
func Check(r *asm.Routine, body *asm.Body) error { return checker.Body(r, body) }
