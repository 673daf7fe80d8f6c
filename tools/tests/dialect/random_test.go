package dialect

import (
	"errors"
	"flag"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tests/randomkernel"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/probe"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/toolchaintest"
)

var (
	firstSeed = flag.Uint64("first", 0, "the first random kernel")
	seeds     = flag.Uint64("seeds", 32, "how many random kernels")
)

func TestBudgetPredictsTheCompiler(t *testing.T) {
	toolchaintest.Toolchain(t)
	var accepted, full, functions, refused, needlessly atomic.Int32
	t.Run("seed", func(t *testing.T) {
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				k, chip := randomkernel.New(seed), arch.Chips[seed/2%2]
				compiled, refusal := fit(t, k, chip, compile.SFPI)
				if refusal == nil {
					functions.Add(1)
				} else {
					k.Functions = nil
					compiled, refusal = fit(t, k, chip, compile.SFPI)
				}
				if refusal != nil {
					if refused.Add(1); compilesAnyway(t, k, chip) {
						needlessly.Add(1)
					}
					return
				}
				if entry := compiled[0].Routines[0]; entry.Registers(entry.Bodies[0]) == entry.Budget {
					full.Add(1)
				}
				accepted.Add(1)
				verified(t, compiled)
				// The TTI dialect leaves the compiler little to get wrong, so a share of the kernels is enough.
				if seed%5 == 0 {
					if compiled, refusal := fit(t, k, chip, compile.TTI); refusal == nil {
						verified(t, compiled)
					}
				}
			})
		}
	})
	t.Logf("accepted %d (%d use every register allowed, %d also as a vFloat function); refused %d, of which the compiler takes %d",
		accepted.Load(), full.Load(), functions.Load(), refused.Load(), needlessly.Load())
}

// compilesAnyway gives the compiler the schedule that came nearest to fitting.
func compilesAnyway(t *testing.T, k *dsl.Kernel, chip *arch.Chip) bool {
	t.Helper()
	nearest, _ := compile.Entry(k, dsl.Target{Chip: chip, Dst: arch.FP32}, compile.Options{Dialect: compile.SFPI})
	files, err := emit.Headers([]*compile.Kernel{{Decl: k, Chip: chip, Routines: []*compile.Routine{nearest, nearest}}})
	if err != nil {
		t.Fatal(err)
	}
	header := probe.Header{Path: k.Header.File, Text: string(files[0].Text), Standalone: true}
	_, err = probe.Compile(t.Context(), toolchaintest.Toolchain(t), chip, header, probe.CallOf(k, arch.FP32))
	if _, rejected := errors.AsType[*toolchain.CompileError](err); err != nil && !rejected {
		t.Fatal(err)
	}
	return err == nil
}
