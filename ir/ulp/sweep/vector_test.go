package sweep_test

import (
	"encoding/json"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep/internal/model"
)

func jsonOf(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The total error has 32 fraction bits, so equal tallies mean equal references and equal scores.
func TestVectorCodeChangesNoFigure(t *testing.T) {
	if !lanes.Vector {
		t.Skip("this machine has no AVX2")
	}
	defer func() { lanes.Vector = true }()
	for _, dst := range arch.Formats {
		for _, s := range []sweep.Subject{
			model.Subject(ulp.Pow, model.Binary, dst, wild(dst)), model.Subject(ulp.Pow, model.WithScalar, dst),
			model.Subject(ulp.Exp2, model.Unary, dst, wild(dst)), model.Subject(ulp.Log2, model.Unary, dst, wild(dst)),
		} {
			s.Bounds = []ulp.Bound{{MaxULP: 3}, {Y: ulp.Range{Lo: -16, Hi: 16}, MaxULP: 0.4}, {Y: ulp.Range{Lo: 100, Hi: 200}, MaxULP: 0.45}}
			figures := func(vector bool) string {
				lanes.Vector = vector
				result := run(t, s, sweep.Sampled(ulp.Domain{}, 400_009, 5), sweep.Options{Profile: true})
				return jsonOf(t, result) + jsonOf(t, result.Profile)
			}
			if figures(true) != figures(false) {
				t.Errorf("%s, %v, %v: the vector code gives other figures", s.Op(), s.Signature, dst)
			}
		}
	}
}
