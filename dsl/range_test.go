package dsl_test

import (
	"math"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
)

// flushed is v as an fp32, with subnormals as zero.
func flushed(v float64) float32 {
	if math.Abs(v) < 0x1p-126 {
		v = math.Copysign(0, v)
	}
	return float32(v)
}

func sameFloat(got uint32, want float32) bool {
	return got == bitsOf(want) || math.IsNaN(float64(want)) && math.IsNaN(float64(floatOf(got)))
}

func TestClampKeepsNaN(t *testing.T) {
	for _, chip := range arch.Chips {
		clamp := evaluator(t, Target{Chip: chip}, func(x, hi Float) Float { return Clamp(x, -1, hi) })
		for _, x := range ascending {
			for _, hi := range []float32{2, -2} {
				if got, want := clamp(x, bitsOf(hi)), min(max(floatOf(x), -1), hi); !sameFloat(got, want) {
					t.Errorf("%s: Clamp(%#x, -1, %v) = %#x, not %v", chip, x, hi, got, want)
				}
			}
		}
	}
}

func TestLdexpAgreesWithGo(t *testing.T) {
	for _, chip := range arch.Chips {
		ldexp := evaluator(t, Target{Chip: chip}, func(x, n Float) Float { return Ldexp(x, n.Bits()) })
		inRange := evaluator(t, Target{Chip: chip}, func(x, n Float) Float { return LdexpInRange(x, n.Bits()) })
		for _, x := range append([]uint32{0x00800000, 0xff7fffff}, ascending...) {
			for _, n := range []int{-1 << 30, -254, -253, -127, -126, -1, 0, 1, 126, 127, 128, 253, 254, 1 << 30} {
				normal := float64(flushed(float64(floatOf(x))))
				want := flushed(math.Ldexp(normal, n))
				if got := ldexp(x, uint32(n)); !sameFloat(got, want) {
					t.Errorf("%s: Ldexp(%#x, %d) = %#x, not %v", chip, x, n, got, want)
				}
				if size := math.Abs(float64(want)); size > 0 && size <= math.MaxFloat32 && !sameFloat(inRange(x, uint32(n)), want) {
					t.Errorf("%s: LdexpInRange(%#x, %d) is not %v", chip, x, n, want)
				}
			}
		}
	}
}
