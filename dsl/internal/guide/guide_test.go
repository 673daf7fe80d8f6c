package guide_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/internal/guide"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

func build(t *testing.T, body any) *ir.Program {
	t.Helper()
	program, err := Define(Kernel{Name: "k", Body: body}).Build(Target{Chip: arch.Blackhole, Dst: FP32})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestGapsAreForTheComparisonsThatAnInputFeeds(t *testing.T) {
	g, ten := guide.New(build(t, func(x, y Float) Float { return Add(Max(Mul(x, 2), 10), y) })), math.Float32bits(10)
	five := math.Float32bits(5)
	points := []ulp.Point{{five - 2}, {five}, {five + 1}}
	if gaps := g.Gaps(0, 0, points); len(gaps) != 1 || !slices.Equal(gaps[0], []float64{-2, 0, 1}) {
		t.Errorf("along x: %v", gaps)
	}
	if gaps := g.Gaps(0, 1, points); len(gaps) != 0 || !slices.Contains(g.Constants(), ten) {
		t.Errorf("along y: %v; constants %x", gaps, g.Constants())
	}
}

func TestFollowCountsTripsAndSeesACircle(t *testing.T) {
	program := build(t, func(x Float, outer, inner Count) Float {
		Loop(outer.Scalar, func(n Scalar) Scalar {
			Loop(inner.Scalar, func(m Scalar) Scalar {
				x = Mul(x, x)
				return m.Sub(2).And(15)
			}, &x)
			return n.Sub(1)
		}, &x)
		return x
	})
	if run := guide.Follow(program, ulp.Point{0, 3, 8}, 99); run != (guide.Run{Trips: 3 + 3*4}) {
		t.Errorf("three times four trips: %+v", run)
	}
	if run := guide.Follow(program, ulp.Point{0, 100, 0}, 99); run.Unfinished == nil || run.Circles {
		t.Errorf("more trips than the limit: %+v", run)
	}
	if run := guide.Follow(program, ulp.Point{0, 1, 7}, 99); run.Unfinished == nil || !run.Circles {
		t.Errorf("an odd count: %+v", run)
	}
}
