package powchange_test

import (
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/docs/powchange"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

func TestDistancesAreThoseInTheDocs(t *testing.T) {
	points, err := ulp.ParseValues("0.5:50000:log1000")
	if err != nil {
		t.Fatal(err)
	}
	for k, want := range map[*dsl.Kernel][]int64{powchange.Before: {3, 18, 19, 28}, powchange.After: {1, 2, 2, 2}} {
		routine, err := compile.Entry(k, dsl.Target{Chip: arch.WormholeB0, Dst: dsl.FP32}, compile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for i, y := range []float64{0.5, 1.5, 1.7984, 2.5} {
			result, err := ulp.Sweep(t.Context(), routine.Subject(), ulp.Exhaustive(ulp.Domain{X: points, Y: ulp.Only(y)}), ulp.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if result.MaxDistance != want[i] {
				t.Errorf("%s at y = %v: distance %d, want %d", k.Name, y, result.MaxDistance, want[i])
			}
		}
	}
}
