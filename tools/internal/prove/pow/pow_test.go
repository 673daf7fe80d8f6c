package pow

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/asm"
	"github.com/sfpugen/sfpugen/ir/interp"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/prove/parts"
)

// These tests narrow x to a few cells, which leaves the argument whole and takes a second.

var compiled = sync.OnceValues(func() ([]*compile.Kernel, error) {
	options := compile.Options{Sources: naming.FromFS(ir.DSLPackage+"/kernels", kernels.Sources)}
	return compile.All([]*dsl.Kernel{kernels.BinaryPow, kernels.UnaryPower, kernels.RPow}, arch.Chips, options)
})

func routines(t *testing.T) []*compile.Routine {
	t.Helper()
	all, err := compiled()
	if err != nil {
		t.Fatal(err)
	}
	return compile.Routines(all)
}

func binaryPow(t *testing.T, chip *arch.Chip) *compile.Routine {
	all := routines(t)
	return all[slices.IndexFunc(all, func(r *compile.Routine) bool { return r.Program.Chip == chip && r.Program.Dst == arch.FP32 })]
}

func prove(t *testing.T, r *compile.Routine, bound ulp.Bound) Outcome {
	t.Helper()
	list := new(parts.List)
	p, err := Plan(list, contract.Claim{Routine: r, Bound: bound})
	if err != nil {
		t.Fatal(err)
	}
	if p.Join(list) != nil {
		t.Fatal("the stages were joined before they ran")
	}
	if err := list.Run(t.Context(), sweep.Shard{}, io.Discard); err != nil {
		t.Fatal(err)
	}
	part := p.Join(list)
	if err := list.Run(t.Context(), sweep.Shard{}, io.Discard); err != nil {
		t.Fatal(err)
	}
	return *part.Result
}

// Just below 1 the logarithm has some of its largest relative errors.
var roughest = ulp.Range{Lo: 0.975, Hi: 0.976}

func TestTheBoundIsCloseAboveTheWorstError(t *testing.T) {
	o := prove(t, binaryPow(t, arch.Chips[0]), ulp.Bound{X: roughest, MaxULP: 3})
	if o.Gap != "" || o.Found.Breaches != nil || o.Found.MaxULP > o.ProvedULP || o.ProvedULP > o.Found.MaxULP+0.3 {
		t.Errorf("%+v", o)
	}
	// This pair lies just below a power of two, and is rounded above it.
	if !strings.Contains(o.Found.Worst, "x = 0.9756852, y = -3576.2175") || o.Budgets[0].Joint > o.Found.MaxULP {
		t.Errorf("the pairs beside powers of two were not tried: %+v", o)
	}
}

// planted returns the routine with a change to the first instruction whose note matches a pattern.
func planted(t *testing.T, r *compile.Routine, note string, change func(*arch.Instr)) *compile.Routine {
	t.Helper()
	routine, inner, body := *r, *r.Routine, *r.Bodies[0]
	routine.Routine, inner.Bodies, body.Lines = &inner, []*asm.Body{&body}, slices.Clone(body.Lines)
	at := slices.IndexFunc(body.Lines, func(line asm.Line) bool { return regexp.MustCompile(note).MatchString(line.Note) })
	if at < 0 {
		t.Fatalf("no instruction has the note %q", note)
	}
	change(&body.Lines[at].Instr)
	return &routine
}

func TestAFaultInAnyStageFails(t *testing.T) {
	nudge := func(by int) func(*arch.Instr) { return func(in *arch.Instr) { in.Imm = uint16(int(in.Imm) + by) } }
	skip := func(in *arch.Instr) { *in = arch.Instr{Op: arch.SFPNOP} }
	small, beside1 := ulp.Range{Lo: -16, Hi: 16}, ulp.Range{Lo: 1.00001, Hi: 1.00002}
	for _, c := range []struct {
		stage, note string
		change      func(*arch.Instr)
		bound       ulp.Bound
		gap         string
		share       func(Budget) float64 // must be what has grown
	}{
		{"logarithm", `= -0\.97.*low half`, nudge(12), ulp.Bound{X: roughest, MaxULP: 2.6}, "the stages give only", func(b Budget) float64 { return b.Logarithm }},
		{"product", "yHi = ", skip, ulp.Bound{X: beside1, MaxULP: 2.6}, "the stages give only", func(b Budget) float64 { return b.Product }},
		{"exponential", `= 0\.306.*low half`, nudge(64), ulp.Bound{X: beside1, Y: small, MaxULP: 0.99}, "the stages give only", func(b Budget) float64 { return b.Exponential }},
		{"scale", "scaledLinear = ", nudge(-1), ulp.Bound{X: beside1, Y: small, MaxULP: 0.99}, "the result should be", nil},
		{"thresholds", "shrunk = ", nudge(7), ulp.Bound{X: beside1, MaxULP: 2.6}, "overflow or flush", nil},
		{"range", "tExponent < 7", nudge(-1), ulp.Bound{X: beside1, MaxULP: 2.6}, "the result should be", nil},
		{"odd exponents", "where yField <", nudge(1), ulp.Bound{X: ulp.At(-1), MaxULP: 2.6}, "the result should be", nil},
		{"one to the NaN", `unless zero\(logSign\)`, skip, ulp.Bound{X: ulp.At(1), MaxULP: 2.6}, "should be 1", nil},
	} {
		t.Run(c.stage, func(t *testing.T) {
			o := prove(t, planted(t, binaryPow(t, arch.Chips[0]), c.note, c.change), c.bound)
			if o.Gap == "" || !strings.Contains(o.Gap, c.gap) || c.share != nil && c.share(o.Budgets[0]) < c.bound.MaxULP {
				t.Errorf("%+v", o)
			}
		})
	}
}

func TestSpecialBasesAreProved(t *testing.T) {
	for _, chip := range arch.Chips {
		for _, x := range []ulp.Range{{Lo: -1e-40, Hi: 0}, ulp.At(math.Inf(-1))} {
			if o := prove(t, binaryPow(t, chip), ulp.Bound{X: x, MaxULP: 0.5, Exact: true}); o.Gap != "" || o.Found.Breaches != nil {
				t.Errorf("x in %v on %s: %+v", x, chip, o)
			}
		}
	}
}

// If a change to a kernel hid its stages, prove would only name its bounds as not proved.
func TestEveryBuiltinPowHasTheStages(t *testing.T) {
	for _, r := range routines(t) {
		for _, bound := range r.Subject().Promises() {
			p, err := Plan(new(parts.List), contract.Claim{Routine: r, Bound: bound})
			if err != nil {
				t.Fatalf("%v: %v", r.ID(), err)
			}
			for _, b := range p.bodies {
				if b.log == nil && !strings.HasPrefix(b.Label, "y ") {
					t.Errorf("%v: %vthe stages were not found", r.ID(), b)
				}
			}
			if err := p.compareWithInterpreter(); err != nil {
				t.Errorf("%v: %v", r.ID(), err)
			}
		}
	}
}

func TestCellsHoldEveryWordOnce(t *testing.T) {
	for name, cells := range map[string][]cell{"x": baseCells(arch.FP32, ulp.Range{}), "y": exponentCells(ulp.Range{})} {
		var count uint64
		for _, c := range cells {
			count += uint64((c.Hi-c.Lo)/((c.Zeros|c.Ones)+1)) + 1
		}
		if count != 1<<32 {
			t.Errorf("the cells of %s hold %d words", name, count)
		}
		for _, word := range sweep.EdgeOperands(arch.FP32) {
			if !slices.ContainsFunc(cells, func(c cell) bool { return new(SetFrom(c.Piece)).Has(word) }) {
				t.Errorf("no cell of %s holds %#x", name, word)
			}
		}
	}
}

func TestNoNumberBesideAThresholdIsAPerfectPower(t *testing.T) {
	for _, precision := range []int{8, 24} {
		for i := 1; i <= thresholdNeighbours+1; i++ {
			for _, odd := range []int{1<<precision - i, 1<<(precision-1) + i} {
				for odd%2 == 0 {
					odd /= 2
				}
				for power := 2.0; power < 16 && (precision == 24 || i == 1); power++ {
					if root := math.Round(math.Pow(float64(odd), 1/power)); math.Pow(root, power) == float64(odd) {
						t.Errorf("%d is %v^%v", odd, root, power)
					}
				}
			}
		}
	}
}

// The argument takes the last multiplication to be exact, but for overflow, flushing, and Blackhole's one rounding up.
func TestScalingIsExact(t *testing.T) {
	for _, chip := range arch.Chips {
		for _, centre := range []uint32{one, one + leastNormal/2, one + leastNormal} {
			for significand := centre - 64; significand < centre+64; significand++ {
				for field := uint32(1); field < 255; field++ {
					want := min(significand+field<<23-one, Infinity)
					if want == leastNormal-1 && chip.IEEESpecials {
						want++
					} else if want < leastNormal {
						want = 0
					}
					if got := interp.Mad(chip, Sign|significand, Sign|field<<23, 0); got != want {
						t.Fatalf("%#x times 2^%d is %#x on %s", significand, int(field)-127, got, chip)
					}
				}
			}
		}
	}
}

func TestLog2AgreesWithTheReference(t *testing.T) {
	for word := uint32(leastNormal); word < Infinity; word += 100_003 {
		for _, x := range []uint32{word, one + word%4096 - 2048} {
			want := math.Log(ValueOf(x)) / math.Ln2
			if got := log2(x); math.Abs(got-want) > math.Abs(want)*referenceError/16 {
				t.Fatalf("log2 of %#x is %v, not %v", x, got, want)
			}
		}
	}
}
