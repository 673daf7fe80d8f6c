package dialect

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/regalloc"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/internal/metal/verify"
	"github.com/sfpugen/sfpugen/tools/tests/internal/randomkernel"
)

var (
	firstSeed = flag.Uint64("first", 0, "the first random kernel")
	seeds     = flag.Uint64("seeds", 48, "how many random kernels")
)

// A batch shares its runs of the compiler. When one kernel fails, each has to be compiled alone.
const batchSize = 24

// A tally counts the kernels that the SFPI dialect's budget accepts.
type tally struct{ accepted, full, functions int }

func TestBudgetPredictsTheCompiler(t *testing.T) {
	metaltest.Slow(t)
	metaltest.Toolchain(t)
	var count tally
	for first, end := *firstSeed, *firstSeed+*seeds; first < end; first += batchSize {
		t.Run(fmt.Sprint("from ", first), func(t *testing.T) { count.batch(t, first, min(first+batchSize, end)) })
	}
	t.Logf("of %d kernels, %d are accepted: %d use every register that they may, and %d come with a vFloat function",
		*seeds, count.accepted, count.full, count.functions)
	if total := int(*seeds); count.accepted*10 < total*6 || count.full*10 < total*4 || count.functions*20 < total {
		t.Error("too few were accepted, or too few of those are near the budget")
	}
}

// The compiler once kept a constant register's value in a general one from row to row, and so ran out.
func TestAKernelThatOnceFailed(t *testing.T) {
	metaltest.Toolchain(t)
	k := randomkernel.New(200003)
	k.Functions = nil
	verified(t, fit(t, k, arch.Blackhole, compile.SFPI), verify.Options{Brief: true})
}

func (count *tally) batch(t *testing.T, first, end uint64) {
	var readable, exact []*compile.Kernel
	for seed := first; seed < end; seed++ {
		k, chip := together(randomkernel.New(seed))[0], arch.Chips[int(seed/2)%len(arch.Chips)]
		// A function takes twice as long to verify as the entry point, so a share of them has to do.
		if seed%3 != 0 {
			k.Functions = nil
		}
		compiled := fit(t, k, chip, compile.SFPI)
		if len(compiled) == 0 && k.Functions != nil {
			k.Functions = nil
			compiled = fit(t, k, chip, compile.SFPI)
		}
		if len(compiled) == 0 {
			continue
		}
		readable = append(readable, compiled...)
		count.accepted++
		count.functions += len(k.Functions)
		if slices.ContainsFunc(compiled[0].Routines, fillsItsBudget) {
			count.full++
		}
		// The TTI dialect leaves the compiler little to get wrong.
		if seed%7 == 0 {
			exact = append(exact, fit(t, k, chip, compile.TTI)...)
		}
	}
	for _, compiled := range [][]*compile.Kernel{readable, exact} {
		if len(compiled) > 0 {
			verified(t, compiled, verify.Options{Brief: true, Seed: first})
		}
	}
}

func fillsItsBudget(r *compile.Routine) bool {
	for _, body := range r.Bodies {
		for _, live := range regalloc.Live(body) {
			if len(live) == body.Budget {
				return true
			}
		}
	}
	return false
}
