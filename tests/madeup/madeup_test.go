// Package madeup describes a chip and a format that do not exist, and shows that each
// part of sfpugen either works with them or refuses them by name.
// It is a package of its own because a format, once added, stays for the whole process.
package madeup

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// thirdChip is Blackhole under another name, without some instructions.
func thirdChip(lacking ...arch.Opcode) *arch.Chip {
	chip := *arch.Blackhole
	chip.Name, chip.Title, chip.Short = "redgiant", "Red Giant", "rg"
	rows := slices.DeleteFunc(arch.Blackhole.Rows(), func(s arch.Spec) bool { return slices.Contains(lacking, s.Op) })
	return arch.NewChip(chip, rows...)
}

// thirdFormat adds a format of 11 bits in a 32-bit Dst, for the length of one test.
func thirdFormat(t *testing.T) arch.Format {
	formats := arch.Formats
	t.Cleanup(func() { arch.Formats = formats })
	return arch.AddFormat(arch.FormatSpec{Name: "tf32", Precision: 11, Width: 32})
}

func check(t *testing.T, k *Kernel, chip *arch.Chip) ([]*compile.Kernel, contract.Verdict) {
	t.Helper()
	compiled, err := compile.All([]*Kernel{k}, []*arch.Chip{chip}, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	verdict, err := contract.Check(t.Context(), compiled, 1<<16)
	if err != nil {
		t.Fatal(err)
	}
	return compiled, verdict
}

func wantNamed(t *testing.T, err error, name string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), name) {
		t.Errorf("got %v, want an error that names %s", err, name)
	}
}

func TestBuiltinKernelIsRightOnThirdChip(t *testing.T) {
	exp2 := *kernels.Exp2
	exp2.Contract.Cycles = nil
	compiled, verdict := check(t, &exp2, thirdChip(arch.SFPGT, arch.SFPARECIP))
	if len(verdict.Failures) > 0 || len(verdict.Figures) == 0 {
		t.Errorf("%d figures, and failures %v", len(verdict.Figures), verdict.Failures)
	}
	files, err := emit.Headers(compiled)
	if err != nil {
		t.Fatal(err)
	}
	if text := string(files[0].Text); files[0].Path != "redgiant/ckernel_sfpu_exp2.h" || !strings.Contains(text, "SFPMAD") || strings.Contains(text, "SFPGT") {
		t.Errorf("%s:\n%s", files[0].Path, text)
	}
}

func TestCycleBudgetDoesNotPassThirdChip(t *testing.T) {
	k := Define(Kernel{
		Name: "twice", Body: func(x Float) Float { return Mul(x, 2) },
		Contract: Contract{Cycles: []CycleBudget{{WormholeB0: 100, Blackhole: 100}}},
	})
	_, verdict := check(t, k, thirdChip())
	if len(verdict.Failures) == 0 {
		t.Fatal("a chip that no budget can name is within budget")
	}
	wantNamed(t, verdict.Failures[0], "redgiant")
}

func TestMissingInstructionIsRefused(t *testing.T) {
	for name, lacking := range map[string]arch.Opcode{"an operation": arch.SFPXOR, "a constant's load": arch.SFPLOADI, "a store": arch.SFPSTORE} {
		t.Run(name, func(t *testing.T) {
			k := Define(Kernel{Name: "flip", Body: func(x, y Int) Int { return Xor(Xor(x, y), 0x12345) }})
			compiled, err := compile.All([]*Kernel{k}, []*arch.Chip{thirdChip(lacking)}, compile.Options{})
			if err == nil {
				_, err = emit.Headers(compiled)
			}
			wantNamed(t, err, "Red Giant")
		})
	}
}

func TestThirdFormatIsNotRoundedAsAnother(t *testing.T) {
	thirdFormat(t)
	k := Define(Kernel{Name: "thrice", Body: func(x Float) Float { return Mul(x, 3) }})
	_, err := compile.All([]*Kernel{k}, arch.Chips, compile.Options{})
	wantNamed(t, err, "tf32")
}

func TestThirdFormatIsScoredAsItselfAndNotEmittedAsAnother(t *testing.T) {
	tf32 := thirdFormat(t)
	k := Define(Kernel{
		Name: "thrice", Body: func(x Float) Float { return TruncateToDst(Mul(x, 3)) },
		Contract: Contract{
			Reference: ulp.Func1(func(x float64) float64 { return 3 * x }),
			Accuracy:  []Bound{{MaxULP: 1, X: Range{Lo: 1, Hi: 2}}},
		},
	})
	compiled, verdict := check(t, k, arch.Blackhole)
	at := slices.IndexFunc(verdict.Figures, func(f contract.Figure) bool { return f.Routine.Program.Dst == tf32 })
	if at < 0 || len(verdict.Failures) > 0 {
		t.Fatalf("figures %v, failures %v", verdict.Figures, verdict.Failures)
	}
	// There are 2^10 + 1 such numbers from 1 to 2. Thrice one of them has two bits too many at most.
	if f := verdict.Figures[at]; f.Cases != 1025 || math.Abs(f.MaxULP-0.75) > 1e-6 {
		t.Errorf("%v, want 0.75 ULP on 1025 inputs", f)
	}
	_, err := emit.Headers(compiled)
	wantNamed(t, err, "tf32")
}
