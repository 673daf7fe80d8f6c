package randomkernel_test

import (
	"errors"
	"flag"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/regalloc"
	"github.com/sfpugen/sfpugen/tools/tests/internal/randomkernel"
)

var seeds = flag.Uint64("seeds", 26, "random kernels to compile")

// Compiling runs the independent checker, so this also feeds it random programs.
func TestRandomKernelsKeepTheirBits(t *testing.T) {
	fitted, refused := 0, 0
	for seed := range *seeds {
		k := randomkernel.New(seed)
		formats := k.Signature().Formats()
		target := dsl.Target{Chip: arch.Chips[seed/2%2], Dst: formats[int(seed/4)%len(formats)]}
		entry, err := compile.Entry(k, target, compile.Options{})
		routines := map[*compile.Routine]error{entry: err}
		for _, f := range k.Functions {
			function, err := compile.Function(k, &f, target, compile.Options{})
			routines[function] = err
		}
		for r, err := range routines {
			if over, is := errors.AsType[*regalloc.BudgetError](err); is && over.Needed > over.Available {
				refused++
				continue
			} else if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			fitted++
			agreesWithIR(t, r, target, seed)
		}
	}
	t.Logf("%d routines fitted and %d were refused", fitted, refused)
	if refused == 0 || fitted < refused {
		t.Errorf("%d fitted and %d were refused: the kernels are not near the budget", fitted, refused)
	}
}

func agreesWithIR(t *testing.T, r *compile.Routine, target dsl.Target, seed uint64) {
	t.Helper()
	unoptimized, err := r.Kernel.Build(target)
	if err != nil {
		t.Fatal(err)
	}
	const lanes = 2048
	var operands [][]uint32
	for i, number := range r.Program.Operands {
		operands = append(operands, randomkernel.Operands(seed+uint64(i)<<32, lanes))
		for lane := range operands[i] {
			if number == ir.Uint16 {
				operands[i][lane] >>= 16
			} else {
				operands[i][lane] &= target.Dst.Mask()
			}
		}
	}
	ys := [][]uint32{nil}
	if len(r.Program.Scalars) > 0 {
		ys = [][]uint32{{0}, {1}, {0x3fc0000e}, {0x4049001f}, {0xbf800016}, {0x15}}
	}
	meaning, run := eval.New(unoptimized), r.Subject().NewEvaluator()
	want, got := make([]uint32, lanes), make([]uint32, lanes)
	for _, y := range ys {
		in := append(operands, y)[:len(r.Program.Inputs())]
		if err := errors.Join(meaning.Run(in, want), run(in, got)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: %s on %s gives other bits than its IR:\n%s", seed, r.Name(), target.Chip, r.Program)
		}
		stream, _ := r.Stream(asm.Call{Rows: 3, Scalars: y})
		var instrs []arch.Instr
		for _, issued := range stream {
			instrs = append(instrs, issued.Instr)
		}
		if hazards := target.Chip.Time(instrs).Hazards; hazards != nil {
			t.Fatalf("seed %d: %s has hazards at %v", seed, r.Name(), hazards)
		}
	}
}
