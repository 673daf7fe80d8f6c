package randomkernel_test

import (
	"math/rand/v2"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/regalloc"
	"github.com/sfpugen/sfpugen/tools/tests/internal/randomkernel"
)

func TestTheCheckerFindsEveryWrongOperand(t *testing.T) {
	planted := 0
	for seed := range uint64(12) {
		chip, random := arch.Chips[seed%2], rand.New(rand.NewPCG(seed, 0))
		r, err := compile.Entry(randomkernel.New(seed), dsl.Target{Chip: chip, Dst: arch.FP32}, compile.Options{})
		if err != nil {
			continue
		}
		body := r.Bodies[0]
		for i := range body.Lines {
			line := &body.Lines[i]
			for _, field := range arch.RegisterFields {
				if line.Kind != asm.Instruction || chip.Spec(line.Instr.Op, line.Instr.Mod).Reads&field == 0 {
					continue
				}
				right := line.Instr
				line.Instr.Set(field, (right.Get(field)+1+random.Uint32N(7))%arch.Registers)
				if planted++; regalloc.Check(r.Routine, body) == nil {
					t.Errorf("seed %d: %s passes for %s", seed, chip.Macro(line.Instr, ""), chip.Macro(right, ""))
				}
				line.Instr = right
			}
		}
	}
	if planted < 300 {
		t.Errorf("only %d faults were planted", planted)
	}
}
