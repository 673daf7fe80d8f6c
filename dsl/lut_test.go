package dsl_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/asm"
)

func compileLookUp(body func(Float) Float, chip *arch.Chip) (*compile.Routine, error) {
	return compile.Entry(Define(Kernel{Name: "k", NoInit: true, Body: body}), Target{Chip: chip, Dst: FP32}, compile.Options{})
}

func wantLookUps(t *testing.T, body func(Float) Float, want map[float32]float32) {
	t.Helper()
	for _, chip := range arch.Chips {
		r, err := compileLookUp(body, chip)
		if err != nil {
			t.Fatal(err)
		}
		run, out := r.Subject().NewEvaluator(), make([]uint32, 1)
		for x, y := range want {
			if err := run([][]uint32{{math.Float32bits(x)}}, out); err != nil || math.Float32frombits(out[0]) != y {
				t.Errorf("on %s, %v gives %v, not %v: %v", chip, x, math.Float32frombits(out[0]), y, err)
			}
		}
	}
}

func TestLookUpsChooseTheirPiece(t *testing.T) {
	wantLookUps(t, func(x Float) Float { return LUT3(x, [3]LinePiece{{0.25, 0}, {0.5, -0.125}, {0, 1.5}}) },
		map[float32]float32{0: 0, 0.5: 0.125, 1: 0.375, -1.5: -0.625, 2: 1.5, -100: -1.5})
	wantLookUps(t, func(x Float) Float {
		return LUT6(x, [6]LinePiece{{1, 0}, {2, 10}, {4, 20}, {-8, 30}, {0, -40}, {0.5, 50}})
	},
		map[float32]float32{0.25: 0.25, 0.5: 11, -1: 24, 1.5: 18, 2: -40, 2.75: -40, -3: 51.5})
}

func TestTableCoefficientsRoundToNearest(t *testing.T) {
	for written, want := range map[float64]float32{
		0.22656: 0.2265625, 1.96: 1.9375, 0.99: 1, 0.003: 0, 0.005: 0x1p-7, -0.3: -0.296875,
		-0.0151: -0x1.ep-7, -0.0152: -0x1p-6, // between them lies the number whose code means zero
	} {
		// The lookup drops its result's sign, which the offset of 1 brings to light.
		wantLookUps(t, func(x Float) Float { return LUT3(x, [3]LinePiece{1: {1, written}}) }, map[float32]float32{1: 1 + want})
	}
	for written, want := range map[float64]float32{0.1: 0x1.998p-4, 65519: 65504, -0x1p-15: -0x1p-15, 1e-5: 0} {
		wantLookUps(t, func(x Float) Float { return LUT6(x, [6]LinePiece{{0, written}}) }, map[float32]float32{0: want})
	}
	for _, written := range []float64{1.97, -2, math.Inf(1), math.NaN()} {
		_, err := compileLookUp(func(x Float) Float { return LUT3(x, [3]LinePiece{{written, 0}}) }, arch.Blackhole)
		if err == nil || !strings.Contains(err.Error(), "is out of range: use -1.9375 to 1.9375") {
			t.Errorf("%v gives %v", written, err)
		}
	}
}

func TestATableStaysLoadedAndNeedsNoMoves(t *testing.T) {
	three, six := [3]LinePiece{{0.25, 0}, {0.125, 0.125}, {0, 0.5}}, [6]LinePiece{{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}, {11, 12}}
	for name, body := range map[string]func(Float) Float{
		"sigmoid": func(x Float) Float { return Add(LUT3(x, three), 0.5) },
		"gelu":    func(x Float) Float { return Add(LUT6(x, six), Mul(x, 0.5)) },
		"twice":   func(x Float) Float { return LUT3(Mul(LUT3(x, three), 3), three) },
	} {
		for _, chip := range arch.Chips {
			r, err := compileLookUp(body, chip)
			if err != nil {
				t.Fatal(err)
			}
			if cycles := r.Slowest(); name == "sigmoid" && cycles > 5 {
				t.Errorf("the sigmoid takes %v cycles on %s", cycles, chip)
			}
			lines := r.Bodies[0].Lines
			for _, line := range lines[slices.IndexFunc(lines, func(line asm.Line) bool { return line.Kind == asm.Rows }):] {
				// gelu has no register to spare, and gains by giving one of its table's to a second row.
				if line.Role == asm.Copy || name != "gelu" && strings.HasPrefix(line.Note, "table") {
					t.Errorf("%s on %s has in its row loop: %s", name, chip, line.Note)
				}
			}
		}
	}
}
