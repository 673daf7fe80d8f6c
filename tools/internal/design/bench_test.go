package design

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	sheet "github.com/sfpugen/sfpugen/tools/internal/table"
)

// A trial is a formula to design. A smooth one is an activation with no kink, pole or end to its domain.
type trial struct {
	formula string
	smooth  bool
}

// The search was written with the first ten in view. The others were picked afterwards.
var twenty = []trial{
	{"x*sigmoid(1.702*x)", true}, {"x*clamp(x + 3, 0, 6)/6", false}, {"softsign(x)", false}, {"x*tanh(x)", true},
	{"exp(-x^2)", true}, {"x/sqrt(1 + x^2)", true}, {"30*tanh(x/30)", true}, {"sigmoid(x)*sigmoid(-x)", true},
	{"x*erf(softplus(x))", true}, {"x*log(x)", false},

	{"x*exp(-exp(-x))", true}, {"x*tanh(log1p(sigmoid(x)))", true}, {"x*tanh(gelu(x))", true}, {"1.7159*tanh(2*x/3)", true},
	{"tanh(x)*sigmoid(x)", true}, {"x*exp(-x^2/2)", true}, {"1/(1 + x^2)", true}, {"log1p(x^2)", true},
	{"erfc(-x/sqrt(2))/2", true}, {"x/tanh(x)", false},
}

// BenchmarkTwenty designs twenty functions at 0.6 ULP, as the command does.
func BenchmarkTwenty(b *testing.B) {
	tools := metaltest.TTNN(b)
	const leastDesigned, longest, mostSmoothCycles = 17, 2 * time.Minute, 45
	t, designed, slowestSmooth := sheet.New("formula", "max ULP", "vector cycles", "tile cycles", "seconds"), 0, 0.0
	for _, f := range twenty {
		start := time.Now()
		a, err := Search(b.Context(), Request{Name: "trial", Formula: f.formula, Dst: dsl.BF16, Chips: arch.Chips, MaxULP: 0.6, Trade: true})
		took := time.Since(start)
		if err != nil {
			b.Log(err)
			continue
		} else if took < longest {
			designed++
		}
		tiles := tileCycles(b, tools, a.Design)
		if t.Add(f.formula, sheet.ULP(a.Design.MaxULP), pair(a.Design.Cycles), pair(tiles), fmt.Sprintf("%.0f", took.Seconds())); f.smooth {
			slowestSmooth = max(slowestSmooth, slices.Max(tiles))
		}
	}
	fmt.Print(t.Text())
	b.ReportMetric(float64(designed), "designed")
	b.ReportMetric(slowestSmooth, "slowest-smooth-tile-cycles")
	if designed < leastDesigned || slowestSmooth > mostSmoothCycles {
		b.Errorf("designed %d in time, and a smooth one takes %.1f tile cycles: want %d, and at most %d", designed, slowestSmooth, leastDesigned, mostSmoothCycles)
	}
}

// BenchmarkBuiltin designs the function of each built-in bf16 kernel of one operand, at that kernel's own bound.
func BenchmarkBuiltin(b *testing.B) {
	t := sheet.New("kernel", "bound", "vector cycles by hand", "designed")
	var ratios []float64
	for _, k := range kernels.Builtin {
		formula, bound, scalars := formulaOf(k)
		if formula == "" {
			continue
		}
		q := Request{Name: "trial", Formula: formula, Dst: dsl.BF16, MaxULP: bound}
		var byHand []float64
		for _, chip := range slices.DeleteFunc(slices.Clone(arch.Chips), func(chip *arch.Chip) bool { return !k.RunsOn(chip) }) {
			target := dsl.Target{Chip: chip, Dst: dsl.BF16}
			if k.Entry.Takes(dsl.KnownBF16) {
				target.Variant = target.Variant.With(dsl.KnownBF16.Name, true)
			}
			r, err := compile.Entry(k, target, compile.Options{})
			must(b, err)
			cycles, err := r.CyclesAt(scalars)
			must(b, err)
			q.Chips, byHand = append(q.Chips, chip), append(byHand, cycles)
		}
		a, err := Search(b.Context(), q)
		if err != nil {
			b.Error(err)
			continue
		}
		for i, cycles := range a.Design.Cycles {
			ratios = append(ratios, cycles/byHand[i])
		}
		t.Add(k.Name, fmt.Sprint(bound), pair(byHand), pair(a.Design.Cycles))
	}
	fmt.Print(t.Text())
	if b.ReportMetric(geometricMean(ratios), "designed/by-hand"); geometricMean(ratios) > 1.15 {
		b.Errorf("designs take %.3f times the cycles: want at most 1.15", geometricMean(ratios))
	}
}

// formulaOf returns the function of a kernel of one operand, with any scalars at their defaults, and its bf16 bound on every x.
func formulaOf(k *dsl.Kernel) (formula string, bound float64, scalars []uint32) {
	signature := k.Signature()
	if len(signature.Operands) != 1 || !k.Dst.Admits(dsl.BF16) {
		return "", 0, nil
	} else if e, err := ulp.ParseFormula(k.Name+"(x)", nil); err == nil && k.Name == "softplus" {
		formula, scalars = e.Text(), []uint32{kernels.BitsOf(1), kernels.BitsOf(1), kernels.BitsOf(20)}
	} else if err == nil && len(signature.Scalars) == 0 {
		formula = e.Text()
	} else if len(signature.Scalars) == 0 {
		formula = ulp.Resolve(k.Contract.Reference, 1).Definition
	}
	i := slices.IndexFunc(k.Contract.Accuracy, func(b dsl.Bound) bool { return b.AppliesTo(dsl.BF16) && b.X.All() && b.LimitsError() })
	if i < 0 {
		return "", 0, nil
	}
	if k.Contract.Accuracy[i].CorrectlyRounded {
		return formula, 0.5, scalars
	}
	return formula, max(k.Contract.Accuracy[i].MaxULP, 0.5), scalars
}

// BenchmarkPeer sets quick designs beside the cycles that tt-metal's draft pull request 57292 timed on a Blackhole card.
func BenchmarkPeer(b *testing.B) {
	tools := metaltest.TTNN(b)
	t := sheet.New("op", "theirs, on a card", "our tile cycles, modelled", "max ULP")
	var ratios []float64
	for _, op := range []struct {
		name   string
		cycles float64
	}{
		{"exp2", 13.4}, {"sigmoid", 14.0}, {"log", 21.2}, {"gelu", 47.5}, {"expm1", 15.2},
		{"log1p", 15.8}, {"sqrt", 17.6}, {"rsqrt", 19.6}, {"erfinv", 17.7}, {"erfc", 27.5},
	} {
		a, err := Search(b.Context(), Request{Name: "trial", Formula: op.name + "(x)", Dst: dsl.BF16, Chips: []*arch.Chip{arch.Blackhole}, MaxULP: 1.5, Finite: true})
		must(b, err)
		ours := tileCycles(b, tools, a.Design)
		ratios = append(ratios, op.cycles/ours[0])
		t.Add(op.name, fmt.Sprint(op.cycles), pair(ours), sheet.ULP(a.Design.MaxULP))
	}
	fmt.Print(t.Text())
	if b.ReportMetric(geometricMean(ratios), "speed-up"); geometricMean(ratios) < 1.1 {
		b.Errorf("designs are %.2f times as fast: want at least 1.1", geometricMean(ratios))
	}
}

// tileCycles compiles a design's header for each chip, and prices a tile as the Python package calls it.
func tileCycles(b *testing.B, tools *metal.Toolchain, d *Design) (cycles []float64) {
	compiled, err := compile.All([]*dsl.Kernel{d.Kernel}, d.problem.Chips, compile.Options{})
	must(b, err)
	headers, err := emit.Headers(compiled)
	must(b, err)
	for _, chip := range d.problem.Chips {
		header := headers[slices.IndexFunc(headers, func(f emit.File) bool { return f.Chip == chip })]
		const wrapper = "#include \"api/compute/eltwise_unary/eltwise_unary.h\"\n#include \"llk_math_eltwise_unary_sfpu_params.h\"\n#include \"ckernel_sfpu_trial.h\"\n"
		folder := metal.KernelFolder(chip.Name)
		build := bench.Build{Tools: tools, Chip: chip, Dst: dsl.BF16, Overlay: map[string]string{
			folder + "/ckernel_sfpu_trial.h": string(header.Text), folder + "/trial.h": wrapper,
		}}
		built, err := build.Compile(b.Context(), bench.Op{
			Include: "trial.h",
			Init:    "llk_math_eltwise_unary_sfpu_init<SfpuType::unused>([] { ckernel::sfpu::trial_init<false, false>(); })",
			Call:    "_llk_math_eltwise_unary_sfpu_params_([] { ckernel::sfpu::calculate_trial<false, false, 8>(); }, 0, VectorMode::RC)",
		})
		must(b, err)
		cost, err := built[0].Cost(bench.ArgsFor())
		must(b, err)
		cycles = append(cycles, cost.TileCycles)
	}
	return cycles
}

func pair(cycles []float64) string {
	text := fmt.Sprintf("%.1f", cycles[0])
	for _, more := range cycles[1:] {
		text += fmt.Sprintf(" / %.1f", more)
	}
	return text
}

func geometricMean(ratios []float64) float64 {
	sum := 0.0
	for _, ratio := range ratios {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(ratios)))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
