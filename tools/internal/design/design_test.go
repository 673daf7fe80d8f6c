package design

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir/eval"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

func TestRequestsThatMakeNoSense(t *testing.T) {
	for want, q := range map[string]Request{
		"does not depend on x":   {Formula: "2*y"},
		"x and y, and no more":   {Formula: "x*y*z"},
		"has no finite value":    {Formula: "log(x)", X: ulp.Range{Lo: -8, Hi: -1}},
		"cancels in float64":     {Formula: "exp(x) - 1"},
		"leaves float64's range": {Formula: "log(exp(x))", X: ulp.Range{Lo: 1, Hi: 1000}},
		"-y limits an operand":   {Formula: "exp(x)", Y: ulp.Range{Lo: 1, Hi: 2}},
		"must be up to 64 ASCII": {Formula: "exp(x)", Name: "a-b"},
		"which rounding alone":   {Formula: "exp(x)", MaxULP: math.NaN()},
		"cannot design trial: ":  {Formula: "exp(x"},
		"more than 6 intervals":  {Formula: "sqrt(sin(x))", Finite: true},
	} {
		if q.Dst, q.Chips = dsl.BF16, arch.Chips; q.Name == "" {
			q.Name = "trial"
		}
		if q.MaxULP == 0 {
			q.MaxULP = 0.6
		}
		if _, err := Search(t.Context(), q); !errors.Is(err, ErrRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", q.Formula, err, want)
		}
	}
}

// The expected values are written out here, so that they owe nothing to the formula's own limits.
func TestDesignsAreRightAtTheEdges(t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	for _, c := range []struct {
		formula string
		dst     arch.Format
		maxULP  float64
		rows    [][]float64 // the operands, and then the result
	}{
		{"x/(1 + abs(x))", dsl.BF16, 0.6, [][]float64{{inf, 1}, {-inf, -1}, {minusZero, minusZero}, {nan, nan}, {3, 0.75}}},
		{"silu(min(x, 7)) * y", dsl.BF16, 0.6, [][]float64{{inf, 1, 7}, {-inf, 2, minusZero}, {nan, 1, nan}, {1, nan, nan}, {1, -inf, -inf}}},
		{"cosh(x)", dsl.BF16, 0.5, [][]float64{{-inf, inf}, {0, 1}, {nan, nan}, {89, 0x1.52p127}, {-89.5, inf}}},
		{"exp(-abs(x))", dsl.FP32, 4, [][]float64{{inf, 0}, {-inf, 0}, {0, 1}, {nan, nan}}},
	} {
		t.Run(c.formula, func(t *testing.T) {
			t.Parallel()
			a, err := Search(t.Context(), Request{Name: "trial", Formula: c.formula, Dst: c.dst, Chips: arch.Chips, MaxULP: c.maxULP})
			must(t, err)
			for _, chip := range arch.Chips {
				p, err := a.Design.Kernel.Build(dsl.Target{Chip: chip, Dst: c.dst})
				must(t, err)
				for _, row := range c.rows {
					in, out, want := [][]uint32{}, make([]uint32, 1), row[len(row)-1]
					for _, operand := range row[:len(row)-1] {
						in = append(in, []uint32{uint32(ulp.BitsOf(operand))})
					}
					must(t, eval.New(p).Run(in, out))
					if got := ulp.Bits(out[0]); got != ulp.BitsOf(want) && (!math.IsNaN(want) || !math.IsNaN(got.Float())) {
						t.Errorf("%v on %s gives %v", row, chip, got)
					}
				}
			}
		})
	}
}
