package powchange_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/examples/powchange"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/dsl/kerneltest"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/regalloc"
)

// exponents are the columns of the change's table.
var exponents = []float64{2, 3, 0.5, 1.5, 1.7984, 2.5}

func subjectOf(k *dsl.Kernel, target dsl.Target) sweep.Subject {
	routine, err := compile.Entry(k, target, compile.Options{})
	if err != nil {
		panic(err)
	}
	return routine.Subject()
}

// distance measures one cell as the change did: on 1,000 log-spaced x in [0.5, 50000], in whole
// ULPs from torch.pow. That multiplies for y = 2 and 3, and is otherwise taken as correctly rounded.
func distance(s sweep.Subject, y float64) (worst int) {
	x, got := make([]uint32, 1000), make([]uint32, 1000)
	for i := range x {
		x[i] = uint32(ulp.Round(0.5*math.Pow(1e5, float64(i)/999), s.Dst))
	}
	y = ulp.Round(y, s.Format(1)).Float()
	operand := []uint32{ulp.Word(s.Numbers()[1], y)}
	if !s.Signature.InPlace() {
		operand = slices.Repeat(operand, len(x))
	}
	if err := s.NewEvaluator()([][]uint32{x, operand}, got); err != nil {
		panic(err)
	}
	for i, bits := range x {
		base := math.Float32frombits(bits)
		exact := math.Pow(float64(base), y)
		if y == 3 {
			exact = float64(base*base) * float64(base)
		}
		steps := int(got[i]) - int(ulp.Round(exact, s.Dst))
		if s.Dst == dsl.BF16 {
			steps >>= 16
		}
		worst = max(worst, steps, -steps)
	}
	return worst
}

// row measures a kernel for each exponent. As in ttnn.pow, 2 and 3 go to the iterative kernel.
func row(k *dsl.Kernel, target dsl.Target) (cells []int) {
	general, iterative := subjectOf(k, target), subjectOf(kernels.UnaryPowerIterative, target)
	for _, y := range exponents {
		if y == 2 || y == 3 {
			cells = append(cells, distance(iterative, y))
		} else {
			cells = append(cells, distance(general, y))
		}
	}
	return cells
}

// The change's table, as the interpreter gives it for Wormhole. On silicon it
// reported 0, 0, 4, 19, 19, 27 before and 0, 0, 1, 2, 2, 3 after, on points that it did not publish.
func Example() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	show := func(name string, cells any) {
		fmt.Fprintf(table, "%s\t%s\n", name, strings.ReplaceAll(strings.Trim(fmt.Sprint(cells), "[]"), " ", "\t"))
	}
	show("y", exponents)
	for _, k := range []*dsl.Kernel{powchange.Before, powchange.After, powchange.Dekker} {
		show(k.Name, row(k, dsl.Target{Chip: arch.WormholeB0, Dst: dsl.FP32}))
	}
	if err := table.Flush(); err != nil {
		panic(err)
	}
	// Output:
	// y           2  3  0.5  1.5  1.7984  2.5
	// pow_before  0  0  3    18   17      28
	// pow_after   0  0  1    2    2       2
	// pow_dekker  0  0  1    1    2       2
}

func TestTable(t *testing.T) {
	for _, chip := range arch.Chips {
		for dst, limit := range map[arch.Format]int{dsl.FP32: 3, dsl.BF16: 2} {
			for _, k := range []*dsl.Kernel{powchange.After, kernels.BinaryPow, kernels.UnaryPower} {
				cells := row(k, dsl.Target{Chip: chip, Dst: dst})
				t.Log(k.Name, chip, dst, cells)
				if slices.Max(cells) > limit || dst == dsl.FP32 && slices.Max(cells[:2]) > 0 {
					t.Errorf("%s on %s, %s: %v for y = %v; want at most %d, and exact products in fp32", k.Name, chip, dst, cells, exponents, limit)
				}
			}
		}
		if cells := row(powchange.Before, dsl.Target{Chip: chip, Dst: dsl.FP32}); slices.Min(cells[3:]) < 15 {
			t.Errorf("pow_before on %s: %v for y = %v; want the last three at 15 or more", chip, cells, exponents)
		}
	}
}

func TestContracts(t *testing.T) {
	kerneltest.CheckWith(t, contract.Quick, powchange.Before, powchange.After, powchange.Dekker)
}

// TestContracts shows that the kernel that crashed the C++ compiler fits, as an entry point
// and as a function. With less room it is refused at the author's line, with its live values.
func TestDekkerWithLessRoom(t *testing.T) {
	cramped := *powchange.Dekker
	cramped.Contract.Registers = 5
	generous := dsl.Function{Name: "generous", Dst: dsl.FP32, Room: 2}
	for _, chip := range arch.Chips {
		target := dsl.Target{Chip: chip, Dst: dsl.FP32}
		_, asEntry := compile.Entry(&cramped, target, compile.Options{})
		_, asFunction := compile.Function(powchange.Dekker, &generous, target, compile.Options{})
		for i, err := range []error{asEntry, asFunction} {
			t.Log(err)
			refusal, ok := errors.AsType[*regalloc.BudgetError](err)
			if !ok {
				t.Fatalf("got %v, want a budget error", err)
			}
			if refusal.Available != 5+i || refusal.Needed <= refusal.Available || len(refusal.Live) != refusal.Needed {
				t.Errorf("needs %d of %d registers, and names %d values", refusal.Needed, refusal.Available, len(refusal.Live))
			}
			if !strings.HasPrefix(err.Error(), "powchange.go:") {
				t.Errorf("the error is not at the author's line: %s", refusal.Pos)
			}
		}
	}
}
